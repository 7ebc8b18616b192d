"""The user's own language model: where it is, what it is asked, and what can go wrong."""
