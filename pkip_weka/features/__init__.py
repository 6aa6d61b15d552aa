"""Keyword weights, selection, patterns and the vector model."""
