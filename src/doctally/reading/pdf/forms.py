"""What was typed into a form or onto a page. It lives beside the page's text, and belongs in it."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdf

from doctally.reading.pdf.geometry import Box, Style, Word, text_of

HIDDEN = 1 << 1  # annotation flag
PASSWORD, PUSH_BUTTON = 1 << 13, 1 << 16  # field flags
LETTER_WIDTH = 0.48  # in font sizes


class Entry(NamedTuple):
    text: str
    rect: tuple[float, float, float, float]  # left, bottom, right, top in the PDF's own coordinates


def entries_on(page: pypdf.PageObject) -> Iterator[Entry]:
    for reference in page.annotations or []:
        annotation: Any = reference.get_object()
        if isinstance(annotation, dict) and "/Rect" in annotation and not _get(annotation, "/F", 0) & HIDDEN:
            x0, y0, x1, y1 = (float(edge.get_object()) for edge in annotation["/Rect"])
            if text := _text(annotation).strip():
                yield Entry(text, (min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)))


def _get(field: Any, key: str, default: Any = None) -> Any:
    value = field.get_inherited(key, default)
    return value.get_object() if isinstance(value, pypdf.generic.PdfObject) else value


def _text(annotation: Any) -> str:
    if annotation.get("/Subtype") == "/FreeText":
        return _decoded(_get(annotation, "/Contents"))
    kind, value = _get(annotation, "/FT"), _get(annotation, "/V")
    if (
        annotation.get("/Subtype") != "/Widget"
        or kind == "/Sig"
        or _get(annotation, "/Ff", 0) & (PASSWORD | PUSH_BUTTON)
    ):
        return ""
    if kind == "/Btn":
        return "☐" if _get(annotation, "/AS", value) in (None, "/Off", "") else "☒"
    shown = {str(option[0]): option[1] for option in _get(annotation, "/Opt", []) if isinstance(option, list)}
    return ", ".join(_decoded(shown.get(str(part), part)) for part in (value if isinstance(value, list) else [value]))


def _decoded(value: Any) -> str:
    if isinstance(value, pypdf.generic.StreamObject):
        value = pypdf.generic.create_string_object(value.get_data())
    return value.decode("latin-1") if isinstance(value, bytes) else value if isinstance(value, str) else ""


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
