"""Counts and lists, made in code from every tagged chunk in scope."""
