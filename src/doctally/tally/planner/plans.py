"""From each document's chosen reading to one plan."""

from collections.abc import Sequence
from dataclasses import replace

from doctally.question import OccurrenceQuestion, TallyQuestion
from doctally.store.corpus import Corpus
from doctally.tally.interpretations import may_join
from doctally.tally.plan import NAME, TEXT, Condition, Plan, Source
from doctally.tally.planner.candidates import Candidate
from doctally.tally.planner.computing import Steps
from doctally.text.words import plural_of


def plan_of(question: TallyQuestion, candidates: Sequence[Candidate]) -> Plan:
    """Make one plan. Its columns are named as in the first candidate's set, and its sets are in order of adding."""
    steps = candidates[0].steps
    if len({"name" in one.steps for one in candidates}) > 1:  # sheets about one thing each, beside a list of them
        steps = next(one.steps for one in candidates if "name" in one.steps)
        candidates = [replace(one, steps={"name": NAME} | one.steps, distinct=False) for one in candidates]
    shared = candidates[0].filter.where if len({one.filter.where for one in candidates}) == 1 else ()
    sources = [
        Source(
            id=one.sheet.set.id,
            where=() if shared else one.filter.where,
            columns=one.sheet.renamed | _renamed(steps, one.steps),
        )
        for one in sorted(candidates, key=lambda one: one.sheet.catalogue.document.id)
    ]
    distinct = any(one.distinct for one in candidates)
    join = may_join([one.sheet for one in candidates])
    steps = {"noun": plural_of(question.noun)} | steps
    return Plan(sets=tuple(sources), where=shared, distinct=distinct, join=join, **steps)


def plan_for_occurrences(question: OccurrenceQuestion, corpus: Corpus) -> Plan:
    ids = [corpus.catalogue(number).itself.id for number in corpus.documents]
    if not question.of_documents:
        return Plan(sets=tuple(Source(id=one, phrase=question.phrase) for one in ids), noun="mentions")
    mentioning = Condition(column=TEXT, op="quotes", value=question.phrase, negated=question.negated)
    return Plan(sets=tuple(Source(id=one) for one in ids), where=(mentioning,), noun="documents")


def _renamed(first: Steps, other: Steps) -> dict[str, str]:
    pairs = zip(_columns_of(first), _columns_of(other))
    return {ours: theirs for ours, theirs in pairs if ours and theirs and ours != theirs}


def _columns_of(steps: Steps) -> list[str | None]:
    compute, shown = steps.get("compute"), steps.get("show", ())
    named = [steps.get("group_by"), steps.get("order_by"), compute and compute.column, steps.get("name")]
    return [*named, *(shown if len(shown) == 1 else ())]
