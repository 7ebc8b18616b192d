"""Words and lines on a sheet. Coordinates are points from the top left, with the text upright."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple


class Style(NamedTuple):
    size: float
    bold: bool = False
    italic: bool = False
    mono: bool = False
    colour: int = 0
    face: str = ""


@dataclass(slots=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, other: "Box") -> bool:
        return self.left <= other.centre <= self.right and self.top <= other.middle <= self.bottom

    def overlap_x(self, other: "Box") -> float:
        return min(self.right, other.right) - max(self.left, other.left)

    def is_level_with(self, other: "Box") -> bool:
        shared = min(self.bottom, other.bottom) - max(self.top, other.top)
        return shared > 0.5 * min(self.bottom - self.top, other.bottom - other.top)


def bounds(boxes: Sequence[Box]) -> Box:
    return Box(
        min(box.left for box in boxes),
        min(box.top for box in boxes),
        max(box.right for box in boxes),
        max(box.bottom for box in boxes),
    )


@dataclass(slots=True)
class Word(Box):
    text: str
    style: Style
    order: float  # when it was drawn, which mostly is the order its author wrote it in
    glued: bool = False  # no space stands before it
    raised: bool = False  # a footnote mark


class Piece(Box):
    """Something that takes part in a page's layout: a line or a whole table."""

    first: float  # the earliest and the latest `order` in it
    last: float


class Line(Piece):
    """Words side by side, with no wide gap unless they were joined on purpose."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.style = commonest_style(words)
        body = next(word for word in words if word.style == self.style)
        super().__init__(words[0].left, body.top, max(word.right for word in words), body.bottom)
        self.first = min(word.order for word in words)
        self.last = max(word.order for word in words)

    @cached_property
    def text(self) -> str:
        return text_of(self.words)

    @cached_property
    def bold(self) -> bool:
        said = [word for word in self.words if any(map(str.isalnum, word.text)) and not word.raised]
        return all(word.style.bold for word in said or self.words)


def text_of(words: Iterable[Word]) -> str:
    return "".join(word.text if word.glued else " " + word.text for word in words).lstrip()


def commonest_style(words: Sequence[Word]) -> Style:
    if all(word.style is words[0].style for word in words):
        return words[0].style
    letters: Counter[Style] = Counter()
    for word in words:
        letters[word.style] += len(word.text)
    return letters.most_common(1)[0][0]


@dataclass
class Sheet:
    """The text of one page that runs in one direction."""

    page: int
    width: float
    height: float
    words: list[Word]
    turns: int = 0  # clockwise quarter turns from here to the page as it is displayed
    skew: float = 0  # radians by which a scan was straightened
    rules: list[Box] = field(default_factory=list)  # drawn lines, level or plumb
    scanned: bool = False  # sizes are estimates, and the order of words says nothing
    inset: bool = False  # read from a picture on a page that has text of its own
    slanted: bool = False  # a watermark or the labels of a chart

    def on_display(self, box: Box) -> tuple[float, float, float, float]:
        """The box in fractions of the displayed page."""
        if self.skew:
            box = rotated(box, self.skew, self.width / 2, self.height / 2)
        shares = Box(box.left / self.width, box.top / self.height, box.right / self.width, box.bottom / self.height)
        shown = turned(shares, self.turns, 1, 1)
        return round(shown.left, 4), round(shown.top, 4), round(shown.right, 4), round(shown.bottom, 4)


def turned(box: Box, turns: int, width: float, height: float) -> Box:
    """Where the box lies once its sheet has been turned clockwise by quarters."""
    for _ in range(turns % 4):
        box = Box(height - box.bottom, box.left, height - box.top, box.right)
        width, height = height, width
    return box


def rotated(box: Box, angle: float, x: float, y: float) -> Box:
    """The bounds of the box, rotated clockwise about a point."""
    cos, sin = math.cos(angle), math.sin(angle)
    corners = [(u - x, v - y) for u in (box.left, box.right) for v in (box.top, box.bottom)]
    xs = [x + u * cos - v * sin for u, v in corners]
    ys = [y + u * sin + v * cos for u, v in corners]
    return Box(min(xs), min(ys), max(xs), max(ys))
