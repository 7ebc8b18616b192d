"""The series in a table: its rows, the values of each column, its groups and its headers."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from statistics import mean

from doctally.dates import find_dates
from doctally.reading import cues
from doctally.reading.blocks import Block
from doctally.tally.members import MAX_NAME, Member, Series, Tree, series_at

ESSAY = 80  # characters
_NAMING = re.compile(r"(?i)\b(?:name|title|project|description|item|task|company|product|topic|session)")


def table_series(tree: Tree) -> Iterator[tuple[Series, Hashable]]:
    """Each with a signature, which tables of the same columns share."""
    for position, table in enumerate(tree.blocks):
        if table.kind != "table":
            continue
        inside = defaultdict(list)
        for part in range(position + 1, tree.ends[position]):
            if not tree.blocks[part].continues:
                inside[tree.blocks[part].kind].append(part)
        introduction, layout = tree.introduction(position), tuple(table.cells)
        rows = [row for row in inside["row"] if len(tree.blocks[row].cells) == len(table.cells)]
        rows = _data_rows(tree, table, rows, inside["total"])
        naming = _naming_column(table, [tree.blocks[row] for row in rows]) if rows else 0
        for column, header in enumerate(table.cells):
            cells = [(row, tree.blocks[row].cells[column]) for row in rows]
            if column == naming:
                cells = [(row, cell or tree.blocks[row].text) for row, cell in cells]
            elif cells and mean(len(cell) for _, cell in cells) > ESSAY:  # "problem statements" go by their titles
                cells = [(row, tree.blocks[row].cells[naming] or cell) for row, cell in cells if cell]
            members = [
                Member(tree, _short(cell), row, tree.ends[row], introduction, described=column == naming)
                for row, cell in cells
                if cell.strip("-–— ")
            ]
            if members and (column == naming or not all(cues.is_number(member.name) for member in members)):
                yield series_at(tree, "rows" if column == naming else "column", members, header), (layout, column)
        if inside["group"]:
            groups = [Member(tree, tree.blocks[g].body, g, tree.ends[g], introduction) for g in inside["group"]]
            yield series_at(tree, "groups", groups), (layout, "groups")
        headers = [Member(tree, cell, position, position, introduction) for cell in table.cells if cell]
        if headers and table.text:
            yield series_at(tree, "headers", headers), position
        if len(headers) > 2 and table.text:
            yield series_at(tree, "headers", headers[1:], table.cells[0]), (position, "values")


def _data_rows(tree: Tree, table: Block, rows: list[int], totals: list[int]) -> list[int]:
    """Without further headers, numbered blanks, and the tax lines between an invoice's totals."""
    figures = [
        sum(cues.is_figure(tree.blocks[row].cells[c]) for row in rows) > 0.7 * len(rows)
        for c in range(len(table.cells))
    ]

    def is_data(row: int) -> bool:
        cells = tree.blocks[row].cells
        filled = [cell for cell in cells if cell]
        worded = sum(len(cell) > 7 and not any(map(str.isdigit, cell)) for cell, f in zip(cells, figures) if f)
        if (
            cells == table.cells
            or worded > max(sum(figures) / 2, 1)
            or (len(filled) == 1 < len(cells) and cues.is_number(filled[0]))
        ):
            return False
        return not (row - 1 in totals and row + 1 in totals and len(filled) < len(cells) - 1 and not cells[0])

    return [row for row in rows if is_data(row)]


def _naming_column(table: Block, rows: list[Block]) -> int:
    """The column that tells the rows apart in words, and is neither a code nor an essay."""

    def fitness(column: int) -> float:
        cells = [row.cells[column] for row in rows]
        worded = mean(bool(re.search(r"[^\W\d]{3}", cell)) and not any(find_dates(cell[:20])) for cell in cells)
        essays = mean(len(cell) > 2 * ESSAY for cell in cells)
        named = bool(_NAMING.search(table.cells[column]))
        return 2 * worded + 1.5 * len(set(cells)) / len(cells) - 0.8 * essays + 0.5 * named - 0.15 * column

    return max(range(len(table.cells)), key=fitness)


def _short(cell: str) -> str:
    return cell if len(cell) <= MAX_NAME else cell[:MAX_NAME].rpartition(" ")[0] + "…"
