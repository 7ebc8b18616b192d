"""What the commands print. Results go to standard output, progress and errors to standard error."""

import re
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import TYPE_CHECKING

import typer
from rich.console import Console, RenderableType
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
from rich.text import Text

from doctally.answer import LETTERS, Answer, Grid, GridCell, Item, Offer, Table
from doctally.events import Event, OnEvent, with_event
from doctally.workspace import invitation

if TYPE_CHECKING:
    from doctally.diagnosis import Check
    from doctally.store.collections import Collection
    from doctally.store.records import Document
    from doctally.store.sets import SetSummary

SETS_SHOWN = 10
COLUMNS_SHOWN = 10
LINE_WIDTH = 120


def show(text: str = "") -> None:
    print(_harmless(text))


def show_error(error: Exception) -> None:
    print(_harmless(f"Error: {error}"), file=sys.stderr)


def _harmless(text: str) -> str:
    """A document's escape sequences must not drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


class _Progress(Progress):
    """A bar, under the end of the answer that is being written."""

    draft = ""

    def get_renderables(self) -> Iterator[RenderableType]:
        if self.draft:  # rich can erase only what is still on the screen
            yield from Text(self.draft).wrap(self.console, self.console.width)[-max(self.console.height - 3, 1) :]
        yield from super().get_renderables()


@contextmanager
def progress(title: str = "") -> Iterator[OnEvent]:
    """Only a terminal gets a draft: it is unchecked, and a pipe could not give it back."""
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    announced: set[str] = set()
    with _Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(_harmless(title), total=None)

        def on_event(event: Event) -> None:
            bar.draft = _harmless(with_event(bar.draft, event))
            if event.kind != "progress":
                return
            downloading = event.message.startswith("Downloading")
            description = _harmless(event.message if downloading else f"{title} {event.message}".strip())
            bar.update(task, description=description, total=1, completed=event.fraction or 0)
            if not console.is_terminal and downloading and event.message not in announced:
                announced.add(event.message)
                print(event.message, file=sys.stderr)

        yield on_event


def agrees_to(offer: Offer) -> bool:
    """False where nobody is there to say."""
    return sys.stdin.isatty() and sys.stdout.isatty() and typer.confirm(f"\nRun with --{offer.action} now?")


def show_sets(found: Sequence["SetSummary"], everything: bool) -> None:
    for document, own in groupby(found, lambda summary: summary.document):
        summaries = list(own)
        show(document)
        for summary in summaries if everything else summaries[:SETS_SHOWN]:
            _show_set(summary, len(summary.columns) if everything else COLUMNS_SHOWN)
        if not everything and len(summaries) > SETS_SHOWN:
            show(f"  …and {len(summaries) - SETS_SHOWN:,} more, which --all shows")


def _show_set(summary: "SetSummary", columns_shown: int) -> None:
    count = f"{summary.count:,} " if summary.count != 1 else ""  # a title is plural, or "the document itself"
    examples = "; ".join(example[:40].rstrip() + "…" * (len(example) > 40) for example in summary.examples)
    show(f"  {summary.id}  {count}{summary.title}: {examples}")
    if summary.columns:
        hidden = len(summary.columns[columns_shown:])
        names = "; ".join(summary.columns[:columns_shown]) + f"; …and {hidden:,} more, which --all shows" * bool(hidden)
        indent = " " * len(f"  {summary.id}  ")
        show(textwrap.fill(f"Columns: {names}", LINE_WIDTH, initial_indent=indent, subsequent_indent=indent))


def show_documents(documents: Sequence["Document"]) -> None:
    width = max((len(document.name) for document in documents), default=0)
    for document in documents:
        show(f"{document.name:<{width}}  {document.summary}")
    if not documents:
        show("The library is empty.")


def show_collections(collections: Sequence["Collection"]) -> None:
    for collection in collections:
        show("\n  ".join([collection.summary, *collection.documents]))
    if not collections:
        show("There are no collections. A folder that you add becomes one.")


def show_grid(grid: Grid) -> None:
    def worded(cell: GridCell) -> str:
        return f"{cell.text} ({cell.status})" if cell.text and cell.status else cell.text or cell.status

    show_table(
        Table(["Document", *grid.columns], [[name, *map(worded, row.values())] for name, row in grid.rows.items()])
    )
    for warning in grid.warnings:
        show(f"Warning: {warning.message}")
    for offer in grid.offers:
        show(f"With --{offer.action}: {offer.message}")


def show_answer(answer: Answer, repairs: bool) -> None:
    show(answer.summary)
    lists_changes = any(item.differences for item in answer.items) and not (answer.plan or {}).get("group_by")
    if answer.table and not lists_changes:
        show()
        show_table(answer.table)
    if answer.items:
        show()
    for number, item in enumerate(answer.items, 1):
        aliases = f" (also {'; '.join(item.aliases)})" if item.aliases else ""
        mark = f"  ({item.correction} by you)" if item.correction else ""
        if lists_changes:
            _show_change(number, item, mark)
        else:
            show(f"{number:>4}. {item.name}{aliases}  [{item.evidence[0].place}]{mark}")
    if answer.citations and not answer.items:
        show("\nSources:" if answer.status == "answered" else "\nNearest passages:")
        for number, citation in enumerate(answer.citations, 1):
            mark = f"[{number}] " if answer.written_by else ""
            link = f" <{citation.url}>" if citation.url else ""
            show(f"  {mark}{citation.place}{link}: “{citation.quote}”")
    show()
    if answer.repair_message and repairs:
        show(answer.repair_message)
    if answer.counted:
        show(f"Counted: {answer.counted}")
    for correction in answer.corrections:
        show(f"Your correction: {correction.message}")
    for letter, choice in zip(LETTERS, answer.choices):
        show(f"Pick ({letter}) with --reading {choice.id}")
    for other in (one for one in answer.alternatives if one not in answer.choices):
        show(f"Or {other.count:,} with --reading {other.id}: {other.counted}")
    for warning in answer.warnings:
        show(f"Warning: {warning.message}")
    if invitation.model_would_help(answer):
        show(f"{invitation.AFTER_A_DOUBT} Set DOCTALLY_LLM, or see Settings in `doctally serve`.")
    show(f"Mode: {answer.method}")
    for offer in answer.offers:
        show(f"With --{offer.action}: {offer.message}")


def _show_change(number: int, item: Item, mark: str) -> None:
    from doctally.tally import CHANGE

    change, places = item.fields.get(CHANGE, "Added"), dict.fromkeys(citation.place for citation in item.evidence)
    show(f"{number:>4}. {change}: {item.name}  [{'; '.join(places)}]{mark}")
    for difference in item.differences if change == "Changed" else ():
        show(f"      {difference.in_words}")


def show_table(table: Table) -> None:
    def cell(value: str | float | None) -> str:
        if value is None:
            return "–"
        return value if isinstance(value, str) else f"{value:,.2f}".removesuffix(".00")

    rows = [table.columns, *([cell(value) for value in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows)]
    show("\n".join("  ".join(text.ljust(width) for text, width in zip(row, widths)).rstrip() for row in rows))


def show_checks(checks: Iterable["Check"]) -> bool:
    """Whether all of them passed."""
    passed = True
    for check in checks:
        show(f"{'PROBLEM' if check.fix else 'ok':<8} {check.subject}: {check.finding}")
        if check.fix:
            show(f"{'':<8} To fix it: {check.fix}")
        passed = passed and not check.fix
    return passed
