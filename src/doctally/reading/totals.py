"""Which rows of a table sum others. A label only suggests it, as "Total Security Ltd" shows; the figures decide."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from doctally.reading import cues
from doctally.text.values import is_blank

ROUNDING = Decimal("0.002")  # the share by which a printed total may miss the sum of its rounded parts
_ALWAYS_A_SUM = re.compile(
    r"""(?ix) .{0,40}\b(?:sub|grand|page|running|sous)[ -]?totals?\b.*
    | (?:(?:balance|bal\.?|totals?|amount)\ )?
      (?:(?:carried|brought)\ (?:forward|fwd|over|down)|[bc]/(?:fwd|f|d))(?:\W*|\ (?:to|from|at)\ .*)
    | (?:zwischen|gesamt)summe\b.* | (?:übertrag|à\ reporter|suma\ y\ sigue|小计|小計)\W*"""
)
_MAY_BE_A_SUM = re.compile(r"(?i)(?:all|overall|combined|together)\b")
_OF_ACCOUNTS = re.compile(
    r"(?i)\b(?:due|payable|paid|amount|costs?|price|net|gross|tax|vat|incl|excl|for|of|all|income|revenues?|sales"
    r"|expen\w+|assets|liabilities|equity|budget|fund\w*|hours)\b|[\d:(]"
)

Amounts = dict[int, Decimal]  # by column


class Entry(NamedTuple):
    """A row, less the cells that it shares with the row above."""

    cells: Sequence[str]
    stands_out: bool = False
    is_title: bool = False


@dataclass
class _Sum:
    """The sums of some rows, by column."""

    rows: int = 0
    amounts: Amounts = field(default_factory=lambda: defaultdict(Decimal))

    def add(self, amounts: Amounts) -> None:
        self.rows += 1
        for column, amount in amounts.items():
            self.amounts[column] += amount

    def matches(self, amounts: Amounts, rounding: Decimal = Decimal(0)) -> list[bool]:
        return [abs(self.amounts[column] - amount) <= rounding * abs(amount) for column, amount in amounts.items()]


def is_sum_of(cells: Sequence[str], parts: Sequence[Sequence[str]]) -> bool:
    """Whether each of the row's figures is the sum of those in its column."""
    total = _Sum()
    for part in parts:
        total.add(_amounts(part))
    return _is_exact_sum(_amounts(cells), total)


def total_rows(entries: Sequence[Entry]) -> Iterator[int]:
    """The positions of the totals, the subtotals and the sums that are carried forward."""
    labels = [next(filter(_suggests_sum, entry.cells), "") for entry in entries]
    if not any(label or entry.stands_out or not entry.cells[0] for label, entry in zip(labels, entries)):
        return  # which spares a long plain list the adding up
    figures = [_amounts(entry.cells) for entry in entries]
    unlabelled, so_far, run = _Sum(), _Sum(), _Sum()  # a run is the rows since the last title or total
    for label, amounts in zip(labels, figures):
        if not label:
            unlabelled.add(amounts)
    seen: set[tuple[int, str]] = set()  # each cell so far, with its column
    for index, (entry, label, amounts) in enumerate(zip(entries, labels, figures)):
        if label and _closes_a_group(entry, label, seen):
            is_total = True
        elif entry.is_title:
            is_total = False
        elif label:
            is_last = index + 1 == len(entries) or entries[index + 1].is_title
            is_total = _is_labelled_total(entry, label, run, [so_far, unlabelled], is_last)
        else:
            is_set_off = not entry.cells[0] or entry.stands_out
            is_bare = sum(map(_describes, entry.cells)) <= entry.stands_out
            is_total = is_set_off and is_bare and (_is_exact_sum(amounts, run) or _is_exact_sum(amounts, so_far))
        if is_total:
            yield index
        seen.update(enumerate(entry.cells))
        if is_total or entry.is_title:
            run = _Sum()
        else:
            run.add(amounts)
            so_far.add(amounts)


def _closes_a_group(entry: Entry, label: str, seen: set[tuple[int, str]]) -> bool:
    """A pivot table ends the rows of "Laptop" with "Laptop Total", also where it has nothing to add up."""
    group, is_alone = label.removesuffix(" Total"), sum(map(_describes, entry.cells)) == 1
    return is_alone and group != label and (entry.cells.index(label), group) in seen


def _is_labelled_total(entry: Entry, label: str, run: _Sum, wider: list[_Sum], is_last: bool) -> bool:
    at, amounts = entry.cells.index(label), _amounts(entry.cells)
    before, after = entry.cells[:at], entry.cells[at + 1 :]
    if _ALWAYS_A_SUM.fullmatch(label) and all(cues.is_figure(text) for text in before if text):
        return True
    if cues.ends_as_company(label) or not any(text and not _describes(text) for text in after):
        return False
    amounts = {column: amount for column, amount in amounts.items() if column > at}
    details = [text for text in (*before, *after) if _describes(text) and not _suggests_sum(text)]
    # In a row that is filled in like any other, one column in many may add up by chance.
    needed = (len(amounts) + min(len(details), 2)) // 2 if details else 1
    rounding = ROUNDING if len(details) < 2 else Decimal(0)
    sums = [total for total in (run, *wider) if total.rows > bool(details)]
    if any(sum(total.matches(amounts, rounding)) >= max(needed, 1) for total in sums):
        return True
    if _MAY_BE_A_SUM.match(label) and not cues.is_total(label):
        return False
    if entry.stands_out or details:
        return entry.stands_out
    if _OF_ACCOUNTS.search(label) or not cues.is_title_case(label) or (is_last and " " not in label):
        return True
    # What is left could be a name. It is one if its figures are too small to be a sum.
    parts = run if run.rows > 1 or (run.rows and wider[0].rows > 1) else wider[-1]
    return not amounts or any(abs(amount) >= abs(parts.amounts[column]) for column, amount in amounts.items())


def _is_exact_sum(amounts: Amounts, total: _Sum) -> bool:
    return bool(amounts) and total.rows > 1 and all(total.matches(amounts))


def _suggests_sum(text: str) -> bool:
    is_short = 0 < len(text) < 80
    return is_short and bool(cues.is_total(text) or _ALWAYS_A_SUM.fullmatch(text) or _MAY_BE_A_SUM.match(text))


def _describes(text: str) -> bool:
    """Whether the cell says something that only a single record has, such as a name or a date."""
    is_quantity = cues.is_number(text) or re.fullmatch(r"\d[\d.,:]* ?[a-z]*\.?", text)
    return not is_blank(text) and (not is_quantity or cues.is_date(text))


def _amounts(cells: Sequence[str]) -> Amounts:
    return {column: amount for column, text in enumerate(cells) if (amount := cues.amount_of(text))}
