"""The ways in which a question's words and conditions could narrow one series."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, product
from typing import NamedTuple

from doctally.indexing.places import is_place
from doctally.tally.conditions import Condition
from doctally.tally.fields import PERIOD, verdict_on
from doctally.tally.members import Member, Series
from doctally.tally.question import TallyQuestion
from doctally.tally.terms import STATE_TERMS, are_akin, line_of
from doctally.tally.words import Word, alternatives_at

_NO = {"", "n", "no", "-", "–", "—", "✗", "☐", "❌", "false", "n/a", "none", "nil", "0", "$0", "0.00", "$0.00"}
MAX_PHRASES = 4
MAX_FILTERS = 60  # for one series
WORD_ZONES = ("path", "name", "field", "text")


class Test(NamedTuple):
    """One phrase or condition, tried in one place."""

    zone: str  # one of WORD_ZONES, "flag", "star" or "no member"; for a condition, what it is about
    label: str  # of the field, if any
    wording: str
    passed: frozenset[int]  # positions among the members
    words: frozenset[int] = frozenset()  # the positions of the question's words that it looks for
    naming: frozenset[int] = frozenset()  # and of those that name its field
    either: bool = False  # it is an alternative to the one before
    undecided: frozenset[int] = frozenset()  # members that lack the value, or have it in another currency
    condition: Condition | None = None


class Filter(NamedTuple):
    tests: tuple[Test, ...]
    kept: frozenset[int]


def filters_for(series: Series, question: TallyQuestion, settled: set[int]) -> Iterator[Filter]:
    """`settled` are the words that the series' own description accounts for."""
    everyone = frozenset(range(len(series.members)))
    conditions = [_ways_to_apply(series, question, condition) for condition in question.conditions]
    phrases = _phrase_tests(series, question, settled)
    if flags := [*_flag_tests(series, question), *_star_tests(series, question)]:
        phrases.append(flags)
    subsets = (subset for size in range(len(phrases) + 1) for subset in combinations(phrases, size))
    choices = (
        tuple(filter(None, tests))
        for subset in sorted(subsets, key=lambda subset: (bool(subset), -len(subset)))
        for tests in product(*subset, *conditions)
    )
    for tests in islice(choices, MAX_FILTERS):
        # Words that name one test's field are no test of their own.
        claimed = {index for test in tests if test.zone not in WORD_ZONES for index in test.naming}
        if not any(test.words and test.words <= claimed for test in tests):
            yield Filter(tests, _kept(tests, everyone))


def _kept(tests: Sequence[Test], everyone: frozenset[int]) -> frozenset[int]:
    alternatives: list[frozenset[int]] = []
    for index, test in enumerate(tests):
        # Nothing has two values in one field: "in Leeds and York" means either.
        rivals = index and test.zone == "field" and tests[index - 1][:2] == test[:2]
        if alternatives and (test.either or (rivals and not test.passed & alternatives[-1])):
            alternatives[-1] |= test.passed
        else:
            alternatives.append(test.passed)
    return everyone.intersection(*alternatives)


def words_naming(label: str, question: TallyQuestion) -> frozenset[int]:
    own = line_of(label).split()
    return frozenset(i for i, word in enumerate(question.words) if any(are_akin(word.term, term) for term in own))


def _phrase_tests(series: Series, question: TallyQuestion, settled: set[int]) -> list[list[Test]]:
    """For each phrase that some members hold, the places where they hold it. The longest phrases win."""
    words, start = question.words, 0
    found: list[list[Test]] = []
    while start < len(words):
        end = start
        while end < len(words) and _goes_on(words[end], end == start) and series.holds(words[end].term):
            end += 1
        spans = (range(start, stop) for stop in range(end, start, -1) if not settled.issuperset(range(start, stop)))
        held = next((span for span in spans if series.holds(_phrase(words, span).strip())), None)
        if held:
            found += filter(None, [list(_zone_tests(series, question, held))])
        elif (
            start not in settled
            and _could_be_a_value(series, words[start])
            and not _has_alternative(series, words, start)
        ):
            wording = f"with “{words[start].text}”"
            found.append([Test("no member", "", wording, frozenset(), frozenset([start]))])
        start = held.stop if held else start + 1
    telling = sorted(found, key=lambda tests: -sum(1 + words[i].exact for i in tests[0].words))[:MAX_PHRASES]
    return [tests for tests in found if tests in telling]


def _goes_on(word: Word, is_first: bool) -> bool:
    return not word.idle and (is_first or word.joint in ("", " ") or word.form == "quoted")


def _phrase(words: Sequence[Word], span: range) -> str:
    return f" {' '.join(words[index].term for index in span)} "


def _could_be_a_value(series: Series, word: Word) -> bool:
    """A status, a place or a quoted phrase that no member has, though the members have others of its sort."""
    if word.negated or word.idle or word.role in ("head", "owner", "place") or series.holds(word.term):
        return False
    if word.form == "status":
        lines = (f"{m.name_line}{m.path_line}{''.join(m.field_lines.values())}" for m in series.sample)
        return all(STATE_TERMS.intersection(line.split()) for line in lines)
    if word.form != "name" or word.role == "modifier":
        return word.form == "quoted"
    return bool(series.labels) and (is_place(word.text) or word.term not in series.tree.vocabulary)


def _has_alternative(series: Series, words: Sequence[Word], index: int) -> bool:
    """Leeds meets "Leeds or Tokyo"."""
    return any(series.holds(_phrase(words, phrase).strip()) for phrase in alternatives_at(words, index))


def _zone_tests(series: Series, question: TallyQuestion, span: range) -> Iterator[Test]:
    first, members = question.words[span[0]], series.members
    phrase, typed = _phrase(question.words, span), " ".join(dict.fromkeys(question.words[i].text for i in span))
    places = [
        ("path", "", f"under “{typed}”", [member.path_line for member in members]),
        ("name", "", f"“{typed}” in the name", [member.name_line for member in members]),
        *(
            ("field", label, f"“{typed}” in {label}", [member.field_lines.get(label, "") for member in members])
            for label in series.labels
        ),
        ("text", "", f"mentioning “{typed}”", [member.text_line for member in members]),
    ]
    seen: set[frozenset[int]] = set()
    for zone, label, wording, lines in places:
        holding = frozenset(index for index, line in enumerate(lines) if phrase in line)
        denying = frozenset(i for i in holding if f" not{phrase}" in lines[i] or f" non{phrase}" in lines[i])
        naming = frozenset(i for i in words_naming(label, question) - set(span) if question.words[i].role != "head")
        if not naming and (not holding or holding in seen):
            continue  # unless the question names this very field
        seen.add(holding)
        if first.negated:  # "not started" may be a section's very name
            passed = denying or frozenset(index for index, line in enumerate(lines) if line) - holding
        else:
            passed = holding - denying if zone != "text" else holding
        if len(passed) < len(members) and (passed or zone != "path"):
            either = (first.joint == "or" and not first.negated) or (first.joint == "and" and zone == "path")
            yield Test(zone, label, "not " * first.negated + wording, passed, frozenset(span), naming, either)


def _flag_tests(series: Series, question: TallyQuestion) -> Iterator[Test]:
    """A field that the question names, and that only some members have ticked or filled in."""
    for label in series.labels:
        naming = frozenset(i for i in words_naming(label, question) if question.words[i].role != "head")
        if any(not question.words[index].idle for index in naming):
            negated = any(question.words[index].negated for index in naming)
            passed = frozenset(i for i, member in enumerate(series.members) if _is_set(member, label) != negated)
            if len(passed) < len(series.members) and (passed or is_yes_or_no(series, label)):
                yield Test("flag", label, f"{'without' if negated else 'with'} {label}", passed, naming=naming)


def _star_tests(series: Series, question: TallyQuestion) -> Iterator[Test]:
    """Members marked with a star, where the question has a word of the note that explains it."""
    starred = frozenset(index for index, member in enumerate(series.members) if "*" in member.name)
    naming = frozenset(
        index
        for index, word in enumerate(question.words)
        if word.role in ("verb", "state", "content") and f" {word.term} " in series.tree.legend
    )
    if naming and 0 < len(starred) < len(series.members):
        negated = any(question.words[index].negated for index in naming)
        passed = frozenset(range(len(series.members))) - starred if negated else starred
        yield Test("star", "", f"{'not ' * negated}marked with a star", passed, naming=naming)


def is_yes_or_no(series: Series, label: str) -> bool:
    return all(len(member.fields.get(label, "")) <= 3 for member in series.sample)


def _is_set(member: Member, label: str) -> bool:
    return member.fields.get(label, "").casefold().strip("*. ") not in _NO


def _ways_to_apply(series: Series, question: TallyQuestion, condition: Condition) -> list[Test | None]:
    """On each field that holds values of its sort, or else on the members' whole text.

    None leaves it out: "the plans for 2020" need not each name the year.
    """
    labels = list(series.labels) if condition.about in ("amount", "date") else []
    labels += [PERIOD] * bool(condition.time_unit or condition.edge)
    tests = [test for label in labels if (test := _condition_test(series, question, condition, label))]
    # A row has many figures, so one that passes says nothing of the row.
    in_rows = series.tree.blocks[series.members[0].block].kind == "row" and condition.about == "amount"
    if not in_rows and all(test.undecided for test in tests):
        tests += filter(None, [_condition_test(series, question, condition, "")])
    return [*tests, *[None] * (not tests or condition.may_describe)]


def _condition_test(series: Series, question: TallyQuestion, condition: Condition, label: str) -> Test | None:
    """None where most members have no value to compare."""
    verdicts = [verdict_on(member, label, condition) for member in series.members]
    undecided = frozenset(index for index, verdict in enumerate(verdicts) if verdict is None)
    if len(undecided) > 0.6 * len(verdicts):
        return None
    passed = frozenset(index for index, verdict in enumerate(verdicts) if verdict is (not condition.negated))
    wording, names = f"{label} {replace(condition, edge='')}", label
    if label == PERIOD:
        wording, names = str(condition), "start end date duration last run take"
    elif not label:
        wording, names = str(condition), "cost" if condition.about == "amount" else condition.edge
    naming = words_naming(names, question)
    return Test(
        condition.about, label, wording, passed, frozenset(), naming, question.any_condition, undecided, condition
    )
