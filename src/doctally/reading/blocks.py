"""What reading produces, whatever the file's format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Kind = Literal[
    "heading",
    "paragraph",
    "item",  # of a list
    "field",  # "Label: value"
    "caption",
    "footnote",
    "reference",  # an entry of a bibliography
    "table",  # stands before its rows, and holds the headers
    "row",
    "group",  # a row that titles the rows below it
    "total",  # a row that sums others
    "margin",  # a running header or footer, a page number, a watermark
    "contents",  # an entry of a table of contents
]
ROWS: tuple[Kind, ...] = ("row", "group", "total")
FURNITURE: tuple[Kind, ...] = ("margin", "contents")


class Span(NamedTuple):
    """Where `text[start:end]` is printed, in fractions of the displayed page from its top left."""

    start: int
    end: int
    left: float
    top: float
    right: float
    bottom: float


@dataclass(slots=True)
class Block:
    kind: Kind
    text: str  # words that really stand on `page`, marker included
    page: int | None = None
    part: str = ""  # the sheet, slide or attached file that it is from
    level: int = 0  # the depth of a heading or a list item, from 1
    parent: int | None = None  # the position of the enclosing heading, item, table or group
    marker: str = ""  # the bullet or number that `text` starts with
    label: str = ""  # a field's label, a bold lead, a table's caption
    cells: list[str] = field(default_factory=list)  # a row's values, a table's headers
    merged: list[int] = field(default_factory=list)  # the columns in which a row shares one cell with the row above
    continues: bool = False  # the rest of a block that began on the page before
    pictured: bool = False  # read from a picture on a page that has text of its own
    size: float = 0
    bold: bool = False
    spans: list[Span] = field(default_factory=list)

    @property
    def body(self) -> str:
        """The text without its bullet or number."""
        return self.text.removeprefix(self.marker).strip()

    @property
    def value(self) -> str:
        """The text after the label."""
        return self.body.removeprefix(self.label).lstrip(" :：.–—-")

    def place_of(self, name: str, value: str) -> tuple[int, int]:
        """Return where a name stands within one cell or value.

        The value is needed because another cell may hold the name too, as in "Leeds Bridge | Leeds".
        """
        cell = f"| {self.text} |".find(f"| {value} |")
        start = max(self.text.find(name, max(cell if cell >= 0 else self.text.rfind(value), 0)), 0)
        return start, start + len(name)


@dataclass
class Reading:
    blocks: list[Block]
    pages: int | None = None
    page_labels: dict[int, str] = field(default_factory=dict)  # only where they differ from the number
    ocr_pages: list[int] = field(default_factory=list)
    unread_pages: list[int] = field(default_factory=list)
    unread_parts: list[str] = field(default_factory=list)  # what else is missing, such as "the attachment a.zip"
    unlocked: bytes | None = None  # the file without its password, where it needed one


def enclosing(blocks: Sequence[Block], block: Block) -> Iterator[int]:
    """The positions of the blocks that enclose this one, nearest first."""
    while block.parent is not None:
        yield block.parent
        block = blocks[block.parent]


def ancestors(blocks: Sequence[Block], block: Block) -> Iterator[Block]:
    return (blocks[position] for position in enclosing(blocks, block))


def table_of(blocks: Sequence[Block], row: Block) -> Block:
    return next(block for block in ancestors(blocks, row) if block.kind == "table")
