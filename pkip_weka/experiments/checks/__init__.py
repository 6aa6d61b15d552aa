"""The parts of a cross-check."""
