"""The last plan, changed as a follow-up asks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from doctally.indexing.places import is_place
from doctally.question import Change, TallyQuestion, parse_conditions
from doctally.store.corpus import Corpus
from doctally.tally import plan as columns
from doctally.tally.cells import Sheet
from doctally.tally.executor import run, run_on
from doctally.tally.followups import steps
from doctally.tally.followups.narrowing import is_a_value, narrowing_for
from doctally.tally.followups.wording import rank_of
from doctally.tally.plan import AnyOf, Condition, Plan, Where, conditions_in
from doctally.tally.sources import sheets_for
from doctally.text.terms import STATE_TERMS, terms

_WORD_TESTS = ("is", "contains", "quotes", "starts_with", "filled")


@dataclass(frozen=True)
class Changed:
    plan: Plan
    unbound: Sequence[str] = ()  # words of the follow-up that the plan does not follow
    is_by_wording: bool = False  # a condition only looks for a word in names or running text
    missing: str = ""  # a value that was asked for, and that no record has
    rivals: Sequence[str] = ()  # other columns of amounts that may have been meant


def changed(plan: Plan, change: Change, corpus: Corpus) -> Changed | None:
    """Return the changed plan, or None where the follow-up does not fit its sets and may be about something else."""
    is_worked_on = plan.compute or plan.order_by or plan.group_by or any(_wheres(plan))
    if any(source.phrase for source in plan.sets) or (change.stance == "alone" and not is_worked_on):
        return None
    sheets = sheets_for(plan, corpus)
    plan = with_plain_noun(plan)
    if _is_of_the_top(plan, change):
        plan = _pinned(plan, corpus)
    if change.wants_the_others:
        return _others(plan)
    outcome = _with_conditions(plan, change, sheets) if change.conditions else Changed(plan)
    if not outcome or not (stepped := steps.with_step(outcome.plan, change, sheets)):
        is_an_order = change.step == "sort" or (change.step in ("rank", "total", "average") and not change.subject)
        is_sure = outcome and is_an_order and change.stance == "within"
        return Changed(plan, [change.subject or change.superlative or str(change.step)]) if is_sure else None
    outcome = replace(outcome, plan=stepped.plan, rivals=stepped.rivals)
    if not change.group:
        return outcome
    if grouped := steps.with_groups(outcome.plan, change.group, sheets):
        return replace(outcome, plan=grouped)
    return replace(outcome, unbound=[*outcome.unbound, f"by {change.group}"]) if change.stance == "within" else None


def with_plain_noun(plan: Plan) -> Plan:
    """Drop "red" from the noun "red projects" where a condition says it too, as that condition may change."""
    tests = [test for where in _wheres(plan) for test in conditions_in(where)]
    said = {term for test in tests for term in terms(" ".join(test.values) or test.column)} | {"non", "not"}
    *modifiers, head = plan.noun.split() or ["items"]
    kept = [word for word in modifiers if not (tests and set(terms(word)) <= said)]
    return plan.changed(noun=" ".join([*kept, head]))


def _wheres(plan: Plan) -> list[Where]:
    return [(*plan.where, *source.where) for source in plan.sets]


def _with_wheres(plan: Plan, wheres: Sequence[Where]) -> Plan:
    """Give each set its conditions. Those that all the sets have are stated once, for the whole plan."""
    shared = wheres[0] if len(set(wheres)) == 1 else tuple(e for e in plan.where if all(e in w for w in wheres))
    sources = [
        source.model_copy(update={"where": tuple(entry for entry in where if entry not in shared)})
        for source, where in zip(plan.sets, wheres)
    ]
    return plan.changed(sets=tuple(sources), where=shared)


def _is_of_the_top(plan: Plan, change: Change) -> bool:
    """Whether the follow-up is about the items that a limit has picked, and would otherwise undo that limit."""
    if not plan.limit or (plan.limit == 1 and not plan.group_by) or change.stance != "within":
        return False
    if change.step == "rank":
        return not plan.group_by and (change.limit or 0) < plan.limit and change.superlative not in ("top", "first")
    keeps_the_limit = change.step in ("total", "average", "show") and not plan.group_by
    return bool(change.group or (change.step and (change.conditions or not keeps_the_limit)))


def _pinned(plan: Plan, corpus: Corpus) -> Plan:
    """Conditions apply before a limit, so the limit becomes a condition that names its items."""
    result = run(plan, corpus)
    picked, note = {entry.record for row in result.rows for entry in row.entries}, rank_of(plan, result.sheets)
    wheres = []
    for where, sheet in zip(_wheres(plan), result.sheets):
        positions = tuple(str(at) for at, record in enumerate(sheet.set.records, 1) if record in picked)
        wheres.append((*where, Condition(column=columns.POSITION, value=positions, note=note)))
    return _with_wheres(plan, wheres).changed(limit=None)


def _others(plan: Plan) -> Changed | None:
    """Return the plan for the items that fail the last condition."""
    wheres = _wheres(plan)
    if not all(wheres) or any(test.note for where in wheres for test in conditions_in(where[-1:])):
        return None
    opposites = [
        (*where[:-1], *(test.model_copy(update={"negated": not test.negated}) for test in conditions_in(where[-1:])))
        for where in wheres
    ]
    return Changed(_with_wheres(plan, opposites))


def _with_conditions(plan: Plan, change: Change, sheets: Sequence[Sheet]) -> Changed | None:
    question, olds, replaces = change.conditions, _wheres(plan), change.stance in ("instead", "meant")
    assert question
    noun = terms(plan.noun)
    if any(word.term in noun[-1:] for word in question.words) and change.stance == "again":
        return None  # with its own noun it is a whole question
    question = replace(question, words=[word for word in question.words if word.term not in noun])
    if replaces and not question.telling and not question.comparisons and re.search(r"(?i)\ball\b", question.text):
        return _replacing(plan, [() for _ in olds])  # "and of all projects?"
    if replaces and not change.step and question.telling and (other := steps.with_column(plan, question.text, sheets)):
        return Changed(other)
    if replaces and (moved := _with_new_bound(olds, question)):
        return _replacing(plan, moved)
    tested = {test.column for where in olds for test in conditions_in(where)}
    news, unbound, is_by_wording, rivals = narrowing_for(question, sheets, tested)
    if not any(news):
        if replaces and (swapped := _with_missing_value(olds, question)):
            outcome = _replacing(plan, swapped)
            return outcome and replace(outcome, missing=" ".join(word.text for word in question.telling))
        return Changed(plan) if not unbound and not replaces else None
    kept = [tuple(e for e in old if not _is_rival(e, new, sheet)) for old, new, sheet in zip(olds, news, sheets)]
    has_a_rival = kept != olds
    if (unbound and replaces) or (not has_a_rival and (change.stance == "meant" or (replaces and is_by_wording))):
        return None
    wheres: list[Where] = [tuple(dict.fromkeys((*old, *new))) for old, new in zip(olds, news)]
    # After "How many of those were approved?", "how many of those were rejected?" is not of the approved ones.
    if has_a_rival and not _narrows(change, news, _with_wheres(plan, wheres), sheets):
        wheres = [(*old, *new) for old, new in zip(kept, news)]
    outcome = _replacing(plan, wheres)
    return outcome and replace(outcome, unbound=unbound, is_by_wording=is_by_wording, rivals=[*outcome.rivals, *rivals])


def _narrows(change: Change, news: Sequence[Where], narrowed: Plan, sheets: Sequence[Sheet]) -> bool:
    """Whether a condition on a column that has one already is added to it."""
    if change.stance != "within" and (change.step or not all(test.negated for test in conditions_in(news[0]))):
        return False
    if change.stance != "within":  # "excluding York"
        return True
    is_on_values = all(test.op in _WORD_TESTS and test.column != columns.TEXT for test in conditions_in(news[0]))
    is_on_names = any(test.column == columns.NAME for test in conditions_in(news[0]))
    return not is_on_values or is_on_names or bool(run_on(narrowed.changed(**steps.PLAIN), sheets).rows)


def _is_rival(entry: Condition | AnyOf, new: Where, sheet: Sheet) -> bool:
    """Whether it tests what a new condition tests. A name, a description and the whole text are all the wording."""

    def tested(test: Condition) -> object:
        return "wording" if test.op == "contains" and not is_a_value(test, sheet) else (test.column, test.edge)

    return {*map(tested, conditions_in((entry,)))} <= {*map(tested, conditions_in(new))}


def _with_missing_value(wheres: Sequence[Where], question: TallyQuestion) -> list[Where] | None:
    """For "what about Tokyo?" where no record has Tokyo: that place in place of a place, or a status of a status."""
    value = " ".join(word.text for word in question.telling)
    sorts = [is_place, lambda text: bool(terms(text)) and set(terms(text)) <= STATE_TERMS]
    if question.comparisons or not (is_alike := next((is_one for is_one in sorts if is_one(value)), None)):
        return None
    alike = {test for where in wheres for test in conditions_in(where) if any(map(is_alike, test.values))}
    swapped = [tuple(e.model_copy(update={"value": value}) if e in alike else e for e in where) for where in wheres]
    return swapped if swapped != wheres else None


def _with_new_bound(wheres: Sequence[Where], question: TallyQuestion) -> list[Where] | None:
    """For "and in 2027?" or "what about $2M?": the last comparison of that sort, with the new date or amount."""
    is_bare = not question.comparisons or question.comparisons[0].op == "="
    asked = question if question.comparisons else parse_conditions(f"in {question.text}")
    if not asked.comparisons and re.fullmatch(r"[\d,.]+ ?\w*", question.text):
        asked = parse_conditions(f"exactly {question.text}")
    if len(asked.comparisons) != 1 or asked.telling:
        return None
    (new,), moved = asked.comparisons, []
    for where in wheres:
        alike = [
            entry
            for entry in where
            if isinstance(entry, Condition) and entry.op not in _WORD_TESTS and not entry.other_column
            if entry.op == "between" or entry.op.isalpha() == (new.about == "date")
        ]
        if not alike:
            return None
        op = alike[-1].op if is_bare and alike[-1].op != "between" else new.op
        bound = alike[-1].model_copy(update={"op": op, "value": new.value})
        moved.append(tuple(bound if entry is alike[-1] else entry for entry in where))
    return moved


def _replacing(plan: Plan, wheres: Sequence[Where]) -> Changed | None:
    """Give the plan these conditions. None where that drops one by which items were ranked, or judged by a model."""
    for old, new in zip(_wheres(plan), wheres):
        pins = [at for at, entry in enumerate(old) if isinstance(entry, Condition) and entry.column == columns.POSITION]
        if pins and not set(old[: pins[-1]]) <= set(new):
            return None
    return Changed(_with_wheres(plan, wheres))
