"""Records and sets while they are being found.

A Member becomes a Record, and a Series becomes a RecordSet. Unlike those, they still see their whole document.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, takewhile

from doctally.reading import cues
from doctally.reading.blocks import Block, table_of
from doctally.records.merging import name_key
from doctally.records.model import Shape
from doctally.records.naming import NUMBERED, SHORT_NAME, name_of
from doctally.records.tree import Tree
from doctally.text.terms import line_of
from doctally.text.ticks import chosen, options_in
from doctally.text.words import sentence_around

TICKED = "Ticked"
MAX_RECORD = 200  # blocks; the labels in a longer section are not its own
_INLINE_FIELD = re.compile(
    r"(?:^|[;|(,.–—] ?|\s-\s)([A-Z][\w ]{1,24}|[a-z]{3,12}): ((?:(?![;|]|[,.] [\w ]{2,25}: ).)+)"
)
_SAME_AUTHORS = re.compile(r"^(\S+ |)[—–_-]{2,}")
_AUTHORS = re.compile(r""".+?(?=,? [“"(]|\.? \d{4}|, \w+ [a-z]{4})""")


@dataclass(eq=False)
class Member:
    tree: Tree
    name: str
    block: int
    end: int  # the blocks up to here describe it
    introduction: str = ""
    quote: tuple[int, int] | None = None  # within its block, where it is less than the whole
    aliases: list[str] = field(default_factory=list)
    described: bool = True  # False for a name that only occurs there: the block's fields are not its own
    vouched: bool = True  # False for a name that rests on the recogniser's word alone
    others: list["Member"] = field(default_factory=list)  # the same thing, named again elsewhere

    @cached_property
    def key(self) -> tuple[str, ...]:
        return name_key(self.name)

    @property
    def evidence(self) -> tuple[int, int]:
        """The characters of its block that are enough to recognise it by."""
        block = self.tree.blocks[self.block]
        if self.quote or block.kind == "row":
            return self.quote or (0, len(block.text))
        return sentence_around(block.text, 0, max(block.text.find(self.name[:40]), 0) + len(self.name))

    @cached_property
    def name_line(self) -> str:
        return line_of(self.name)

    @cached_property
    def path_line(self) -> str:
        titles = map(line_of, [self.introduction, *self.tree.titles_over(self.block)])
        return "|".join([*titles, *(other.path_line for other in self.others)])

    @cached_property
    def text(self) -> str:
        if self.quote and self.tree.blocks[self.block].kind != "row":
            return self.tree.blocks[self.block].text[slice(*self.quote)]
        return self.tree.text_between(self.block, self.end)

    @cached_property
    def text_line(self) -> str:
        line = line_of(self.text) if self.quote else "|".join(self.tree.lines[self.block : self.end])
        return "|".join([line, *(other.text_line for other in self.others)])

    @cached_property
    def fields(self) -> dict[str, str]:
        block = self.tree.blocks[self.block]
        if block.kind in ("row", "total"):
            return row_fields(self.tree.blocks, block)
        if self.quote:
            return {}
        found = self._fields_inside() | (dict(_INLINE_FIELD.findall(block.body)) if block.kind != "heading" else {})
        labels = sorted(found, key=self.text.find)
        fields = {self.tree.usual_spelling(label): value_in(found[label].strip()) for label in labels}
        boxes = options_in(block.text) if block.text[:1] in "☒☑☐" else []
        return fields | ({TICKED: yes_or_no(boxes[0][1])} if len(boxes) == 1 else {})

    @property
    def shared_cells(self) -> dict[str, int]:
        """For each of its cells that is merged over several rows, the block of the first of those rows."""
        blocks, row = self.tree.blocks, self.tree.blocks[self.block]
        firsts = self.tree.merged_cells.get(self.block, {})
        labels = _column_labels(table_of(blocks, row).cells) if firsts else []
        return {labels[column]: first for column, first in firsts.items() if column < len(labels)}

    def _fields_inside(self) -> dict[str, str]:
        blocks, found = self.tree.blocks, dict[str, str]()
        inside = range(self.block + 1, self.end) if self.end - self.block < MAX_RECORD else range(0)
        repeats = Counter(blocks[position].label for position in inside)
        for position in inside:
            part, children = blocks[position], self.tree.children.get(position, [])
            if part.label and repeats[part.label] > 1:
                continue  # it belongs to the records inside this member
            if part.kind in ("field", "item") and part.label and part.value:
                inline = dict(_INLINE_FIELD.findall(part.body))
                found = (inline if len(inline) > 1 else {part.label: part.value}) | found
            elif part.kind == "heading" and len(children) == 1 and len(part.body.split()) < 4:
                found = {part.body.rstrip(":"): blocks[children[0]].body} | found
        rows = [self.tree.rows_as_fields[position] for position in inside if position in self.tree.rows_as_fields]
        uses = Counter(label for label, _ in rows)
        return {label: value for label, value in rows if uses[label] == 1} | found

    @cached_property
    def field_lines(self) -> dict[str, str]:
        return {label: line_of(value) for label, value in self.fields.items()}


@dataclass(eq=False)
class Series:
    """Siblings of one shape."""

    shape: Shape
    members: list[Member]
    label: str = ""  # what the document calls each member: a column's header, a field's label, "Annex"
    introduction: str = ""
    holders: list[int] = field(default_factory=list)  # the blocks that enclose all members, nearest first
    selection: str = ""  # in words, where it keeps only some of the siblings
    marks: list[str] = field(default_factory=list)  # the labels that each member has once inside it
    found_as: set[Shape] = field(default_factory=set)  # the other shapes that gave the same members
    parts: list["Series"] = field(default_factory=list)  # where it joins several
    wholes: list["Series"] = field(default_factory=list)  # the series that join it with others
    larger: list["Series"] = field(default_factory=list)  # the series that hold it and a few more
    wider_labels: set[str] = field(default_factory=set)  # "project", for the theory projects among all projects
    noun: str = ""  # the term that each name is made with

    @property
    def tree(self) -> Tree:
        return self.members[0].tree

    @cached_property
    def titles(self) -> list[str]:
        return list(filter(None, map(self.tree.title, self.holders)))

    @property
    def title(self) -> str:
        """The heading, caption or item that it stands under."""
        return "".join(self.titles[:1])

    @cached_property
    def named_titles(self) -> list[str]:
        """The titles without the document's own, unless this table makes up the document, as on a sheet."""
        tree, titled = self.tree, [holder for holder in self.holders if self.tree.title(holder)]
        share = tree.share(self.members[0].block, self.members[-1].end)
        is_the_document = self.shape == "rows" and not self.selection and share > 0.7
        return self.titles[:-1] if titled[-1:] == [tree.own_title] and not is_the_document else self.titles

    @cached_property
    def sample(self) -> list[Member]:
        return self.members[:: max(len(self.members) // 30, 1)]

    @cached_property
    def labels(self) -> list[str]:
        """The labels of the fields that a fair share of the members have."""
        counts = Counter(label for member in self.members for label in member.fields)
        least = 0 if self.shape in ("rows", "column", "headers") and not self.parts else 0.3 * len(self.members)
        return [label for label, count in counts.items() if count >= least][:40]


def row_fields(blocks: Sequence[Block], row: Block) -> dict[str, str]:
    labels = _column_labels(table_of(blocks, row).cells)
    return {label: value_in(cell) for label, cell in zip(labels, row.cells) if cell}


def _column_labels(headers: Sequence[str]) -> list[str]:
    return [h if h and headers.count(h) == 1 else f"{h or 'Column'} {n}" for n, h in enumerate(headers, 1)]


def pairs_with_a_colon(cells: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield each cell that ends in a colon as a label, with the next filled cell as its value."""
    return ((label.rstrip(" :"), value) for label, value in pairwise(filter(None, cells)) if label.endswith(":"))


def value_in(text: str) -> str:
    """Return a field's value. Where it has several check boxes, the ticked ones are the value."""
    return "; ".join(chosen(text)) if "☐" in text and len(options_in(text)) > 1 else text


def yes_or_no(is_ticked: bool) -> str:
    return "Yes" if is_ticked else "No"


def series_at(shape: Shape, members: list[Member], label: str = "", selection: str = "") -> Series:
    """Make a series, which is described by whatever encloses all of its members."""
    paths = zip(*(list(member.tree.parents(member.block))[::-1] for member in (members[0], members[-1])))
    holders = [first for first, _ in takewhile(lambda pair: pair[0] == pair[1], paths)][::-1]
    introductions = {member.introduction for member in members}
    return Series(shape, members, label, introductions.pop() if len(introductions) == 1 else "", holders, selection)


def members_at(tree: Tree, positions: Sequence[int], introduction: str = "") -> list[Member]:
    """Make a member of each block. Short names are used only where they tell the members apart."""
    short = [name_of(tree.blocks[position], shorten=True) for position in positions]
    repeats, members = Counter(short), list[Member]()
    for position, name in zip(positions, short):
        if repeats[name] > 1:
            name = name_of(tree.blocks[position], shorten=False)
        if members and tree.blocks[position].kind == "reference":
            name = _with_authors(name, tree.blocks[position].marker, members[-1].name)
        members.append(Member(tree, _with_subtitle(tree, position, name), position, tree.ends[position], introduction))
    return members


def _with_authors(reference: str, marker: str, before: str) -> str:
    """Fill in the authors where a bibliography writes a dash for those of the entry before."""
    authors = _AUTHORS.match(before.partition(" ")[2] if marker else before)
    return _SAME_AUTHORS.sub(lambda found: found[1] + authors[0], reference) if authors else reference


def _with_subtitle(tree: Tree, position: int, name: str) -> str:
    """Add the line below to a name that is only a number, such as "Priority 1"."""
    for below in tree.blocks[position + 1 : position + 2] if NUMBERED.fullmatch(name) else []:
        is_title = below.kind == "heading" or (below.kind == "paragraph" and not cues.ends_sentence(below.text))
        if is_title and len(below.text) < SHORT_NAME and not NUMBERED.match(below.text):
            return f"{name}: {below.body}"
    return name


def members_until_next(tree: Tree, positions: Sequence[int], introduction: str = "") -> list[Member]:
    """Make members of blocks that have no children. Each extends to the next one, or to the next heading."""
    members = members_at(tree, positions, introduction)
    for member, following in zip(members, [*positions[1:], len(tree.blocks)]):
        if tree.blocks[member.block].kind != "heading":
            stops = (p for p in range(member.block + 1, following) if tree.blocks[p].kind == "heading")
            member.end = max(member.end, next(stops, following))
        member.end = min(member.end, following)
    return members
