"""Run the evaluation from the page, and show its figures."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from doctally.evaluation.figures import figures
from doctally.evaluation.questions import MAX_FILE_MB, SAMPLE_QUESTIONS, parse_questions
from doctally.evaluation.trials import Trial, library_for, run_trials
from doctally.events import OnEvent
from doctally.settings import Settings
from doctally.ui import tables
from doctally.ui.server import WEB_FOLDER
from doctally.ui.shared import shared
from doctally.ui.text import show
from doctally.ui.watching import watching
from doctally.workspace.jobs import Job
from doctally.workspace.sheets import Sheet

_EXAMPLE = '{"kind": "fact", "question": "What is the hotel limit in Paris?", "answers": ["190"]}'


def show_evaluation() -> None:
    job, settings = shared().evaluation, shared().workspace.settings
    is_busy = bool(job and job.is_busy)
    st.caption(
        "It asks labelled questions with your saved settings: 20 about the samples, or your own about your library."
    )
    file = st.file_uploader(
        "Your own questions, if any",
        ["jsonl"],
        max_upload_size=MAX_FILE_MB,
        help=f"One JSON object a line, such as `{_EXAMPLE}`",
    )

    def start() -> None:
        name, content = (file.name, file.getvalue()) if file else ("the samples", None)
        shared().evaluation = Job(name, partial(_evaluate, name, content, settings))

    st.button("Run the evaluation", type="primary", on_click=start, disabled=is_busy)
    if job and is_busy:
        watching([job], partial(_show_working, job))
    elif job and job.state == "done":
        _show_figures(job.name, job.result)
    elif job:
        show(("error" if job.state == "failed" else "note", job.message))


def _evaluate(name: str, content: bytes | None, settings: Settings, on_event: OnEvent) -> list[Trial]:
    questions = parse_questions(SAMPLE_QUESTIONS.read_bytes() if content is None else content, name)
    with library_for(questions, WEB_FOLDER / "sample_docs" if content is None else None, settings, on_event) as asking:
        return run_trials(questions, asking, on_event)


def _show_working(job: Job) -> None:
    show(("working", job.message))
    st.progress(job.fraction)
    st.button("Cancel", "cancel-evaluation", on_click=job.cancel)


def _show_figures(name: str, trials: Sequence[Trial]) -> None:
    misses = [trial for trial in trials if not trial.is_right]
    show(("lead", f"{len(trials) - len(misses)} of {len(trials)} right, on {name}"))
    measured = {name: figure for name, figure in figures(trials).items() if figure.cases}
    rows = Sheet(
        ["Meaning", "Value", "Cases", "Figure"], [[f.meaning, f.value, f.cases, name] for name, f in measured.items()]
    )
    tables.show_sheet(rows, len(measured))
    if misses:
        st.caption("Missed")
        tables.show_sheet(
            Sheet(["Question", "Answer"], [[own.labelled.question, own.answer.summary] for own in misses])
        )
