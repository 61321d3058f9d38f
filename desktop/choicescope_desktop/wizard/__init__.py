"""The import wizard: plain questions, whose answers make a recipe."""
