"""What the planner for sets and the one for tables share: the ways to read a question, and how they are offered."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from doctally.answer import Alternative
from doctally.tally.cells import Sheet
from doctally.text.files import BILLS

MAX_ALTERNATIVES = 3
C = TypeVar("C")


@dataclass
class Interpretation(Generic[C]):
    """Candidates that give the same answer."""

    candidate: C  # the best of them
    share: float


def alternative(reading: str, counted: str, names: list[str]) -> Alternative:
    return Alternative(reading, counted, len(names), names[:1] + names[1:][-1:])


def may_join(sheets: Sequence[Sheet]) -> bool:
    """A line of one bill is never the line of another, though both say "Window cleaning"."""
    return len(sheets) < 2 or any(BILLS.isdisjoint(sheet.catalogue.identity.split()) for sheet in sheets)
