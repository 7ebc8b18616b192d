"""One page: its own text where that is sound, and OCR where it is not."""

from collections.abc import Sequence
from typing import NamedTuple

import pypdfium2

from doctally.reading.pdf import legibility
from doctally.reading.pdf.characters import read_sheets
from doctally.reading.pdf.drawings import read_drawings
from doctally.reading.pdf.forms import Entry, fill_in
from doctally.reading.pdf.geometry import Box, Sheet, turned
from doctally.reading.pdf.layout import Page, set_sheets

MIN_PICTURE_WORDS = 12  # fewer words in a picture beside real text are a logo or a sign


class PageReading(NamedTuple):
    parts: list[Page]
    by_ocr: bool = False
    unread: bool = False


def read_page(page: pypdfium2.PdfPage, number: int, entries: Sequence[Entry]) -> PageReading:
    sheets, drawings = read_sheets(page, number), read_drawings(page)
    left, bottom, right, top = page.get_bbox()
    frame, rotation = Box(0, 0, right - left, top - bottom), page.get_rotation() // 90
    garbage = legibility.is_garbage(sheets)
    written = _boxes(sheets, rotation) if drawings.pictures or len(sheets) != 1 or len(sheets[0].words) < 25 else None
    by_ocr = unread = False
    if garbage or (written is not None and legibility.hides_text(drawings, written, frame)):
        from doctally.reading.pdf.ocr import scan_page  # OpenCV is slow to import

        scan = scan_page(page, number)
        if not sheets or (garbage and not legibility.agrees(sheets, scan.sheet)):
            return PageReading(_set([scan.sheet], []), bool(scan.sheet.words), not scan.legible)
        known = _boxes(sheets, scan.sheet.turns)
        fresh = [word for word in scan.sheet.words if not any(_touches(box, word) for box in known)]
        by_ocr = not garbage and len(fresh) >= MIN_PICTURE_WORDS
        unread = not garbage and not scan.legible
        if by_ocr:
            scan.sheet.words = fresh
    if not sheets and not entries:
        return PageReading([])
    sheets = sheets or [Sheet(number, frame.width, frame.height, [], rotation)]
    main = sheets[0]

    def upright(box: Box) -> Box:
        return turned(box, rotation - main.turns, frame.width, frame.height)

    main.rules = [upright(rule) for rule in drawings.rules]
    for text, (x0, y0, x1, y1) in entries:
        main.words = fill_in(main.words, text, upright(Box(x0 - left, top - y1, x1 - left, top - y0)))
    parts = _set(sheets, [upright(dot) for dot in drawings.dots])
    return PageReading(parts + (_set([scan.sheet], []) if by_ocr else []), by_ocr, unread)


def _set(sheets: list[Sheet], dots: list[Box]) -> list[Page]:
    return set_sheets(sheets, dots) if sheets[0].words else []


def _boxes(sheets: Sequence[Sheet], turns: int) -> list[Box]:
    """Every word's box, as it lies on a sheet of these turns."""
    return [turned(word, s.turns - turns, s.width, s.height) for s in sheets for word in s.words]


def _touches(box: Box, other: Box) -> bool:
    return box.overlap_x(other) > -4 and box.top < other.bottom and other.top < box.bottom
