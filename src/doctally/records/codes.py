"""Series whose members start with one form of code, such as "10.2.1" or "H-01", whatever their layout."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from doctally.reading import cues
from doctally.reading.blocks import Block
from doctally.records.members import Member, Series, members_until_next, series_at
from doctally.records.naming import cut, name_of
from doctally.records.tree import ASIDES, Tree

MIN_CODES = 3
_CODE = re.compile(
    r"((?:[A-Z]{1,5}[-_]?)?\d{1,4}(?:[-.]\d{1,4})+|[A-Z]{1,5}[-_]?\d{1,6})[\s:;.)|–—-]+(?=\W{0,2}\w*[^\W\d]{2})"
)
_TIME_OR_YEARS = re.compile(r"(?i)[\d.]+ ?[ap]\.?m\b|[\d.]+-\d\d?\.\d\d\b|(?:19|20)\d\d-\d")


def coded_series(tree: Tree) -> Iterator[Series]:
    """Yield a series for each form of code, unless one list or table already holds all of its members."""
    by_form: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for position, block in enumerate(tree.blocks):
        if code := _code_of(block):
            numbers_aside = re.sub(r"\d+", "#", code)
            letters_aside = re.sub(r"\d{1,3}", "#", re.sub(r"[A-Z]+", "@", code))  # "H-01" and "M-01" are of one form
            for form in {numbers_aside, letters_aside if code[0].isalpha() else numbers_aside}:
                by_form[form][code].append(position)
    seen = []
    for _, places in sorted(by_form.items()):
        firsts = sorted(max(positions, key=lambda at: _extent_of(tree, at)) for positions in places.values())
        if _are_codes(places) and firsts not in seen and _is_scattered(tree, firsts):
            seen.append(firsts)
            members = [_named(one, places[_code_of(tree.blocks[one.block])]) for one in _members(tree, firsts)]
            yield series_at("coded", members)
            yield from _by_section(tree, members)


def _by_section(tree: Tree, members: Sequence[Member]) -> Iterator[Series]:
    """Yield the coded members of each section that has some of them in a table and some outside it."""
    sections: dict[int, list[Member]] = defaultdict(list)
    for member in members:
        for parent in tree.parents(member.block):
            sections[parent] += [member] * (tree.blocks[parent].kind == "heading")
    for inside in sections.values():
        if len(inside) < len(members) and len({bool(tree.blocks[member.block].cells) for member in inside}) > 1:
            yield series_at("coded", inside)


def forms_among(coded: Sequence[Series]) -> set[int]:
    """Return the blocks that look like rows of a table, but only describe one coded thing."""
    forms = (one for one in coded if _are_heads_of_forms(one.tree, [member.block for member in one.members]))
    return {at for one in forms for member in one.members for at in range(member.block, member.end)}


def _code_of(block: Block) -> str:
    if block.kind in (*ASIDES, "reference", "total") or block.continues or _TIME_OR_YEARS.match(block.text):
        return ""
    found = _CODE.match(block.text.lstrip(cues.BULLETS + " "))
    return found[1] if found else ""


def _are_codes(places: dict[str, list[int]]) -> bool:
    """Whether these identify things. Dates do not, and nor do priorities such as "P1", which many things share."""
    uses, dates = sum(map(len, places.values())), sum(map(cues.is_date, places))
    return len(places) >= MIN_CODES and uses <= 2.5 * len(places) and dates < len(places) / 2


def _extent_of(tree: Tree, position: int) -> tuple[bool, int]:
    """Rank the places of one code. A section says more about a thing than the row that sums it up."""
    return tree.blocks[position].kind == "heading", tree.ends[position] - position


def _is_scattered(tree: Tree, positions: Sequence[int]) -> bool:
    lists = {(tree.blocks[position].kind, tree.blocks[position].parent) for position in positions}
    are_sections = all(kind == "heading" for kind, _ in lists) and "." in _code_of(tree.blocks[positions[0]])
    return (len(lists) > 1 and not are_sections) or _are_heads_of_forms(tree, positions)


def _are_heads_of_forms(tree: Tree, positions: Sequence[int]) -> bool:
    """Whether these rows each have further rows under them, as where every project has a small table."""
    followed = [at for at, following in pairwise(positions) if following > at + 1 and tree.blocks[at + 1].cells]
    return sum(bool(tree.blocks[at].cells) for at in followed) > len(positions) / 2


def _members(tree: Tree, positions: Sequence[int]) -> list[Member]:
    members, are_forms = members_until_next(tree, positions), _are_heads_of_forms(tree, positions)
    for member in (member for member in members if tree.blocks[member.block].cells):
        if are_forms:
            member.fields = _form_fields(tree.blocks[member.block + 1 : member.end])
            member.introduction = tree.title(member.block) if tree.blocks[member.block].kind == "table" else ""
        else:
            member.end = min(member.end, tree.ends[member.block])
    return members


def _form_fields(blocks: Sequence[Block]) -> dict[str, str]:
    """Read the "Label: | value" rows of a form, and the last figure of its row of totals."""
    rows = [(block.kind, cells) for block in blocks if len(cells := [*filter(None, block.cells)]) > 1]
    fields = {cells[0].rstrip(": "): cells[1] for _, cells in rows if cells[0].endswith(":")}
    totals = [cells[-1] for kind, cells in rows if kind == "total"]
    return fields | ({"Total": totals[0]} if len(totals) == 1 else {})


def _named(member: Member, positions: Sequence[int]) -> Member:
    """Name a member by its code and the words after it. A row elsewhere with the same code adds its columns."""
    tree, block = member.tree, member.tree.blocks[member.block]
    if block.cells:
        first, *others = filter(None, block.cells)
        words = " ".join(others[:1]) if first == _code_of(block) else ""
        name = f"{first} {name_of(Block('item', words), shorten=False)}".strip()
    else:
        name = member.name if _code_of(block) in member.name else f"{_code_of(block)} {member.name}"
    member.name = cut(name)
    rows = [at for at in positions if at != member.block and tree.blocks[at].kind == "row"]
    for row in (Member(tree, member.name, at, at + 1) for at in rows[:1]):
        member.others = [row]
        member.fields = member.fields | row.fields | member.fields
    return member
