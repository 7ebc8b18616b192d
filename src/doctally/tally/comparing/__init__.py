"""Match the records of several documents: what changed between two versions, and which documents have an item."""
