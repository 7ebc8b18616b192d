"""What the reading process can be asked for."""

from pathlib import Path
from typing import NamedTuple


class ReadFile(NamedTuple):
    path: Path
    password: str | None
    max_pages: int
    max_bytes: int  # of its attachments together


class RenderPage(NamedTuple):
    path: Path
    number: int
