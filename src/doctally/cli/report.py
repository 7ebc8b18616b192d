"""What `doctally evaluate` prints."""

import json
from collections import Counter
from collections.abc import Sequence

from doctally.answer import Cell, Table
from doctally.cli.output import show, show_table
from doctally.evaluation.figures import figures, model_warning
from doctally.evaluation.marks import stated
from doctally.evaluation.trials import Trial
from doctally.evaluation.tuning import Tuned
from doctally.text.words import plural

MAX_MISSES = 20


def show_report(trials: Sequence[Trial], tuned: Tuned | None) -> None:
    if warning := model_warning(trials):
        show(f"{warning}\n")
    rows: list[list[Cell]] = [
        [name, None if figure.value is None else f"{figure.value:.2f}", figure.cases, figure.meaning]
        for name, figure in figures(trials).items()
    ]
    show_table(Table(["Figure", "Value", "Cases", "Meaning"], rows))
    for cause, count in Counter(trial.unjudged for trial in trials if trial.unjudged).items():
        show(f"\nThe judge gave no scores for {plural(count, 'answer')}: {cause}.")
    if misses := [trial for trial in trials if not trial.is_right]:
        show(f"\nMissed, {len(misses)}:")
        for trial in misses[:MAX_MISSES]:
            show(f"  {trial.labelled.id}: {trial.labelled.question} -> {' '.join(stated(trial.answer).split())[:80]}")
            show(f"    Expected: {trial.labelled.expected}")
        if len(misses) > MAX_MISSES:
            show("  …and more, which --json lists.")
    if tuned:
        show(
            f"\nTuned on these questions, accuracy goes from {tuned.accuracy_before:.2f} to {tuned.accuracy_after:.2f}."
        )
        show(tuned.caution or "Expect less of a gain on others.")
        show("\nPut this in .env:\n" + "\n".join(f"{name}={value}" for name, value in tuned.settings.items()))


def show_json(trials: Sequence[Trial], tuned: Tuned | None) -> None:
    report = {
        "figures": {name: {"value": figure.value, "cases": figure.cases} for name, figure in figures(trials).items()},
        "questions": [
            {
                "id": t.labelled.id,
                "expected": t.labelled.expected,
                "mark": round(t.mark, 3),
                "seconds": round(t.seconds, 3),
                "scores": t.scores,
                "unjudged": t.unjudged,
                "answer": t.answer.to_dict(),
            }
            for t in trials
        ],
        "warning": model_warning(trials),
        "tuned": tuned._asdict() if tuned else None,
    }
    print(json.dumps(report, indent=2))
