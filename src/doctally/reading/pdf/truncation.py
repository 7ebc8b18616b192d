"""Tell a PDF whose end was cut off. PDFium would open it, and show the lost pages as blank."""

import re

_OBJECT = re.compile(rb"\d\s+\d+\s+obj\b|\bendobj\b")


def is_truncated(data: bytes) -> bool:
    """A PDF may hold several end marks, and a server may add its own bytes after the last, but never an object."""
    end = max(data.rfind(b"%%EOF"), data.rfind(b"startxref"))
    return end < 0 or bool(_OBJECT.search(data, end))
