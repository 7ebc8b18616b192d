"""What `Library.ask` returns."""

from dataclasses import asdict, dataclass, field
from typing import Annotated, Any, Literal

from pydantic import GetPydanticSchema

from doctally.text.differences import in_brief
from doctally.text.words import page_list, plural, shortened
from doctally.trace import Trace

MAX_PAGES_LISTED, MAX_EXAMPLE = 4, 45
SHORT_VALUE = 60  # characters
WHICH, OFFER = "Which do you mean?", "These can be counted:"  # before an answer's choices
LETTERS = "abcd"  # before each
Cell = str | int | float | None
_AS_IT_IS = GetPydanticSchema(lambda _, schema_of: schema_of(dict[str, Any]))  # a saved chat may have other keys


@dataclass
class Citation:
    document: str
    page: int | None  # physical, from 1
    quote: str
    page_label: str | None = None  # what is printed on the page, where that differs
    boxes: list[list[float]] = field(default_factory=list)  # left, top, right, bottom in page fractions
    url: str | None = None  # of a result from the web
    position: int | None = None  # of its paragraph or row; it tells equal quotes apart
    part: str | None = None  # the sheet, slide or attached file

    @property
    def page_name(self) -> str:
        """ "p. 4 (iv)", or "" where the format has no pages."""
        printed = f" ({self.page_label})" if self.page_label else ""
        return f"p. {self.page}{printed}" if self.page else ""

    @property
    def place(self) -> str:
        return ", ".join(filter(None, [self.document, self.part, self.page_name]))


@dataclass
class Difference:
    """One value or sentence of an item, in an older and a newer document. It is empty in the one that lacks it."""

    column: str  # "" for running text
    old: str
    new: str

    @property
    def is_of_a_short_value(self) -> bool:
        return bool(self.column) and max(len(self.old), len(self.new)) <= SHORT_VALUE

    @property
    def in_words(self) -> str:
        """ "Budget: $5 → $7". Of a longer text, only the words that differ, and a few around them."""
        if self.is_of_a_short_value:
            return f"{self.column}: {self.old or 'blank'} → {self.new or 'blank'}"
        return ": ".join(filter(None, [self.column, in_brief(self.old, self.new)]))


@dataclass
class Item:
    name: str
    aliases: list[str] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)
    evidence: list[Citation] = field(default_factory=list)
    correction: str | None = None  # what the user did to it
    differences: list[Difference] = field(default_factory=list)  # where two versions are compared


@dataclass
class Alternative:
    """One way to read a tally's question."""

    id: str
    counted: str
    count: int
    examples: list[str] = field(default_factory=list)  # its first three names, and its last
    pages: list[int] = field(default_factory=list)  # where it is from one document
    result: str = ""  # the first line of its answer
    share: float = 0.0  # the probability that it is meant, by its own planner

    @property
    def source(self) -> str:
        if len(self.pages) > MAX_PAGES_LISTED:
            return f"{self.counted} (pages {self.pages[0]}–{self.pages[-1]})"
        return f"{self.counted} ({page_list(self.pages)})" if self.pages else self.counted

    @property
    def names(self) -> str:
        names = [shortened(name, MAX_EXAMPLE) for name in self.examples]
        return "; ".join(names[:-1] + ["…"] * (0 < len(names) < self.count) + names[-1:])


@dataclass
class Table:
    columns: list[str]
    rows: list[list[Cell]]


@dataclass
class Caveat:
    code: str
    message: str


@dataclass
class Corrected:
    """A correction of the user's that this tally follows."""

    id: int
    message: str


@dataclass
class Offer:
    """What is done only if the user agrees. `action` is the argument of `ask` that says so."""

    action: Literal["scan", "web"]
    message: str


@dataclass
class GridCell:
    """What one document says under one column of a table across documents."""

    state: Literal["found", "not_found", "waiting"] = "waiting"
    text: str = ""  # as it is printed, or as the user corrected it
    number: float | None = None
    unit: str = ""
    date: str | None = None  # such as "2026-03-01", where the text is one day
    evidence: Citation | None = None
    found_by: Literal["label", "reader", "model", "user"] | None = None
    is_checked: bool = False

    @property
    def status(self) -> str:
        """In a word or two; "" for a value that nobody has looked at."""
        marks = {"corrected": self.found_by == "user", "checked": self.is_checked}
        state = [] if self.state == "found" else [self.state.replace("_", " ")]
        return ", ".join([*state, *[mark for mark, holds in marks.items() if holds][:1]])


@dataclass
class Grid:
    """A table across documents."""

    columns: list[str]
    rows: dict[str, dict[str, GridCell]]  # by document and column
    name: str = ""  # once it is saved
    collection: str | None = None  # whose documents are its rows
    kind: str = ""  # "lease", where only such documents get a row
    plan: dict[str, Any] | None = None  # of a saved one: it lists the rows, and may be changed and run
    warnings: list[Caveat] = field(default_factory=list)
    offers: list[Offer] = field(default_factory=list)

    @property
    def cells(self) -> list[GridCell]:
        return [cell for row in self.rows.values() for cell in row.values()]


@dataclass
class Headline:
    """The first line of a tally is `before + figure + after`."""

    before: str = ""
    figure: str = ""
    after: str = ""
    rest: str = ""  # the lines under it

    @property
    def line(self) -> str:
        return self.before + self.figure + self.after


@dataclass
class Answer:
    status: Literal["answered", "not_found"]
    text: str
    mode: Literal["semantic", "exhaustive", "web"] = "semantic"
    question: str = ""  # as it was run: a follow-up has been made to stand alone
    count: int | None = None
    items: list[Item] = field(default_factory=list)
    counted: str | None = None
    complete: bool | None = None
    alternatives: list[Alternative] = field(default_factory=list)
    table: Table | None = None
    citations: list[Citation] = field(default_factory=list)
    warnings: list[Caveat] = field(default_factory=list)
    confidence: float = 0.0
    trace: Annotated[Trace, _AS_IT_IS] = field(default_factory=Trace)
    searched_for: str | None = None  # where the question had to be repaired
    written_by: str | None = None  # a language model; then [1] in the text stands for the first citation
    offers: list[Offer] = field(default_factory=list)
    corrections: list[Corrected] = field(default_factory=list)
    plan: dict[str, Any] | None = None  # of a tally; `Library.run` gives the same answer for it
    headline: Headline | None = None
    reading: Alternative | None = None  # its own, where a planner chose among several
    choices: list[Alternative] = field(default_factory=list)  # that the text asks the user to pick from
    grid: Grid | None = None  # where something was asked of each document

    @property
    def extract(self) -> str:
        """The very words that answer, where the built-in reader found some."""
        return self.trace.get("extract", "")

    @property
    def summary(self) -> str:
        """The text, without what its items or table show anyway."""
        if self.choices:
            return self.text
        if self.headline:
            return f"{self.headline.line}\n{self.headline.rest}".strip()
        return self.text.partition("\n")[0] if self.items or self.table else self.text

    @property
    def method(self) -> str:
        """The mode and its reach, in words."""
        if self.grid:
            return "looked up in each document"
        if self.mode == "exhaustive":
            read = self.trace.get("read")
            if read and read["tags"]:
                return f"exhaustive scan of {plural(read['tagged_passages'], 'passage')} tagged {read['tags'][0]}"
            return f"exhaustive scan of {plural(read['records'], 'record')}" if read else "exhaustive scan"
        search = f"semantic search, k={self.trace['k']}" if self.trace["k"] else "semantic, section by section"
        return ("web search" if self.mode == "web" else search) + f", written by {self.written_by}" * bool(
            self.written_by
        )

    @property
    def repair_message(self) -> str:
        if not self.searched_for:
            return ""
        return f"{'Searched instead for' if self.status == 'answered' else 'Also searched for'}: {self.searched_for}"

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
