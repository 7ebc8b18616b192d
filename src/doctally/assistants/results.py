"""What the tools return. The descriptions are for the assistant, which sees them in each tool's schema."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, Field

from doctally.answer import Caveat, Cell, Difference
from doctally.lookup import Excerpt
from doctally.reading.blocks import Kind
from doctally.store.sets import SetSummary

T = TypeVar("T")
# Left out where it is empty, as every character costs the assistant room.
IfAny = Annotated[T, Field(exclude_if=lambda value: value is None or value in ("", [], {}))]


class Paged(BaseModel):
    total: int = Field(description="How many there are on all pages together.")
    next_offset: int | None = Field(description="Pass it as offset for the next page. It is null on the last.")
    note: IfAny[str] = ""


class DocumentEntry(BaseModel):
    name: str
    pages: int | None = Field(description="It is null where the format has no pages.")
    summary: str = Field(description="Its size, and what could not be read.")
    collections: IfAny[list[str]] = []


class Documents(Paged):
    documents: list[DocumentEntry]


class Sets(Paged):
    sets: list[SetSummary]


class Passages(Paged):
    passages: list[Excerpt]


class BlockEntry(BaseModel):
    number: int
    kind: Kind = Field(description="A table holds the headers of the rows after it. A margin is a header or footer.")
    page: int | None
    page_label: IfAny[str | None] = Field(default=None, description="As printed, where that differs.")
    part: IfAny[str | None] = Field(default=None, description="The sheet, slide or attached file.")
    text: str


class Blocks(BaseModel):
    document: str
    total: int = Field(description="The blocks of the whole document.")
    next_block: int | None = Field(description="Pass it as block to read on. It is null at the end.")
    next_character: IfAny[int | None] = Field(default=None, description="Pass it as character: the last block is cut.")
    note: IfAny[str] = ""
    under: IfAny[list[str]] = Field(default=[], description="The headings and table headers over the first block.")
    blocks: list[BlockEntry]


class Quote(BaseModel):
    document: str
    page: int | None
    part: IfAny[str | None] = None
    block: int | None = Field(description="Pass it to read, for the whole text and what stands around it.")
    quote: str


class ItemEntry(BaseModel):
    name: str
    aliases: IfAny[list[str]] = []
    fields: IfAny[dict[str, str]] = {}
    differences: IfAny[list[Difference]] = []
    correction: IfAny[str | None] = Field(default=None, description="What the user did to this item.")
    evidence: IfAny[list[Quote]] = []
    left_out: IfAny[str] = Field(default="", description="What else the item has.")


class TablePage(BaseModel):
    columns: list[str]
    rows: list[list[Cell]]
    total: int = Field(description="The rows on all pages together.")
    next_offset: int | None = Field(description="Pass it as table_offset for the next rows. It is null after the last.")


class OtherReading(BaseModel):
    id: str = Field(description="Pass it to ask as reading.")
    counted: str
    count: int
    examples: list[str]


class Result(BaseModel):
    status: Literal["answered", "not_found"]
    text: str
    count: int | None = Field(description="All items, however few are on this page. It is null for a look-up.")
    counted: str | None = Field(description="What was counted. Check that it is what the user means.")
    complete: bool | None = Field(description="False where parts could not be read, so that the count is a minimum.")
    warnings: list[Caveat]
    corrections: IfAny[list[str]] = Field(default=[], description="The user's corrections, which the count follows.")
    next_offset: int | None = Field(description="Pass it as offset for the next items, or citations of a look-up.")
    note: IfAny[str] = ""
    plan: dict[str, Any] | None = Field(description="What was run. Change it, and pass it to run_plan.")
    alternatives: IfAny[list[OtherReading]] = Field(default=[], description="What else the question may mean.")
    table: TablePage | None
    items: list[ItemEntry]
    citations: list[Quote] = Field(description="Of a look-up. The evidence of a count is with its items.")
