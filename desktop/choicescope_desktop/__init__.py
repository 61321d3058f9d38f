"""The Choicescope window. It shows what the engine declares, and holds no statistics."""
