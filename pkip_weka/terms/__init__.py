"""Term extraction."""
