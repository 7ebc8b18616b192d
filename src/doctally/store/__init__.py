"""The library folder: originals and SQLite are the truth, Chroma is derived from them."""
