"""How each column of a document is written, decided once from all of its values."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from doctally.reading.blocks import table_of
from doctally.records.members import Member, Series
from doctally.text.values import Convention, Style, style_of


def column_styles(found: Sequence[Series], convention: Convention) -> list[dict[str, Style]]:
    """For each series. One that has only some of a table's rows still gets the style of the whole column."""
    cells: dict[Hashable, dict[tuple[int, str], str]] = defaultdict(dict)
    for series in found:
        for member in series.members:
            home = _home_of(member)
            for label, value in member.fields.items():
                cells[home, label][member.block, value] = value
    styles: dict[Hashable, Style] = {}

    def style_in(series: Series, label: str) -> Style:
        column = _home_of(next(member for member in series.members if label in member.fields)), label
        if column not in styles:
            styles[column] = style_of(label, list(cells[column].values()), convention)
        return styles[column]

    return [{label: style_in(series, label) for label in series.labels} for series in found]


def _home_of(member: Member) -> Hashable:
    """Tables with the same headers share their columns, and so do all "Label: value" lines of one label."""
    block = member.tree.blocks[member.block]
    if block.kind == "row":
        table = table_of(member.tree.blocks, block)
        return tuple(table.cells) if any(table.cells) else id(table)
    return member.block if block.kind == "table" else None
