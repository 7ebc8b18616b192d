"""The kinds of thing that chunks are tagged with."""

from typing import Literal, get_args

EntityKind = Literal["projects", "people", "dates", "locations", "organizations"]
ENTITY_KINDS: tuple[EntityKind, ...] = get_args(EntityKind)


def tag_of(kind: EntityKind) -> str:
    return f"contains_{kind}"
