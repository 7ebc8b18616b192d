"""Drawn lines, each in one piece."""

from bisect import bisect
from collections.abc import Sequence
from typing import NamedTuple

from doctally.reading.pdf.geometry import Box

SNAP = 3.0  # points within which two rules meet, or are one


class Rule(NamedTuple):
    at: float
    start: float
    end: float

    def reaches(self, point: float) -> bool:
        return self.start - SNAP <= point <= self.end + SNAP


def level_and_plumb(boxes: Sequence[Box]) -> tuple[list[Rule], list[Rule]]:
    level = [Rule(box.middle, box.left, box.right) for box in boxes if box.width > box.height]
    plumb = [Rule(box.centre, box.top, box.bottom) for box in boxes if box.width <= box.height]
    return _joined(level), _joined(plumb)


def _joined(rules: list[Rule]) -> list[Rule]:
    """Join the pieces that one line was drawn in."""
    places = distinct([rule.at for rule in rules])
    joined: list[Rule] = []
    for rule in sorted(rule._replace(at=places[bisect(places, rule.at) - 1]) for rule in rules):
        if joined and joined[-1].at == rule.at and rule.start <= joined[-1].end + SNAP:
            joined[-1] = joined[-1]._replace(end=max(joined[-1].end, rule.end))
        else:
            joined.append(rule)
    return joined


def distinct(values: list[float]) -> list[float]:
    kept: list[float] = []
    for value in sorted(values):
        if not kept or value - kept[-1] > SNAP:
            kept.append(value)
    return kept
