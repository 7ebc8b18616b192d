"""What pypdf knows of a file besides its pages' text. A fault in one of these costs that one alone.

pypdf is slow to import and to open a file, so PDFium is asked first whether there is anything to read.
"""

import io
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import pypdfium2
import pypdfium2.raw as pdfium

from doctally.reading.pdf.forms import Entry
from doctally.reading.pdf.headings import Bookmark

if TYPE_CHECKING:
    from pypdf import PdfReader

T = TypeVar("T")


class Extras:
    def __init__(self, document: pypdfium2.PdfDocument, data: bytes) -> None:
        self._document, self._data = document, data

    @cached_property
    def _reader(self) -> "PdfReader":
        from pypdf import PdfReader

        return PdfReader(io.BytesIO(self._data))

    def bookmarks(self) -> list[Bookmark]:
        if not pdfium.FPDFBookmark_GetFirstChild(self._document, None):
            return []
        return _or_else([], lambda: list(self._bookmarks(self._reader.outline, 1)))

    def page_labels(self) -> dict[int, str]:
        if not pdfium.FPDF_GetPageLabel(self._document, 0, None, 0):
            return {}
        labels: list[str] = _or_else([], lambda: self._reader.page_labels)
        return {n: label for n, label in enumerate(labels, 1) if label != str(n) and re.search(r"\w", label)}

    def entries(self, page: pypdfium2.PdfPage, number: int) -> list[Entry] | None:
        """None where they cannot be read."""
        if not _is_filled_in(page):
            return []
        from doctally.reading.pdf.annotations import entries_on

        return _or_else(None, lambda: list(entries_on(self._reader.pages[number - 1])))

    def _bookmarks(self, entries: list[Any], depth: int) -> Iterator[Bookmark]:
        for entry in entries:
            if isinstance(entry, list):
                yield from self._bookmarks(entry, depth + 1)
            elif isinstance(entry.page, int):  # an index, which pypdf would take for an object's number
                yield Bookmark(str(entry.title), entry.page + 1, depth)
            elif (index := self._reader.get_destination_page_number(entry)) is not None:
                yield Bookmark(str(entry.title), index + 1, depth)


def _is_filled_in(page: pypdfium2.PdfPage) -> bool:
    for index in range(pdfium.FPDFPage_GetAnnotCount(page.raw)):
        annotation = pdfium.FPDFPage_GetAnnot(page.raw, index)
        kind = pdfium.FPDFAnnot_GetSubtype(annotation)
        pdfium.FPDFPage_CloseAnnot(annotation)
        if kind in (pdfium.FPDF_ANNOT_WIDGET, pdfium.FPDF_ANNOT_FREETEXT):
            return True
    return False


def _or_else(default: T, read: Callable[[], T]) -> T:
    try:
        return read()
    except Exception:  # pypdf raises all kinds of error on a damaged file
        return default
