"""What `doctally inspect` prints: the tree, the tables and the entities, as they were read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from doctally.indexing.mentions import Mention
from doctally.reading.blocks import Block, Reading, ancestors, table_of
from doctally.text.kinds import ENTITY_KINDS
from doctally.text.words import page_list, plural

SHORT = 110  # characters


def describe(name: str, reading: Reading, mentions: Sequence[Mention], full: bool) -> Iterator[str]:
    yield f"{name}: {plural(reading.pages, 'page')}" if reading.pages else name
    if reading.ocr_pages:
        yield f"Read by OCR: {page_list(reading.ocr_pages)}"
    if reading.unread_pages:
        yield f"Could not be read: {page_list(reading.unread_pages)}"
    yield from (f"Could not be read: {part}" for part in reading.unread_parts)
    yield from _tree(reading, full)
    yield "\nEntities"
    for kind in ENTITY_KINDS:
        pages: dict[str, set[int]] = defaultdict(set)
        for mention in (mention for mention in mentions if mention.kind == kind):
            pages[mention.name].update(filter(None, [reading.blocks[mention.block].page]))
        yield f"  {kind} ({len(pages)})"
        yield from (f"    {name}" + (f"  [{page_list(sorted(on))}]" if on else "") for name, on in pages.items())


def _tree(reading: Reading, full: bool) -> Iterator[str]:
    blocks = reading.blocks
    place: tuple[int | None, str] = (0, "")
    rows: dict[int, int] = defaultdict(int)
    for block in blocks:
        if block.kind == "row" and not block.continues:
            rows[id(table_of(blocks, block))] += 1
    for block in blocks:
        if (block.page, block.part) != place:
            page, part = place = block.page, block.part
            printed = f" ({reading.page_labels[page]})" if page and page in reading.page_labels else ""
            yield f"\n── Page {page}{printed} ──" if page else f"\n── {part} ──" if part else ""
        depth = sum(1 for _ in ancestors(blocks, block))
        kind = f"{block.kind}, continued" if block.continues else block.kind
        size = f" of {plural(rows[id(block)], 'row')}" if block.kind == "table" else ""
        yield f"{'  ' * depth}[{kind}{size}] {_text(block, full)}"


def _text(block: Block, full: bool) -> str:
    def cut(text: str, length: int) -> str:
        return text if full or len(text) <= length else f"{text[: length * 2 // 3]}…{text[-length // 3 :]}"

    if block.kind in ("table", "row", "total") and block.cells:
        return " | ".join(cut(cell, SHORT // 2) for cell in block.cells) if any(block.cells) else "(no header)"
    return cut(" ".join(block.text.split()), SHORT)
