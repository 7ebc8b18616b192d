"""Cut a long result into pages that fit an assistant's context."""

from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

from pydantic_core import to_json

from doctally.errors import DoctallyError

PAGE_CHARACTERS = 20_000  # of JSON; clients cut or refuse a result of several times that

Entry = TypeVar("Entry")


def page_of(entries: Iterable[Entry], most: int, room: int = PAGE_CHARACTERS) -> list[Entry]:
    """As many as fit. There is always one, so that paging gets on."""
    page: list[Entry] = []
    for entry in islice(entries, most):
        room -= size_of(entry) + 1
        if page and room < 0:
            break
        page.append(entry)
    return page


def size_of(entry: object) -> int:
    return len(to_json(entry).decode())


def continuation(offset: int, shown: int, total: int, noun: str, argument: str = "offset") -> tuple[int | None, str]:
    """Where the next page starts, and a sentence that says so. None and "" after the last page."""
    if offset and offset >= total:
        raise DoctallyError(f"{argument}={offset} is past the end: there are {total} {noun}.")
    if (end := offset + shown) >= total:
        return None, ""
    return end, f"These are {noun} {offset + 1} to {end} of {total}. For more, repeat the call with {argument}={end}."
