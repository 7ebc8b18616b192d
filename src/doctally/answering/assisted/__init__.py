"""The steps in which a language model helps, and the checks on what it says."""
