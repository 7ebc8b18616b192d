"""One page of a document's numbered blocks."""

from collections.abc import Iterator, Sequence

from doctally.assistants.paging import PAGE_CHARACTERS, page_of
from doctally.assistants.results import BlockEntry, Blocks
from doctally.errors import DoctallyError
from doctally.lookup import TextBlock
from doctally.text.words import shortened

LONGEST = PAGE_CHARACTERS // 2  # characters of one block at a time
HEADING = 600


def first_on(page: int, blocks: Sequence[TextBlock]) -> int:
    """The number of its first block. A page without text leads to the next."""
    last = max((block.page or 0 for block in blocks), default=0)
    if not last:
        raise DoctallyError("This document has no pages. Start at a block.")
    if page > last:
        raise DoctallyError(f"The document's text ends on page {last}.")
    return next(block.number for block in blocks if (block.page or 0) >= page)


def blocks_from(
    name: str, blocks: Sequence[TextBlock], start: int, character: int, page_size: int, headings_only: bool
) -> Blocks:
    """It starts at that character of the block `start`."""
    if start >= len(blocks):
        raise DoctallyError(f"There is no block {start}. The blocks of {name} are 0 to {len(blocks) - 1}.")
    if character and character >= len(_text_of(blocks[start])):
        raise DoctallyError(f"Block {start} has only {len(_text_of(blocks[start]))} characters.")
    wanted = [block for block in blocks[start:] if not headings_only or block.kind in ("heading", "table")]
    shown = page_of(_entries(wanted, start, character), page_size)
    page = Blocks(document=name, total=len(blocks), next_block=None, under=_over(blocks[start], blocks), blocks=shown)
    if not shown:
        return page
    last = blocks[shown[-1].number]
    reached = len(shown[-1].text) + (character if last.number == start else 0)
    if reached < len(_text_of(last)):
        page.next_block, page.next_character = last.number, reached
        page.note = f"The last block is cut. To read on, call again with block={last.number} and character={reached}."
    elif len(shown) < len(wanted):
        page.next_block = wanted[len(shown)].number
        page.note = f"The document goes on. To read on, call again with block={page.next_block}, and without page."
    return page


def _entries(blocks: Sequence[TextBlock], start: int, character: int) -> Iterator[BlockEntry]:
    """They end with the first that has to be cut."""
    for block in blocks:
        text = _text_of(block)[character if block.number == start else 0 :]
        yield BlockEntry(
            number=block.number,
            kind=block.kind,
            page=block.page,
            page_label=block.page_label,
            part=block.part,
            text=text[:LONGEST],
        )
        if len(text) > LONGEST:
            return


def _text_of(block: TextBlock) -> str:
    """A row keeps its empty cells, so that each value stays under its header."""
    return " | ".join(block.cells) if any(block.cells) else block.text


def _over(block: TextBlock, blocks: Sequence[TextBlock]) -> list[str]:
    titles: list[str] = []
    while block.parent is not None:
        block = blocks[block.parent]
        titles.insert(0, shortened(_text_of(block), HEADING))
    return [title for title in titles if title][-6:]
