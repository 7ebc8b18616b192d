"""A plan as parts in the user's words, and the plan with one of them changed."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from doctally.answer import Answer
from doctally.answering import named_files
from doctally.question import parse_tally
from doctally.store.corpus import Corpus
from doctally.tally import (
    BOUNDS_IN_WORDS,
    BUILT_IN,
    POSITION,
    AnyOf,
    Compute,
    Condition,
    Plan,
    Sheet,
    Source,
    Where,
    column_name,
    conditions_in,
    figure_name,
    in_words,
    may_join,
    plan_from,
    run,
    sheets_for,
)
from doctally.text.words import capitalised, plural, plural_of

Kind = Literal["set", "condition", "name", "distinct", "group", "compute", "order", "show", "fixed"]
Test = Condition | AnyOf
TITLES_NAMED = 2


class Part(NamedTuple):
    kind: Kind  # a "fixed" one cannot be opened
    words: str
    without: Plan | None = None  # the plan without it
    test: Test | None = None


def parts_of(plan: Plan, titles: Sequence[str], noun: str) -> list[Part]:
    """`titles` are those of its sets, and `noun` is the question's."""
    tests = [Part("condition", in_words((test,))[0], with_test(plan, test, None), test) for test in tests_of(plan)]
    parts = [Part("fixed" if plan.compare else "set", _sets_in_words(titles)), *tests, *_steps(plan, noun)]
    return [part._replace(words=capitalised(part.words)) for part in parts]


def _sets_in_words(titles: Sequence[str]) -> str:
    first, *others = dict.fromkeys(titles or ["what was counted"])
    if len(others) < TITLES_NAMED:
        return " and ".join([first, *others])
    return f"{first} and {plural(len(others), 'more set')}"


def _steps(plan: Plan, noun: str) -> Iterator[Part]:
    if plan.name:
        yield Part("name", f"named by {column_name(plan.name)}", named(plan, None, plan.distinct, noun))
    if plan.distinct:
        yield Part("distinct", "each name once", named(plan, plan.name, False, noun))
    if plan.occurs:
        times = BOUNDS_IN_WORDS[plan.occurs.op]
        yield Part("fixed", f"occurring {times} {plural(plan.occurs.value, 'time')}", plan.changed(occurs=None))
    if plan.in_every_document:
        yield Part("fixed", "in every document", plan.changed(in_every_document=False))
    if plan.group_by:
        yield Part("group", f"grouped by {grouping_in_words(plan.group_by, plan.per)}", grouped(plan, None))
    if plan.compute:
        yield Part("compute", figure_name(plan), plan.changed(compute=None))
    if plan.order_by or plan.limit:
        yield Part("order", _order_in_words(plan), ordered(plan, None, False, None))
    if shown := [column_name(column) for column in plan.show if column != plan.name]:
        yield Part("show", f"showing {', '.join(shown)}", plan.changed(show=()))


def grouping_in_words(column: str, per: str | None) -> str:
    return f"{per} of {column_name(column)}" if per else column_name(column)


def _order_in_words(plan: Plan) -> str:
    number = f" {plan.limit}" if plan.limit and plan.limit > 1 else ""
    if plan.order_by == POSITION or not (plan.order_by or plan.group_by):
        return f"the {'last' if plan.descending else 'first'}{number}" + " first" * (not plan.limit)
    by_figure = plan.group_by and plan.order_by != plan.group_by
    by = (figure_name(plan).lower() if plan.compute else "count") if by_figure else column_name(plan.order_by or "")
    end = "highest" if plan.descending else "lowest"
    return f"the{number} {end} by {by}" if plan.limit else f"sorted by {by}, {end} first"


def question_in(answer: Answer) -> str:
    """Without the files that it names."""
    return named_files(answer.question, answer.trace["filter"])[0]


def noun_in(answer: Answer) -> str:
    """What its question calls the items."""
    tally = parse_tally(question_in(answer))
    return plural_of(tally.noun) if tally and not tally.names_no_set else "items"


def tests_of(plan: Plan) -> list[Test]:
    """Its conditions. One that several sets have is there once."""
    return list(dict.fromkeys([*plan.where, *(test for source in plan.sets for test in source.where)]))


def with_test(plan: Plan, old: Test | None, new: Test | None) -> Plan:
    """A condition added, changed or dropped. A changed one holds for the sets that the old one held for."""

    def changed(where: Where) -> Where:
        return tuple(dict.fromkeys(filter(None, (new if test == old else test for test in where))))

    sets = tuple(source.model_copy(update={"where": changed(source.where)}) for source in plan.sets)
    plan = plan.changed(sets=sets, where=changed(plan.where if old or not new else (*plan.where, new)))
    if plan.compute and plan.compute.part:  # a rate goes by the columns that its conditions are on
        tested = {condition.column for condition in conditions_in(tuple(tests_of(plan)))}
        part = tuple(column for column in plan.compute.part if column in tested)
        return plan.changed(compute=plan.compute.model_copy(update={"part": part}))
    return plan


def named(plan: Plan, column: str | None, distinct: bool, noun: str) -> Plan:
    """The different values of "City" are cities, whatever the question asked for."""
    if column and distinct and re.fullmatch(r"[A-Z]?[a-z]{3,}(?: [a-z]{3,})?", column):
        noun = plural_of(column.lower())
    elif not plan.is_of_values:
        noun = plan.noun
    show = tuple(filter(None, [column])) if plan.show == (plan.name,) else plan.show
    return plan.changed(name=column, distinct=distinct, occurs=plan.occurs if distinct else None, noun=noun, show=show)


def grouped(plan: Plan, column: str | None, per: str | None = None) -> Plan:
    """An order of the items is none of their groups, but the top three stay three under another grouping."""
    keeps_its_order = column and plan.group_by and plan.order_by != plan.group_by
    return (plan if keeps_its_order else ordered(plan, None, False, None)).changed(group_by=column, per=per)


def computing(plan: Plan, op: str, column: str | None) -> Plan:
    return plan.changed(compute=Compute.model_validate({"op": op, "column": column}), show=())


def ordered(plan: Plan, column: str | None, descending: bool, limit: int | None) -> Plan:
    return plan.changed(order_by=column, descending=descending, limit=limit)


def with_sets(plan: Plan | None, ids: Sequence[str], corpus: Corpus, noun: str, as_well: bool = False) -> Plan:
    """In place of its own, or `as_well`."""
    sheets = sheets_for(plan_from({"sets": list(ids)}), corpus)
    if plan and as_well and has_its_sets(plan, corpus):
        return _joined(plan, sheets_for(plan, corpus), sheets)
    return _over(plan, sheets, noun)


def has_its_sets(plan: Plan, corpus: Corpus) -> bool:
    return all(corpus.set_with_id(source.id) for source in plan.sets)


def check(plan: Plan, corpus: Corpus) -> None:
    """Raises what running it would, such as that "soon" is no date."""
    run(plan_from(plan.to_dict()), corpus)


def could_be_counted(answer: Answer) -> bool:
    """It has no plan, though it found nothing or was asked for as a count or a list."""
    is_uncounted = answer.trace["is_tally"] or any(warning.code == "not_counted" for warning in answer.warnings)
    return answer.mode != "web" and not answer.counted and (answer.status == "not_found" or is_uncounted)


def _over(plan: Plan | None, sheets: Sequence[Sheet], noun: str) -> Plan:
    """Of other sets. The steps that fit them stay, so one table's total becomes another's."""
    sources = tuple(Source(id=sheet.set.id) for sheet in sheets)
    fresh = Plan(sets=sources, noun=noun, join=may_join(sheets))
    if not plan or plan.sets[0].phrase or plan.compare:
        return fresh

    def fits(*columns: str | None) -> bool:
        return all(sheet.has(column) for sheet in sheets for column in columns if column)

    where = tuple(test for test in tests_of(plan) if all(_carries_over(test, sheet) for sheet in sheets))
    changed = fresh.changed(where=where, show=tuple(filter(fits, plan.show)))
    if plan.name and fits(plan.name):
        changed = changed.changed(name=plan.name, distinct=plan.distinct, occurs=plan.occurs, noun=plan.noun)
    if plan.group_by and fits(plan.group_by):
        changed = changed.changed(group_by=plan.group_by, per=plan.per)
    if plan.compute and fits(plan.measured, *plan.compute.part):
        changed = changed.changed(compute=plan.compute)
    if fits(plan.order_by, plan.group_by, plan.measured):
        changed = ordered(changed, plan.order_by, plan.descending, plan.limit)
    return changed


def _joined(plan: Plan, own: Sequence[Sheet], further: Sequence[Sheet]) -> Plan:
    """With further sets. Where they have some of the same records, each counts once."""
    further = [sheet for sheet in further if all(sheet.set.id != source.id for source in plan.sets)]
    added = [
        Source(id=sheet.set.id, where=tuple(test for test in tests_of(plan) if _carries_over(test, sheet)))
        for sheet in further
    ]
    sources = [source.model_copy(update={"where": (*plan.where, *source.where)}) for source in plan.sets]
    records = {(sheet.document, record.block, record.key) for sheet in own for record in sheet.set.records}
    overlap = any((sheet.document, r.block, r.key) in records for sheet in further for r in sheet.set.records)
    join = plan.join and may_join([*own, *further])
    return plan.changed(sets=(*sources, *added), where=(), distinct=plan.distinct or overlap, join=join)


def parted(plan: Plan, ids: Sequence[str]) -> Plan:
    return plan.changed(sets=tuple(source for source in plan.sets if source.id not in ids))


def _carries_over(test: Test, sheet: Sheet) -> bool:
    """One on a column does, where the set has that column. One on sections or wording was made for its own set."""
    columns = [column for one in conditions_in((test,)) for column in (one.column, one.other_column) if column]
    return all(column not in BUILT_IN and sheet.has(column) for column in columns)
