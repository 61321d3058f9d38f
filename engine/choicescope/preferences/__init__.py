"""Utility, weighting and noise families, and the choice model that joins them."""
