"""Measure Doctally on labelled questions."""
