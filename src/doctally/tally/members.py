"""The things that can be counted, and what is known of each."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Literal

from doctally.dates import writes_day_first
from doctally.language import sentence_ranges
from doctally.reading import cues
from doctally.reading.blocks import FURNITURE, Block, ancestors, table_of
from doctally.tally.merging import name_key
from doctally.tally.terms import line_of
from doctally.tally.values import writes_comma_decimal

MAX_NAME = 190
NUMBERED = re.compile(
    r"((?:[A-Z][\w-]* )?[A-Z][A-Za-z]*)\.? ?(?:No\.? ?|#|- ?)?(\d{1,4}(?:\.\d+)*[a-z]?|(?<= )(?:[IVX]{1,5}|[A-Z]))\b"
    r"(?:\s*[:.|–—)-]\s*|\s*$|\s+(?=[A-Z(]))"
)
_INLINE_FIELD = re.compile(
    r"(?:^|[;|(,.–—] ?|\s-\s)([A-Z][\w ]{1,24}|[a-z]{3,12}): ((?:(?![;|]|[,.] [\w ]{2,25}: ).)+)"
)

Shape = Literal[
    "headings", "items", "rows", "column", "headers", "groups", "fields", "values", "records", "labelled",
    "numbered", "references", "lines", "phrases", "entities", "patterns",
]  # fmt: skip


class Tree:
    """One document's blocks, with what discovery keeps asking of them."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks
        self.children: dict[int | None, list[int]] = defaultdict(list)
        self.ends = list(range(1, len(blocks) + 1))  # where each block's descendants end
        for position, block in enumerate(blocks):
            if block.kind not in (*FURNITURE, "footnote") and not block.continues:
                self.children[block.parent].append(position)
        for position in reversed(range(len(blocks))):
            if (parent := blocks[position].parent) is not None:
                self.ends[parent] = max(self.ends[parent], self.ends[position])
        last = 0
        for position, block in enumerate(blocks):
            if block.continues:
                self.ends[last] = max(self.ends[last], position + 1)
            elif block.kind not in (*FURNITURE, "footnote"):
                last = position
        self.lines = ["" if block.kind in FURNITURE else line_of(block.text) for block in blocks]
        self.vocabulary = {term for line in self.lines for term in line.split()}
        self.labels = Counter(block.label for block in blocks)
        self.length = sum(map(len, self.lines)) or 1
        text = " ".join(block.text for block in blocks)
        notes = (line for line, b in zip(self.lines, blocks) if "asterisk" in line or re.match(r"\*+ ?\w", b.text))
        self.legend = "|".join(notes)  # what a star after a name means
        self.subject = set(next((line for line, b in zip(self.lines, blocks) if b.kind == "heading"), "").split())
        self.day_first = writes_day_first(text)
        self.comma_decimal = writes_comma_decimal(text)

    def text_between(self, start: int, end: int) -> str:
        return "\n".join(block.text for block in self.blocks[start:end] if block.kind not in FURNITURE)

    def introduction(self, position: int) -> str:
        """The sentence that leads into a list or a table."""
        block = self.blocks[position]
        for earlier in reversed(self.blocks[max(position - 6, 0) : position]):
            if earlier.kind in (*FURNITURE, "footnote"):
                continue
            if earlier.kind not in ("paragraph", "field", "caption") or (earlier.level > block.level):
                return ""
            start, end = (sentence_ranges(earlier.text) or [(0, 0)])[-1]
            return earlier.text if len(earlier.text) < 160 else earlier.text[start:end]
        return ""

    def titles_over(self, position: int) -> list[str]:
        """What encloses the block, nearest first."""
        enclosing = ancestors(self.blocks, self.blocks[position])
        return [title for b in enclosing if (title := b.label if b.kind == "table" else b.body[:MAX_NAME])]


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
    def opening(self) -> tuple[int, int]:
        """Enough of its block to know it by."""
        block = self.tree.blocks[self.block]
        reach = max(block.text.find(self.name[:40]), 0) + len(self.name)
        ends = (end for _, end in sentence_ranges(block.text) if end >= reach and block.kind != "row")
        return 0, next(ends, len(block.text))

    @cached_property
    def name_line(self) -> str:
        return line_of(self.name)

    @cached_property
    def path_line(self) -> str:
        own = "|".join(map(line_of, [self.introduction, *self.tree.titles_over(self.block)]))
        return "|".join([own, *(other.path_line for other in self.others)])

    @cached_property
    def text(self) -> str:
        if self.quote and self.tree.blocks[self.block].kind != "row":
            return self.tree.blocks[self.block].text[slice(*self.quote)]
        return self.tree.text_between(self.block, self.end)

    @cached_property
    def text_line(self) -> str:
        own = line_of(self.text) if self.quote else "|".join(self.tree.lines[self.block : self.end])
        return "|".join([own, self.tree.legend * self.name.endswith("*"), *(other.text_line for other in self.others)])

    @cached_property
    def fields(self) -> dict[str, str]:
        blocks, block = self.tree.blocks, self.tree.blocks[self.block]
        if block.kind in ("row", "total"):
            headers = table_of(blocks, block).cells
            names = [h if h and headers.count(h) == 1 else f"{h or 'Column'} {n}" for n, h in enumerate(headers, 1)]
            return {name: value for name, value in zip(names, block.cells) if value}
        found = dict(_INLINE_FIELD.findall(block.body)) if not self.quote and block.kind != "heading" else {}
        inside = range(self.block + 1, self.end) if not self.quote and self.end - self.block < 200 else []
        repeats = Counter(blocks[position].label for position in inside)
        for position in inside:
            part = blocks[position]
            if part.label and repeats[part.label] > 1:
                continue  # it belongs to the records inside this member
            if part.kind in ("field", "item") and part.label and part.value:
                inline = dict(_INLINE_FIELD.findall(part.body))
                found = (inline if len(inline) > 1 else {part.label: part.value}) | found
            elif (
                part.kind == "heading" and len(self.tree.children.get(position, ())) == 1 and len(part.body.split()) < 4
            ):
                found = {part.body.rstrip(":"): blocks[self.tree.children[position][0]].body} | found
        order = {label: self.text.find(label) for label in found}
        return {label: found[label].strip() for label in sorted(found, key=order.__getitem__)}

    @cached_property
    def field_lines(self) -> dict[str, str]:
        return {label: line_of(value) for label, value in self.fields.items()}


@dataclass(eq=False)
class Series:
    """Siblings of one shape."""

    shape: Shape
    members: list[Member]
    title: str = ""  # the heading, caption or item that it stands under
    label: str = ""  # what the document calls each member: a column's header, a field's label, "Annex"
    introduction: str = ""
    above: list[str] = field(default_factory=list)  # the titles further up
    parts: list["Series"] = field(default_factory=list)  # where it joins several
    wholes: list["Series"] = field(default_factory=list)  # the series that join it with others
    looks: dict[str, float] = field(default_factory=dict)  # the ranker's features that no question changes

    @cached_property
    def vocabulary(self) -> set[str]:
        return {term for m in self.members for line in (m.path_line, m.text_line, m.name_line) for term in line.split()}

    @cached_property
    def labels(self) -> list[str]:
        """Of the fields that a fair share of the members have."""
        counts: dict[str, int] = defaultdict(int)
        for member in self.members:
            for label in member.fields:
                counts[label] += 1
        return [label for label, count in counts.items() if count >= 0.3 * len(self.members)][:40]

    @cached_property
    def lines(self) -> dict[str, str]:
        """The terms of what describes it."""
        return {
            "label": line_of(self.label),
            "title": line_of(self.title),
            "introduction": line_of(self.introduction),
            "above": line_of(" ".join(self.above)),
        }


def name_of(block: Block, by_label: bool) -> str:
    """What a person would call the block's member."""
    text = block.text if block.kind == "reference" else block.body
    if (numbered := NUMBERED.match(re.sub(r"^\d+ ", "", text))) and block.kind == "heading":
        text = numbered.string
    if numbered and numbered[1].lower().endswith("project") and text[numbered.end() :]:
        text = text[numbered.end() :]
    elif (
        by_label
        and len(block.label) > 2
        and not re.search(r"\b[A-Z]\. ", block.label)
        and not NUMBERED.fullmatch(block.label)
    ):
        return block.label
    if block.kind not in ("heading", "reference"):
        text = next((text[:end] for _, end in sentence_ranges(text) if end > 25), text)
        text = re.sub(r"(?: ?\.){4,}.*|\s*(?:[;,]|;? and|;? or)$", "", text)
        short = re.match(r"(.{3,80}?)(?: [–—] | - |[;,] (?=[\w ]{2,25}: )| \((?=[\w ]{2,25}: ))", text)
        text = short[1] if short and not cues.ends_open(short[1]) and not NUMBERED.fullmatch(short[1]) else text
    text = " ".join(text.split()).rstrip(" .:")
    return text if len(text) <= MAX_NAME else text[:MAX_NAME].rpartition(" ")[0] + "…"


def series_at(tree: Tree, shape: Shape, members: list[Member], label: str = "") -> Series:
    """Described by whatever encloses all of its members."""
    paths = zip(*(tree.titles_over(member.block)[::-1] for member in (members[0], members[-1])))
    shared = [first for first, _ in takewhile(lambda pair: pair[0] == pair[1], paths)][::-1]
    introductions = {member.introduction for member in members}
    introduction = introductions.pop() if len(introductions) == 1 else ""
    return Series(shape, members, "".join(shared[:1]), label, introduction, shared[1:])
