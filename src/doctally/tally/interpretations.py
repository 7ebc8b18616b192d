"""What the planner for sets and the one for tables share: the ways to read a question, and how they are offered."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from doctally.answer import Alternative, Caveat
from doctally.tally.cells import Sheet
from doctally.tally.describing import counted
from doctally.tally.headlines import headline_of
from doctally.tally.rows import Result
from doctally.text.files import BILLS
from doctally.text.words import words

MAX_ALTERNATIVES = 3
C = TypeVar("C")


@dataclass
class Interpretation(Generic[C]):
    """Candidates that give the same answer."""

    candidate: C  # the best of them
    share: float


def alternative(reading: str, result: Result, share: float) -> Alternative:
    names, is_of_one = [row.name for row in result.rows], len(result.sheets) == 1
    pages = {place.page for row in result.rows for entry in row.entries for place in entry.record.places[:1]}
    return Alternative(
        reading,
        counted(result.plan, result.sheets),
        len(names),
        names[:3] + names[3:][-1:],
        sorted(filter(None, pages)) if is_of_one else [],
        headline_of(result).line,
        round(share, 3),
    )


def agree(one: Result, other: Result) -> bool:
    """Whether they give the same figure, or else the same items, though one may give their names more fully."""
    headline = headline_of(one)
    if headline.line != headline_of(other).line or one.plan.show != other.plan.show:
        return False
    if headline.rest:
        return True
    ours, theirs = ([set(words(row.name)) for row in result.rows] for result in (one, other))
    is_same = all(name <= another or another <= name for name, another in zip(ours, theirs))
    return is_same or sorted(map(sorted, ours)) == sorted(map(sorted, theirs))


def no_match(words: str, size: int) -> Caveat:
    """Warn that a condition's words are in none of the `size` records."""
    return Caveat("no_match", f"None of the {size} has “{words}”. The document may use another word.")


def may_join(sheets: Sequence[Sheet]) -> bool:
    """A line of one bill is never the line of another, though both say "Window cleaning"."""
    return len(sheets) < 2 or any(BILLS.isdisjoint(sheet.catalogue.identity.split()) for sheet in sheets)
