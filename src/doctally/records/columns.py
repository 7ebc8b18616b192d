"""How each column of a document is written, decided once from all of its values."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import takewhile
from typing import NamedTuple

from doctally.reading.blocks import Block, table_of
from doctally.records.members import Member, Series
from doctally.text.values import Convention, Style, scale_in, style_of

LINES_ABOVE = 3  # of a table, in which its scale may be given


class _ColumnGroup(NamedTuple):
    table: Hashable
    scale: str = ""


def column_styles(found: Sequence[Series], convention: Convention) -> list[dict[str, Style]]:
    """Return the styles of each series' columns. A series of only some rows gets those of the whole table."""
    scales = _scales_of(found[0].tree.blocks) if found else {}
    cells: dict[Hashable, dict[tuple[int, str], str]] = defaultdict(dict)
    for series in found:
        for member in series.members:
            group = _group_of(member, scales)
            for label, value in member.fields.items():
                cells[group, label][member.block, value] = value
    styles: dict[Hashable, Style] = {}

    def style_in(series: Series, label: str) -> Style:
        group = _group_of(next(member for member in series.members if label in member.fields), scales)
        if (column := (group, label)) not in styles:
            styles[column] = style_of(label, list(cells[column].values()), convention, group.scale)
        return styles[column]

    return [{label: style_in(series, label) for label in series.labels} for series in found]


def _scales_of(blocks: Sequence[Block]) -> dict[int, str]:
    """Find each table's scale in its caption or in the lines right above it. The key is the table's `id()`."""
    scales = {}
    for at, table in ((at, block) for at, block in enumerate(blocks) if block.kind == "table"):
        above = takewhile(lambda block: not block.cells, reversed(blocks[max(at - LINES_ABOVE, 0) : at]))
        scales[id(table)] = next(filter(None, map(scale_in, [table.label, *(block.text for block in above)])), "")
    return scales


def _group_of(member: Member, scales: dict[int, str]) -> _ColumnGroup:
    """Tables with the same headers and scale share their columns, and so do all "Label: value" lines of one label."""
    block = member.tree.blocks[member.block]
    if block.kind == "row":
        table = table_of(member.tree.blocks, block)
        return _ColumnGroup(tuple(table.cells) if any(table.cells) else id(table), scales.get(id(table), ""))
    return _ColumnGroup(member.block if block.kind == "table" else None)
