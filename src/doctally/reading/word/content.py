"""Word's paragraphs and tables as plain data, in the order in which they are read."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile

from doctally.reading.word.markup import Element, inside, is_on, tag, value_of
from doctally.reading.word.numbering import Numbering
from doctally.reading.word.runs import NoteNumbers, Run, lines_of, runs_of
from doctally.reading.word.styles import Styles

BODY_TEXT = 9  # the outline level of what is no heading
MAX_COLUMNS = 63  # that Word allows


@dataclass
class Paragraph:
    lines: list[str]
    runs: list[Run] = field(default_factory=list)  # those that are not blank
    marker: str = ""  # its automatic number or bullet
    depth: int = 0  # in its list, from 1
    style: str = ""
    outline: int = BODY_TEXT

    @property
    def bold(self) -> bool:
        return all(run.formatting.bold for run in self.runs)

    @property
    def size(self) -> int:
        return self.runs[0].formatting.size if self.runs else 0


@dataclass
class Cell:
    """One place of a table's grid. Each place of a merged cell has that cell's content."""

    content: list["Paragraph | Table"]
    merged_left: bool = False
    merged_up: bool = False
    merges_down: bool = False  # the cell below may be one with it

    @property
    def paragraphs(self) -> list[Paragraph]:
        return [part for part in self.content if isinstance(part, Paragraph)]

    @property
    def tables(self) -> list["Table"]:
        return [part for part in self.content if isinstance(part, Table)]

    @property
    def has_own_text(self) -> bool:
        filled = self.tables or any(paragraph.lines for paragraph in self.paragraphs)
        return bool(filled) and not (self.merged_left or self.merged_up)


@dataclass
class Table:
    rows: list[list[Cell]]  # all of one length
    header_rows: int  # 0 where the file does not say
    bold_first_row: bool  # by the table's style


Content = list[Paragraph | Table]


@dataclass
class ContentReader:
    styles: Styles
    numbering: Numbering
    notes: NoteNumbers

    def read(self, container: Element) -> Content:
        content: Content = []
        for element in inside(container, "w:p", "w:tbl"):
            content += self._table(element) if element.tag == tag("w:tbl") else self._paragraph(element)
        return content

    def _paragraph(self, element: Element) -> Iterator[Paragraph | Table]:
        """The paragraph, and then the text boxes and WordArt that hang from it."""
        runs = runs_of(element, self.styles, self.notes)
        marker, depth = self.numbering.next(element)
        outline = int(self.styles.setting(element, "w:pPr/w:outlineLvl") or BODY_TEXT)
        filled = [run for run in runs if run.text.strip()]
        yield Paragraph(lines_of(runs), filled, marker, depth, self.styles.name_of(element), outline)
        for shape in inside(element, "w:txbxContent", "v:textpath"):
            yield from self.read(shape)
            if words := shape.get("string", "").split():
                yield Paragraph([" ".join(words)])

    def _table(self, element: Element) -> Content:
        elements = list(inside(element, "w:tr"))
        rows: list[list[Cell]] = []
        for row in elements:
            rows.append(self._row(row, rows[-1] if rows else []))
        width = max(map(len, rows), default=0)
        # A row that is blank or struck out is no record, though it may show a number or share a merged cell.
        live = [index for index, row in enumerate(rows) if any(cell.has_own_text for cell in row)]
        grid = [rows[index] + [Cell([]) for _ in range(width - len(rows[index]))] for index in live]
        if _only_lays_out(rows):
            return [part for row in grid for cell in row if cell.has_own_text for part in cell.content]
        repeated = list(takewhile(lambda index: is_on(value_of(elements[index], "w:trPr/w:tblHeader")), live))
        header_rows = len(repeated) if len(repeated) < len(grid) else 0
        return [Table(grid, header_rows, self.styles.bolds_first_row(element))] if grid else []

    def _row(self, row: Element, above: list[Cell]) -> list[Cell]:
        cells = [Cell([]) for _ in range(_columns(row, "w:trPr/w:gridBefore", 0))]
        for element in inside(row, "w:tc"):
            down, across = value_of(element, "w:tcPr/w:vMerge"), value_of(element, "w:tcPr/w:hMerge")
            if across not in (None, "restart") and cells:
                cell = replace(cells[-1], merged_left=True)
            elif down not in (None, "restart") and len(cells) < len(above) and above[len(cells)].merges_down:
                cell = replace(above[len(cells)], merged_left=False, merged_up=True)
            else:
                cell = Cell(self.read(element), merges_down=down is not None)
            cells += [cell] + [replace(cell, merged_left=True)] * (_columns(element, "w:tcPr/w:gridSpan", 1) - 1)
        return cells


def _columns(element: Element, path: str, default: int) -> int:
    return min(int(value_of(element, path) or default), MAX_COLUMNS)


def _only_lays_out(rows: list[list[Cell]]) -> bool:
    """Whether the table is a frame around text, or sets whole sections or tables side by side."""
    if all(sum(not cell.merged_left for cell in row) <= 1 for row in rows):
        return True
    filled = [cell for row in rows for cell in row if cell.has_own_text]
    sections = sum(len({p.outline < BODY_TEXT for p in cell.paragraphs if p.lines}) == 2 for cell in filled)
    return (len(rows) <= 2 and sections >= len(filled) / 2) or all(cell.tables for cell in filled)
