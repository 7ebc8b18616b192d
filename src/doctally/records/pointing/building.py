"""Make records of what the user marked, with the fields that stand in and under each."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial

from doctally.reading import cues
from doctally.reading.blocks import ROWS, Block
from doctally.records.building import record_of
from doctally.records.columns import column_styles
from doctally.records.members import Member, Series, members_at, pairs_with_a_colon, value_in
from doctally.records.model import RecordSet
from doctally.records.naming import cut, name_of
from doctally.records.pointing.spots import Spot, cells_in
from doctally.records.pointing.traits import form_of
from doctally.records.tree import ASIDES, Tree
from doctally.text.words import sentence_around

MAX_LABEL = 40  # characters


def names_of(tree: Tree, spots: Sequence[Spot]) -> dict[Spot, str]:
    positions = [spot.block for spot in spots if not spot.end]
    label = _shared_label(tree, positions)
    names = {Spot(one.block): one.name for one in members_at(tree, [p for p in positions if not tree.blocks[p].cells])}
    for spot in spots:
        block = tree.blocks[spot.block]
        if spot.end:
            names[spot] = cut(" ".join(spot.text_in(tree.blocks).split()))
        elif spot.block in tree.rows_as_fields and _label_of(block) != label:
            names[spot] = cut(" ".join(filter(None, block.cells)))
        elif block.cells:
            names[spot] = _row_name(block, label)
        elif label and block.label == label and block.value:
            names[spot] = name_of(Block("item", block.value), shorten=False)
    return {spot: names[spot] or cut(spot.text_in(tree.blocks)) for spot in spots}


def pointed_set(tree: Tree, names: Mapping[Spot, str], title: str, set_id: str) -> RecordSet:
    in_block = Counter(spot.block for spot in names)
    label = _shared_label(tree, list(in_block))
    has_headers = not any(tree.blocks[spot.block].kind == "table" and not spot.end for spot in names)
    members: list[Member] = []
    below: dict[Member, dict[str, str]] = {}
    bounds_in = cache(partial(_bounds_of_forms, tree))
    for spot in sorted(names):
        block = tree.blocks[spot.block]
        is_a_form = bool(label) and _label_of(block) == label
        if spot.end and block.kind == "table" and not is_a_form:
            members.append(_column(tree, spot, names[spot]))
        elif spot.end and (in_block[spot.block] > 1 or block.kind == "paragraph"):
            quote = None if block.cells else sentence_around(block.text, spot.start, spot.end)
            members.append(Member(tree, names[spot], spot.block, spot.block + 1, quote=quote, described=False))
        else:
            member = Member(tree, names[spot], spot.block, _end_of(tree, spot.block, in_block, is_a_form))
            if is_a_form and block.cells:
                bounds = bounds_in(_table_at(tree, spot.block))
                following = bisect_right(bounds, spot.block)
                member.fields = _labelled_values(tree, range(bounds[following - 1], bounds[following]))
            elif block.kind not in ("row", "total") or not has_headers:
                below[member] = _labelled_values(tree, range(member.block + (not is_a_form), member.end))
            members.append(member)
    uses = Counter(label for values in below.values() for label in values)
    for member, values in below.items():  # a label that stands under only one of several is of something else
        in_its_line = {} if tree.blocks[member.block].cells else member.fields
        member.fields = {
            name: value for name, value in values.items() if uses[name] > 1 or len(members) == 1
        } | in_its_line
    series = Series("pointed", members)
    # A column is read in the light of all its rows, also of those that are not marked.
    rows = [Member(tree, "", at, at + 1) for at, block in enumerate(tree.blocks) if block.kind == "row"]
    columns = column_styles([series, Series("pointed", rows)], tree.convention)[0] if members else {}
    return RecordSet("pointed", title, [*map(record_of, members)], columns, id=set_id)


def _label_of(block: Block) -> str:
    filled = [*filter(None, block.cells)]
    return (filled[0] if len(filled) == 2 else "") if block.cells else block.label


def _shared_label(tree: Tree, positions: Sequence[int]) -> str:
    """Find a label that most of these blocks have, such as "Project" in "Project: …" or in "Project | …"."""
    tables = {at: _table_at(tree, at) for at in positions if tree.blocks[at].kind in ROWS}
    marked_in = Counter(tables.values())
    # Some rows of an ordinary table may just happen to start alike.
    ordinary = {at for at, count in marked_in.items() if count > 1 and any(tree.blocks[at].cells)}
    ordinary -= tree.rows_as_fields.keys()
    labels = Counter(_label_of(tree.blocks[at]) for at in positions if tables.get(at) not in ordinary)
    least = len(positions) / 2 if len(positions) > 1 or tree.rows_as_fields.keys() & positions else 1
    return next((label for label, count in labels.most_common(1) if count > least), "")


def _table_at(tree: Tree, position: int) -> int:
    return next(at for at in (position, *tree.parents(position)) if tree.blocks[at].kind == "table")


def _row_name(row: Block, label: str) -> str:
    """Name a row by its cells, up to the first that has words."""
    cells = [*filter(None, row.cells)]
    worded = [at for at, cell in enumerate(cells) if re.search(r"[^\W\d]{3}", cell) and cell != label]
    return cut(" ".join(cells[worded[0] * (cells[0] == label) : worded[0] + 1] if worded else cells[:2]))


def _end_of(tree: Tree, position: int, marked: Mapping[int, int], is_a_form: bool) -> int:
    """Find where a thing's description ends: at the next block that is marked or looks like it, or the next heading."""

    def look(block: Block) -> object:
        opening = _label_of(block) if is_a_form else bool(re.match(r"\W?\d", block.text))
        return block.kind in ("table", *ROWS) or block.kind, round(block.size), block.bold, opening

    first = tree.blocks[position]
    if first.kind == "heading" or (first.kind in ROWS and not first.bold and not is_a_form):
        return tree.ends[position]
    end = position + 1 if first.kind == "table" else tree.ends[position]
    limit = tree.ends[first.parent] if first.parent is not None and first.kind not in ROWS else len(tree.blocks)
    while end < limit and end not in marked and (block := tree.blocks[end]).kind != "heading":
        is_peer = look(block) == look(first) or (first.marker and form_of(block.marker) == form_of(first.marker))
        if is_peer and block.kind not in ASIDES and not block.continues:
            break
        end += 1
    return end


def _bounds_of_forms(tree: Tree, table: int) -> list[int]:
    """Return where each record of a table starts, which is at the table's first label, and where the last ends."""
    rows = [at for at in range(table, tree.ends[table]) if any(tree.blocks[at].cells)]
    return [*(at for at in rows if _label_of(tree.blocks[at]) == _label_of(tree.blocks[rows[0]])), tree.ends[table]]


def _labelled_values(tree: Tree, positions: range) -> dict[str, str]:
    """Collect the fields in these blocks. A label that comes twice belongs to things inside, and is left out."""
    pairs = [pair for at in positions[:200] for pair in _pairs_in(tree.blocks[at]) if len(pair[0]) <= MAX_LABEL]
    uses = Counter(label for label, _ in pairs)
    return {tree.usual_spelling(label): value_in(value) for label, value in pairs if uses[label] == 1 and value}


def _pairs_in(block: Block) -> Iterator[tuple[str, str]]:
    cells = [*filter(None, block.cells)]
    if block.kind == "field":
        yield block.label, block.value
    elif len(cells) == 1 and (label := cues.label_of(cells[0])):
        yield label, cells[0].partition(":")[2].strip()
    elif len(cells) == 2 and cells[0][0].isalpha():
        yield cells[0].rstrip(" :"), cells[1]
    else:
        yield from pairs_with_a_colon(cells)


def _column(tree: Tree, spot: Spot, name: str) -> Member:
    """Make a member of a header. It stands for its column, whose rows are its fields."""
    member = Member(tree, name, spot.block, spot.block)
    column = next((column for column, _, end in cells_in(tree.blocks[spot.block]) if spot.start < end), 0)
    rows = (row.cells for row in tree.blocks[spot.block + 1 : tree.ends[spot.block]] if len(row.cells) > column > 0)
    member.fields = {cells[0]: cells[column] for cells in rows if cells[0] and cells[column]}
    return member
