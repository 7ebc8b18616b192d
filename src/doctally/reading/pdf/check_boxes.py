"""Write every check box as "☒" or "☐" beside its label, whether it is a field, a drawing or a character."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from doctally.reading.pdf.drawings import SQUARE_SIZES, Drawings
from doctally.reading.pdf.forms import Entry
from doctally.reading.pdf.geometry import Box, Style, Word, bounds
from doctally.reading.pdf.visibility import CLEAR, Camera

TICKED, EMPTY = "☒", "☐"
HOLLOW = ("□", "◻", "❏", "❑")  # bullets, unless some box of the page is ticked
MARKS = ("x", "X", "×", "✓", "✔", "✗", "✘", "✕", "√")
REACH = 2.5  # font sizes between a box and its label
FAINTEST_MARK = 20  # levels of 255; a box that cannot be changed is ticked grey on grey
MAX_SHAPES = 800  # more are a chart or a pattern
_PIECES = re.compile(f"[{TICKED}{EMPTY}]|[^{TICKED}{EMPTY}\ufe0f]+")


def drawn_boxes(drawings: Drawings, camera: Camera) -> list[Entry]:
    return [*_check_boxes(drawings, camera), *_radio_buttons(drawings, camera)]


def _check_boxes(drawings: Drawings, camera: Camera) -> Iterator[Entry]:
    """The squares that stand free and show an outline or a mark. Others are cells, or the key of a chart."""
    squares = _distinct([*_unless_many(drawings.squares), *_squares_of_lines(drawings.rules)])
    for square in squares:
        around = _grown(square, 1)
        if any(_touch(around, other) and not is_part_of(other, square) for other in (*squares, *drawings.rules)):
            continue
        if _contrast(camera.crop(camera.ground, _grown(square, -0.27 * square.width))) > FAINTEST_MARK:
            has_fellow = any(other is not square and abs(other.width - square.width) < 2 for other in squares)
            if has_fellow or _is_mostly_white(square, camera):  # and so no logo
                yield Entry(TICKED, square)
        elif _is_hollow(square, camera):
            yield Entry(EMPTY, square)


def _radio_buttons(drawings: Drawings, camera: Camera) -> list[Entry]:
    """Rings are bullets or a chart's points, unless some hold a dot and others of their size do not."""
    spots = [*drawings.dots, *drawings.circles]
    rings = _distinct(_unless_many(drawings.circles)) if len(spots) <= MAX_SHAPES else []
    dotted = [ring for ring in rings if any(_is_dot_in(spot, ring) for spot in spots)]
    alike = [ring for ring in rings if any(abs(ring.width - other.width) < 1 for other in dotted)]
    empty = [ring for ring in alike if _is_hollow(ring, camera)]
    chosen = [ring for ring in dotted if ring not in empty and _contrast(camera.crop(camera.ground, ring)) > CLEAR]
    if not chosen or not empty:
        return []
    return [Entry(TICKED if ring in chosen else EMPTY, ring) for ring in (*chosen, *empty)]


def _is_dot_in(spot: Box, ring: Box) -> bool:
    is_centred = abs(spot.centre - ring.centre) < 1 and abs(spot.middle - ring.middle) < 1
    return is_centred and 0.25 < spot.width / ring.width < 0.75


def _is_hollow(shape: Box, camera: Camera) -> bool:
    inside = camera.crop(camera.ground, _grown(shape, -0.3 * shape.width))
    return bool(inside.size) and inside.min() > 255 - CLEAR and _contrast(camera.crop(camera.ground, shape)) > CLEAR


def _is_mostly_white(shape: Box, camera: Camera) -> bool:
    inside = camera.crop(camera.ground, _grown(shape, -0.15 * shape.width))
    return bool((inside.min(axis=2) > 255 - CLEAR).mean() > 0.35)


def _distinct(shapes: list[Box]) -> list[Box]:
    """Return each shape once, though its fill and its outline may be drawn separately."""
    kept: list[Box] = []
    for shape in shapes:
        if not any(other.holds(shape) for other in kept):
            kept.append(shape)
    return kept


def _squares_of_lines(rules: list[Box]) -> Iterator[Box]:
    short = _unless_many([rule for rule in rules if SQUARE_SIZES[0] < max(rule.width, rule.height) < SQUARE_SIZES[1]])
    plumb = {round(rule.centre) + step for rule in short if rule.width < rule.height for step in (-1, 0, 1)}
    for top in (rule for rule in short if rule.width > rule.height and {round(rule.left), round(rule.right)} <= plumb):
        room = _grown(Box(top.left, top.top, top.right, top.top + top.width), 1.5)
        sides = [rule for rule in short if room.holds(rule)]
        level = sum(side.width > side.height for side in sides)
        if len(sides) == 4 and level == 2 and 0.8 < (square := bounds(sides)).height / square.width < 1.25:
            yield square


def _unless_many(shapes: list[Box]) -> list[Box]:
    return shapes if len(shapes) <= MAX_SHAPES else []


def is_part_of(box: Box, square: Box) -> bool:
    return _grown(square, 1).holds(box) and max(box.width, box.height) < 2 * square.width


def with_check_boxes(
    words: list[Word], drawn: Sequence[Entry], fields: Sequence[Entry]
) -> tuple[list[Word], list[Box]]:
    """The words with each box among them, and the places of the boxes that were added."""
    words = _with_typed_boxes(words)
    taken: list[Box] = []
    for text, box in fields:
        words = _with_box([word for word in words if not (box.holds(word) and len(word.text) == 1)], text, box)
        taken.append(box)
    for text, box in drawn:
        inside = [word for word in words if box.holds(word) or word.holds(box)]
        beside = [word for word in words if word.is_level_with(box) and box.height > 0.55 * word.style.size]
        if beside and all(word.text in MARKS for word in inside) and not any(place.holds(box) for place in taken):
            words = _with_box([word for word in words if word not in inside], TICKED if inside else text, box)
            taken.append(box)
    if any(word.text == TICKED for word in words):
        for word in words:
            word.text = EMPTY if word.text in HOLLOW else word.text
    for last, word in pairwise(words):
        if last.text in (TICKED, EMPTY) or word.text in (TICKED, EMPTY):
            word.glued = False
    return words, taken


def _with_typed_boxes(words: list[Word]) -> list[Word]:
    """Each box that is a character becomes a word of its own, and takes in a mark that is printed over it."""
    words = [
        piece for word in words for piece in (_pieces(word) if TICKED in word.text or EMPTY in word.text else [word])
    ]
    for word in words:
        if word.text[0] in HOLLOW and word.text[1:] in MARKS and word.width < 1.3 * word.style.size:
            word.text = TICKED
    marks = [word for word in words if word.text in MARKS]
    for box in [word for word in words if marks and word.text in (EMPTY, *HOLLOW)]:
        if mark := next((mark for mark in marks if box.holds(mark)), None):
            box.text, words = TICKED, [word for word in words if word is not mark]
    return words


def _pieces(word: Word) -> Iterator[Word]:
    step = word.width / len(word.text)
    for piece in _PIECES.finditer(word.text):
        yield replace(word, text=piece[0], left=word.left + step * piece.start(), right=word.left + step * piece.end())


def _with_box(words: list[Word], text: str, box: Box) -> list[Word]:
    """Return the words with the check box among them, next to the nearest word of its line."""
    level = [word for word in words if word.is_level_with(box)]
    label = min(level, key=lambda word: -word.overlap_x(box), default=None)
    if label is None:
        above = max((word for word in words if word.top < box.top), key=lambda word: word.bottom, default=None)
        order = above.order + 1e-3 if above else -1
        box_word = Word(box.left, box.top, box.right, box.bottom, text, Style(min(max(box.height, 6), 12)), order)
    else:
        size, leads = label.style.size, box.centre < label.centre
        order = label.order + (-1e-3 if leads else 1e-3)
        box_word = Word(box.left, label.top, box.right, label.bottom, text, label.style, order)
        if -label.overlap_x(box) < REACH * size and label.text not in (TICKED, EMPTY):
            box_word.left, box_word.right = (
                (box.left, label.left - 0.25 * size) if leads else (label.right + 0.25 * size, box.right)
            )
    return sorted([*words, box_word], key=lambda word: word.order)


def _contrast(patch: np.ndarray) -> int:
    return int(np.ptp(patch, axis=(0, 1)).max()) if patch.size else 0


def _grown(box: Box, by: float) -> Box:
    return Box(box.left - by, box.top - by, box.right + by, box.bottom + by)


def _touch(one: Box, other: Box) -> bool:
    return one.overlap_x(other) >= 0 and one.top <= other.bottom and other.top <= one.bottom
