"""A column of text as numbers or dates, where every value in it plainly is one."""

import re
from collections.abc import Iterable, Sequence
from datetime import date

from doctally.tally.values import AMOUNT, amount_of, writes_comma_decimal
from doctally.text.dates import find_dates, writes_day_first

Cell = str | float | date | None
LONG_TEXT = 45  # characters
MAX_DIGITS = 15  # a spreadsheet rounds a longer number
_BLANKS = ("", "-", "–", "—")


def typed(label: str, cells: Sequence[Cell]) -> tuple[str, list[Cell]]:
    """The unit of a column of amounts moves to its label."""
    texts = {cell for cell in cells if isinstance(cell, str) and cell.strip() not in _BLANKS}
    if not texts or is_long(texts):
        return label, list(cells)
    numbers, unit = _as_numbers(texts)
    if not (values := numbers or _as_days(texts)):
        return label, list(cells)
    return with_unit(label, unit), [values.get(cell) if isinstance(cell, str) else cell for cell in cells]


def is_long(cells: Iterable[Cell]) -> bool:
    return any(len(str(cell)) > LONG_TEXT for cell in cells)


def with_unit(label: str, unit: str) -> str:
    return label if unit in label else f"{label} ({unit})"


def _as_numbers(texts: set[str]) -> tuple[dict[str, Cell], str]:
    """All of them and their one unit, or none."""
    comma = writes_comma_decimal(" | ".join(texts))
    amounts = {text: amount_of(match, comma_decimal=comma) for text in texts if (match := _figure(text, comma))}
    units = {amount.unit for amount in amounts.values()} - {""}
    if len(amounts) < len(texts) or len(units) > 1 or _are_clauses(texts):
        return {}, ""
    numbers: dict[str, Cell] = {
        text: int(own.value) if own.value % 1 == 0 else float(own.value) for text, own in amounts.items()
    }
    return numbers, next(iter(units), "")


def _as_days(texts: set[str]) -> dict[str, Cell]:
    """All of them, or none."""
    day_first = writes_day_first(" | ".join(texts))
    days: dict[str, Cell] = {text: _day(text, day_first) for text in texts}
    return days if all(days.values()) else {}


def _are_clauses(texts: set[str]) -> bool:
    """As 1.2 and 1.10 are."""
    decimals = [found[1] for text in texts if (found := re.fullmatch(r"\d+\.(\d+)", text))]
    return len({len(own) for own in decimals}) > 1 and any(own[1:].endswith("0") for own in decimals)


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
