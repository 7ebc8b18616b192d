"""Question -> the passages most likely to answer it."""
