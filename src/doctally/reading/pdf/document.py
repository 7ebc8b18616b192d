"""Read a whole PDF."""

import io
import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pypdf
import pypdfium2
import pypdfium2.raw as pdfium

from doctally.errors import DoctallyError, PasswordError
from doctally.events import Event, OnEvent
from doctally.reading.blocks import Reading
from doctally.reading.pdf.assemble import blocks_of
from doctally.reading.pdf.characters import read_sheets
from doctally.reading.pdf.drawings import read_drawings
from doctally.reading.pdf.geometry import turned
from doctally.reading.pdf.headings import Bookmark, Outline
from doctally.reading.pdf.layout import Page, set_sheets
from doctally.reading.tree import build_tree

log = logging.getLogger(__name__)


def read_pdf(path: Path, password: str | None, max_pages: int, on_event: OnEvent) -> Reading:
    data = path.read_bytes()
    document, needed_password = _open(data, password)
    with document:
        count = len(document)
        if count > max_pages:
            raise DoctallyError(f"it has {count:,} pages, and the limit is {max_pages:,} (DOCTALLY_MAX_PAGES)")
        reading = Reading([], count, unlocked=_unlocked(document) if needed_password else None)
        pages: list[Page] = []
        for number in range(1, count + 1):
            on_event(Event("Reading", (number - 1) / count))
            pages += _read_page(document, number, reading)
    bookmarks, reading.page_labels = _navigation(reading.unlocked or data)
    reading.blocks = build_tree(blocks_of(pages, Outline(bookmarks)))
    return reading


def _open(data: bytes, password: str | None) -> tuple[pypdfium2.PdfDocument, bool]:
    """The document, and whether it needed the password."""
    for attempt in dict.fromkeys([None, password]):
        try:
            return pypdfium2.PdfDocument(data, password=attempt), attempt is not None
        except pypdfium2.PdfiumError as error:
            if error.err_code == pdfium.FPDF_ERR_SECURITY:
                raise DoctallyError("it is protected by a certificate or rights management") from None
            if error.err_code != pdfium.FPDF_ERR_PASSWORD:
                cause = "damaged" if b"%%EOF" in data[-2048:] else "truncated: its end is missing"
                raise DoctallyError(f"the PDF is {cause}") from None
    raise PasswordError("the password is wrong" if password else "it is locked, and needs its password")


def _unlocked(document: pypdfium2.PdfDocument) -> bytes:
    copy = io.BytesIO()
    document.save(copy, flags=pdfium.FPDF_REMOVE_SECURITY)
    return copy.getvalue()


def _read_page(document: pypdfium2.PdfDocument, number: int, reading: Reading) -> list[Page]:
    try:
        page = document[number - 1]
        sheets, drawings = read_sheets(page, number), read_drawings(page)
    except pypdfium2.PdfiumError:
        reading.unread_pages.append(number)
        return []
    left, bottom, right, top = page.get_bbox()
    direction = page.get_rotation() // 90 - (sheets[0].turns if sheets else 0)
    page.close()
    if not sheets:
        reading.unread_pages += [number] if drawings.pictures else []
        return []
    sheets[0].rules = [turned(rule, direction, right - left, top - bottom) for rule in drawings.rules]
    return set_sheets(sheets, [turned(dot, direction, right - left, top - bottom) for dot in drawings.dots])


def _navigation(data: bytes) -> tuple[list[Bookmark], dict[int, str]]:
    """The outline and the printed page labels. Both are extras, so a fault in them costs only them."""
    try:
        reader = pypdf.PdfReader(io.BytesIO(data))
        labels = reader.page_labels if "/PageLabels" in reader.root_object else []
        printed = {n: label for n, label in enumerate(labels, 1) if label != str(n) and re.search(r"\w", label)}
        return list(_bookmarks(reader, reader.outline, 1)), printed
    except Exception:
        log.debug("The outline or the page labels are unreadable", exc_info=True)
        return [], {}


def _bookmarks(reader: pypdf.PdfReader, entries: list[Any], depth: int) -> Iterator[Bookmark]:
    for entry in entries:
        if isinstance(entry, list):
            yield from _bookmarks(reader, entry, depth + 1)
        elif (index := reader.get_destination_page_number(entry)) is not None:
            yield Bookmark(str(entry.title), index + 1, depth)
