"""What a paragraph is: a heading, an item, a caption or running text."""

import re
from collections.abc import Iterator
from statistics import mode

from doctally.reading import cues
from doctally.reading.blocks import Block
from doctally.reading.tree import heading_block, item_block, text_block
from doctally.reading.word.content import BODY_TEXT, Content, Paragraph

PLAIN_HEADING_LEVEL = 10  # below the nine levels that styles can have


def body_size_of(content: Content) -> int:
    """Return the usual font size of running text, or 0 where there is none."""
    return mode([p.size for p in content if isinstance(p, Paragraph) and sum(map(len, p.lines)) > 60] or [0])


def paragraph_blocks(paragraph: Paragraph, body_size: int) -> Iterator[Block]:
    text = " ".join(paragraph.lines)
    if not text:
        return
    if paragraph.style.startswith(("toc ", "table of figures")):
        yield Block("contents", text)
    elif paragraph.style == "caption" or cues.is_caption(text):
        yield Block("caption", text)
    elif level := _heading_level(paragraph, text, body_size):
        yield heading_block(f"{paragraph.marker} {text}".strip(), level)
    else:
        yield from line_blocks(paragraph)


def line_blocks(paragraph: Paragraph) -> Iterator[Block]:
    """An item or a text for each line."""
    for index, line in enumerate(paragraph.lines):
        marker = "" if index else paragraph.marker
        depth = paragraph.depth + bool(index and paragraph.depth)
        typed = "" if marker else cues.marker_of(line)
        if not marker and typed in ("", line):
            yield text_block(line, depth)
            continue
        block = item_block(marker or typed, line[len(typed) :].strip(), depth or 1)
        lead = "".join(run.text for run in paragraph.runs[:1] if run.formatting.bold)
        block.label = block.label or (lead.strip(" :.–-") if block.body.startswith(lead.strip()) else "")
        yield block


def _heading_level(paragraph: Paragraph, text: str, body_size: int) -> int:
    """Return the level that the style gives, or else one by appearance, as many authors only make a line bold.

    It is 0 for a paragraph that is no heading.
    """
    if paragraph.outline < BODY_TEXT:
        return paragraph.outline + 2
    if paragraph.style == "title":
        return 1
    bulleted = cues.is_bullet(paragraph.marker) or re.search("[☐☒]", text)
    if len(text.split()) > 15 or text.endswith((".", ",", ";")) or bulleted or not paragraph.runs:
        return 0
    larger = paragraph.size - body_size if body_size else 0
    stands_out = larger >= 4 or (paragraph.bold and (text_block(text).kind != "field" or re.search(r"\d:", text)))
    return PLAIN_HEADING_LEVEL + max(60 - larger, 0) if stands_out else 0
