"""The names that users give to collections, tables and columns."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Protocol, TypeVar

from doctally.errors import DoctallyError
from doctally.text.words import printable

MAX_NAME = 100


class Named(Protocol):
    @property
    def name(self) -> str: ...


T = TypeVar("T", bound=Named)


def tidy(name: str, noun: str, limit: int = MAX_NAME) -> str:
    if not 0 < len(name := " ".join(printable(name).split())) <= limit:
        raise DoctallyError(f"Give the {noun} a name of up to {limit} characters.")
    return name


def collection_for(folder: str) -> str:
    """The name that a folder gives its collection."""
    return " ".join(printable(folder).split())[:MAX_NAME].strip()


def find(name: str, among: Iterable[T]) -> T | None:
    """In any case."""
    wanted = " ".join(printable(name).split()).casefold()
    return next((one for one in among if one.name.casefold() == wanted), None)


def named(name: str, among: list[T], noun: str) -> T:
    if found := find(name, among):
        return found
    hint = "".join(f' Did you mean "{near}"?' for near in get_close_matches(name, [one.name for one in among], 1))
    raise DoctallyError(f'There is no {noun} named "{printable(name)}".{hint}')


def free(name: str, others: Iterable[Named], noun: str) -> str:
    if taken := find(name := tidy(name, noun), others):
        raise DoctallyError(f'There already is a {noun} named "{taken.name}".')
    return name
