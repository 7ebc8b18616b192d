"""The commands that answer: from a question, a plan or a table's columns."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from doctally.cli import output
from doctally.cli.options import Home, open_library
from doctally.errors import DoctallyError
from doctally.events import log_to_terminal


def ask(
    context: typer.Context,
    question: str,
    doc: Annotated[list[str] | None, typer.Option(help="Ask only this document. May be repeated.")] = None,
    collection: Annotated[list[str] | None, typer.Option(help="Ask only this collection. May be repeated.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole answer as JSON.")] = False,
    reading: Annotated[str | None, typer.Option(help="The id of another reading of a tally. It is remembered.")] = None,
    scan: Annotated[bool, typer.Option("--scan", help="Allow a long scan by the language model.")] = False,
    web: Annotated[bool, typer.Option("--web", help="Search the web if the documents have no answer.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", help="Print the log.")] = False,
    home: Home = None,
) -> None:
    """Ask a question."""
    if verbose:
        log_to_terminal()
    with open_library(context, home) as library:
        chosen = library.collections.scope(doc or None, collection or [])
        while True:
            with output.progress() as on_event:
                answer = library.ask(question, chosen, reading=reading, scan=scan, web=web, on_event=on_event)
            if as_json:
                return print(json.dumps(answer.to_dict(), indent=2))
            output.show_answer(answer, library.settings.show_repairs)
            if not (answer.offers and output.agrees_to(answer.offers[0])):
                return None
            scan, web = scan or answer.offers[0].action == "scan", web or answer.offers[0].action == "web"


def list_sets(
    context: typer.Context,
    doc: Annotated[list[str] | None, typer.Option(help="Only this document's. May be repeated.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Also the less prominent ones.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print all of them as JSON.")] = False,
    home: Home = None,
) -> None:
    """List the sets of records that can be counted."""
    with open_library(context, home) as library:
        found = library.sets(doc or None)
    if as_json:
        print(json.dumps([asdict(summary) for summary in found], indent=2))
    else:
        output.show_sets(found, everything)


def run_plan(
    context: typer.Context,
    plan: Annotated[str, typer.Argument(help="A plan as JSON, a file that holds one, or - for standard input.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole answer as JSON.")] = False,
    home: Home = None,
) -> None:
    """Run a plan."""
    from doctally.reading.isolated import blamed_on
    from doctally.reading.plain import decode

    if not plan.lstrip().startswith("{"):
        with blamed_on(plan):
            plan = decode(sys.stdin.buffer.read() if plan == "-" else Path(plan).read_bytes())
    with open_library(context, home) as library:
        answer = library.run(plan)
    if as_json:
        print(json.dumps(answer.to_dict(), indent=2))
    else:
        output.show_answer(answer, repairs=False)


def table(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="Without one, the saved tables are listed.")] = None,
    column: Annotated[list[str] | None, typer.Option(help="Make it, with this field or question. Repeat it.")] = None,
    collection: Annotated[str | None, typer.Option(help="With --column: its rows. Default: all documents.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print it as CSV, with its sources.")] = False,
    scan: Annotated[bool, typer.Option("--scan", help="Allow a long reading by the language model.")] = False,
    home: Home = None,
) -> None:
    """Print or make a table with a row for each document."""
    from doctally.workspace import exports
    from doctally.workspace.grids import sheets_of

    if (collection and not column) or (column and not name):
        raise DoctallyError("To make a table, give its name and at least one --column.")
    with open_library(context, home) as library:
        if not name:
            return output.show("\n".join(library.tables.names()) or "There are no tables.")
        if column:
            library.tables.create(name, column, collection)
        with output.progress() as on_event:
            grid = library.tables.get(name, scan=scan, on_event=on_event)
    if as_json:
        print(json.dumps(asdict(grid), indent=2))
    elif as_csv:
        sys.stdout.buffer.write(exports.as_csv(sheets_of(grid)["Table"]))
    else:
        output.show_grid(grid)
    return None
