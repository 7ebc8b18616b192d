"""The plan for a question about what changed between two versions."""

import re
from collections import Counter
from collections.abc import Sequence

from doctally.question import Change, DifferenceQuestion
from doctally.store.corpus import Corpus
from doctally.store.records import Document
from doctally.tally import plan as columns
from doctally.tally.cells import Sheet
from doctally.tally.comparing.attendance import attendance_in
from doctally.tally.comparing.binding import Planned, conditions_for, like_sets, noun_in, sets_with
from doctally.tally.comparing.change_conditions import of_the_change
from doctally.tally.comparing.columns import columns_named, is_the_documents_word
from doctally.tally.conditions import meets
from doctally.tally.executor import run
from doctally.tally.followups.steps import with_step
from doctally.tally.plan import (
    ADDED,
    CHANGE,
    CHANGED,
    DIFFERENCE,
    DROPPED,
    PERCENT,
    UNCHANGED,
    AnyOf,
    Compute,
    Condition,
    Plan,
    Source,
    Where,
    conditions_in,
)
from doctally.tally.planner.doubts import SURE
from doctally.tally.sources import sheets_for
from doctally.text.terms import terms
from doctally.text.words import STOP_WORDS

VERSIONS, RELATED = 0.5, 0.25  # the share of the smaller document's parts that the other one has too
_OF_THE_TEXT = set(terms("section clause paragraph article heading part provision"))
_OF_ANYTHING = set(terms("item thing entry one line term rule detail value figure number row"))
_OF_DIFFERENCES = (DIFFERENCE.format(""), PERCENT.format(""))
_A_SECTION = re.compile(r"(?i)(?<=\w) (?:section|clause|chapter)$")


def plan_for_changes(
    question: DifferenceQuestion, pair: Sequence[Document], corpus: Corpus, last: Plan | None, named: int
) -> Planned | None:
    """Plan the comparison, or return None where the question is more likely about what the documents say.

    `named` is how many documents the question names: the fewer, the more of it must fit. `last` is the comparison that
    it follows up.
    """
    sets = tuple(Source(id=corpus.catalogue(one.id).itself.id, take="parts") for one in pair)
    whole, named = Plan(sets=sets, compare="changes"), 2 if last else named
    parts = sheets_for(whole, corpus)
    if named < 2 and _share_matched(parts) < (RELATED if question.is_general or question.names_documents else VERSIONS):
        return None
    labels, words = columns_named(question, parts)
    words, names_a_section = _A_SECTION.subn("", words)
    noun, rest = ("", words) if names_a_section else noun_in(words)
    planned = _sets_for(question, noun, whole, pair, corpus, last)
    if planned and labels and planned.confidence < SURE and not planned.plan.where:
        planned = planned._replace(plan=whole)  # the column says well enough which items are meant
    if question.is_of_the_total and labels and (not planned or planned.plan.sets == sets):
        planned = sets_with(labels[0], pair, corpus)  # among all parts, a table's own total would count twice
        if not planned:
            return None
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
    asked = of_the_change(question, labels, plan, sheets)
    where, unbound, is_by_wording = conditions_for(rest, sheets)
    if is_by_wording or (unbound and plan.sets[0].take == "parts"):
        where, unbound = _about(rest, sheets)
    unbound = [*planned.unbound, *unbound]
    if asked is None or (unbound and named < 2) or (is_by_wording and not named and not question.is_general):
        return None
    if question.is_of_the_total:
        stepped = _of_the_total(plan.changed(where=(*plan.where, *where)), labels, sheets)
    else:
        stepped = _with_steps(plan.changed(where=tuple(dict.fromkeys((*plan.where, *asked, *where)))), question, sheets)
    return planned._replace(plan=stepped, unbound=unbound) if stepped else None


def _share_matched(sheets: Sequence[Sheet]) -> float:
    found = Counter(record.fields[CHANGE] for sheet in sheets for record in sheet.set.records)
    matched = found[CHANGED] + found[UNCHANGED]
    is_only_the_title = found[CHANGED] == matched == 1 and (found[ADDED] or found[DROPPED])
    return 0 if is_only_the_title else matched / max(matched + min(found[ADDED], found[DROPPED]), 1)


def _sets_for(
    question: DifferenceQuestion, noun: str, whole: Plan, pair: Sequence[Document], corpus: Corpus, last: Plan | None
) -> Planned | None:
    head = set(terms(noun)[-1:])
    if last and question.points_back and (not noun or head == set(terms(last.noun)[-1:])):
        return Planned(_of_its_items(last, corpus))
    if last and not noun and not question.is_general:  # "which were removed?" is of the same things, all of them
        sets = tuple(source.model_copy(update={"where": ()}) for source in last.sets)
        return Planned(Plan(sets=sets, distinct=last.distinct, noun=last.noun))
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


def _of_its_items(last: Plan, corpus: Corpus) -> Plan:
    """A plan for presence has conditions on columns that one for changes lacks, so its items are named instead."""
    if last.compare == "changes":
        return Plan(sets=last.sets, where=last.where, distinct=last.distinct, noun=last.noun)
    names = tuple(entry.record.name for row in run(last, corpus).rows for entry in row.entries)
    among = Condition(column=columns.NAME, value=names, note="among those of the last answer")
    sets = tuple(source.model_copy(update={"where": ()}) for source in last.sets)
    return Plan(sets=sets, where=(among,), noun=last.noun)


def _about(words: str, sheets: Sequence[Sheet]) -> tuple[Where, list[str]]:
    """Return conditions for a topic, and the words that fit nothing.

    A word may be in an item, over it or in its past.
    """
    where, unbound = list[AnyOf](), []
    for word in (word.strip(',;:"“”') for word in words.split() if word.lower() not in STOP_WORDS and terms(word)):
        places = (columns.TEXT, columns.SECTION, columns.OLD_AND_NEW)
        anywhere = AnyOf(any=tuple(Condition(column=column, op="contains", value=word) for column in places))
        if any(meets((*where, anywhere), record, sheet) for sheet in sheets for record in sheet.set.records):
            where.append(anywhere)
        else:
            unbound.append(word)
    return tuple(where), unbound


def _of_the_total(plan: Plan, labels: Sequence[str], sheets: Sequence[Sheet]) -> Plan | None:
    if len(labels) != 1 or sheets[1].style(labels[0]).kind != "amount":
        return None
    moved = Condition(column=CHANGE, value=(ADDED, DROPPED, CHANGED))
    return plan.changed(where=(moved, *plan.where), compute=Compute(op="sum", column=DIFFERENCE.format(labels[0])))


def _with_steps(plan: Plan, question: DifferenceQuestion, sheets: Sequence[Sheet]) -> Plan | None:
    """Add the steps for "the total budget of …", "the biggest increase" or "by how much"."""
    if question.figure:
        step, words = question.figure
        stepped = with_step(plan, Change(step=step, subject=words), [one for one in sheets if one.set.records])
        return stepped.plan if stepped else None
    moved = next((test for test in conditions_in(plan.where) if test.column.endswith(_OF_DIFFERENCES)), None)
    if moved and question.wants_the_most:
        return plan.changed(order_by=moved.column, descending=question.direction == "up", limit=1)
    return plan.changed(show=(moved.column,)) if moved and question.wants_the_amount else plan
