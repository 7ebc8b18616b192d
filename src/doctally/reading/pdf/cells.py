"""What a cell holds: its separate entries, told from the wrapped lines of a single one, and its footnote marks."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from doctally.reading import cues
from doctally.reading.pdf.geometry import Box, Line, Word
from doctally.reading.pdf.grid import Cell, Row

SPARE_ROOM = 1.0  # in font sizes; a space, and some doubt about where the cell ends
MIN_PADDING = 6.0  # points
MAX_ENTRY_WORDS = 5
_OF_PEOPLE = re.compile(
    r"(?i)\b(?:(?:name|member|attendee|author|participant|owner|lead|contact|manager|director|officer|speaker|trustee"
    r"|reviewer|investigator|assignee)(?:s|\(s\))|staff|team|people|present|crew)(?!\w)"
)


def without_raised_marks(cell: Cell) -> Cell:
    if not any(word.raised for line in cell for word in line.words):
        return cell
    return [Line(words) for line in cell if (words := _without_marks(line.words))]


def _without_marks(words: list[Word]) -> list[Word]:
    """Return the words without raised footnote marks. The top of a fraction is raised too, and stays."""
    return [word for word, after in zip(words, [*words[1:], words[-1]]) if not word.raised or after.text[0] in "/⁄"]


def with_entries_parted(rows: list[Row], headers: Sequence[str], frames: Sequence[Box]) -> list[Row]:
    """The rows, with a semicolon after each entry that another follows in its cell.

    `frames` are the columns of a ruled table. Without them, a column is as wide as its longest line.
    """
    columns = [[row[i] for row in rows if sum(cell is row[i] for cell in row) == 1] for i in range(len(headers))]
    insets = (cell[0].left - box.left for column, box in zip(columns, frames) for cell in column if cell)
    padding = max(min(insets, default=0), MIN_PADDING)
    parted: dict[int, Cell] = {}
    for index, (header, cells) in enumerate(zip(headers, columns)):
        width = _text_width(cells, frames[index].width - 2 * padding if frames else 0)
        lists_names = bool(_OF_PEOPLE.search(header)) or _shows_lists_of_names(cells, width, index == 0)
        parted |= {id(row[index]): _parted(row[index], width, lists_names) for row in rows}
    return [[parted[id(cell)] for cell in row] for row in rows]


def _text_width(cells: list[Cell], framed: float) -> float:
    """Where a column's text would wrap. Its longest line shows that, unless all its lines stop well short."""
    longest = max((line.width for cell in cells for line in cell), default=0)
    wraps = any(line.text[0].islower() or len(line.words) > MAX_ENTRY_WORDS for cell in cells for line in cell[1:])
    return longest if wraps or longest > 0.7 * framed else framed


def _shows_lists_of_names(cells: list[Cell], width: float, names_rows: bool) -> bool:
    """Whether the column holds only names, one to a line. Wrapped text would not keep to two words a line."""
    lines = [line for cell in cells for line in cell]
    is_regular = not names_rows and sum(len(cell) > 1 for cell in cells) > 1 and all(len(li.words) == 2 for li in lines)
    is_listed = any(_ends_entry(line, below, width) for cell in cells for line, below in pairwise(cell))
    return (is_regular or is_listed) and all(map(_is_name, lines))


def _parted(cell: Cell, width: float, lists_names: bool) -> Cell:
    by_line = lists_names and all(map(_is_name, cell))
    lines = [_closed(line) if by_line or _ends_entry(line, below, width) else line for line, below in pairwise(cell)]
    return lines + cell[-1:]


def _is_name(line: Line) -> bool:
    """Whether the line could be a person's whole name."""
    words = [word.text for word in line.words if not word.raised]
    capitalised = all(word[0].isupper() and word[-1] not in ",;:-" for word in words)
    return 2 <= len(words) <= 3 and capitalised and not cues.ends_as_company(line.text)


def _ends_entry(line: Line, below: Line, width: float) -> bool:
    """Whether the line was ended on purpose: the next word would have fitted, or is set in lighter type."""
    if cues.ends_as_company(line.text) and cues.ends_as_company(below.text) and len(below.words) > 1:
        return True
    opens = below.text[0].isupper() or below.text[0].isdigit() or cues.is_number(below.text)
    if not opens or cues.marker_of(below.text) or cues.ends_open(line.text) or line.text[-1] in ".:;!?":
        return False
    room = width - line.width - below.words[0].width
    return room > SPARE_ROOM * line.style.size or (line.bold and not any(word.style.bold for word in below.words))


def _closed(line: Line) -> Line:
    """Return the line with a semicolon at its end. It stands before any footnote mark, to stay when that goes."""
    words = list(line.words)
    last = max((index for index, word in enumerate(words) if not word.raised), default=-1)
    words[last] = replace(words[last], text=words[last].text + ";")
    return Line(words)
