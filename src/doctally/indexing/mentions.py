"""A named thing at one place in a document."""

from typing import Literal, NamedTuple, get_args

EntityKind = Literal["projects", "people", "dates", "locations", "organizations"]
ENTITY_KINDS: tuple[EntityKind, ...] = get_args(EntityKind)


class Mention(NamedTuple):
    kind: EntityKind
    name: str
    block: int
    start: int
    end: int
    declared: bool = False  # a label, a column header or a heading says what it is


def tag_of(kind: EntityKind) -> str:
    return f"contains_{kind}"
