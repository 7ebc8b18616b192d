"""Fit text into a context, without the model's own tokenizer."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
_PIECE = re.compile(r"[A-Z]?[a-z]{1,4}|[A-Z]{1,2}|[^ A-Za-z]| (?![A-Za-z])")


def most_tokens(text: str) -> int:
    """Overestimate the tokens: one for four letters, for each digit or sign, and for each byte of another script."""
    return len(_PIECE.findall(text)) + len(text.encode(errors="replace")) - len(text)


def least_tokens(text: str) -> int:
    return len(re.findall(r"\w+", text))


def batches(items: Iterable[T], text_of: Callable[[T], str], room: int, limit: int = 1000) -> Iterator[list[T]]:
    """Split the items, in order, into batches that fit the room. An item that is larger than the room goes alone."""
    batch: list[T] = []
    used = 0
    for item in items:
        size = most_tokens(text_of(item)) + 1
        if batch and (used + size > room or len(batch) == limit):
            yield batch
            batch, used = [], 0
        batch.append(item)
        used += size
    if batch:
        yield batch


def shortened(text: str, room: int) -> str:
    while (size := most_tokens(text)) > max(room, 0):
        text = text[: min(len(text) * max(room, 0) // size, len(text) - 1)]
    return text
