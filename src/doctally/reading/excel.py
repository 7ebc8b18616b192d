"""XLSX. Formulas are not worked out: their stored results are read."""

import io
import re
import zipfile
from contextlib import closing
from typing import Any

import openpyxl
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import get_column_letter

from doctally.errors import DoctallyError
from doctally.reading import cues
from doctally.reading.blocks import Block, Reading
from doctally.reading.cells import EMPTY, Cell, Row, cell_text
from doctally.reading.limits import check_cells
from doctally.reading.number_formats import shown
from doctally.reading.sheets import check_spread, sheet_blocks
from doctally.reading.word.symbols import in_unicode
from doctally.text.values import convention_of
from doctally.text.words import plural

_SUM = re.compile(
    r"(?i)=\+?(?:(?:SUM|AVERAGE|MEDIAN|MIN|MAX|COUNTA?)\(|SUBTOTAL\(\d+,\s*)(?:([A-Z]+)\d+:\1\d+|\w*\[[^\[\]@]+\])\)"
)
_USUAL_NAME = re.compile(r"(?:Sheet|Tabelle|Feuil|Hoja|Foglio|Blad|Planilha) ?\d*")

Place = tuple[int, int]  # a row and a column, from 1


def read_xlsx(data: bytes, max_pages: int) -> Reading:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        has_formulas = _survey(archive, max_pages)
        settings = archive.read("xl/workbook.xml")
        if b'conformance="strict"' in settings:
            raise DoctallyError("it is a Strict Open XML workbook; save it as an ordinary XLSX")
        drawings = (name for name in archive.namelist() if re.fullmatch(r"xl/drawings/[^/]+\.xml", name))
        has_text_boxes = any(b"<a:t>" in archive.read(name) for name in drawings)
    book = openpyxl.load_workbook(io.BytesIO(data), data_only=True, rich_text=True, keep_links=False)
    formulas = _formulas(data) if has_formulas else {}
    # Some programs store 0 for every result, and leave the real ones to Excel.
    results = (book[name].cell(*place).value for name, places in formulas.items() for place in places)
    zeros_are_results = b'fullCalcOnLoad="1"' not in settings or any(results)
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    words = (cell.value for sheet in sheets for cell in sheet._cells.values() if isinstance(cell.value, str))
    convention = convention_of("\n".join(dict.fromkeys(words))[:100_000])
    commas_are_clear = convention.is_english and not convention.comma_decimal
    reading = Reading([], unread_parts=["the text boxes"] if has_text_boxes else [])
    for sheet in sheets:
        sheet_formulas = formulas.get(sheet.title, {})
        live = _live_cells(sheet)
        missing = [place for place in sheet_formulas if place in live and _lacks_result(live[place], zeros_are_results)]
        for place in missing:
            live[place].value = None
        cells = {place: _cell(cell, sheet_formulas.get(place, ""), commas_are_clear) for place, cell in live.items()}
        blocks = [*sheet_blocks(_grid(sheet, cells))]
        blocks += (_note(cell) for cell in live.values() if cell.comment)
        if missing:
            reading.unread_parts.append(f"{plural(len(missing), 'formula')} with no stored result in {sheet.title}")
        if sheet._images and not any(block.kind == "row" for block in blocks):
            reading.unread_parts.append(f"the pictures in {sheet.title}")
        if blocks and (len(sheets) > 1 or not _USUAL_NAME.fullmatch(sheet.title)):
            blocks.insert(0, Block("heading", sheet.title, level=1))
        for block in blocks:
            block.part = sheet.title
        reading.blocks += blocks
    return reading


def _survey(archive: zipfile.ZipFile, max_pages: int) -> bool:
    """Refuse too many cells before the slow work of parsing them, and return whether any has a formula."""
    cells, has_formulas = 0, False
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            xml = archive.read(name)
            cells += xml.count(b"</c>") + xml.count(b"</x:c>")
            has_formulas = has_formulas or any(tag in xml for tag in (b"</f>", b":f>"))
    check_cells(cells, max_pages)
    return has_formulas


def _formulas(data: bytes) -> dict[str, dict[Place, str]]:
    """Return each sheet's formulas. openpyxl gives either formulas or their results, so this is a second pass."""
    found = {}
    with closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, keep_links=False)) as book:
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # the size that a file states is often wrong
            cells = (cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f")
            found[sheet.title] = {(cell.row, cell.column): str(cell.value) for cell in cells}
    return found


def _lacks_result(cell: Any, zeros_are_results: bool) -> bool:
    """Whether a formula's result was not stored. An empty text is a result, and has a type of its own."""
    return cell.data_type == "n" and (cell.value is None or not zeros_are_results)


def _hidden(sheet: Any) -> tuple[set[int], set[int]]:
    """Return the numbers of the sheet's hidden rows, and those of its hidden columns."""
    rows = {number for number, row in sheet.row_dimensions.items() if row.hidden or row.height == 0}
    spans = (dimension for dimension in sheet.column_dimensions.values() if dimension.hidden)
    return rows, {number for span in spans for number in range(span.min, span.max + 1)}


def _live_cells(sheet: Any) -> dict[Place, Any]:
    """Return the visible cells. It reads `_cells`, as `iter_rows` would make every cell up to the furthest stray."""
    rows, columns = _hidden(sheet)
    merged = {(span.min_row, span.min_col) for span in sheet.merged_cells.ranges}  # they may reach into sight
    return {
        (row, column): cell
        for (row, column), cell in sheet._cells.items()
        if (row not in rows and column not in columns) or (row, column) in merged
    }


def _cell(cell: Any, formula: str, commas_are_clear: bool) -> Cell:
    value, font = cell.value, cell.font
    if isinstance(value, CellRichText):
        value = _rich_text(value, font)
    elif font.strike:
        return EMPTY
    text = shown(value, cell.number_format, commas_are_clear).replace("_x000D_", "")
    lines = in_unicode(text, font.name or "").splitlines()
    summed = _SUM.fullmatch(formula.replace("$", ""))
    sums_column = bool(summed and summed[1] in (None, get_column_letter(cell.column)))
    return Cell(cell_text(lines), bool(font.b), sums_column)


def _rich_text(runs: CellRichText, cell_font: Any) -> str:
    text = ""
    for run in runs:
        font = getattr(run, "font", cell_font)
        if not font.strike:
            text += cues.lowered(str(run), text) if font.vertAlign == "superscript" else str(run)
    return text


def _grid(sheet: Any, cells: dict[Place, Cell]) -> list[Row]:
    cells = {place: cell for place, cell in cells.items() if cell.text}
    for span in sheet.merged_cells.ranges:
        if cell := cells.get((span.min_row, span.min_col)):
            cells.update(dict.fromkeys(span.cells, cell))
    hidden_rows, hidden_columns = _hidden(sheet)
    rows = _with_gaps({row for row, _ in cells}, hidden_rows)
    columns = _with_gaps({column for _, column in cells}, hidden_columns)
    check_spread(len(rows), len(columns))
    return [[cells.get((row, column), EMPTY) for column in columns] for row in rows]


def _with_gaps(used: set[int], hidden: set[int]) -> list[int]:
    """The rows or columns to read: those in use, and an empty one for each gap between them."""
    return sorted((used | {number + 1 for number in used | hidden}) - hidden)


def _note(cell: Any) -> Block:
    return Block("footnote", f"Note on {cell.coordinate}: {' '.join(cell.comment.text.split())}")
