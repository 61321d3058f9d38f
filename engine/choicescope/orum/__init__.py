"""Ordered random utility models, after Apesteguia and Ballester (2024)."""
