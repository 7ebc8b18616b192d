"""Answer a plan that a user or a program wrote."""

import time
from collections.abc import Sequence

from doctally.answer import Answer, Caveat
from doctally.answering.gaps import warn_of_stamps, warn_of_unread_parts
from doctally.store.corpus import Corpus
from doctally.tally import Plan, answer_from, as_comparison, run
from doctally.trace import completed


def answer_to_plan(plan: Plan, corpus: Corpus, is_minimum: bool = False) -> Answer:
    started = time.perf_counter()
    result = run(plan, corpus)
    answer = answer_from(result, is_minimum)
    documents = {sheet.document: sheet.catalogue.document for sheet in result.sheets}
    if plan.compare:
        answer = as_comparison(answer, result)
    warn_of_unread_parts(answer, documents.values())
    warn_of_stamps(answer, corpus)
    seconds = {"run": time.perf_counter() - started}
    answer.trace = completed(
        answer.trace, {"mode": answer.mode, "filter": [*documents], "seconds": seconds, "is_tally": True}
    )
    return answer


def not_applied(words: Sequence[str]) -> Caveat:
    """Warn of the words of a question that its plan does not follow."""
    message = f"“{' '.join(words)}” played no part, as these items have no such column or value."
    return Caveat("condition_not_applied", message)
