"""Hang blocks into one section tree. Every format ends here."""

import re

from doctally.reading import cues
from doctally.reading.blocks import FURNITURE, ROWS, Block

CAPTION_REACH = (-1, 1)  # a caption stands just before its table, or just after it


def build_tree(blocks: list[Block]) -> list[Block]:
    """Set each block's parent from the levels of headings and items."""
    headings: list[int] = []
    items: list[int] = []
    table = group = None
    for position, block in enumerate(blocks):
        if block.kind in ROWS:
            block.parent = group if block.kind != "group" and group is not None else table
            group = position if block.kind == "group" else None if block.kind == "total" else group
            continue
        if block.kind == "heading":
            _close(headings, blocks, block.level)
            items.clear()
        aside = block.kind in (*FURNITURE, "footnote")
        if not aside:
            _close(items, blocks, block.level)
        block.parent = next(reversed(headings if aside else headings + items), None)
        if block.kind == "heading":
            headings.append(position)
        elif block.kind == "item" and not block.continues:
            items.append(position)
        elif block.kind == "table":
            table, group = position, None
    _mark_references(blocks)
    _attach_captions(blocks)
    return blocks


def text_block(text: str, level: int = 0) -> Block:
    """A paragraph, caption or field, told apart by wording alone."""
    if cues.is_caption(text):
        return Block("caption", text, level=level)
    block = Block("field", text, level=level, label=cues.label_of(text))
    return block if block.label and block.value else Block("paragraph", text, level=level)


def item_block(marker: str, body: str, level: int) -> Block:
    return Block("item", f"{marker} {body}", level=level, marker=marker, label=cues.label_of(body))


def heading_block(text: str, level: int) -> Block:
    return Block("heading", text, level=level, marker=cues.marker_of(text))


def _close(open_blocks: list[int], blocks: list[Block], level: int) -> None:
    while open_blocks and blocks[open_blocks[-1]].level >= level:
        open_blocks.pop()


def _mark_references(blocks: list[Block]) -> None:
    lists = {i for i, b in enumerate(blocks) if b.kind == "heading" and cues.REFERENCES.fullmatch(b.body)}
    above = ""
    for block in blocks:
        if block.parent in lists and block.kind in ("paragraph", "item", "field"):
            block.kind, block.label = "reference", ""
            # An entry opens with its number or a name. A line broken inside an address does not.
            block.continues |= (
                not block.marker and bool(re.match(r"https?:|\(?\d|\w+[=_]", block.text)) and above == "reference"
            )
        above = above if block.kind in FURNITURE else block.kind


def _attach_captions(blocks: list[Block]) -> None:
    """Give each table the caption before it, or else the one after it that no other table has."""
    outline = [block for block in blocks if block.kind not in (*ROWS, *FURNITURE, "footnote")]
    taken: set[int] = set()
    for position, table in enumerate(outline):
        if table.kind != "table":
            continue
        for near in (position + step for step in CAPTION_REACH):
            if 0 <= near < len(outline) and near not in taken and cues.is_table_caption(outline[near].text):
                table.label = outline[near].text
                taken.add(near)
                break
