"""Read a whole PDF."""

import io
from contextlib import closing
from pathlib import Path

import pypdfium2
import pypdfium2.raw as pdfium

from doctally.errors import DoctallyError, PasswordError
from doctally.events import Event, OnEvent
from doctally.reading.blocks import Reading
from doctally.reading.pdf.assemble import blocks_of
from doctally.reading.pdf.extras import Extras
from doctally.reading.pdf.headings import Outline
from doctally.reading.pdf.page import PageReading, read_page
from doctally.reading.pdf.truncation import is_truncated


def read_pdf(path: Path, password: str | None, max_pages: int, on_event: OnEvent) -> Reading:
    data = path.read_bytes()
    if is_truncated(data):
        raise DoctallyError("the PDF is truncated: its end is missing, so fetch or copy it again")
    document, needed_password = _open(data, password)
    with document:
        count = len(document)
        if count > max_pages:
            raise DoctallyError(f"it has {count:,} pages, and the limit is {max_pages:,} (DOCTALLY_MAX_PAGES)")
        unlocked = _unlocked(document) if needed_password else None
        extras = Extras(document, unlocked or data)
        pages: dict[int, PageReading] = {}
        for number in range(1, count + 1):
            scanning = number > 1 and pages[number - 1].by_ocr
            on_event(Event("Reading by OCR" if scanning else "Reading", (number - 1) / count))
            pages[number] = _read_page(document, number, extras)
        outline, labels = Outline(extras.bookmarks()), extras.page_labels()
    return Reading(
        blocks_of([part for page in pages.values() for part in page.parts], outline),
        count,
        labels,
        ocr_pages=[number for number, page in pages.items() if page.by_ocr],
        unread_pages=[number for number, page in pages.items() if page.unread],
        unlocked=unlocked,
    )


def _open(data: bytes, password: str | None) -> tuple[pypdfium2.PdfDocument, bool]:
    """The document, and whether it needed the password."""
    for attempt in dict.fromkeys([None, password]):
        try:
            return pypdfium2.PdfDocument(data, password=attempt), attempt is not None
        except pypdfium2.PdfiumError as error:
            if error.err_code == pdfium.FPDF_ERR_SECURITY:
                raise DoctallyError("it is protected by a certificate or rights management") from None
            if error.err_code != pdfium.FPDF_ERR_PASSWORD:
                raise DoctallyError("the PDF is damaged") from None
    raise PasswordError("the password is wrong" if password else "it is locked, and needs its password")


def _unlocked(document: pypdfium2.PdfDocument) -> bytes:
    copy = io.BytesIO()
    document.save(copy, flags=pdfium.FPDF_REMOVE_SECURITY)
    return copy.getvalue()


def _read_page(document: pypdfium2.PdfDocument, number: int, extras: Extras) -> PageReading:
    try:
        with closing(document[number - 1]) as page:
            entries = extras.entries(page, number)
            reading = read_page(page, number, entries or [])
            return reading._replace(unread=reading.unread or entries is None)
    except pypdfium2.PdfiumError:
        return PageReading([], unread=True)
