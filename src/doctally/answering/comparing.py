"""Answer a question across documents: what changed between two of them, or which of them have an item."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from doctally.answer import Answer, Caveat
from doctally.answering import versions
from doctally.answering.plans import answer_to_plan, not_applied
from doctally.answering.references import Reference, with_references
from doctally.question import DifferenceQuestion, PresenceQuestion, parse_difference, parse_presence
from doctally.store.corpus import Corpus
from doctally.store.records import Document
from doctally.tally import SURE, Plan, Planned, plan_for_changes, plan_for_presence, plan_from
from doctally.text.words import first_few

MAX_PAIRS_TRIED = 6
# Only a question with such a word is worth finding its documents for.
_MAY_COMPARE = re.compile(
    r"(?i)\b(?:both|every|all|only|not|missing|common|unique|exclusive|shared|overlaps?|carr\w+|still|most|fewest|least"
    r"|than|several|multiple|vs|versus|happened|higher|lower|adds?|drops?|removes?|same|identical|since|different)\b|n['’]t\b"
)


class Scope(NamedTuple):
    documents: list[Document]  # the oldest first
    doubts: list[Caveat]


def answer_across(text: str, previous: Answer | None, corpus: Corpus) -> Answer | None:
    """Answer a question across documents. None for any other question, or where there is nothing to compare."""
    if len(corpus.documents) < 2 or not (_MAY_COMPARE.search(text) or parse_difference(text) or parse_presence(text)):
        return None
    marked, references = with_references(text, corpus)
    by_name = {document.name: document for document in corpus.documents.values()}
    names = previous.trace.get("compared", []) if previous and previous.plan else []
    earlier = [by_name[name] for name in names] if set(names) <= by_name.keys() else []
    if not all(any(one in earlier for one in reference.documents) for reference in references):
        earlier = []
    last = plan_from(previous.plan) if previous and previous.plan else None
    if presence := parse_presence(marked):
        return _of_presence(presence, references, earlier, last, corpus)
    difference = parse_difference(marked)
    return _of_changes(difference, references, earlier, last, corpus) if difference else None


def _of_changes(
    question: DifferenceQuestion,
    references: Sequence[Reference],
    earlier: list[Document],
    last: Plan | None,
    corpus: Corpus,
) -> Answer | None:
    """Answer what changed. The two documents that were just compared come first, if all of its words fit them."""
    if len(earlier) == 2 and question.older is None and last and all(corpus.set_with_id(one.id) for one in last.sets):
        planned = plan_for_changes(question, earlier, corpus, last, 2)
        if planned and (question.points_back or not planned.unbound):
            return _answer(planned, [], corpus)
    for pair in _pairs(references, question.older, corpus):
        if planned := plan_for_changes(question, pair.documents, corpus, None, len(_named(references))):
            return _answer(planned, pair.doubts, corpus)
    return None


def _named(references: Sequence[Reference]) -> list[Document]:
    """Return the documents that some reference means, and no other with them."""
    return list({one.documents[0].id: one.documents[0] for one in references if len(one.documents) == 1}.values())


def _meant(references: Sequence[Reference], corpus: Corpus) -> list[Document]:
    """Return the documents among which to compare. Where only one is named, that is all that are selected."""
    selected = list(corpus.documents.values())
    described = [one for one in selected if any(one in reference.documents for reference in references)]
    return next(some for some in (_named(references), described, selected) if len(some) > 1)


def _pairs(references: Sequence[Reference], older: int | None, corpus: Corpus) -> Iterator[Scope]:
    """Yield the pairs of documents that may be meant, the likeliest first."""
    singles, meant = _named(references), _meant(references, corpus)
    first = references[older].documents if older is not None else []
    if len(meant) == 2:
        yield _in_order(meant, first, corpus)
    elif len(singles) < 2:
        found = [
            (family, pair) for family in versions.families(corpus) if (pair := _pair_in(family, references, first))
        ]
        for family, pair in found[:MAX_PAIRS_TRIED]:
            rivals = [one for other, _ in found if other.is_marked >= family.is_marked for one in other.documents]
            others = list(dict.fromkeys(one.name for one in rivals if one not in pair))
            ordered = _in_order(pair, first, corpus)
            if others and not singles:
                message = f"There are other versions too: {first_few(others, 4)}. Name two documents to compare those."
                ordered.doubts.append(Caveat("documents_left_out", message))
            yield ordered


def _pair_in(family: versions.Family, references: Sequence[Reference], first: Sequence[Document]) -> list[Document]:
    """Return the latest two versions, unless the question says which. One that it names goes with the one before."""
    members = family.documents
    meant = [[one for one in members if one in reference.documents] for reference in references]
    if not all(meant) or (len(members) > 2 and not family.is_marked and all(len(some) > 1 for some in meant)):
        return []
    named = [one for one in members if any(some[-1] is one and len(some) < len(members) for some in meant)]
    if len(named) != 1:
        return named[-2:] or members[-2:]
    if len(meant) == 1 < len(meant[0]):  # "in 2026", of several years' reports
        return meant[0][-2:]
    at = members.index(named[0])
    return [named[0], members[-1]] if named[0] in first and at < len(members) - 1 else members[max(at - 1, 0) :][:2]


def _in_order(pair: Sequence[Document], first: Sequence[Document], corpus: Corpus) -> Scope:
    """Put the older document first. `first` holds those that the question itself takes for the older one."""
    (old, new), is_known = versions.in_order(pair, corpus)
    if (old in first) != (new in first):
        return Scope([old, new] if old in first else [new, old], [])
    message = (
        f"No date or version says which is older, so it is {old.name}, which was added first. "
        f"To turn them round, ask what changed from {new.name} to {old.name}."
    )
    return Scope([old, new], [] if is_known else [Caveat("order_assumed", message)])


def _of_presence(
    question: PresenceQuestion,
    references: Sequence[Reference],
    earlier: list[Document],
    last: Plan | None,
    corpus: Corpus,
) -> Answer | None:
    for documents, doubts in _scopes(question, references, earlier, corpus):
        within, without = (
            [_one_of(references[at], documents) for at in side] for side in (question.within, question.without)
        )
        if None in (*within, *without):
            continue
        sides = [*filter(None, within)], [*filter(None, without)]
        planned = plan_for_presence(question, documents, sides, corpus, last)
        if not planned or (question.expected == 2 and len(planned.plan.sets) > 2):
            continue
        is_by_age = any(reference.age for reference in references)
        doubts = [one for one in doubts if one.code != "order_assumed" or is_by_age]
        if question.expected not in (None, found := len(planned.plan.sets)):
            message = f"You speak of {question.expected} documents, and {found} have such a list."
            doubts.append(Caveat("documents_left_out", message))
        return _answer(planned, doubts, corpus)
    return None


def _scopes(
    question: PresenceQuestion, references: Sequence[Reference], earlier: list[Document], corpus: Corpus
) -> Iterator[Scope]:
    """The documents that "both", "only in …" or "every" may range over, the likeliest first."""
    sides, meant = len(question.within + question.without), _meant(references, corpus)
    is_of_two = question.expected == 2 or sides > 1
    if earlier and (len(earlier) == 2 if is_of_two else sides):
        yield Scope(earlier, [])
    if is_of_two:
        yield from _pairs(references, None, corpus)
    elif sides:
        named = _named(references)
        kin = (
            family.documents for family in versions.families(corpus) if any(one in family.documents for one in named)
        )
        yield from (Scope(documents, []) for documents in kin)
    if not is_of_two or (len(meant) > 2 and sides < 2):
        yield Scope(versions.in_order(meant, corpus)[0], [])


def _one_of(reference: Reference, documents: Sequence[Document]) -> Document | None:
    meant = [one for one in documents if one in reference.documents]
    return meant[0 if reference.age < 0 else -1] if len(meant) == 1 or (len(meant) == 2 and reference.age) else None


def _answer(planned: Planned, doubts: Sequence[Caveat], corpus: Corpus) -> Answer:
    answer = answer_to_plan(planned.plan, corpus)
    answer.confidence = round(planned.confidence, 3)
    answer.trace["intent"] = "COMPARISON"
    warnings = list(doubts)
    if planned.confidence < SURE:
        warnings.append(Caveat("uncertain_choice", f"Check that these are the {planned.plan.noun} that you mean."))
    if planned.unbound:
        warnings.append(not_applied(planned.unbound))
    if planned.left_out:
        message = f"No list of attendance was found in {first_few(planned.left_out)}, which played no part."
        warnings.append(Caveat("documents_left_out", message))
    answer.warnings[:0] = warnings
    return answer
