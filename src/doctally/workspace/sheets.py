"""An answer's tables with real numbers and dates, to sort on the page and to export."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from doctally.answer import Answer, Item
from doctally.dates import find_dates, writes_day_first
from doctally.tally.values import AMOUNT, amount_of, writes_comma_decimal

Cell = str | float | date | None
LONG_TEXT = 45  # characters
MAX_DIGITS = 15  # a spreadsheet rounds a longer number
MAX_CELL = 32_767  # characters, in Excel


@dataclass
class Sheet:
    columns: list[str]
    rows: list[list[Cell]]

    @property
    def with_header(self) -> list[list[Cell]]:
        return [list(self.columns), *self.rows]

    def column(self, name: str) -> list[Cell]:
        return [row[self.columns.index(name)] for row in self.rows]


def of_items(items: Sequence[Item], for_export: bool = False) -> Sheet:
    is_of_several = for_export or len({own.document for item in items for own in item.evidence}) > 1
    labels = dict.fromkeys(label for item in items for label in item.fields)
    fields = [_typed(label, [item.fields.get(label) for item in items]) for label in labels]
    columns: list[tuple[str, list[Cell]]] = [
        ("Name", [item.name for item in items]),
        ("Corrected", [item.correction for item in items]),
        ("Document", [item.evidence[0].document if is_of_several else None for item in items]),
        ("Page", [item.evidence[0].page for item in items]),
        *sorted(fields, key=lambda column: is_long(column[1])),
        ("Also on", [_other_places(item) for item in items]),
        ("Also written", ["; ".join(item.aliases) or None for item in items]),
        ("Quote", [item.evidence[0].quote if for_export else None for item in items]),
    ]
    return _sheet([(name, cells) for name, cells in columns if name == "Name" or any(c is not None for c in cells)])


def is_long(cells: Sequence[Cell]) -> bool:
    return any(len(str(cell)) > LONG_TEXT for cell in cells)


def items_in(answer: Answer) -> list[Item]:
    """Where the answer's table has a row for each item, its columns take the place of their fields."""
    if not answer.table or not is_of_items(answer):
        return answer.items
    labels = answer.table.columns[1:]
    if labels[1:] == ["Unit"] and len(units := {row[-1] for row in answer.table.rows}) == 1:
        labels = [labels[0] + "".join(f" ({unit})" for unit in units if unit and str(unit) not in labels[0])]
    cells = (
        {label: _text(cell) for label, cell in zip(labels, row[1:]) if cell is not None} for row in answer.table.rows
    )
    return [replace(item, fields=fields) for item, fields in zip(answer.items, cells)]


def is_of_items(answer: Answer) -> bool:
    names = [item.name for item in answer.items]
    return bool(answer.table and answer.table.columns[0] == "Name" and [row[0] for row in answer.table.rows] == names)


def of_table(answer: Answer) -> Sheet | None:
    """Groups, or a row for each document or side. The first column names the rows, and stays text."""
    if not answer.table or not answer.table.rows or is_of_items(answer):
        return None
    first, *others = zip(answer.table.columns, map(list, zip(*answer.table.rows)))
    return _sheet([first, *(_typed(label, cells) for label, cells in others)])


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
                is_text = isinstance(value, str)
                cell = page.cell(
                    number, column, ILLEGAL_CHARACTERS_RE.sub("", str(value))[:MAX_CELL] if is_text else value
                )
                if is_text:  # openpyxl takes "=" for a formula, and Excel would once the cell is edited
                    cell.data_type, cell.quotePrefix = "s", True
        for cells in page.columns:
            cells[0].font = Font(bold=True)
            width = max(len(str(cell.value or "")) for cell in cells)
            page.column_dimensions[cells[0].column_letter].width = min(width + 3, 60)
    book.save(content := io.BytesIO())
    return content.getvalue()


def about(answer: Answer) -> Sheet:
    """What somebody who gets only the file needs, to trust it."""
    rows = [
        ("Question", answer.question),
        ("Answer", answer.text.partition("\n")[0]),
        ("Documents", "; ".join(answer.trace["filter"])),
        ("Counted", answer.counted),
        *(("Correction", own.message) for own in answer.corrections),
        *(("Warning", own.message) for own in answer.warnings),
    ]
    return Sheet(["About", ""], [[name, value] for name, value in rows if value])


def _other_places(item: Item) -> str | None:
    first, *others = item.evidence
    places = (
        own.page_name if own.document == first.document else own.place for own in others if own.place != first.place
    )
    return "; ".join(dict.fromkeys(places)) or None


def _text(cell: str | float) -> str:
    """A float with a point and never three decimals, which would be taken for thousands."""
    return cell if isinstance(cell, str) else f"{cell:.6f}"


def _sheet(columns: Sequence[tuple[str, Sequence[Cell]]]) -> Sheet:
    seen, names = Counter[str](), []
    for name, _ in columns:
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return Sheet(names, [list(row) for row in zip(*(cells for _, cells in columns))])


def _typed(label: str, cells: Sequence[Cell]) -> tuple[str, list[Cell]]:
    """A column becomes numbers or dates only if every value plainly is one."""
    texts = {cell for cell in cells if isinstance(cell, str) and cell.strip() not in ("", "-", "–", "—")}
    day_first = writes_day_first(" | ".join(texts))
    days = {text: day for text in texts if (day := _day(text, day_first))}
    comma = writes_comma_decimal(" | ".join(texts))
    amounts = {text: amount_of(match, comma_decimal=comma) for text in texts if (match := _figure(text, comma))}
    units = {amount.unit for amount in amounts.values()} - {""}
    values: dict[str, Cell] = dict(days)
    decimals = [found[1] for text in texts if (found := re.fullmatch(r"\d+\.(\d+)", text))]
    are_clauses = len({*map(len, decimals)}) > 1 and any(own[1:].endswith("0") for own in decimals)  # 1.2 and 1.10
    if len(amounts) == len(texts) and len(units) < 2 and not are_clauses:
        values = {text: int(own.value) if own.value % 1 == 0 else float(own.value) for text, own in amounts.items()}
        label += "".join(f" ({unit})" for unit in units if unit not in label)
    if not texts or len(values) < len(texts):
        return label, list(cells)
    return label, [values.get(cell) if isinstance(cell, str) else cell for cell in cells]


def _figure(text: str, comma_decimal: bool) -> re.Match[str] | None:
    """Not a code or telephone number ("007", "555 123"), a length ("5 m"), a clause ("1.2.3") or a doubtful "1.200"."""
    match = AMOUNT.fullmatch(text.strip())
    if (
        not match
        or len(re.sub(r"\D|\.0+$", "", match["digits"])) > MAX_DIGITS
        or bool(match["open"] or match["inner"] == "(") != bool(match["close"])
    ):
        return None
    digits, has_unit = match["digits"], match["before"] or match["after"]
    is_code = re.match(r"0\d", digits) or not re.fullmatch(
        r"\d+(?:[.,]\d+)?|\d{1,3}(?:[,. '’]\d{2,3})+(?:[.,]\d+)?", digits
    )
    is_doubtful = not comma_decimal and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits)
    is_bare = not has_unit and (match["scale"] or " " in digits or (digits.count(".") > 1 and not comma_decimal))
    return None if is_code or is_doubtful or is_bare else match


def _day(text: str, day_first: bool | None) -> date | None:
    """Not "01/02/2026" unless its column shows which of two it is, and never "1.2.26", which may be a clause."""
    found = list(find_dates(text := text.strip(), bool(day_first)))
    is_whole = len(found) == 1 and (found[0].start, found[0].end) == (0, len(text)) and all(found[0].day)
    is_doubtful = re.match(r"\d\d?[-/.]\d" if day_first is None else r"\d\d?\.\d", text)
    return found[0].day.first() if is_whole and not is_doubtful else None
