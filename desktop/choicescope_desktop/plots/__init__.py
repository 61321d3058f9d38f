"""Figures on screen, drawn with pyqtgraph."""
