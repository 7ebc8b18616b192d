"""A document as its reader sees it: the image of a page, or the sections of a format that has no pages."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from doctally.answer import Citation
from doctally.errors import DoctallyError
from doctally.reading.blocks import Block
from doctally.reading.isolated import render_isolated

DRAWING_SECONDS = 30.0  # for one page, while someone waits
MAX_SECTION = 60  # blocks


@lru_cache(maxsize=16)
def page_image(path: Path, number: int) -> tuple[bytes, float]:
    """A JPEG, and its width over its height."""
    try:
        return render_isolated(path, number, DRAWING_SECONDS)
    except DoctallyError as error:
        raise DoctallyError(f"Page {number} cannot be shown: {error}.") from None


def place_within(citation: Citation) -> str:
    """Its sheet, slide or page, without the document's name."""
    return ", ".join(filter(None, [citation.part, citation.page_name]))


def sections(blocks: Sequence[Block]) -> list[range]:
    """A heading stays with the next one, unless it has text of its own."""
    starts = [0]
    for position, block in enumerate(blocks[1:], 1):
        is_new = block.kind == "heading" and blocks[position - 1].kind != "heading"
        if is_new or position - starts[-1] == MAX_SECTION:
            starts.append(position)
    return [range(start, end) for start, end in zip(starts, [*starts[1:], len(blocks)])]
