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
    """The unit of a column of amounts moves to its label."""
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
    """By its sign, code or name: "Fee ($)", "Fee (USD)" and "Fee (CAD)" all say what "$" does."""
    words = re.findall(r"[^\W\d_]+", label)
    if unit in (words if unit.isalpha() else label):
        return True
    if unit == "%":
        return bool(re.search(r"(?i)\bper ?cent", label))
    return any(currency_of(spelling).endswith(unit) for word in words for spelling in (word, word.upper()))


def _as_numbers(texts: set[str], style: Style) -> tuple[dict[str, Cell], str]:
    """All of them and their one unit, or none."""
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
        text: int(own.value) if own.value % 1 == 0 else float(own.value) for text, own in amounts.items()
    }
    return numbers, next(iter(units), "")


def _as_days(texts: set[str], style: Style) -> dict[str, Cell]:
    """All of them, or none."""
    days: dict[str, Cell] = {text: _day(text.strip(), style) for text in texts}
    return days if all(days.values()) else {}


def _are_clauses(texts: set[str]) -> bool:
    """As 1.2 and 1.10 are."""
    decimals = [found[1] for text in texts if (found := re.fullmatch(r"\d+\.(\d+)", text))]
    return len({len(own) for own in decimals}) > 1 and any(own[1:].endswith("0") for own in decimals)


def _is_a_figure(text: str) -> bool:
    """And nothing else. Not a code or telephone number ("007", "555 123"), or a length ("5 m")."""
    figure = next(find_figures(text := text.strip()), None)
    if not figure or (figure.start, figure.end) != (0, len(text)) or re.match(r"0\d", figure.digits):
        return False
    is_bare = not figure.unit and (figure.has_doubtful_scale or " " in figure.digits)
    return not is_bare and len(re.sub(r"\D|\.0+$", "", figure.digits)) <= MAX_DIGITS


def _day(text: str, style: Style) -> date | None:
    """Only a whole cell that gives the very day, and never "1.2.26", which may be a clause."""
    period = value_of(text, style).period
    spans = [(found.start, found.end) for found in find_dates(text)]
    is_whole = spans == [(0, len(text))] or (not spans and not re.fullmatch(r"\d\.\d\d?\.\d\d", text))
    return period.start.first() if period and is_whole and period.start == period.end and all(period.start) else None
