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
    over_scan = any(box.width * box.height > 0.7 * frame.width * frame.height for box in drawings.pictures)
    garbage = legibility.is_garbage(sheets, over_scan)

    by_ocr = unread = False
    if garbage or legibility.hides_text(drawings, _boxes(sheets, rotation), frame):
        from doctally.reading.pdf.ocr import scan_page  # OpenCV is slow to import

        scan = scan_page(page, number, known=[] if garbage else _boxes(sheets, 0))
        if not garbage and sheets:
            scan.sheet.inset = True
            by_ocr, unread = len(scan.sheet.words) >= MIN_PICTURE_WORDS, scan.blurred
        elif not garbage or not (legibility.agrees(sheets, scan.sheet) or (over_scan and not scan.legible)):
            return PageReading(_set([scan.sheet], []), bool(scan.sheet.words), not scan.legible)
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
    return [turned(word, s.turns - turns, s.width, s.height) for s in sheets if not s.slanted for word in s.words]
