"""Which paragraphs count up together: "1.", "2.", "3.", or "Part I", "Part II"."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from doctally.reading import cues
from doctally.reading.pdf.paragraphs import Paragraph

_UNMARKED = re.compile(r"(?:[^\W\d_]{3,} #?(?:\d{1,3}|[IVX]+|[A-Z])(?=\s*[:.)–—-](?!\d)|$| [A-Z(])|\d\d?(?= [A-Z]))")
_COUNTER = re.compile(r"(.*?)(\d+|[a-zA-Z]+)(\W*)")


class _Ordinal(NamedTuple):
    pattern: str  # "2.{1}" for "2.7", "({a})" for "(c)"
    value: int


def sequences_of(paragraphs: Iterable[Paragraph]) -> list[list[Paragraph]]:
    """Return every run of two or more. Where several runs await a number, the most alike in style gets it."""
    runs: list[list[Paragraph]] = []
    awaiting: dict[str, dict[int, tuple[int, list[Paragraph]]]] = defaultdict(dict)  # by pattern, oldest first
    for paragraph in paragraphs:
        ordinals = _ordinals(paragraph)
        fitting = [
            (ordinal, run)
            for ordinal in ordinals
            for awaited, run in reversed(awaiting[ordinal.pattern].values())
            if awaited == ordinal.value and abs(run[-1].style.size - paragraph.style.size) < 0.25 * paragraph.style.size
        ]
        if fitting:
            ordinal, run = min(fitting, key=lambda fit: _unlikeness(fit[1][-1], paragraph))
        elif ordinals:
            ordinal = min(ordinals, key=lambda ordinal: ordinal.value)
            runs.append(run := [])
        else:
            continue
        # A run ends where another is set in its place.
        rivals = awaiting[ordinal.pattern].items()
        alive = {key: rival for key, rival in rivals if rival[1] is not run and _unlikeness(rival[1][-1], paragraph)}
        awaiting[ordinal.pattern] = alive | {id(run): (ordinal.value + 1, run)}
        run.append(paragraph)
    return [run for run in runs if len(run) > 1]


def _ordinals(paragraph: Paragraph) -> list[_Ordinal]:
    """The ways to read its number: "(i)" is the first numeral or the ninth letter."""
    unmarked = None if cues.is_caption(paragraph.text.title()) else _UNMARKED.match(paragraph.text)
    found = _COUNTER.fullmatch(paragraph.marker or (unmarked[0] if unmarked else ""))
    if not found:
        return []
    before, counter, after = found.groups()
    values = cues.counter_values(counter)
    return [_Ordinal(f"{before.lower()}{{{first}}}{after.strip('.')}", value) for first, value in values.items()]


def _unlikeness(one: Paragraph, other: Paragraph) -> int:
    size = one.style.size
    shift = min(abs(one.lines[0].left - other.lines[0].left), abs(one.indent - other.indent) + 0.5 * size)
    return (abs(size - other.style.size) > 0.06 * size) + (one.style.bold != other.style.bold) + (shift > 0.7 * size)
