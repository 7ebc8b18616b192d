"""Give a title a paragraph of its own, where it shares its line with the text or is spread over several."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from doctally.reading import cues
from doctally.reading.pdf.geometry import Line, Style
from doctally.reading.pdf.paragraphs import Paragraph

MAX_RUN_IN_WORDS = 12
MAX_BROKEN_LINES = 3  # more are a list

Other = TypeVar("Other")


def split_run_in(paragraph: Paragraph) -> list[Paragraph]:
    """Part a bold title from the paragraph that goes on in the same line."""
    lead, first = paragraph.lead, paragraph.lines[0]
    rest = first.words[len(lead) :]
    titled = paragraph.lead_text.endswith(".") and 0 < len(paragraph.lead_text.split()) <= MAX_RUN_IN_WORDS
    author = re.search(r", (?:[A-Z]\.+[ -]?)+$", paragraph.lead_text)
    if not titled or author or not rest or rest[0].text[0].islower() or paragraph.marker or cues.is_caption(first.text):
        return [paragraph]
    return [
        Paragraph([Line(lead)], paragraph.sheet, paragraph.column, run_in=True),
        Paragraph([Line(rest), *paragraph.lines[1:]], paragraph.sheet, paragraph.column, space_above=0),
    ]


def join_broken_titles(parts: Iterable[Paragraph | Other], body: Style) -> Iterator[Paragraph | Other]:
    """Join the lines of a title in display type, which its author broke by hand."""
    stack: list[Paragraph] = []
    for part in parts:
        if stack and not (isinstance(part, Paragraph) and _extends(stack[-1], part, body)):
            yield from _as_one(stack)
            stack = []
        if isinstance(part, Paragraph):
            stack.append(part)
        else:
            yield part
    yield from _as_one(stack)


def _as_one(stack: list[Paragraph]) -> list[Paragraph]:
    lines = [line for paragraph in stack for line in paragraph.lines]
    return [replace(stack[0], lines=lines)] if len(stack) > 1 and len(lines) <= MAX_BROKEN_LINES else stack


def _extends(title: Paragraph, paragraph: Paragraph, body: Style) -> bool:
    last, line, style = title.lines[-1], paragraph.lines[0], title.style
    display = style.size > (1.2 if style.bold else 1.8) * body.size
    alike = style._replace(face="") == paragraph.style._replace(face="")
    aligned = min(abs(last.left - line.left), abs(last.centre - line.centre)) < style.size
    ended = last.text.endswith((".", "?", "!")) or cues.is_bullet(title.marker)
    opens = paragraph.marker or cues.label_of(line.text) or paragraph.space_above > 0.6
    return display and alike and aligned and not ended and not opens
