"""Work across documents: collections, and tables with a row for each document."""

from doctally.across.collections import Collections
from doctally.across.names import MAX_NAME, collection_for
from doctally.across.tables import Tables

__all__ = ["MAX_NAME", "Collections", "Tables", "collection_for"]
