"""Separate entries inside one cell, told from the wrapped lines of a single entry."""

from dataclasses import replace
from itertools import pairwise

from doctally.reading import cues
from doctally.reading.pdf.geometry import Line
from doctally.reading.pdf.grid import Cell, Row

SPARE_ROOM = 1.0  # in font sizes; a space, and some doubt about where the cell ends


def with_entries_parted(rows: list[Row]) -> list[Row]:
    """The rows, with a semicolon after each entry that another follows in its cell."""
    widths = [
        max((line.width for row in rows if sum(c is row[index] for c in row) == 1 for line in row[index]), default=0)
        for index in range(len(rows[0]) if rows else 0)
    ]
    parted = {id(cell): _parted(cell, width) for row in rows for cell, width in zip(row, widths)}
    return [[parted[id(cell)] for cell in row] for row in rows]


def _parted(cell: Cell, width: float) -> Cell:
    lines = [_closed(line) if _ends_entry(line, below, width) else line for line, below in pairwise(cell)]
    return lines + cell[-1:]


def _ends_entry(line: Line, below: Line, width: float) -> bool:
    """Whether the line was ended on purpose: the next word would have fitted, or is set in lighter type."""
    opens = below.text[0].isupper() or below.text[0].isdigit() or cues.is_number(below.text)
    if not opens or cues.marker_of(below.text) or cues.ends_open(line.text) or line.text[-1] in ".:;!?":
        return False
    room = width - line.width - below.words[0].width
    return room > SPARE_ROOM * line.style.size or (line.bold and not any(word.style.bold for word in below.words))


def _closed(line: Line) -> Line:
    *words, last = line.words
    return Line([*words, replace(last, text=last.text + ";")])
