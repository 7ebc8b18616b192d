"""Set what was typed into a form among the words of its page."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from doctally.reading.pdf.geometry import Box, Style, Word, text_of

LETTER_WIDTH = 0.48  # in font sizes


class Entry(NamedTuple):
    text: str
    box: Box


@dataclass
class Markup:
    """What a page's annotations add to it. Boxes lie on the unrotated page, from its top left."""

    entries: list[Entry] = field(default_factory=list)  # typed in place
    check_boxes: list[Entry] = field(default_factory=list)
    notes: list[Entry] = field(default_factory=list)  # comments and stamps, which are no part of a line
    struck: list[Box] = field(default_factory=list)  # stretches of text that are marked as deleted
    strokes: list[Box] = field(default_factory=list)
    covers: list[Box] = field(default_factory=list)  # whatever may be opaque


def fill_in(words: list[Word], text: str, box: Box) -> list[Word]:
    """The words with the entry among them, after its label."""
    if "".join(text.split()) in text_of(word for word in words if box.holds(word)).replace(" ", ""):
        return words  # it is printed there too
    words = [word for word in words if not (box.holds(word) and re.fullmatch(r"[_.☐□]+", word.text))]
    beside = [word for word in words if word.is_level_with(box) and word.left < box.left]
    above = [word for word in words if word.bottom <= box.top + 2 and word.left < box.right]
    label = max(beside or above, key=lambda word: (round(word.bottom) * (not beside), word.left), default=None)
    size = min(label.style.size if label else 10, 12, max(box.height, 6))
    if label and beside:
        label.text = label.text.rstrip("_") or label.text
        label.right = min(label.right, box.left)
    top = (
        label.top if label and beside and box.height < 2.5 * size else box.top + 0.6 * size * (box.height > 2.5 * size)
    )
    order, typed = label.order if label else -1, []
    for line in text.splitlines():
        left = box.left + 2
        for word in line.split():
            width = min(len(word) * LETTER_WIDTH * size, box.width)
            if left + width > box.right and box.height > 2.5 * size and left > box.left + 2:
                left, top = box.left + 2, top + 1.15 * size
            order += 1e-5
            typed.append(Word(left, top, left + width, top + size, word, Style(size), order))
            left += width + 0.28 * size
        top += 1.15 * size
    return sorted([*words, *typed], key=lambda word: word.order)
