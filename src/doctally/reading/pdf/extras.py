"""What pypdf knows of a file besides its pages' text. A fault in one of these costs that one alone."""

import io
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, TypeVar

import pypdf

from doctally.reading.pdf.forms import Entry, entries_on
from doctally.reading.pdf.headings import Bookmark

T = TypeVar("T")


class Extras:
    def __init__(self, data: bytes) -> None:
        self._data = data

    @cached_property
    def _reader(self) -> pypdf.PdfReader:
        return pypdf.PdfReader(io.BytesIO(self._data))

    def bookmarks(self) -> list[Bookmark]:
        return _or_else([], lambda: list(self._bookmarks(self._reader.outline, 1)))

    def page_labels(self) -> dict[int, str]:
        labels: list[str] = _or_else(
            [], lambda: self._reader.page_labels if "/PageLabels" in self._reader.root_object else []
        )
        return {n: label for n, label in enumerate(labels, 1) if label != str(n) and re.search(r"\w", label)}

    def entries(self, number: int) -> list[Entry] | None:
        """None where they cannot be read."""
        return _or_else(None, lambda: list(entries_on(self._reader.pages[number - 1])))

    def _bookmarks(self, entries: list[Any], depth: int) -> Iterator[Bookmark]:
        for entry in entries:
            if isinstance(entry, list):
                yield from self._bookmarks(entry, depth + 1)
            elif (index := self._reader.get_destination_page_number(entry)) is not None:
                yield Bookmark(str(entry.title), index + 1, depth)


def _or_else(default: T, read: Callable[[], T]) -> T:
    try:
        return read()
    except Exception:  # pypdf raises all kinds of error on a damaged file
        return default
