"""Sheets -> paragraphs and tables in reading order, with the furniture set aside."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from doctally.reading.blocks import Kind
from doctally.reading.pdf.borderless import with_tables
from doctally.reading.pdf.columns import flows_of
from doctally.reading.pdf.contents import contents_lines
from doctally.reading.pdf.geometry import Box, Line, Piece, Sheet, Word, bounds, turned
from doctally.reading.pdf.grid import Grid
from doctally.reading.pdf.lines import build_lines, one_line, rows_of, split_at_gaps
from doctally.reading.pdf.margins import running_lines
from doctally.reading.pdf.paragraphs import Paragraph, Typography, body_style, paragraphs_of, typography_of
from doctally.reading.pdf.ruled import take_ruled_tables
from doctally.reading.pdf.rules import level_and_plumb
from doctally.reading.pdf.watermarks import take_watermarks


@dataclass
class Page:
    """A sheet whose words have become lines and ruled tables."""

    sheet: Sheet
    lines: list[Line]
    grids: list[Grid] = field(default_factory=list)


@dataclass
class Aside:
    kind: Kind
    line: Line
    sheet: Sheet


@dataclass
class PlacedGrid:
    grid: Grid
    sheet: Sheet


Element = Paragraph | PlacedGrid | Aside


def set_sheets(sheets: Sequence[Sheet], dots: Sequence[Box]) -> list[Page]:
    """Turn the sheets of one page, the main one first, into lines and tables. Upended text joins its table."""
    main = sheets[0]
    watermarks = [mark for sheet in sheets if (mark := take_watermarks(sheet, main))]
    upright = [sheet for sheet in sheets if not sheet.slanted]
    for sheet in upright[1:]:
        sheet.rules = [turned(rule, main.turns - sheet.turns, main.width, main.height) for rule in main.rules]
    grids = {id(sheet): _take_tables(sheet, upright, dots if sheet is main else ()) for sheet in upright}
    return [
        Page(sheet, build_lines(sheet.words, dots if sheet is main else ()), grids.get(id(sheet), []))
        for sheet in [*sheets, *watermarks]
    ]


def _take_tables(sheet: Sheet, sheets: Sequence[Sheet], dots: Sequence[Box]) -> list[Grid]:
    """The ruled tables that run in the sheet's direction, with the words of other sheets that stand in them."""
    others = [other for other in sheets if other is not sheet and sheet.rules]
    strays = [(_as_word(line, other, sheet), line) for other in others for line in split_at_gaps(other.words)]
    grids = take_ruled_tables(sheet, [word for word, _ in strays], dots)
    in_tables = {id(word) for grid in grids for line in grid.lines() for word in line.words}
    taken = {id(word) for stray, line in strays if id(stray) in in_tables for word in line.words}
    for other in others:
        other.words = [word for word in other.words if id(word) not in taken]
    return grids


def _as_word(line: Line, sheet: Sheet, onto: Sheet) -> Word:
    box = turned(line, sheet.turns - onto.turns, sheet.width, sheet.height)
    return Word(box.left, box.top, box.right, box.bottom, line.text, line.style, line.first)


def lay_out(pages: Sequence[Page]) -> tuple[list[Element], Typography]:
    lines = [line for page in pages for line in page.lines]
    in_tables = (line for page in pages for grid in page.grids for line in grid.lines())
    body = body_style(lines if sum(len(line.text) for line in lines) > 400 else [*lines, *in_tables])
    margins = running_lines([(page.sheet, page.lines) for page in pages], body.size)
    margins.update(id(line) for page in pages if page.sheet.slanted for line in page.lines)
    flows = [_flows(page, margins) for page in pages]
    text = [[[piece for piece in flow if isinstance(piece, Line)] for flow in page] for page in flows]
    contents = contents_lines(text)
    typography = typography_of([sorted(flow, key=lambda line: line.top) for page in text for flow in page], body)
    elements: list[Element] = []
    last: Element | None = None
    for page, page_flows in zip(pages, flows):
        for flow in page_flows:
            overleaf = isinstance(last, PlacedGrid) and last.sheet.page == page.sheet.page - 1 and not last.grid.ruled
            carried = last.grid.columns if overleaf and isinstance(last, PlacedGrid) else []
            elements += _read_flow(flow, page.sheet, contents, typography, carried)
            last = elements[-1]
        furniture = rows_of(line for line in page.lines if id(line) in margins)
        elements += (Aside("margin", one_line(row), page.sheet) for row in furniture)
    return elements, typography


def _flows(page: Page, margins: set[int]) -> list[list[Piece]]:
    pieces = [*(line for line in page.lines if id(line) not in margins), *page.grids]
    level, _ = level_and_plumb(page.sheet.rules)
    return flows_of(pieces, level, page.sheet.scanned)


def _read_flow(
    flow: list[Piece], sheet: Sheet, contents: set[int], typography: Typography, carried: Sequence[Box]
) -> Iterator[Element]:
    column = bounds(flow)
    rows = rows_of(piece for piece in flow if isinstance(piece, Line))
    parts: list[list[Line] | Grid] = [*rows, *(piece for piece in flow if isinstance(piece, Grid))]
    parts.sort(key=lambda part: part.top if isinstance(part, Grid) else part[0].middle)
    for is_text, run in groupby(parts, key=lambda part: isinstance(part, list) and id(part[0]) not in contents):
        if is_text:
            pieces = with_tables([part for part in run if isinstance(part, list)], sheet, carried)
            yield from _elements(pieces, sheet, column, typography)
        else:
            yield from (
                PlacedGrid(p, sheet) if isinstance(p, Grid) else Aside("contents", one_line(p), sheet) for p in run
            )
        carried = []


def _elements(flow: Iterator[Line | Grid], sheet: Sheet, column: Box, typography: Typography) -> Iterator[Element]:
    for _, group in groupby(flow, key=type):
        pieces = list(group)
        yield from (PlacedGrid(piece, sheet) for piece in pieces if isinstance(piece, Grid))
        yield from paragraphs_of([piece for piece in pieces if isinstance(piece, Line)], sheet, column, typography)
