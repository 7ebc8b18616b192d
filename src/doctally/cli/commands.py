"""The commands and their flags."""

import io
import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from getpass import getpass
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from doctally import diagnosis, rebuilding
from doctally.cli import evaluation, output
from doctally.cli.adding import files_in, older_versions, put_in_collection
from doctally.cli.inspection import describe
from doctally.errors import UNLOCKED_COPY, DoctallyError, NoTextError, PasswordError
from doctally.evaluation.judge import judge
from doctally.evaluation.questions import SAMPLE_QUESTIONS, read_questions
from doctally.evaluation.trials import library_for, run_trials
from doctally.evaluation.tuning import tune
from doctally.events import log_to_terminal
from doctally.indexing.entities import find_mentions
from doctally.library import Library
from doctally.models.loading import Models
from doctally.reading.files import FORMAT_NAMES
from doctally.reading.isolated import blamed_on, check_size, read_isolated
from doctally.reading.plain import decode
from doctally.settings import Settings
from doctally.store.records import Document
from doctally.ui.server import SAMPLE_DOCS, run_server
from doctally.workspace import exports
from doctally.workspace.additions import add_and_describe
from doctally.workspace.grids import sheets_of
from doctally.workspace.preferences import with_saved
from doctally.workspace.workspace import Workspace

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

Home = Annotated[Path | None, typer.Option(help="The library folder. Default: DOCTALLY_HOME, or the user data folder.")]
Password = Annotated[str | None, typer.Option(help=f"For locked PDFs; a terminal asks for it. {UNLOCKED_COPY}")]
T = TypeVar("T")


@app.callback()
def _before(context: typer.Context, home: Home = None) -> None:
    """Chat with your PDFs, and get counts you can check."""
    context.obj = home


def _settings(context: typer.Context, home: Path | None) -> Settings:
    """--home may stand before the command or after it."""
    home = home or context.obj
    return with_saved(Settings(home=home) if home else Settings())


def _library(context: typer.Context, home: Path | None) -> Workspace:
    settings = _settings(context, home)
    return Workspace(settings.home, settings)


@app.command()
def serve(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port.")] = 8501,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any but localhost needs DOCTALLY_PASSWORD.")
    ] = "127.0.0.1",
    home: Home = None,
) -> None:
    """Start the web app."""
    settings = _settings(context, home)
    Library(settings.home, settings).close()  # a bad folder is better reported here than in the page
    run_server(settings, host, port)


@app.command()
def add(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(help="Files, or folders to search.", readable=False)],
    replace: Annotated[bool, typer.Option("--replace", help="Replace a document of the same name.")] = False,
    password: Password = None,
    home: Home = None,
) -> None:
    """Add documents to the library. A folder becomes a collection."""
    failed = False
    with _library(context, home) as library:
        found = [(file, path) for path in paths for file in files_in(path)]
        files, folders = [file for file, _ in found], dict[str, None]()
        versions = older_versions(files, library.documents()) if replace else {}
        for number, (path, given) in enumerate(found, 1):
            try:
                title = f"[{number}/{len(files)}] {path.name}"
                output.show(_unlocking(path, password, partial(_add_file, library, path, versions.get(path), title)))
                if given.is_dir():
                    folders[put_in_collection(library, path, given)] = None
            except DoctallyError as error:
                if isinstance(error, NoTextError) and path not in paths:  # folders hold photos and logos too
                    output.show(f"Skipped {path.name}: it is a picture with no legible text")
                    continue
                output.show_error(error)
                failed = True
        for name in folders:
            output.show(f"Collection: {library.collections.get(name).summary}")
        for name in library.tables.names():
            with output.progress(f"Filling the table {name}") as on_event:
                library.tables.get(name, on_event=on_event)
    if failed:
        raise typer.Exit(1)


def _unlocking(path: Path, password: str | None, attempt: Callable[[str | None], T]) -> T:
    """Ask for the password for as long as the attempt needs one and somebody is there to type it."""
    while True:
        try:
            return attempt(password)
        except PasswordError as error:
            if not sys.stdin.isatty():
                raise PasswordError(f"{error} Give it with --password.") from None
            output.show_error(error)
            if not (password := getpass(f"{UNLOCKED_COPY}\nPassword (empty to skip): ")):
                raise DoctallyError(f"Skipped {path.name}.") from None


def _add_file(library: Workspace, path: Path, old: Document | None, title: str, password: str | None) -> str:
    if path.is_dir():
        raise DoctallyError(f"The folder {path} holds no {FORMAT_NAMES} file.")
    with output.progress(title) as on_event:
        return add_and_describe(library, path, path.name, password, old, on_event)


@app.command("list")
def list_documents(context: typer.Context, home: Home = None) -> None:
    """List the documents."""
    with _library(context, home) as library:
        output.show_documents(library.documents())


@app.command("collections")
def list_collections(context: typer.Context, home: Home = None) -> None:
    """List the collections, and their documents."""
    with _library(context, home) as library:
        output.show_collections(library.collections.all())


@app.command()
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
    if (collection and not column) or (column and not name):
        raise DoctallyError("To make a table, give its name and at least one --column.")
    with _library(context, home) as library:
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


@app.command()
def remove(
    context: typer.Context, name: Annotated[str, typer.Argument(help="As `list` shows it.")], home: Home = None
) -> None:
    """Remove a document, and everything derived from it."""
    with _library(context, home) as library:
        library.remove(name)
    output.show(f"Removed {name}")


@app.command()
def rename(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="As `list` shows it.")],
    new_name: str,
    home: Home = None,
) -> None:
    """Give a document another name."""
    with _library(context, home) as library:
        output.show(f"Renamed {name} to {library.rename(name, new_name).name}")


@app.command()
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
    settings = _settings(context, home)
    with Workspace(settings.home, settings) as library:
        collected = [name for one in collection or [] for name in library.collections.get(one).documents]
        chosen = list(dict.fromkeys([*(doc or []), *collected])) if doc or collection else None
        while True:
            with output.progress() as on_event:
                answer = library.ask(question, chosen, reading=reading, scan=scan, web=web, on_event=on_event)
            if as_json:
                return print(json.dumps(answer.to_dict(), indent=2))
            output.show_answer(answer, settings.show_repairs)
            if not (answer.offers and output.agrees_to(answer.offers[0])):
                return None
            scan, web = scan or answer.offers[0].action == "scan", web or answer.offers[0].action == "web"


@app.command("sets")
def list_sets(
    context: typer.Context,
    doc: Annotated[list[str] | None, typer.Option(help="Only this document's. May be repeated.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Also the less prominent ones.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print all of them as JSON.")] = False,
    home: Home = None,
) -> None:
    """List the sets of records that can be counted."""
    with _library(context, home) as library:
        found = library.sets(doc or None)
    if as_json:
        print(json.dumps([asdict(summary) for summary in found], indent=2))
    else:
        output.show_sets(found, everything)


@app.command("run")
def run_plan(
    context: typer.Context,
    plan: Annotated[str, typer.Argument(help="A plan as JSON, a file that holds one, or - for standard input.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole answer as JSON.")] = False,
    home: Home = None,
) -> None:
    """Run a plan."""
    if not plan.lstrip().startswith("{"):
        with blamed_on(plan):
            plan = decode(sys.stdin.buffer.read() if plan == "-" else Path(plan).read_bytes())
    with _library(context, home) as library:
        answer = library.run(plan)
    if as_json:
        print(json.dumps(answer.to_dict(), indent=2))
    else:
        output.show_answer(answer, repairs=False)


@app.command()
def evaluate(
    context: typer.Context,
    questions: Annotated[
        Path | None,
        typer.Argument(help="Labelled questions, as JSON lines. Default: those of the samples.", readable=False),
    ] = None,
    docs: Annotated[
        Path | None,
        typer.Option(help="Their documents. Default: a folder `docs` beside the file, or else the library."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures and every answer as JSON.")] = False,
    tuning: Annotated[bool, typer.Option("--tune", help="Fit the grading and declining thresholds.")] = False,
    judging: Annotated[bool, typer.Option("--judge", help="Have the language model score each answer.")] = False,
    home: Home = None,
) -> None:
    """Measure the answers to labelled questions."""
    settings = _settings(context, home)
    if questions:
        path = questions / "questions.jsonl" if questions.is_dir() else questions
        beside = path.with_name("docs")
    else:
        path, beside = SAMPLE_QUESTIONS, SAMPLE_DOCS
    labelled, documents = read_questions(path), docs or (beside if beside.is_dir() else None)
    if judging and not settings.llm:
        raise DoctallyError("--judge needs a language model. Set DOCTALLY_LLM.")
    measured = settings.model_copy(update={"llm": None}) if tuning else settings  # the thresholds are the reader's
    with output.progress() as on_event, library_for(labelled, documents, measured, on_event) as asking:
        trials = run_trials(labelled, asking, on_event)
        tuned = tune(trials, asking, on_event) if tuning else None
        if judging:
            judge(trials, settings, on_event)
    show = evaluation.show_json if as_json else evaluation.show_report
    show(trials, tuned)


@app.command()
def inspect(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(readable=False)],
    full: Annotated[bool, typer.Option("--full", help="Do not shorten long text.")] = False,
    password: Password = None,
    home: Home = None,
) -> None:
    """Print the tree, tables and entities that are read from a file. Nothing is added."""
    settings = _settings(context, home)

    def lines(password: str | None) -> list[str]:
        with output.progress(file.name) as on_event:
            with blamed_on(file.name):
                check_size(file, settings)
                reading = read_isolated(file, password, settings, on_event)
            mentions = find_mentions(reading.blocks, Models(settings, on_event), on_event)
        return list(describe(file.name, reading, mentions, full))

    output.show("\n".join(_unlocking(file, password, lines)))


@app.command()
def doctor(context: typer.Context, home: Home = None) -> None:
    """Check the models, the library and the connections, and say how to fix what is wrong."""
    if not output.show_checks(diagnosis.checks(_settings(context, home))):
        raise typer.Exit(1)


@app.command()
def rebuild(context: typer.Context, home: Home = None) -> None:
    """Make a lost or damaged database again, from the library's copies of its documents."""
    failed = False
    with output.progress() as on_event:
        for outcome in rebuilding.rebuild(_settings(context, home), on_event):
            if isinstance(outcome, DoctallyError):
                output.show_error(outcome)
                failed = True
            else:
                output.show(outcome)
    if failed:
        raise typer.Exit(1)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a console in a legacy encoding must not end a batch
    try:
        app(prog_name="doctally")
    except DoctallyError as error:
        output.show_error(error)
        sys.exit(1)
