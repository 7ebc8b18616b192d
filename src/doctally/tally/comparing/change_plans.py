"""The plan for a question about what changed between two versions."""

import re
from collections import Counter
from collections.abc import Sequence

from doctally.question import DifferenceQuestion, parse_conditions
from doctally.store.corpus import Corpus
from doctally.store.records import Document
from doctally.tally import plan as columns
from doctally.tally.cells import Sheet
from doctally.tally.comparing.attendance import attendance_in
from doctally.tally.comparing.binding import Planned, conditions_for, like_sets, noun_in
from doctally.tally.comparing.columns import columns_named, is_the_documents_word, own_labels
from doctally.tally.comparing.differences import NAME, SECTION
from doctally.tally.comparing.sheets import ADDED_TEXT, DROPPED_TEXT
from doctally.tally.conditions import contains, meets
from doctally.tally.plan import (
    ADDED,
    BEFORE,
    CHANGE,
    CHANGED,
    DIFFERENCE,
    DROPPED,
    PERCENT,
    UNCHANGED,
    WHAT_CHANGED,
    AnyOf,
    Condition,
    Plan,
    Source,
    Where,
    conditions_in,
    where_of,
)
from doctally.tally.sources import sheets_for
from doctally.text.terms import terms
from doctally.text.words import STOP_WORDS

VERSIONS, RELATED = 0.5, 0.25  # the share of the smaller document's parts that the other one has too
_OF_THE_TEXT = set(terms("section clause paragraph article heading part provision"))
_OF_ANYTHING = set(terms("item thing entry one line term rule detail value figure number row"))
_OWN_COLUMNS = (CHANGE, WHAT_CHANGED, columns.OLD_AND_NEW)
_TURNED = {">": "<", ">=": "<=", "<": ">", "<=": ">=", "=": "="}


def plan_for_changes(
    question: DifferenceQuestion, pair: Sequence[Document], corpus: Corpus, last: Plan | None, named: int
) -> Planned | None:
    """None where it is more likely about what the documents say. The fewer of them it has `named`, the more must fit.

    `last` is the comparison that it follows up.
    """
    sets = tuple(Source(id=corpus.catalogue(one.id).itself.id, take="parts") for one in pair)
    whole, named = Plan(sets=sets, compare="changes"), 2 if last else named
    parts = sheets_for(whole, corpus)
    if named < 2 and _share_matched(parts) < (RELATED if question.is_general or question.names_documents else VERSIONS):
        return None
    labels, words = columns_named(question, parts)
    noun, rest = noun_in(words)
    planned = _sets_for(question, noun, whole, pair, corpus, last)
    if not planned:
        if (question.only_compares and noun) or _share_matched(parts) < RELATED:
            return None
        planned, rest = Planned(whole), words
    if question.only_compares and (labels or terms(rest)):
        return None  # "compare the notice period" wants the values, whether or not they differ
    plan = planned.plan.changed(compare="changes")
    sheets = parts if plan.sets == whole.sets else sheets_for(plan, corpus)
    labels = columns_named(question, sheets)[0] or labels
    if (not named and is_the_documents_word(question, sheets)) or (question.needs_a_column and not labels):
        return None
    asked = _of_the_change(question, labels, plan, sheets)
    where, unbound, is_by_wording = conditions_for(rest, sheets)
    if is_by_wording or (unbound and plan.sets[0].take == "parts"):
        where, unbound = _about(rest, sheets)
    unbound = [*planned.unbound, *unbound]
    if asked is None or (unbound and named < 2) or (is_by_wording and not named and not question.is_general):
        return None
    plan = plan.changed(where=(*asked, *plan.where, *where), **_steps(question, asked))
    return planned._replace(plan=plan, unbound=unbound)


def _share_matched(sheets: Sequence[Sheet]) -> float:
    found = Counter(record.fields[CHANGE] for sheet in sheets for record in sheet.set.records)
    matched = found[CHANGED] + found[UNCHANGED]
    is_only_the_title = found[CHANGED] == matched == 1 and (found[ADDED] or found[DROPPED])
    return 0 if is_only_the_title else matched / max(matched + min(found[ADDED], found[DROPPED]), 1)


def _sets_for(
    question: DifferenceQuestion, noun: str, whole: Plan, pair: Sequence[Document], corpus: Corpus, last: Plan | None
) -> Planned | None:
    head = set(terms(noun)[-1:])
    if (
        last
        and (not noun or head == set(terms(last.noun)[-1:]))
        and (noun or not question.is_general or question.points_back)
    ):
        is_derived = [any(_is_derived(test) for test in conditions_in((entry,))) for entry in last.where]
        kept = tuple(
            entry
            for entry, derived in zip(last.where, is_derived)
            if question.points_back and (not derived or not question.changes)
        )
        sets = tuple(
            source.model_copy(update={"where": source.where if question.points_back else ()}) for source in last.sets
        )
        return Planned(Plan(sets=sets, where=kept, distinct=last.distinct, noun=last.noun))
    if question.asks_who and not noun and CHANGED not in question.changes and question.changes:
        if all(attendance_in(corpus.catalogue(one.id)).records for one in pair):
            sets = tuple(source.model_copy(update={"take": "attendance"}) for source in whole.sets)
            return Planned(Plan(sets=sets, noun="people"))
        return like_sets("people", pair, corpus)
    if " " not in noun and head & _OF_THE_TEXT:
        return Planned(whole.changed(noun=noun))
    if " " not in noun and head & _OF_ANYTHING:
        return Planned(whole)
    return like_sets(noun, pair, corpus) if noun else None


def _is_derived(test: Condition) -> bool:
    return test.column in _OWN_COLUMNS or test.column.endswith((DIFFERENCE[2:], PERCENT[2:])) or bool(test.other_column)


def _of_the_change(
    question: DifferenceQuestion, labels: list[str], plan: Plan, sheets: Sequence[Sheet]
) -> Where | None:
    """None where the sets have no such values."""
    direction = "down" if labels and question.may_mean_down else question.direction
    if question.new_value:
        return _of_values(question, labels, sheets)
    if direction:
        return _of_direction(direction, question.by, labels, sheets)
    if question.is_of_names:
        return (Condition(column=WHAT_CHANGED, value=NAME),)
    if labels and question.changes == (UNCHANGED,):
        kept = Condition(column=CHANGE, value=(CHANGED, UNCHANGED))
        return kept, Condition(column=WHAT_CHANGED, value=_one_or_all(labels), negated=True)
    if labels:
        return (Condition(column=WHAT_CHANGED, value=_one_or_all(labels)),)
    changes = question.changes or (ADDED, DROPPED, CHANGED)
    tests = [Condition(column=CHANGE, value=_one_or_all(changes))]
    texts = [text for change, text in ((ADDED, ADDED_TEXT), (DROPPED, DROPPED_TEXT)) if change in changes]
    if plan.sets[0].take == "parts" and plan.noun == "items" and texts and CHANGED not in changes:
        tests.append(Condition(column=WHAT_CHANGED, value=_one_or_all(texts)))  # a sentence in a section that stays
    return where_of([tests])


def _one_or_all(values: Sequence[str]) -> str | tuple[str, ...]:
    return values[0] if len(values) == 1 else tuple(values)


def _of_values(question: DifferenceQuestion, labels: Sequence[str], sheets: Sequence[Sheet]) -> Where | None:
    """ "From amber to red": in the column that has those values."""
    records = [record for sheet in sheets for record in sheet.set.records]
    for label in labels or own_labels(sheets):
        cells = {record.fields.get(column, "") for record in records for column in (label, BEFORE.format(label))}
        if label != SECTION and any(contains(cell, question.new_value) and len(cell) < 60 for cell in cells):
            values = {label: question.new_value, BEFORE.format(label): question.old_value}
            tests = (Condition(column=column, op="contains", value=value) for column, value in values.items() if value)
            return Condition(column=WHAT_CHANGED, value=label), *tests
    return None


def _of_direction(direction: str, by: str, labels: Sequence[str], sheets: Sequence[Sheet]) -> Where | None:
    kind = "date" if direction in ("later", "earlier") else "amount"
    fitting = [label for label in labels or own_labels(sheets) if sheets[1].style(label).kind == kind]
    changed = {label for record in sheets[1].set.records for label in record.fields[WHAT_CHANGED].split("; ")}
    fitting = [label for label in fitting if label in changed] or fitting[:1]
    tests = [_moved(label, direction, by) for label in fitting]
    if not tests or None in tests:
        return None
    return where_of([[Condition(column=WHAT_CHANGED, value=_one_or_all(fitting))], [*filter(None, tests)]])


def _moved(label: str, direction: str, by: str) -> Condition | None:
    """`by` is a bound such as "more than 10%"."""
    if direction in ("later", "earlier"):
        before = BEFORE.format(label)
        later = Condition(column=label, op="after", other_column=before, edge="end")
        return (
            None
            if by
            else later
            if direction == "later"
            else Condition(column=label, op="before", other_column=before, edge="start")
        )
    if not by:
        return Condition(column=DIFFERENCE.format(label), op=">" if direction == "up" else "<", value="0")
    bound = next(iter(parse_conditions(by).comparisons or parse_conditions(f"exactly {by}").comparisons), None)
    if not bound or bound.op not in _TURNED or not isinstance(bound.value, str):
        return None
    column = (PERCENT if re.search(r"%|per ?cent", by) else DIFFERENCE).format(label)
    op, value = (bound.op, bound.value) if direction == "up" else (_TURNED[bound.op], f"-{bound.value}")
    if bound.op in ("<", "<="):  # a fall is no small rise
        return Condition(column=column, op="between", value=("0", value))
    return Condition.model_validate({"column": column, "op": op, "value": value})


def _about(words: str, sheets: Sequence[Sheet]) -> tuple[Where, list[str]]:
    """A topic: each of its words stands in the item, over it, or in what it said before."""
    where, unbound = list[AnyOf](), []
    for word in (word.strip(',;:"“”') for word in words.split() if word.lower() not in STOP_WORDS and terms(word)):
        places = (columns.TEXT, columns.SECTION, columns.OLD_AND_NEW)
        anywhere = AnyOf(any=tuple(Condition(column=column, op="contains", value=word) for column in places))
        if any(meets((*where, anywhere), record, sheet) for sheet in sheets for record in sheet.set.records):
            where.append(anywhere)
        else:
            unbound.append(word)
    return tuple(where), unbound


def _steps(question: DifferenceQuestion, asked: Where) -> dict[str, object]:
    """For "the biggest increase" and "by how much"."""
    tests = list(conditions_in(asked))
    moved = next((test for test in tests if test.column.endswith((DIFFERENCE[2:], PERCENT[2:]))), None)
    if moved and question.wants_the_most:
        return {"order_by": moved.column, "descending": question.direction == "up", "limit": 1}
    return {"show": (moved.column,)} if moved and question.wants_the_amount else {}
