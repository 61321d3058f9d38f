"""Choices drawn from known preferences."""
