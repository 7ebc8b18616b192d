"""The ways in which a question's words and comparisons could be conditions on one set."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product
from typing import NamedTuple

from doctally.indexing.places import is_place
from doctally.question import Comparison, TallyQuestion, Word, alternatives_at
from doctally.tally import plan
from doctally.tally.cells import Sheet
from doctally.tally.conditions import verdict
from doctally.tally.describing import wording
from doctally.tally.plan import Condition, Where, where_of
from doctally.tally.planner.matching import holds, path_line
from doctally.text.terms import STATE_TERMS, are_akin, line_of

MAX_PHRASES = 4
MAX_FILTERS = 60  # for one set
MAX_SORT = 3  # terms in a field that says what sort of thing a record is; a longer one has the noun in passing
MOSTLY_UNDECIDED = 0.6
_WORD_MATCHES = ("path", "name", "field", "text")
_COLUMN_FOR = {
    "amount": plan.AMOUNT,
    "date": plan.DATE,
    "number": plan.NUMBER,
    "spelling": plan.NAME,
    "page": plan.PAGE,
}


class Binding(NamedTuple):
    """One phrase or comparison of the question, as a condition on one column."""

    condition: Condition
    match: str  # "path", "name", "field", "text", "flag", "star" or "no record"; for a comparison, what it is about
    passed: frozenset[int]  # positions among the records
    undecided: frozenset[int]
    words: frozenset[int] = frozenset()  # the positions of the question's words that it looks for
    naming: frozenset[int] = frozenset()  # and of those that name its column
    is_alternative: bool = False  # to the one before
    comparison: Comparison | None = None

    @property
    def label(self) -> str:
        """The label of its field, or "" where the condition is on the record as a whole."""
        return self.condition.column if self.condition.column not in plan.BUILT_IN or self.is_on_period else ""

    @property
    def is_on_period(self) -> bool:
        return self.condition.column in (plan.PERIOD, plan.DURATION)


class Filter(NamedTuple):
    bindings: tuple[Binding, ...]
    kept: frozenset[int]

    @classmethod
    def of(cls, bindings: Sequence[Binding], size: int) -> "Filter":
        passing = (frozenset().union(*(one.passed for one in group)) for group in _alternatives(bindings))
        return cls(tuple(bindings), frozenset(range(size)).intersection(*passing))

    @property
    def where(self) -> Where:
        return where_of([binding.condition for binding in group] for group in _alternatives(self.bindings))


def filters_for(sheet: Sheet, question: TallyQuestion, settled: set[int]) -> Iterator[Filter]:
    """Yield the ways to narrow the set. `settled` are the words that its description accounts for."""
    comparisons = [_ways_to_compare(sheet, question, comparison) for comparison in question.comparisons]
    phrases = _phrase_bindings(sheet, question, settled)
    if flags := [*_flag_bindings(sheet, question), *_star_bindings(sheet, question)]:
        phrases.append(flags)
    choices = (
        tuple(filter(None, bindings))
        for size in (0, *range(len(phrases), 0, -1))
        for subset in combinations(phrases, size)
        for bindings in product(*subset, *comparisons)
    )
    for bindings in islice(choices, MAX_FILTERS):
        # Words that name one condition's column are no condition of their own.
        claimed = {index for binding in bindings if binding.match not in _WORD_MATCHES for index in binding.naming}
        if not any(binding.words and binding.words <= claimed for binding in bindings):
            yield Filter.of(bindings, len(sheet.set.records))


def words_naming(label: str, question: TallyQuestion) -> frozenset[int]:
    of_label = line_of(label).split()
    return frozenset(i for i, word in enumerate(question.words) for term in of_label if are_akin(word.term, term))


def as_typed(question: TallyQuestion, span: range) -> str:
    return " ".join(dict.fromkeys(question.words[index].text for index in span))


def condition_on(column: str, comparison: Comparison, has_edges: bool = True) -> Condition:
    edge = comparison.edge if has_edges else None
    return Condition(column=column, op=comparison.op, value=comparison.value, negated=comparison.negated, edge=edge)


def is_yes_or_no(sheet: Sheet, label: str) -> bool:
    return sheet.style(label).kind == "tick" or all(len(r.fields.get(label, "")) <= 3 for r in sheet.set.sample)


def _alternatives(bindings: Sequence[Binding]) -> list[list[Binding]]:
    groups: list[list[Binding]] = []
    for before, binding in zip([None, *bindings], bindings):
        # Nothing has two values in one field: "in Leeds and York" means either.
        is_rival = before and binding.match == before.match == "field" and binding.label == before.label
        is_either = is_rival and not any(binding.passed & other.passed for other in groups[-1])
        if groups and (binding.is_alternative or is_either):
            groups[-1].append(binding)
        else:
            groups.append([binding])
    return groups


def bound(condition: Condition, match: str, sheet: Sheet) -> Binding:
    verdicts = [verdict(condition, record, sheet) for record in sheet.set.records]
    passed = frozenset(index for index, found in enumerate(verdicts) if found)
    return Binding(condition, match, passed, frozenset(index for index, found in enumerate(verdicts) if found is None))


def _phrase_bindings(sheet: Sheet, question: TallyQuestion, settled: set[int]) -> list[list[Binding]]:
    """For each phrase that some records hold, the places where they hold it. The longest phrases win."""
    words, start = question.words, 0
    found: list[list[Binding]] = []
    while start < len(words) and not settled.issuperset(i for i in range(start, len(words)) if not words[i].idle):
        end = start
        while end < len(words) and _goes_on(words[start : end + 1]) and holds(sheet, words[end].term):
            end += 1
        spans = (range(start, stop) for stop in range(end, start, -1) if not settled.issuperset(range(start, stop)))
        held = next((span for span in spans if holds(sheet, _phrase(words, span))), None)
        if held:
            found += filter(None, [list(_in_each_match(sheet, question, held))])
        elif start not in settled and _may_be_a_missing_value(sheet, words, start):
            condition = Condition(column=plan.TEXT, op="contains", value=words[start].text)
            found.append([Binding(condition, "no record", frozenset(), frozenset(), frozenset([start]))])
        start = held.stop if held else start + 1
    telling = sorted(found, key=lambda bindings: -sum(1 + words[i].exact for i in bindings[0].words))[:MAX_PHRASES]
    return [bindings for bindings in found if bindings in telling]


def _goes_on(phrase: Sequence[Word]) -> bool:
    """Whether its last word belongs to it. In "the rules in the Safety chapter", a new phrase begins after the noun."""
    *before, word = phrase
    if word.idle or (before and before[-1].role == "head" and word.role in ("place", "section") and word.joint):
        return False
    return not before or word.joint in ("", " ") or word.form == "quoted"


def _phrase(words: Sequence[Word], span: range) -> str:
    return " ".join(words[index].term for index in span)


def _may_be_a_missing_value(sheet: Sheet, words: Sequence[Word], index: int) -> bool:
    """A status, a place or a quoted phrase that no record has, though the records have others of its sort."""
    word = words[index]
    if word.negated or word.idle or word.role in ("head", "owner", "place") or holds(sheet, word.term):
        return False
    if any(holds(sheet, _phrase(words, phrase)) for phrase in alternatives_at(words, index)):
        return False  # Leeds meets "Leeds or Tokyo"
    if word.form == "status":
        lines = (path_line(r) + "".join(map(line_of, [r.name, *r.fields.values()])) for r in sheet.set.sample)
        return all(STATE_TERMS.intersection(line.split()) for line in lines)
    if word.form != "name" or word.role == "modifier":
        return word.form == "quoted"
    return bool(sheet.set.columns) and (not sheet.catalogue.has(word.term) or is_place(word.text))


def _in_each_match(sheet: Sheet, question: TallyQuestion, span: range) -> Iterator[Binding]:
    first, records = question.words[span[0]], sheet.set.records
    phrase, typed = f" {_phrase(question.words, span)} ", as_typed(question, span)
    fields = sheet.set.columns if sheet.set.shape != "cells" else ()  # a row's other cells do not describe a cell
    matches = [
        ("path", plan.SECTION, [path_line(record) for record in records]),
        ("name", plan.NAME, [line_of(record.name) for record in records]),
        *(("field", label, [line_of(r.fields.get(label, "")) for r in records]) for label in fields),
        ("text", plan.TEXT, [phrase * sheet.catalogue.mentions(record, phrase.strip()) for record in records]),
    ]
    is_the_noun = all(question.words[index].role == "head" for index in span)
    seen: set[frozenset[int]] = set()
    for match, column, lines in matches if sheet.set.shape != "headers" else matches[:-1]:
        holding = frozenset(index for index, line in enumerate(lines) if phrase in line)
        named = words_naming(column, question) if match == "field" else ()
        naming = frozenset(index for index in named if index not in span and question.words[index].role != "head")
        if match == "field" and is_the_noun and any(len(lines[index].split()) > MAX_SORT for index in holding):
            continue
        if not naming and (not holding or holding in seen):
            continue  # unless the question names this very field
        seen.add(holding)
        # "Not started" may be a section's very name, or a column's value.
        denial = next((no for no in ("not", "non") if any(f" {no}{phrase}" in lines[i] for i in holding)), "")
        value, negated = (f"{denial} {typed}", False) if first.negated and denial else (typed, first.negated)
        condition = Condition(column=column, op="contains", value=value, negated=negated)
        if match == "field" and not denial and first.form in ("status", "name"):
            condition = _without_lookalikes(condition, {records[index].fields[column] for index in holding})
        binding = bound(condition, match, sheet)
        if len(binding.passed) < len(records) and (binding.passed or match != "path"):
            is_alternative = (first.joint == "or" and not first.negated) or (first.joint == "and" and match == "path")
            yield binding._replace(words=frozenset(span), naming=naming, is_alternative=is_alternative)


def _without_lookalikes(condition: Condition, cells: set[str]) -> Condition:
    """Narrow a condition to the cells that mean its value.

    "New York" is not "York", and "In progress – design complete" is not "completed".
    """
    phrase = line_of(condition.values[0])

    def is_lookalike(cell: str) -> bool:
        parts = [part.strip() for part in re.split(r"[;,/(–—]| - ", cell)]
        if phrase.strip() in STATE_TERMS:
            return line_of(parts[0]).strip() in STATE_TERMS - {phrase.strip()} and phrase not in map(line_of, parts)
        holding = [part for part in parts if phrase in line_of(part)]
        return bool(holding) and all(line_of(part) != phrase and is_place(part) for part in holding)

    meant = tuple(sorted(cell for cell in cells if not is_lookalike(cell)))
    if not meant or len(meant) == len(cells):
        return condition
    note = wording(condition) if len(meant) > 1 else None
    return condition.model_copy(update={"op": "is", "value": meant if note else meant[0], "note": note})


def _flag_bindings(sheet: Sheet, question: TallyQuestion) -> Iterator[Binding]:
    """A field that the question names, and that only some records have ticked or filled in."""
    for label, style in sheet.set.columns.items() if question.telling else ():
        names = f"{label} ticked" if style.kind == "tick" else label
        naming = frozenset(i for i in words_naming(names, question) if question.words[i].role != "head")
        if any(not question.words[index].idle for index in naming):
            negated = any(question.words[index].negated for index in naming)
            binding = bound(Condition(column=label, op="filled", negated=negated), "flag", sheet)
            if len(binding.passed) < len(sheet.set.records) and (binding.passed or is_yes_or_no(sheet, label)):
                yield binding._replace(naming=naming)


def _star_bindings(sheet: Sheet, question: TallyQuestion) -> Iterator[Binding]:
    """Records marked with a star, where the question has a word of the note that explains it."""
    naming = frozenset(
        index
        for index, word in enumerate(question.words)
        if word.role in ("verb", "state", "content") and f" {word.term} " in sheet.catalogue.overview.star_notes
    )
    if naming:
        negated = any(question.words[index].negated for index in naming)
        note = f"{'not ' * negated}marked with a star"
        column = plan.TEXT if sheet.set.is_of_rows else plan.NAME  # a row has its marks in its text alone
        binding = bound(Condition(column=column, op="contains", value="*", negated=negated, note=note), "star", sheet)
        if 0 < len(binding.passed) < len(sheet.set.records):
            yield binding._replace(naming=naming)


def _ways_to_compare(sheet: Sheet, question: TallyQuestion, comparison: Comparison) -> list[Binding | None]:
    """On each field that holds values of its sort, or else on the records' whole text.

    None leaves it out: "the plans for 2020" need not each name the year.
    """
    columns = list(sheet.set.columns) if comparison.about in ("amount", "date") else []
    columns += [plan.DURATION] if comparison.is_of_time else [plan.PERIOD] if comparison.edge else []
    bindings = [binding for column in columns if (binding := _compared(sheet, question, comparison, column))]
    # A row has many figures, so one that passes says nothing of the row.
    is_in_a_row = sheet.set.is_of_rows and comparison.about == "amount"
    if not is_in_a_row and all(binding.undecided for binding in bindings):
        bindings += filter(None, [_compared(sheet, question, comparison, _COLUMN_FOR[comparison.about])])
    return [*bindings, *[None] * (not bindings or comparison.may_describe)]


def _compared(sheet: Sheet, question: TallyQuestion, comparison: Comparison, column: str) -> Binding | None:
    """Bind the comparison to the column, or return None where most records have no value to compare."""
    # The edge of a single date is that date, and the plan is plainer without it.
    has_edges = column in plan.BUILT_IN or any(
        (period := sheet.value(record, column).period) and period.start != period.end for record in sheet.set.records
    )
    binding = bound(condition_on(column, comparison, has_edges), comparison.about, sheet)
    if len(binding.undecided) > MOSTLY_UNDECIDED * len(sheet.set.records):
        return None
    names = binding.label or ("cost" if comparison.about == "amount" else comparison.edge or "")
    naming = words_naming("start end date duration last run take" if binding.is_on_period else names, question)
    return binding._replace(naming=naming, is_alternative=question.any_comparison, comparison=comparison)
