"""One document's blocks, with the look-ups that finding its sets needs again and again."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise

from doctally.reading.blocks import FURNITURE, Block, enclosing
from doctally.text.terms import line_of
from doctally.text.values import Convention, convention_of
from doctally.text.words import sentence_ranges

MAX_TITLE = 190  # characters
_LABEL = re.compile(r"[^\W\d]\D{2,40}")
ASIDES = (*FURNITURE, "footnote")


class Tree:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks
        self.children: dict[int | None, list[int]] = defaultdict(list)
        for position, block in enumerate(blocks):
            if block.kind not in ASIDES and not block.continues:
                self.children[block.parent].append(position)
        self.ends = _ends(blocks)
        self.lines = ["" if block.kind in FURNITURE else line_of(block.text) for block in blocks]
        self.headings = [position for position, block in enumerate(blocks) if block.kind == "heading"]
        self.subject = set(self.lines[self.headings[0]].split()) if self.headings else set()
        self.labels = Counter(block.label for block in blocks)
        self._spellings = {_bare(label): label for label, _ in reversed(self.labels.most_common())}
        self._lengths = [0, *accumulate(map(len, self.lines))]
        notes = (line for line, b in zip(self.lines, blocks) if "asterisk" in line or re.match(r"\*+ ?\w", b.text))
        self.star_notes = "|".join(notes)  # what a star after a name means
        self._titles: dict[int | None, list[str]] = {}  # over the children of each block

    @cached_property
    def convention(self) -> Convention:
        return convention_of("\n".join(block.text for block in self.blocks))

    @cached_property
    def contents(self) -> str:
        """The terms of the contents pages."""
        return "|".join(line_of(block.text) for block in self.blocks if block.kind == "contents")

    @cached_property
    def labelled_rows(self) -> dict[int, tuple[str, str]]:
        """The rows and headers that have just two cells filled, which may be a label and its value."""
        rows = ((at, list(filter(None, block.cells))) for at, block in enumerate(self.blocks) if block.cells)
        return {at: (row[0].rstrip(": "), row[1]) for at, row in rows if len(row) == 2}

    @cached_property
    def rows_as_fields(self) -> dict[int, tuple[str, str]]:
        """The rows that are a label and a value, where the label recurs, as in a small table under each heading."""
        rows = (item for item in self.labelled_rows.items() if self.blocks[item[0]].kind in ("row", "table"))
        pairs = {at: pair for at, pair in rows if _LABEL.fullmatch(pair[0])}
        uses = Counter(label for label, _ in pairs.values())
        repeats = Counter(pairs.values())  # a header that every table has is no field
        is_header = {
            at for at, pair in pairs.items() if self.blocks[at].kind == "table" and repeats[pair] == uses[pair[0]]
        }
        return {at: pair for at, pair in pairs.items() if uses[pair[0]] > 2 and at not in is_header}

    @cached_property
    def merged_cells(self) -> dict[int, dict[int, int]]:
        """For each row with cells that are merged downwards, the row in which each of those columns' cells starts."""
        firsts: dict[int, dict[int, int]] = defaultdict(dict)
        rows = [position for position, block in enumerate(self.blocks) if block.kind == "row"]
        for above, position in pairwise(rows):
            for column in self.blocks[position].merged:
                firsts[position][column] = firsts[above].setdefault(column, above)
        return firsts

    @cached_property
    def own_title(self) -> int | None:
        """The heading that titles the whole document, if there is one."""
        return next((first for first in self.headings[:1] if self.share(first, self.ends[first]) > 0.7), None)

    def share(self, start: int, end: int) -> float:
        """Return the share of the text that lies between two blocks."""
        return (self._lengths[end] - self._lengths[start]) / (self._lengths[-1] or 1)

    def usual_spelling(self, label: str) -> str:
        """Return the commonest spelling of a label, so that "Supervisors" and "Supervisor" are one field."""
        return self._spellings.get(_bare(label), label)

    def text_between(self, start: int, end: int) -> str:
        return "\n".join(block.text for block in self.blocks[start:end] if block.kind not in FURNITURE)

    def parents(self, position: int) -> Iterator[int]:
        """Yield the blocks that enclose this one, nearest first."""
        return enclosing(self.blocks, self.blocks[position])

    def title(self, position: int) -> str:
        """Return what a block calls the things inside it."""
        block = self.blocks[position]
        return block.label if block.kind == "table" else block.body[:MAX_TITLE]

    def titles_over(self, position: int) -> list[str]:
        parent = self.blocks[position].parent
        if parent not in self._titles:
            self._titles[parent] = list(filter(None, map(self.title, self.parents(position))))
        return self._titles[parent]

    def before(self, position: int, count: int) -> list[int]:
        """Return the blocks of running text just above this one, nearest first."""
        earlier = range(position - 1, max(position - count - 8, -1), -1)
        return [p for p in earlier if self.blocks[p].kind not in ASIDES][:count]

    def introduction(self, position: int) -> str:
        """Return the sentence that leads into a list or a table."""
        for earlier in (self.blocks[p] for p in self.before(position, 1)):
            if earlier.kind in ("paragraph", "field", "caption") and earlier.level <= self.blocks[position].level:
                if self.blocks[position].kind == "heading" and not earlier.text.endswith(":"):
                    return ""  # it ends the section before
                start, end = (sentence_ranges(earlier.text) or [(0, 0)])[-1]
                return earlier.text if len(earlier.text) < 160 else earlier.text[start:end]
        return ""


def _bare(label: str) -> str:
    return re.sub(r"\(s\)$|s$", "", label.casefold())


def _ends(blocks: Sequence[Block]) -> list[int]:
    """Find for each block where its descendants, and its continuation on the next page, end."""
    ends = list(range(1, len(blocks) + 1))
    last = 0
    for position, block in enumerate(blocks):
        if block.continues:
            ends[last] = position + 1
        elif block.kind not in ASIDES:
            last = position
    for position in reversed(range(len(blocks))):
        if (parent := blocks[position].parent) is not None:
            ends[parent] = max(ends[parent], ends[position])
    return ends
