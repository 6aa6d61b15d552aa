"""Folds and measures."""
