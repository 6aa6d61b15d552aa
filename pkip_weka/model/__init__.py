"""The classifier for new items, its explanations and its file; search."""
