"""The rows that a plan works on, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from doctally.answer import Citation, Corrected
from doctally.records import Key, Place, Record, name_key
from doctally.tally.cells import Sheet
from doctally.tally.plan import Plan
from doctally.text.amounts import Amount
from doctally.text.values import Doubt, Value


@dataclass(eq=False)
class Entry:
    """One record of one document, under the name that the plan gives it."""

    record: Record
    sheet: Sheet
    name: str
    pinned: Citation | None = None  # of an item that the user added, and that is no record
    is_named_by_a_cell: bool = False

    @property
    def key(self) -> Key:
        return self.record.key if self.name == self.record.name else name_key(self.name)

    def value(self, column: str) -> Value:
        return Value("") if self.pinned else self.sheet.value(self.record, column)

    def text(self, column: str) -> str:
        return "" if self.pinned else self.sheet.text(self.record, column)

    @property
    def first_on_each_page(self) -> list[Place]:
        firsts: dict[int | None, Place] = {}
        for place in (place for place in self.record.places if place.end):
            firsts.setdefault(place.page, place)
        return list(firsts.values())

    def citations(self, places: Sequence[Place] = ()) -> list[Citation]:
        """Of these places, or else of all."""
        places = places or [place for place in self.record.places if place.end]
        return [self.pinned] if self.pinned else [*map(self.sheet.catalogue.cite, places)]


@dataclass(eq=False)
class Row:
    """One item. It has several entries where several places name it, or where the user merged some."""

    name: str
    entries: list[Entry]
    corrections: list[str] = field(default_factory=list)  # "added", "renamed", "merged"

    def entry_with(self, column: str) -> Entry:
        """The first that has something in the column."""
        return next((entry for entry in self.entries if entry.text(column)), self.entries[0])

    def value(self, column: str) -> Value:
        return self.entry_with(column).value(column)


Figure = list[Amount]  # one for each unit, as currencies are never added to each other


class Group(NamedTuple):
    name: str
    rows: list[Row]
    figure: Figure  # its count, where the plan computes nothing


class Conflict(NamedTuple):
    """Two documents give one item different values."""

    row: Row
    column: str
    entries: tuple[Entry, Entry]


@dataclass
class Result:
    plan: Plan
    sheets: list[Sheet]
    rows: list[Row]  # the items of the answer
    considered: list[Row]  # before the order and the limit picked from them
    figure: Figure = field(default_factory=list)
    whole: list[Row] = field(default_factory=list)  # that a share is a part of
    groups: list[Group] = field(default_factory=list)
    undecided: list[Row] = field(default_factory=list)  # left out, as a condition could not judge them
    without_value: list[Row] = field(default_factory=list)  # they played no part in the figure or the order
    conflicts: list[Conflict] = field(default_factory=list)
    by_document: list["Result"] = field(default_factory=list)  # in place of a figure that would mix conflicting values
    corrections: list[Corrected] = field(default_factory=list)
    untested: list[str] = field(default_factory=list)  # items that the user added, and that no condition can judge
    doubts: dict[str, Doubt] = field(default_factory=dict)  # by column: what the document leaves open
    other_way: "Result | None" = None  # with those settled the other way, where that matters
