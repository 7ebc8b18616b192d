"""The question graph and its steps."""
