"""Results out of the window: to files through `choicescope.reporting`, and to the clipboard."""
