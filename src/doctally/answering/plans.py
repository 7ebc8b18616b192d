"""Answer a plan that a user or a program wrote."""

import time

from doctally.answer import Answer
from doctally.answering.gaps import warn_of_unread_parts
from doctally.store.corpus import Corpus
from doctally.tally import Plan, answer_from, run


def answer_to_plan(plan: Plan, corpus: Corpus, is_minimum: bool = False) -> Answer:
    started = time.perf_counter()
    result = run(plan, corpus)
    answer, documents = (
        answer_from(result, is_minimum),
        {sheet.document: sheet.catalogue.document for sheet in result.sheets},
    )
    warn_of_unread_parts(answer, documents.values())
    answer.trace |= {
        "mode": answer.mode,
        "intent": "FACT",
        "k": None,
        "filter": list(documents),
        "queries": [],
        "grades": [],
        "signals": ["D0_none"],
        "retries": 0,
        "is_tally": True,
        "seconds": {"run": round(time.perf_counter() - started, 3)},
    }
    return answer
