"""The analyses. Each is declared once, and listed in `catalogue`."""
