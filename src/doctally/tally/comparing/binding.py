"""What the planners for changes and for presence share: like sets in several documents, and conditions on them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from doctally.events import ignore
from doctally.question import parse_conditions, parse_tally
from doctally.records import RecordSet
from doctally.store.catalogue import Catalogue
from doctally.store.corpus import Corpus
from doctally.store.records import Document
from doctally.tally.cells import Sheet
from doctally.tally.comparing.matching import without_numbering
from doctally.tally.followups.narrowing import narrowing_for
from doctally.tally.plan import FOUND_IN, MISSING_FROM, Plan, Source, Where, conditions_in
from doctally.tally.planner.choosing import choose
from doctally.text.differences import gist
from doctally.text.terms import is_plural, terms
from doctally.text.words import STOP_WORDS

MAX_SEARCHED = 12  # documents; among more, only those in which the planner finds the noun take part


class Planned(NamedTuple):
    plan: Plan
    unbound: Sequence[str] = ()  # words of the question that the plan does not follow
    confidence: float = 1.0  # that its sets are the ones meant
    left_out: Sequence[str] = ()  # documents that were meant, and have no such set


def noun_in(words: str) -> tuple[str, str]:
    """Split "red projects in Leeds" into "red projects" and "in Leeds". Without a plural, the noun is empty."""
    before: list[str] = []
    for at, word in enumerate(found := words.split()):
        before = [] if word.lower() in STOP_WORDS else [*before, word]
        if before and is_plural(word):
            return " ".join(before), " ".join(found[: at + 1 - len(before)] + found[at + 1 :])
    return "", words


def like_sets(noun: str, documents: Sequence[Document], corpus: Corpus) -> Planned | None:
    """The planner's set in the newest document that has one, and in each other the set that is most like it."""
    question = parse_tally(f"List the {noun}")
    choices = choose(question, corpus.narrowed(documents), ignore) if question else []
    by_document = {
        one.catalogue.document.id: one for one in choices if one.is_plausible and one.best.sheet.set.shape != "document"
    }
    lead = next((by_document[document.id] for document in reversed(documents) if document.id in by_document), None)
    if not question or not lead or any(word.role == "head" for word in lead.best.unused(question)):
        return None
    found = []
    for document in (
        documents if len(documents) <= MAX_SEARCHED else [one for one in documents if one.id in by_document]
    ):
        chosen = by_document[document.id].best.sheet.set if document.id in by_document else None
        found.append(
            chosen
            if by_document.get(document.id) is lead
            else _likest(lead.best.sheet.set, corpus.catalogue(document.id), chosen)
        )
    sources = tuple(Source(id=one.id) for one in found if one)
    plan = Plan(sets=sources, where=lead.best.filter.where, distinct=lead.best.distinct, noun=noun)
    unused = [word.text for word in lead.best.unused(question)]
    return Planned(plan, unused, lead.confidence) if len(sources) > 1 else None


def sets_with(column: str, pair: Sequence[Document], corpus: Corpus) -> Planned | None:
    """The newer document's most prominent set with the column, and the older one's that is most like it."""
    old, new = pair
    having = (corpus.set_with_id(one.id) for one in corpus.narrowed([new]).summaries() if column in one.columns)
    lead = next((found for _, found in filter(None, having) if len(found.records) > 1), None)
    other = lead and _likest(lead, corpus.catalogue(old.id), None)
    return Planned(Plan(sets=(Source(id=other.id), Source(id=lead.id)))) if lead and other else None


def _likest(lead: RecordSet, catalogue: Catalogue, chosen: RecordSet | None) -> RecordSet | None:
    def names(found: RecordSet) -> set[str]:
        return {gist(without_numbering(record.name)) for record in found.records}

    def fit(found: RecordSet) -> float:
        has_its_title = re.sub(r"\d", "", found.title) == re.sub(r"\d", "", lead.title)
        shared = 2 * len(ours & names(found)) / (len(ours) + len(names(found)))
        return (
            shared
            + 0.35 * has_its_title
            + 0.35 * bool(chosen and found.id == chosen.id)
            + 0.05 * (found.label == lead.label)
        )

    ours = names(lead)
    alike = catalogue.sets(catalogue.overview.sets_of_shape.get(lead.shape, []))
    best = max([*filter(None, [chosen]), *alike], key=fit, default=None)
    return best if best and fit(best) >= 0.35 else None


class Narrowed(NamedTuple):
    where: Where
    unbound: list[str]
    is_by_wording: bool


def conditions_for(words: str, sheets: Sequence[Sheet]) -> Narrowed:
    """Compared sets have the same columns, so the conditions of the one with the most records hold for all."""
    question = parse_conditions(words)
    if not question.telling and not question.comparisons:
        return Narrowed((), [], False)
    filled = sorted((sheet for sheet in sheets if sheet.set.records), key=lambda sheet: -len(sheet.set.records))
    if not filled:
        return Narrowed((), [words], False)
    found = narrowing_for(question, filled, ())
    for test in conditions_in(found.wheres[0]):  # a word may only happen to be in a file's name, or like a header
        is_a_stray_flag = test.op == "filled" and set(terms(words)).isdisjoint(terms(test.column))
        if test.column in (FOUND_IN, MISSING_FROM) or is_a_stray_flag:
            return Narrowed((), [words], False)
    return Narrowed(found.wheres[0], found.unbound, found.is_by_wording)
