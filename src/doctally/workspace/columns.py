"""A column of text as numbers or dates, where every value in it plainly is one."""

import re
from collections.abc import Iterable, Sequence
from datetime import date

from doctally.text.amounts import currency_of, find_figures
from doctally.text.dates import find_dates
from doctally.text.values import Convention, Style, style_of, value_of

Cell = str | float | date | None
LONG_TEXT = 45  # characters
MAX_DIGITS = 15  # a spreadsheet rounds a longer number
_BLANKS = ("", "-", "–", "—")


def typed(label: str, cells: Sequence[Cell]) -> tuple[str, list[Cell]]:
    """Convert a column to numbers or dates if it can be. The unit of a column of amounts moves to its label."""
    texts = {cell for cell in cells if isinstance(cell, str) and cell.strip() not in _BLANKS}
    if not texts or is_long(texts):
        return label, list(cells)
    style = style_of("", sorted(texts), Convention())
    numbers, unit = _as_numbers(texts, style)
    if style.doubt or not (values := numbers or _as_days(texts, style)):
        return label, list(cells)
    return with_unit(label, unit), [values.get(cell) if isinstance(cell, str) else cell for cell in cells]


def is_long(cells: Iterable[Cell]) -> bool:
    return any(len(str(cell)) > LONG_TEXT for cell in cells)


def with_unit(label: str, unit: str) -> str:
    return f"{label} ({unit})" if unit and not _names_unit(label, unit) else label


def _names_unit(label: str, unit: str) -> bool:
    """Whether a label gives the unit already: "Fee ($)", "Fee (USD)" and "Fee (CAD)" all say what "$" does."""
    words = re.findall(r"[^\W\d_]+", label)
    if unit in (words if unit.isalpha() else label):
        return True
    if unit == "%":
        return bool(re.search(r"(?i)\bper ?cent", label))
    return any(currency_of(spelling).endswith(unit) for word in words for spelling in (word, word.upper()))


def _as_numbers(texts: set[str], style: Style) -> tuple[dict[str, Cell], str]:
    """Convert all the texts to numbers and return their common unit, or else convert none."""
    amounts = {text: amount for text in texts if _is_a_figure(text) and (amount := value_of(text, style).amount)}
    units = {amount.unit for amount in amounts.values()} - {""}
    if (
        len(amounts) < len(texts)
        or len(units) > 1
        or _are_clauses(texts)
        or (style.kind == "date" and style.has_terse_dates)
    ):
        return {}, ""
    numbers: dict[str, Cell] = {
        text: int(one.value) if one.value % 1 == 0 else float(one.value) for text, one in amounts.items()
    }
    return numbers, next(iter(units), "")


def _as_days(texts: set[str], style: Style) -> dict[str, Cell]:
    """Convert all the texts to dates, or else none."""
    days: dict[str, Cell] = {text: _day(text.strip(), style) for text in texts}
    return days if all(days.values()) else {}


def _are_clauses(texts: set[str]) -> bool:
    """Whether these are numbers of clauses, such as 1.2 and 1.10, which must not become decimals."""
    decimals = [found[1] for text in texts if (found := re.fullmatch(r"\d+\.(\d+)", text))]
    return len({len(digits) for digits in decimals}) > 1 and any(digits[1:].endswith("0") for digits in decimals)


def _is_a_figure(text: str) -> bool:
    """Whether a text is just a figure. Codes ("007"), telephone numbers ("555 123") and lengths ("5 m") are not."""
    figure = next(find_figures(text := text.strip()), None)
    if not figure or (figure.start, figure.end) != (0, len(text)) or re.match(r"0\d", figure.digits):
        return False
    is_bare = not figure.unit and (figure.has_doubtful_scale or " " in figure.digits)
    return not is_bare and len(re.sub(r"\D|\.0+$", "", figure.digits)) <= MAX_DIGITS


def _day(text: str, style: Style) -> date | None:
    """Read a cell that is exactly one day. "1.2.26" is never taken for one, as it may be a clause."""
    period = value_of(text, style).period
    spans = [(found.start, found.end) for found in find_dates(text)]
    is_whole = spans == [(0, len(text))] or (not spans and not re.fullmatch(r"\d\.\d\d?\.\d\d", text))
    return period.start.first() if period and is_whole and period.start == period.end and all(period.start) else None
