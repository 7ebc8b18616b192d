"""Work across documents: collections, and tables with a row for each document.

`tables` is imported by its own name, as it brings all of `answering` with it.
"""

from doctally.across.collections import Collections
from doctally.across.names import MAX_NAME, collection_for

__all__ = ["MAX_NAME", "Collections", "collection_for"]
