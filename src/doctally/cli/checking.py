"""The commands that show how well things work, and mend a library."""

from pathlib import Path
from typing import Annotated

import typer

from doctally.cli import output
from doctally.cli.options import Home, Password, settings_of, unlocking
from doctally.errors import DoctallyError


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
    from doctally.cli import report
    from doctally.evaluation.judge import judge
    from doctally.evaluation.questions import SAMPLE_QUESTIONS, read_questions
    from doctally.evaluation.trials import library_for, run_trials
    from doctally.evaluation.tuning import tune
    from doctally.ui.server import SAMPLE_DOCS

    settings = settings_of(context, home)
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
    show = report.show_json if as_json else report.show_report
    show(trials, tuned)


def inspect(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(readable=False)],
    full: Annotated[bool, typer.Option("--full", help="Do not shorten long text.")] = False,
    password: Password = None,
    home: Home = None,
) -> None:
    """Print the tree, tables and entities that are read from a file. Nothing is added."""
    from doctally.cli.inspection import describe
    from doctally.indexing.entities import find_mentions
    from doctally.models.loading import Models
    from doctally.reading.isolated import blamed_on, check_size, read_isolated

    settings = settings_of(context, home)

    def lines(password: str | None) -> list[str]:
        with output.progress(file.name) as on_event:
            with blamed_on(file.name):
                check_size(file, settings)
                reading = read_isolated(file, password, settings, on_event)
            mentions = find_mentions(reading.blocks, Models(settings, on_event), on_event)
        return list(describe(file.name, reading, mentions, full))

    output.show("\n".join(unlocking(file, password, lines)))


def doctor(context: typer.Context, home: Home = None) -> None:
    """Check the models, the library and the connections, and say how to fix what is wrong."""
    from doctally import diagnosis

    if not output.show_checks(diagnosis.checks(settings_of(context, home))):
        raise typer.Exit(1)


def rebuild(context: typer.Context, home: Home = None) -> None:
    """Make a lost or damaged database again, from the library's copies of its documents."""
    from doctally import rebuilding

    failed = False
    with output.progress() as on_event:
        for outcome in rebuilding.rebuild(settings_of(context, home), on_event):
            if isinstance(outcome, DoctallyError):
                output.show_error(outcome)
                failed = True
            else:
                output.show(outcome)
    if failed:
        raise typer.Exit(1)
