"""Results as HTML and plots."""
