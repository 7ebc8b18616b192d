"""Blocks -> chunks, entities, tags and vectors."""
