"""Sheets as CSV and XLSX files, in which a document's text never becomes a formula."""

import csv
import io
import re
from datetime import date

from doctally.workspace.columns import Cell
from doctally.workspace.sheets import Sheet, with_caveats

MAX_CELL = 32_767  # characters, in Excel
FIRST_DAY = date(1900, 3, 1)  # Excel has no dates before 1900, and spreadsheets disagree on its first two months
# Where the separator is a semicolon or a tab, the quotes around a cell are ignored, and a new one can begin inside it.
_FORMULA_START = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@＝＋－＠])""")


def file_name(title: str, suffix: str) -> str:
    stem = "-".join(re.findall(r"[^\W_]+", title.lower()))[:60].strip("-")
    return f"{stem or 'doctally'}.{suffix}"


def as_csv(sheet: Sheet) -> bytes:
    def inert(cell: Cell) -> Cell:
        return _FORMULA_START.sub("'", cell) if isinstance(cell, str) else cell

    text = io.StringIO()
    for first, *others in with_caveats(sheet).with_header:
        # With another separator the whole line is one cell, which must not begin with a number's minus either.
        csv.writer(text).writerow(map(inert, [first and str(first), *others]))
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
        for number, row in enumerate(_with_early_dates_as_text(with_caveats(sheet)).with_header, 1):
            for column, value in enumerate(row, 1):
                cell = page.cell(number, column)
                if isinstance(value, str):
                    cell.value = _fitted(ILLEGAL_CHARACTERS_RE.sub("", value))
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


def _with_early_dates_as_text(sheet: Sheet) -> Sheet:
    """Write a column as text if it has a date that Excel lacks. All of it is, so that it still sorts by date."""
    early = {at for row in sheet.rows for at, cell in enumerate(row) if isinstance(cell, date) and cell < FIRST_DAY}
    rows = [[str(cell) if cell and at in early else cell for at, cell in enumerate(row)] for row in sheet.rows]
    return Sheet(sheet.columns, rows)


def _fitted(text: str) -> str:
    mark = "… (cut to fit the cell)"
    return text if len(text) <= MAX_CELL else text[: MAX_CELL - len(mark)] + mark
