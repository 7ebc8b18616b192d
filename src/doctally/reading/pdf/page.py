"""One page: its own text where that is sound, and OCR where it is not."""

from collections.abc import Sequence
from typing import NamedTuple

import pypdfium2

from doctally.reading.blocks import Block, Span
from doctally.reading.pdf import legibility
from doctally.reading.pdf.characters import read_sheets
from doctally.reading.pdf.check_boxes import drawn_boxes, is_part_of, with_check_boxes
from doctally.reading.pdf.drawings import read_drawings
from doctally.reading.pdf.forms import Entry, Markup, fill_in
from doctally.reading.pdf.geometry import Box, Sheet, turned
from doctally.reading.pdf.layout import Page, set_sheets
from doctally.reading.pdf.strikes import Strikes
from doctally.reading.pdf.visibility import Camera, hide_unseen
from doctally.text.words import words

MIN_PICTURE_WORDS = 12  # fewer words in a picture beside real text are a logo or a sign


class PageReading(NamedTuple):
    parts: list[Page]
    by_ocr: bool = False
    unread: bool = False
    notes: Sequence[Block] = ()


def read_page(page: pypdfium2.PdfPage, number: int, markup: Markup, has_layers: bool) -> PageReading:
    left, bottom, right, top = page.get_bbox()
    sheet = Sheet(number, right - left, top - bottom, [], page.get_rotation() // 90)
    notes = [_note_block(note, sheet) for note in markup.notes]
    return _read_text(page, number, markup, has_layers)._replace(notes=notes)


def _note_block(note: Entry, sheet: Sheet) -> Block:
    """Make a footnote of the note, as a footnote ends no list or table and is no item of one."""
    return Block("footnote", note.text, sheet.page, spans=[Span(0, len(note.text), *sheet.on_display(note.box))])


def _read_text(page: pypdfium2.PdfPage, number: int, markup: Markup, has_layers: bool) -> PageReading:
    drawings = read_drawings(page)
    camera = Camera(page, drawings.texts)
    covered = hide_unseen(drawings, markup.covers, has_layers, camera)
    strikes = Strikes([*drawings.strokes, *markup.strokes], list(markup.struck), camera)
    sheets = read_sheets(page, number, covered, strikes)
    left, bottom, right, top = page.get_bbox()
    frame, rotation = Box(0, 0, right - left, top - bottom), page.get_rotation() // 90
    over_scan = any(box.width * box.height > 0.7 * frame.width * frame.height for box in drawings.pictures)
    garbage = legibility.is_garbage(sheets, over_scan) and (over_scan or not _sample_agrees(page, sheets))

    by_ocr = unread = False
    if garbage or legibility.hides_text(drawings, _boxes(sheets, rotation), frame):
        from doctally.reading.pdf import ocr  # OpenCV is slow to import

        struck = [turned(area, rotation, frame.width, frame.height) for area in strikes.areas]
        if garbage or not sheets:
            scan = ocr.scan_page(page, number, struck)
            if not garbage or not (legibility.agrees(sheets, scan.sheet) or (over_scan and not scan.legible)):
                return PageReading(_pages_of([scan.sheet], []), bool(scan.sheet.words), not scan.legible)
        elif ocr.may_hold_writing(page, known := [*_boxes(sheets, 0), *struck]):
            scan = ocr.scan_page(page, number, known)
            scan.sheet.inset = True
            by_ocr, unread = len(scan.sheet.words) >= MIN_PICTURE_WORDS, scan.blurred
    if not sheets and not markup.entries and not markup.check_boxes:
        return PageReading([])
    sheets = sheets or [Sheet(number, frame.width, frame.height, [], rotation)]
    main = sheets[0]

    def upright(box: Box) -> Box:
        return turned(box, rotation - main.turns, frame.width, frame.height)

    drawn = [Entry(text, upright(box)) for text, box in drawn_boxes(drawings, camera)]
    fields = [Entry(text, upright(box)) for text, box in markup.check_boxes]
    for text, box in markup.entries:
        main.words = fill_in(main.words, text, upright(box))
    main.words, taken = with_check_boxes(main.words, drawn, fields)

    def remaining(boxes: list[Box]) -> list[Box]:
        turned_boxes = (upright(box) for box in boxes if box not in strikes.found)
        return [box for box in turned_boxes if not any(is_part_of(box, square) for square in taken)]

    main.rules = remaining(drawings.rules)
    parts = _pages_of(sheets, remaining(drawings.dots))
    return PageReading(parts + (_pages_of([scan.sheet], []) if by_ocr else []), by_ocr, unread)


def _sample_agrees(page: pypdfium2.PdfPage, sheets: Sequence[Sheet]) -> bool:
    """Whether the page shows some of its suspect words where it claims them, which spares a scan of all of it."""
    from doctally.reading.pdf import ocr

    sample = [] if sheets[0].turns or sheets[0].slanted else legibility.sample_of(sheets[0])
    seen = ocr.read_boxes(page, sample) if sample else []
    return bool(sample) and all(words(word.text) == words(text) for word, text in zip(sample, seen))


def _pages_of(sheets: list[Sheet], dots: list[Box]) -> list[Page]:
    return set_sheets(sheets, dots) if sheets[0].words else []


def _boxes(sheets: Sequence[Sheet], turns: int) -> list[Box]:
    """Every word's box, as it lies on a sheet of these turns."""
    return [turned(word, s.turns - turns, s.width, s.height) for s in sheets if not s.slanted for word in s.words]
