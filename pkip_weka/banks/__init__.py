"""Bank files to and from ItemBank."""
