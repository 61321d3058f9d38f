"""Choices from experiments: typed, validated and immutable."""
