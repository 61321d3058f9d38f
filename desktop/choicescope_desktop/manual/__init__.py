"""Help: the pages of docs/, in a window of their own. Only `context` is loaded at the start."""
