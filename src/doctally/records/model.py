"""What is stored of a document for counting: sets of records, and an index of the words that describe them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from doctally.features import Features
from doctally.records.merging import Key, name_key
from doctally.text.values import Convention, Style

Shape = Literal[
    "headings", "items", "lines", "paragraphs", "fields", "references", "sequence", "numbered", "coded", "questions",
    "rows", "column", "cells", "headers", "groups",
    "records", "labelled", "values", "options",
    "phrases", "names", "compounds", "patterns", "entities",
    "document", "mentions", "extracted", "pointed",
]  # fmt: skip
IN_A_SENTENCE: tuple[Shape, ...] = ("phrases", "names", "compounds", "patterns", "entities")
FOUND_BY_A_MODEL = ", as the language model found them"  # how the title of such a set ends


class Place(NamedTuple):
    """Where a record stands. `start` and `end` are the characters of its block that are quoted as evidence."""

    block: int
    start: int
    end: int
    until: int  # the blocks before this one describe the record; 0 where only the quote does
    page: int | None


@dataclass(eq=False)
class Record:
    name: str
    places: list[Place]  # its own first, and then wherever it is named again
    fields: dict[str, str] = field(default_factory=dict)
    sections: list[str] = field(default_factory=list)  # the titles over it, nearest first
    introduction: str = ""  # the sentence that leads into its list
    aliases: list[str] = field(default_factory=list)
    is_mention: bool = False  # its name only occurs in that row or sentence, whose fields are not its own
    shared_cells: dict[str, int] = field(default_factory=dict)  # for a merged cell, the block of its first row

    @cached_property
    def key(self) -> Key:
        return name_key(self.name)

    @property
    def block(self) -> int:
        return self.places[0].block


@dataclass
class Profile:
    """What the built-in planner ranks a set by, beside its words. It refers to other sets by their positions."""

    traits: Features = field(default_factory=dict)  # how regular, complete and prominent it is
    kinds: dict[str, float] = field(default_factory=dict)  # the share of its names that are people, places and so on
    found_as: list[Shape] = field(default_factory=list)  # the other shapes that gave the same records
    section: tuple[int, int] = (0, 0)  # the blocks of the largest small section around it
    is_under_the_title: bool = False  # its heading is the document's own
    is_in_contents: bool = False  # a contents page names each of its records
    parts: list[int] = field(default_factory=list)  # that it joins
    has_unlike_parts: bool = False  # whose columns differ
    fellow_parts: list[int] | None = None  # that another set joins it with
    wider_labels: list[str] = field(default_factory=list)  # "project", for the theory projects among all projects


@dataclass(eq=False)
class RecordSet:
    """Things of one shape. Sets overlap: a table is its rows, and also the values of each column."""

    shape: Shape
    title: str  # in the user's words: "rows of the table under “Projects”"
    records: list[Record]
    columns: dict[str, Style] = field(default_factory=dict)
    label: str = ""  # what the document calls each record: a column's header, a field's label, "Annex"
    heading: str = ""  # the heading, caption or item that it stands under
    introduction: str = ""
    noun: str = ""  # the term that each name is made with, as in "Task 2"
    tag: str = ""  # of the chunks that hold its records, where those are the entities of one kind
    conditions: list[str] = field(default_factory=list)  # the terms by which a language model chose its records
    is_incomplete: bool = False  # a language model read it, and some of that failed
    profile: Profile = field(default_factory=Profile)
    field_places: dict[str, Place] = field(default_factory=dict)  # of the document itself: where each field stands
    id: str = ""
    position: int = -1  # among its document's sets
    origin: str = ""  # how it was found, in words that stay the same when titles are reworded

    @property
    def signature(self) -> str:
        """The text by which a user's picks and corrections find this set in each version of its document."""
        return self.origin or self.title

    @cached_property
    def sample(self) -> list[Record]:
        return self.records[:: max(len(self.records) // 30, 1)]

    @property
    def is_of_rows(self) -> bool:
        return self.shape in ("rows", "column", "cells")


@dataclass
class Postings:
    """Where one term stands in one document."""

    blocks: list[int] = field(default_factory=list)
    matches: dict[int, str] = field(default_factory=dict)  # for each set that it describes, how; see description.py
    counted_in: list[int] = field(default_factory=list)  # the blocks in which a figure stands before it
    is_in_heading: bool = False
    is_in_header: bool = False  # of a table
    is_own_label: bool = False  # of one of the fields of the document itself


class Outline(NamedTuple):
    """Enough of a set to tell whether it is worth loading."""

    prominence: float
    first: int  # the blocks that it spreads over
    until: int
    has_figures: bool  # a column of amounts or dates
    only_for: str  # the tag or the noun that a question must have, if any; "*" for any word of its sentence


@dataclass
class Overview:
    """What holds for a document as a whole."""

    convention: Convention
    subject: list[str]  # the terms of its title
    opening: str  # the terms of its first lines, which say what it is
    star_notes: str  # the terms of the notes that say what a star after a name means
    block_count: int
    outline: list[Outline]  # of each set
    sets_of_kind: dict[str, list[int]]  # whose names are mostly people, places and so on
    sets_of_shape: dict[str, list[int]]


class Discovery(NamedTuple):
    overview: Overview
    sets: list[RecordSet]  # the first is the document itself
    terms: dict[str, Postings]
