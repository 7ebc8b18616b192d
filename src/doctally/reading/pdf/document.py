"""Read a whole PDF."""

import io
from collections import deque
from contextlib import closing
from pathlib import Path

import pypdfium2
import pypdfium2.raw as pdfium

from doctally.errors import DoctallyError, PasswordError
from doctally.events import Event, OnEvent
from doctally.reading.blocks import Block, Reading
from doctally.reading.limits import check_pages
from doctally.reading.pdf.assemble import blocks_of
from doctally.reading.pdf.attachments import add_attachments
from doctally.reading.pdf.extras import Extras
from doctally.reading.pdf.forms import Markup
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
        check_pages(count, max_pages)
        if document.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
            raise DoctallyError("it is a dynamic XFA form; open it in Adobe Reader, and print it to a new PDF")
        unlocked = _unlocked(document) if needed_password else None
        extras = Extras(document, unlocked or data)
        pages: dict[int, PageReading] = {}
        for number in range(1, count + 1):
            scanning = number > 1 and pages[number - 1].by_ocr
            on_event(Event("Reading by OCR" if scanning else "Reading", (number - 1) / count))
            pages[number] = _read_page(document, number, extras)
        outline, labels = Outline(extras.bookmarks()), extras.page_labels()
        attachments = extras.attachments()
        only_xfa = document.get_formtype() == pdfium.FORMTYPE_XFA_FOREGROUND and not extras.has_fields()
    blocks = blocks_of([part for page in pages.values() for part in page.parts], outline)
    reading = Reading(
        _with_notes(blocks, [note for page in pages.values() for note in page.notes]),
        count,
        labels,
        ocr_pages=[number for number, page in pages.items() if page.by_ocr],
        unread_pages=[number for number, page in pages.items() if page.unread],
        unread_parts=["the XFA form"] if only_xfa else [],
        unlocked=unlocked,
    )
    if attachments is None:
        reading.unread_parts.append("the attachments")
    add_attachments(reading, attachments or [], max_pages, on_event)
    return reading


def _with_notes(blocks: list[Block], notes: list[Block]) -> list[Block]:
    """Return the blocks with each page's notes after its text."""
    waiting, merged = deque(notes), []
    for block in blocks:
        while waiting and (waiting[0].page or 0) < (block.page or 0):
            merged.append(waiting.popleft())
        merged.append(block)
    return [*merged, *waiting]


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
        if (unit := extras.unit(number)) != 1 and unit > 0:
            _enlarge(document, number, unit)
        with closing(document[number - 1]) as page:
            markup = extras.markup(page, number)
            reading = read_page(page, number, markup or Markup(), extras.has_layers)
            return reading._replace(unread=reading.unread or markup is None or extras.is_damaged(number))
    except pypdfium2.PdfiumError:
        return PageReading([], unread=True)


def _enlarge(document: pypdfium2.PdfDocument, number: int, factor: float) -> None:
    """Scale a page, in memory only. It takes effect when the page is next loaded."""
    with closing(document[number - 1]) as page:
        edges = [edge * factor for edge in page.get_bbox()]
        page.set_mediabox(*edges)
        page.set_cropbox(*edges)
        pdfium.FPDFPage_TransFormWithClip(page, pdfium.FS_MATRIX(factor, 0, 0, factor, 0, 0), None)
        pdfium.FPDFPage_TransformAnnots(page, factor, 0, 0, factor, 0, 0)
