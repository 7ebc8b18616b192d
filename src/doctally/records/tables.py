"""The series in a table: its rows, the values of each column, its cells, its groups and its headers."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from statistics import fmean

from doctally.reading import cues
from doctally.reading.blocks import Block
from doctally.records.members import Member, series_at
from doctally.records.naming import cut
from doctally.records.phrases import split_list
from doctally.records.siblings import Run
from doctally.records.tree import Tree
from doctally.text.dates import find_dates, month_of

ESSAY = 80  # characters
MAX_CELLS = 150  # in a table that may be a timetable, or a list set in columns
_NAMING = re.compile(r"(?i)\b(?:name|title|project|item|task|company|product|topic|session|event|activity)")
_SURCHARGE = re.compile(r"(?i)(?:sales )?(?:tax|vat|gst|shipping|delivery|freight|postage|discount|tip)\b")
_WEEKDAY = re.compile(r"(?i)(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?")
_CODE = re.compile(r"[A-Za-z]{1,8}[ #.-]?\d[\w.-]{0,6}|\d+[A-Z]\w{0,4}")


def table_runs(tree: Tree) -> Iterator[Run]:
    for position, table in enumerate(tree.blocks):
        if table.kind != "table":
            continue
        inside = [p for p in range(position + 1, tree.ends[position]) if not tree.blocks[p].continues]
        introduction = tree.introduction(position)
        if rows := _data_rows(tree, table, inside):
            yield from _row_runs(tree, table, rows, introduction)
        if groups := [p for p in inside if tree.blocks[p].kind == "group"]:
            members = [Member(tree, _first_cell(tree.blocks[p]), p, tree.ends[p], introduction) for p in groups]
            yield Run(series_at("groups", members), (tuple(table.cells), "groups"), "groups")
        yield from _header_runs(tree, position, rows, introduction)


def _first_cell(row: Block) -> str:
    return cut(next(filter(None, row.cells), row.body))


def _row_runs(tree: Tree, table: Block, rows: list[int], introduction: str) -> Iterator[Run]:
    layout, naming = tuple(table.cells), _naming_column(table, [tree.blocks[row] for row in rows])
    names = _row_names([tree.blocks[row] for row in rows], naming)
    named = [Member(tree, name, row, tree.ends[row], introduction) for row, name in zip(rows, names)]
    label = table.cells[naming]
    yield Run(series_at("rows", named, label), layout, ("width", len(layout)))
    width = Counter(sum(map(bool, tree.blocks[row].cells)) for row in rows).most_common(1)[0][0]
    full = [member for member in named if sum(map(bool, tree.blocks[member.block].cells)) >= width]
    if 1 < len(full) < len(named):
        yield Run(series_at("rows", full, label, "that are filled in"), None)
    groups = [list(group) for _, group in groupby(named, key=lambda member: tree.blocks[member.block].parent)]
    yield from (Run(series_at("rows", group, label), None) for group in groups if len(groups) > 1)
    cells = []
    for column, header in enumerate(table.cells):
        texts = [(member, text) for member in named if (text := tree.blocks[member.block].cells[column]).strip("-–— ")]
        if not texts or all(cues.is_number(text) for _, text in texts):
            continue
        members = [Member(tree, cut(text), row.block, row.end, introduction, described=False) for row, text in texts]
        cells += members
        entries = [
            Member(tree, entry, row.block, row.end, introduction, described=False)
            for row, text in texts
            for entry in split_list(text)
        ]
        if len(entries) > 1.2 * len(members):
            yield Run(series_at("column", entries, header, "each entry of a cell"), (layout, column, "entries"))
        if fmean(len(text) for _, text in texts) > ESSAY:  # "problem statements" go by their titles
            members = [row for row, _ in texts]
        if column != naming:
            yield Run(series_at("column", members, header), (layout, column), (len(layout), column))
    if len(rows) < len(cells) <= MAX_CELLS and _has_like_columns(table):
        yield Run(series_at("cells", sorted(cells, key=lambda member: member.block)), "cells")


def _has_like_columns(table: Block) -> bool:
    """Whether all columns hold one sort of thing, as in a timetable, and unlike under "Site" and "City"."""
    return all(
        not _is_worded(header) or _WEEKDAY.match(header) or re.search(r"\d", header) for header in table.cells[1:]
    )


def _row_names(rows: list[Block], naming: int) -> list[str]:
    """Name each row. A code in the first column goes in front, as in "R-7 Supplier fails"."""
    codes = {row.cells[0] for row in rows if _CODE.fullmatch(row.cells[0])}
    is_coded = naming > 0 and len(codes) >= 0.8 * len(rows)
    names = [row.cells[naming] if row.cells[naming].strip("-–— ") else row.text for row in rows]
    return [
        cut(f"{row.cells[0]} {name}".strip() if is_coded else name.lstrip(cues.BULLETS + " "))
        for row, name in zip(rows, names)
    ]


def _header_runs(tree: Tree, position: int, rows: list[int], introduction: str) -> Iterator[Run]:
    """Read a table sideways, so that each column is a thing, and each row is one of its fields."""
    table, headers = tree.blocks[position], []
    for column, name in enumerate(table.cells if table.text else []):
        header = Member(tree, name, position, position, introduction)
        cells = (tree.blocks[row].cells for row in rows[:MAX_CELLS])
        header.fields = {row[0] or name: row[column] for row in cells if row[column] and column}
        header.text_line = "|".join([header.name_line, *header.field_lines.values()])
        headers += [header] * bool(name)
    if headers:
        yield Run(series_at("headers", headers), None)
    values = [header for header in headers if header.name != table.cells[0] and not cues.is_total(header.name)]
    if 1 < len(values) < len(headers):
        yield Run(series_at("headers", values, selection="after the first"), None)


def _data_rows(tree: Tree, table: Block, inside: list[int]) -> list[int]:
    """Return the rows, without repeated headers, numbered blanks, or the tax lines between an invoice's totals."""
    blocks = tree.blocks
    rows = [p for p in inside if blocks[p].kind == "row" and len(blocks[p].cells) == len(table.cells)]
    totals = {p for p in inside if blocks[p].kind == "total"}
    of_figures = [
        sum(cues.is_figure(blocks[row].cells[column]) for row in rows) > 0.7 * len(rows)
        for column in range(len(table.cells))
    ]

    def is_data(row: int) -> bool:
        cells = blocks[row].cells
        filled = [cell for cell in cells if cell]
        worded = sum(len(cell) > 5 and not any(map(str.isdigit, cell)) for cell, f in zip(cells, of_figures) if f)
        is_header = cells == table.cells or worded > max(sum(of_figures) / 2, 1)
        is_blank = not any(map(str.isalnum, "".join(filled))) or (
            len(filled) == 1 < len(cells) and cues.is_number(filled[0])
        )
        return not (is_header or is_blank or (totals and min(totals) < row < max(totals) and is_surcharge(blocks[row])))

    return [row for row in rows if is_data(row)]


def is_surcharge(row: Block) -> bool:
    """Whether a row looks like "Tax 9.14". That only counts between a subtotal and the total."""
    filled = [cell for cell in row.cells if cell]
    is_set_right = len(row.cells) > 3 and not row.cells[0]
    return len(filled) == 2 and cues.is_number(filled[1]) and (is_set_right or bool(_SURCHARGE.match(filled[0])))


def _is_worded(cell: str) -> bool:
    is_a_day = any(find_dates(cell[:20])) or month_of(cell) or _WEEKDAY.fullmatch(cell)
    return bool(re.search(r"[^\W\d]{3}", cell)) and not is_a_day


def _naming_column(table: Block, rows: list[Block]) -> int:
    """Pick the column that tells the rows apart in words, and holds neither codes nor long texts."""

    def fitness(column: int) -> float:
        cells = [row.cells[column] for row in rows]
        worded = fmean(_is_worded(cell) for cell in cells)
        essays = fmean(len(cell) > 2 * ESSAY for cell in cells)
        named = 1 if _NAMING.search(table.cells[column]) else 0.5 * ("description" in table.cells[column].lower())
        shared = fmean(column in row.merged for row in rows)  # such a cell titles its rows, and names none of them
        return 2 * worded + 2 * len(set(cells)) / len(cells) - 0.8 * essays + 0.5 * named - shared - 0.2 * column

    return max(range(len(table.cells)), key=fitness)
