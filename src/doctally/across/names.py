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


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def tidy(name: str, noun: str, limit: int = MAX_NAME) -> str:
    if not 0 < len(name := one_line(name)) <= limit:
        raise DoctallyError(f"Give the {noun} a name of up to {limit} characters.")
    return name


def collection_for(folder: str) -> str:
    """Return the name of the collection that a folder of this name becomes."""
    return one_line(folder)[:MAX_NAME].strip()


def find(name: str, among: Iterable[T]) -> T | None:
    """Return the one that has this name, ignoring case and spacing."""
    wanted = one_line(name).casefold()
    return next((one for one in among if one.name.casefold() == wanted), None)


def named(name: str, among: list[T], noun: str) -> T:
    """Return the one that has this name, or raise an error that suggests the nearest name."""
    if found := find(name, among):
        return found
    hint = "".join(f' Did you mean "{near}"?' for near in get_close_matches(name, [one.name for one in among], 1))
    raise DoctallyError(f'There is no {noun} named "{printable(name)}".{hint}')


def free(name: str, others: Iterable[Named], noun: str) -> str:
    """Return the tidied name, or raise an error if one of the others has it."""
    if taken := find(name := tidy(name, noun), others):
        raise DoctallyError(f'There already is a {noun} named "{taken.name}".')
    return name
