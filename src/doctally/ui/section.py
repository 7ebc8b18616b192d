"""A document as HTML: the picture of a page with boxes over it, or a section of its text."""

import base64
from collections.abc import Callable, Iterable, Sequence
from html import escape
from itertools import groupby

from doctally.reading import cues
from doctally.reading.blocks import ROWS, Block, enclosing
from doctally.records.pointing import Spot

MARGIN = 0.003  # of the page, around a box
Stretch = tuple[int, int, str]  # the start and end of some text, and the tag that opens before it
Writer = Callable[[Spot], str]  # the HTML of a block's text, or of one cell


def picture_html(image: bytes, shape: float, number: int, over: str = "", zoom: int = 1) -> str:
    picture = f'<img alt="Page {number}" src="data:image/jpeg;base64,{base64.b64encode(image).decode()}">'
    return f'<div class="dt-page" style="width:{zoom:.0%};aspect-ratio:{shape:.4f}">{picture}{over}</div>'


def boxes_html(tag: str, boxes: Iterable[Sequence[float]]) -> str:
    """Write an element for each box. `tag` is the element's name and attributes."""
    return "".join(
        f'<{tag} style="left:{left - MARGIN:.2%};top:{top - MARGIN:.2%};'
        f'width:{right - left + 2 * MARGIN:.2%};height:{bottom - top + 2 * MARGIN:.2%}"></{tag.split()[0]}>'
        for left, top, right, bottom in boxes
    )


def section_html(
    blocks: Sequence[Block], section: range, cited: int, start: int, end: int, others: Sequence[Spot] = ()
) -> str:
    """Write a section with `text[start:end]` of the cited block marked, and the other counted things more faintly."""

    def write(part: Spot) -> str:
        faint = [(one.start, one.end, 'span class="dt-also"') for one in others if one.block == part.block]
        return tagged(blocks[part.block].text, part, [(start, end, "mark")] * (part.block == cited) + faint)

    return blocks_html(blocks, section, write, cited if end else None)


def tagged(text: str, part: Spot, stretches: Iterable[Stretch]) -> str:
    """Write a part of a text with its stretches in tags. Of two that overlap, the one that starts first wins."""
    html, done = "", part.start
    for start, end, tag in sorted(stretches, key=lambda stretch: stretch[0]):
        if (start := max(start, done)) < (end := min(end, part.end)):
            html += f"{escape(text[done:start])}<{tag}>{escape(text[start:end])}</{tag.split()[0]}>"
            done = end
    return html + escape(text[done : part.end])


def blocks_html(blocks: Sequence[Block], positions: Iterable[int], write: Writer, cited: int | None = None) -> str:
    def table_at(position: int) -> int | None:
        around = [position, *enclosing(blocks, blocks[position])] if blocks[position].kind in ("table", *ROWS) else []
        return next((at for at in around if blocks[at].kind == "table"), None)

    html = ""
    for table, run in groupby(positions, table_at):
        if table is None:
            html += "".join(_line(blocks, at, write) for at in run)
        else:
            html += _table(blocks, table, run, write, cited)
    return f'<div class="dt-section">{html}</div>'


def _line(blocks: Sequence[Block], position: int, write: Writer) -> str:
    block = blocks[position]
    look = "title" if block.kind == "heading" else "plain"
    indent = max(block.level - 1, 0) if block.kind != "heading" else 0
    text = write(Spot(position, 0, len(block.text)))
    return f'<div class="dt dt-{look}" style="margin-left:{indent}em">{text}</div>'


def _table(blocks: Sequence[Block], table: int, positions: Iterable[int], write: Writer, cited: int | None) -> str:
    """Write a table. It gets its header even where the section starts in its middle."""
    header = _row(blocks[table], table, write, cited) if any(blocks[table].cells) else ""
    rows = "".join(_row(blocks[at], at, write, cited) for at in positions if at != table)
    return f"<table><thead>{header}</thead><tbody>{rows}</tbody></table>"


def _row(block: Block, position: int, write: Writer, cited: int | None) -> str:
    tag, cells, after = "th" if block.kind == "table" else "td", "", 0
    for text in block.cells or [block.text]:
        at = block.text.find(text, after) if text else -1
        after = max(after, at + len(text)) if at >= 0 else after
        shown = write(Spot(position, at, at + len(text))) if at >= 0 else escape(text)
        cells += f'<{tag} class="{"dt-number" * cues.is_number(text)}">{shown}</{tag}>'
    return f'<tr class="dt-{block.kind}{" dt-cited" * (position == cited)}">{cells}</tr>'
