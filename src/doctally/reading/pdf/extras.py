"""What pypdf knows of a file besides its pages' text. A fault in one of these costs that one alone."""

import io
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, TypeVar

import pypdfium2
import pypdfium2.raw as pdfium
from pypdf import PdfReader

from doctally.reading.pdf.annotations import markup_of
from doctally.reading.pdf.attachments import Attachment, attachments_of
from doctally.reading.pdf.forms import Markup
from doctally.reading.pdf.headings import Bookmark
from doctally.reading.pdf.streams import is_whole

T = TypeVar("T")


class Extras:
    def __init__(self, document: pypdfium2.PdfDocument, data: bytes) -> None:
        self._document, self._data = document, data

    @cached_property
    def _reader(self) -> PdfReader:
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

    @cached_property
    def has_layers(self) -> bool:
        return _or_else(True, lambda: "/OCProperties" in self._reader.root_object)

    def has_fields(self) -> bool:
        return _or_else(False, lambda: bool(self._reader.get_fields()))

    def unit(self, number: int) -> float:
        """How many points one unit of the page measures. PDFium takes it for 1."""
        return _or_else(1.0, lambda: float(self._reader.pages[number - 1].user_unit))

    def is_damaged(self, number: int) -> bool:
        """Whether some of the page's drawing instructions are lost. PDFium shows the rest, and says nothing."""
        return _or_else(False, lambda: not is_whole(self._reader.pages[number - 1]))

    def markup(self, page: pypdfium2.PdfPage, number: int) -> Markup | None:
        """Return the page's annotations, or None where they cannot be read."""
        if not _is_marked_up(page):
            return Markup()
        left, _, _, top = page.get_bbox()
        return _or_else(None, lambda: markup_of(self._reader.pages[number - 1], self._reader.root_object, left, top))

    def attachments(self) -> list[Attachment] | None:
        """Return the attached files, or None where they cannot be listed."""
        unlisted: list[Attachment] | None = None if self._document.count_attachments() else []
        return _or_else(unlisted, lambda: attachments_of(self._reader))

    def _bookmarks(self, entries: list[Any], depth: int) -> Iterator[Bookmark]:
        for entry in entries:
            if isinstance(entry, list):
                yield from self._bookmarks(entry, depth + 1)
            elif isinstance(entry.page, int):  # an index, which pypdf would take for an object's number
                yield Bookmark(str(entry.title), entry.page + 1, depth)
            elif (index := self._reader.get_destination_page_number(entry)) is not None:
                yield Bookmark(str(entry.title), index + 1, depth)


def _is_marked_up(page: pypdfium2.PdfPage) -> bool:
    for index in range(pdfium.FPDFPage_GetAnnotCount(page.raw)):
        annotation = pdfium.FPDFPage_GetAnnot(page.raw, index)
        kind = pdfium.FPDFAnnot_GetSubtype(annotation)
        pdfium.FPDFPage_CloseAnnot(annotation)
        if kind != pdfium.FPDF_ANNOT_LINK:
            return True
    return False


def _or_else(default: T, read: Callable[[], T]) -> T:
    try:
        return read()
    except Exception:  # pypdf raises all kinds of error on a damaged file
        return default
