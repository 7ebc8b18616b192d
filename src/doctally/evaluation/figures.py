"""The figures that sum up a run of trials."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from doctally.evaluation.marks import cites_a_labelled_page, opens_with_an_answer
from doctally.evaluation.trials import Trial
from doctally.text.words import plural

RELAPSE_WITHIN = 5  # turns
JUDGED = {
    "correctness": "it agrees with the label",
    "relevance": "it addresses the question",
    "faithfulness": "its quotes support it",
}


class Figure(NamedTuple):
    value: float | None  # None where there is no case
    cases: int
    meaning: str


def figures(trials: Sequence[Trial]) -> dict[str, Figure]:
    def of(kind: str) -> list[float]:
        return [trial.mark for trial in trials if trial.labelled.kind == kind]

    answerable = [trial for trial in trials if trial.labelled.kind != "unanswerable"]
    answered = [trial for trial in trials if trial.answer.status == "answered"]
    hits = (cites_a_labelled_page(trial.labelled, trial.answer) for trial in trials)
    firsts = (opens_with_an_answer(t.labelled, t.answer) for t in trials if t.labelled.kind in ("fact", "followup"))
    seconds = sorted(trial.seconds for trial in trials)
    return {
        "accuracy": _mean((trial.mark for trial in trials), "The mean mark of all questions"),
        "count_exact": _mean(of("count"), "Counts that are exact"),
        "list_f1": _mean(of("list"), "F1 of the listed items"),
        "fact": _mean(of("fact"), "Facts that are right"),
        "followup": _mean(of("followup"), "Follow-ups that are right"),
        "first_line": _mean(firsts, "Facts and follow-ups that are right in their first line"),
        "declined": _mean(of("unanswerable"), "Unanswerable questions that were declined"),
        "wrongly_declined": _mean((t.answer.status == "not_found" for t in answerable), "Others that were declined"),
        "page_hit": _mean((hit for hit in hits if hit is not None), "A labelled page is among the first 3 citations"),
        "unwarned_right": _mean((t.is_right for t in answered if not t.answer.warnings), "Right, of unwarned answers"),
        "latency_p50_s": Figure(_percentile(seconds, 0.5), len(seconds), "Median seconds for a question"),
        "latency_p95_s": Figure(_percentile(seconds, 0.95), len(seconds), "Seconds within which 95% are answered"),
        **_repair_figures(trials),
        **_judged_figures(trials),
    }


def model_warning(trials: Sequence[Trial]) -> str | None:
    """Warn if the language model failed, as the figures would otherwise be taken for its own."""
    failures = [
        [
            warning.message
            for answer in (*t.history, t.answer)
            for warning in answer.warnings
            if warning.code == "model_failed"
        ]
        for t in trials
    ]
    if not (failed := [messages for messages in failures if messages]):
        return None
    return (
        f"These figures do not measure the language model: on {len(failed)} of {plural(len(trials), 'question')} "
        f"it failed, and the built-in steps stood in. {failed[0][0]}"
    )


def _judged_figures(trials: Sequence[Trial]) -> dict[str, Figure]:
    if not any(trial.scores or trial.unjudged for trial in trials):
        return {}
    return {
        name: _mean((trial.scores[name] for trial in trials if trial.scores), f"From 1 to 5, by the judge: {meaning}")
        for name, meaning in JUDGED.items()
    }


def _repair_figures(trials: Sequence[Trial]) -> dict[str, Figure]:
    pairs = [(trial, trial.unrepaired) for trial in trials if trial.unrepaired]
    gain = sum(trial.mark - plain.mark for trial, plain in pairs)
    cost = sum(_seconds_on_repairs(trial, plain) for trial, plain in pairs)
    drifts = [trial.answer.trace["signals"] != ["D0_none"] for trial in trials]
    relapses = (any(drifts[at + 1 : at + 1 + RELAPSE_WITHIN]) for at, t in enumerate(trials[:-1]) if t.unrepaired)
    return {
        "first_try_success": _mean(((t.unrepaired or t).is_right for t in trials), "Right with repairs turned off"),
        "after_repair_success": _mean((trial.is_right for trial in trials), "Right with repairs"),
        "drift_after_repair": _mean(relapses, f"Repairs that drift follows within {RELAPSE_WITHIN} questions"),
        "repair_gain_per_s": Figure(
            round(gain / cost, 3) if cost else None, len(pairs), "Right answers gained for each second spent on repairs"
        ),
        "repair_messages": _mean((bool(t.answer.searched_for) for t in trials), "Answers that show a repair message"),
    }


def _seconds_on_repairs(trial: Trial, plain: Trial) -> float:
    """Return the extra time that repairs took.

    It is never less than the time of the repair step itself, though a reworded question may be quicker to answer.
    """
    return max(trial.seconds - plain.seconds, trial.answer.trace["seconds"]["repair"])


def _mean(values: Iterable[float], meaning: str) -> Figure:
    cases = list(values)
    return Figure(round(sum(cases) / len(cases), 3) if cases else None, len(cases), meaning)


def _percentile(ascending: Sequence[float], share: float) -> float:
    return round(ascending[math.ceil(share * len(ascending)) - 1], 3)
