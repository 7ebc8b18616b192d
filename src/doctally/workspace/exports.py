"""Sheets as CSV and XLSX files, in which a document's text never becomes a formula."""

import csv
import io
import re

from doctally.workspace.columns import Cell
from doctally.workspace.sheets import Sheet

MAX_CELL = 32_767  # characters, in Excel


def file_name(title: str, suffix: str) -> str:
    stem = "-".join(re.findall(r"[^\W_]+", title.lower()))[:60].strip("-")
    return f"{stem or 'doctally'}.{suffix}"


def as_csv(sheet: Sheet) -> bytes:
    def inert(cell: Cell) -> Cell:
        return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+\-@＝＋－＠]", cell) else cell

    text = io.StringIO()
    csv.writer(text).writerows([inert(cell) for cell in row] for row in sheet.with_header)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel guesses another encoding


def as_xlsx(sheets: dict[str, Sheet]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Font

    book = Workbook()
    book.remove(book.active)
    for title, sheet in sheets.items():
        page = book.create_sheet(title)
        page.freeze_panes = "A2"
        for number, row in enumerate(sheet.with_header, 1):
            for column, value in enumerate(row, 1):
                cell = page.cell(number, column)
                if isinstance(value, str):
                    cell.value = ILLEGAL_CHARACTERS_RE.sub("", value)[:MAX_CELL]
                    # openpyxl takes "=" for a formula, and Excel would once the cell is edited.
                    cell.data_type, cell.quotePrefix = "s", True
                else:
                    cell.value = value
        for cells in page.columns:
            cells[0].font = Font(bold=True)
            width = max(len(str(cell.value or "")) for cell in cells)
            page.column_dimensions[cells[0].column_letter].width = min(width + 3, 60)
    book.save(content := io.BytesIO())
    return content.getvalue()
