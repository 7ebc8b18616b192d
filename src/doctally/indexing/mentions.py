"""A named thing at one place in a document."""

from typing import NamedTuple

from doctally.text.kinds import EntityKind


class Mention(NamedTuple):
    kind: EntityKind
    name: str
    block: int
    start: int
    end: int
    declared: bool = False  # a label, a column header or a heading says what it is
