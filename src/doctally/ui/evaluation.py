"""Run the evaluation from the page, and show its figures."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.runtime.uploaded_file_manager import DeletedFile, UploadedFile

from doctally.evaluation.figures import figures, model_warning
from doctally.evaluation.marks import stated
from doctally.evaluation.questions import MAX_FILE_MB, SAMPLE_QUESTIONS, parse_questions
from doctally.evaluation.trials import Trial, library_for, run_trials
from doctally.events import OnEvent
from doctally.settings import Settings
from doctally.ui import tables
from doctally.ui.server import SAMPLE_DOCS
from doctally.ui.shared import shared
from doctally.ui.text import label, show
from doctally.ui.watching import watching
from doctally.workspace.columns import Cell
from doctally.workspace.jobs import Job
from doctally.workspace.sheets import Sheet

_EXAMPLE = '{"kind": "fact", "question": "What is the hotel limit in Paris?", "answers": ["190"]}'


def show_evaluation() -> None:
    job, settings = shared().evaluation, shared().workspace.settings
    is_busy = bool(job and job.is_busy)
    st.caption(
        "It asks labelled questions with your saved settings: 20 about the samples, or your own about your library."
    )
    file = _uploaded_questions()
    name = file.name if file else "the samples"

    def start() -> None:
        content = file.getvalue() if file else None
        shared().evaluation = Job(name, partial(_evaluate, name, content, settings))

    st.button(label(f"Run the evaluation on {name}"), "evaluate", type="primary", on_click=start, disabled=is_busy)
    if job and is_busy:
        watching([job], partial(_show_working, job))
    elif job and job.state == "done":
        _show_figures(job.name, job.result)
    elif job:
        show(("error" if job.state == "failed" else "note", job.message))


def _uploaded_questions() -> UploadedFile | None:
    key = f"questions-{st.session_state.get('questions-lost', 0)}"
    file = st.file_uploader(
        "Your own questions, if any",
        ["jsonl"],
        key=key,
        max_upload_size=MAX_FILE_MB,
        help=f"One JSON object a line, such as `{_EXAMPLE}`",
    )
    if isinstance(st.session_state[key], DeletedFile):  # the box would go on showing it, so it makes way for a new one
        st.session_state["questions-lost"] = st.session_state.get("questions-lost", 0) + 1
        st.rerun()
    if st.session_state.get("questions-lost") and not file:
        show(("warning", "Doctally has restarted since you chose your questions. Choose the file again."))
    return file


def _evaluate(name: str, content: bytes | None, settings: Settings, on_event: OnEvent) -> list[Trial]:
    questions = parse_questions(SAMPLE_QUESTIONS.read_bytes() if content is None else content, name)
    with library_for(questions, SAMPLE_DOCS if content is None else None, settings, on_event) as asking:
        return run_trials(questions, asking, on_event)


def _show_working(job: Job) -> None:
    show(("working", job.message))
    st.progress(job.fraction)
    st.button("Cancel", "cancel-evaluation", on_click=job.cancel)


def _show_figures(name: str, trials: Sequence[Trial]) -> None:
    misses = [trial for trial in trials if not trial.is_right]
    show(("warning", model_warning(trials)), ("lead", f"{len(trials) - len(misses)} of {len(trials)} right, on {name}"))
    rows: list[list[Cell]] = [
        [figure.meaning, figure.value, figure.cases, key] for key, figure in figures(trials).items() if figure.cases
    ]
    tables.show_sheet(Sheet(["Meaning", "Value", "Cases", "Figure"], rows), rows_shown=len(rows))
    if misses:
        st.caption("Missed")
        missed: list[list[Cell]] = [[t.labelled.question, t.labelled.expected, stated(t.answer)] for t in misses]
        tables.show_sheet(Sheet(["Question", "Expected", "Answer"], missed))
