"""The analyses. Each is declared once, and found by `catalogue`."""
