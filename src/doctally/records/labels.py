"""Series that a recurring label gives away: "Lead:" in every record, or "Ingredients" under every recipe."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from doctally.indexing.names import ATTENDANCE, attendees_in
from doctally.reading import cues
from doctally.reading.blocks import Block
from doctally.records.members import Member, Series, members_at, members_until_next, series_at
from doctally.records.phrases import split_list
from doctally.records.siblings import look_of, value_member
from doctally.records.tree import MAX_TITLE, Tree


def labelled_series(tree: Tree) -> Iterator[Series]:
    """Yield for each label its values, the lists inside those, and the sections that each have it once."""
    by_label: dict[str, list[int]] = defaultdict(list)
    for position, block in enumerate(tree.blocks):
        if label := _label_of(block):
            by_label[label.casefold().removesuffix("s")].append(position)
    for positions in by_label.values():
        label = _label_of(tree.blocks[positions[0]])
        valued = [p for p in positions if tree.blocks[p].body[len(_label_of(tree.blocks[p])) :].strip(" :.")]
        if len(valued) > 1:
            yield series_at("records", [value_member(m) for m in members_until_next(tree, valued)], label)
        for owners in _owners(tree, positions) if len(positions) > 1 else []:
            yield series_at("labelled", members_at(tree, owners), label)
        if openers := _openers(tree, positions):
            yield series_at("labelled", members_until_next(tree, openers), label)
        values = [
            Member(tree, name, position, position + 1, described=False)
            for position in valued
            if ": " not in (value := tree.blocks[position].body.partition(":")[2].strip())
            for name in filter(None, _entries(label, value))
        ]
        if len(values) > len(valued):
            yield series_at("values", values, label)


def _entries(label: str, value: str) -> list[str]:
    entries = split_list(value)
    return attendees_in(value) if len(entries) == 1 and ATTENDANCE.fullmatch(label) else entries


def _label_of(block: Block) -> str:
    if block.kind in ("heading", "paragraph") and not block.continues:
        bare = block.kind == "heading" and len(block.body.split()) < 5
        return cues.label_of(block.body) or block.body * bare
    return block.label if block.kind in ("field", "item") else ""


def _openers(tree: Tree, positions: Sequence[int]) -> list[int]:
    """Return the line above each label, if those lines are titles of records that were not set as headings."""
    above = [at for position in positions for at in tree.before(position, 1)]
    blocks = [tree.blocks[at] for at in above]
    are_titles = all(len(one.text) < MAX_TITLE and one.kind != "field" and not one.text.endswith(":") for one in blocks)
    are_distinct = len({one.text for one in blocks}) == len(positions) > 2
    return above if are_titles and are_distinct and any(one.kind != "heading" for one in blocks) else []


def _owners(tree: Tree, positions: Sequence[int]) -> list[list[int]]:
    """Find headings of one look that hold one of the blocks each, or else the heading nearest to each block."""
    paths = [[parent for parent in tree.parents(p) if tree.blocks[parent].kind == "heading"] for p in positions]
    found = []
    for look in [look_of(tree.blocks[parent]) for parent in paths[0]]:
        owners = {next((parent for parent in path if look_of(tree.blocks[parent]) == look), -1) for path in paths}
        if len(owners) == len(positions) and -1 not in owners:
            found.append(sorted(owners))
    nearest = {path[0] for path in paths if path}
    return found or ([sorted(nearest)] if len(nearest) >= max(2, 0.7 * len(positions)) else [])
