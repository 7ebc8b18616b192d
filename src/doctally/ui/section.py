"""A section of a document as HTML, for evidence that has no page to show."""

from collections.abc import Sequence
from html import escape
from itertools import groupby

from doctally.reading import cues
from doctally.reading.blocks import ROWS, Block, table_of


def section_html(blocks: Sequence[Block], section: range, cited: int, start: int, end: int) -> str:
    """With `text[start:end]` of the cited block marked."""

    def table_at(position: int) -> Block | None:
        block = blocks[position]
        return block if block.kind == "table" else table_of(blocks, block) if block.kind in ROWS else None

    html = ""
    for _, run in groupby(section, lambda at: id(table_at(at))):
        positions = list(run)
        marks = [(blocks[at], (start, end) if at == cited else (0, 0)) for at in positions]
        table = table_at(positions[0])
        html += _table(table, marks) if table else "".join(_line(block, *mark) for block, mark in marks)
    return f'<div class="dt-section">{html}</div>'


def _line(block: Block, start: int, end: int) -> str:
    look = "title" if block.kind == "heading" else "plain"
    indent = max(block.level - 1, 0) if block.kind != "heading" else 0
    return f'<div class="dt dt-{look}" style="margin-left:{indent}em">{_marked(block.text, start, end)}</div>'


def _table(table: Block, marks: Sequence[tuple[Block, tuple[int, int]]]) -> str:
    """It has its header even where the section starts in its middle."""
    header_mark = next((mark for block, mark in marks if block is table), (0, 0))
    header = _row(table, *header_mark) if any(table.cells) else ""
    rows = "".join(_row(block, *mark) for block, mark in marks if block is not table)
    return f"<table><thead>{header}</thead><tbody>{rows}</tbody></table>"


def _row(block: Block, start: int, end: int) -> str:
    tag, cells, after = "th" if block.kind == "table" else "td", "", 0
    for text in block.cells or [block.text]:
        at = block.text.find(text, after)
        after = max(after, at + len(text)) if at >= 0 else after
        shown = _marked(text, start - at, end - at) if at >= 0 else escape(text)
        cells += f'<{tag} class="{"dt-number" * cues.is_number(text)}">{shown}</{tag}>'
    return f'<tr class="dt-{block.kind}{" dt-cited" * bool(end)}">{cells}</tr>'


def _marked(text: str, start: int, end: int) -> str:
    start, end = max(start, 0), max(end, 0)
    mark = f"<mark>{escape(text[start:end])}</mark>" if text[start:end] else ""
    return escape(text[:start]) + mark + escape(text[end:])
