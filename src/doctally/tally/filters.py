"""The ways in which a question's words and conditions could narrow one series."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, product
from typing import NamedTuple

from doctally.indexing.places import is_place
from doctally.tally.conditions import Condition
from doctally.tally.fields import amounts_of, days_of, period_of_member
from doctally.tally.members import Member, Series
from doctally.tally.question import TallyQuestion, Word
from doctally.tally.terms import STATE_TERMS, near, terms
from doctally.tally.values import period_of

_YES = {"y", "yes", "x", "✓", "✔", "☒", "✅", "true", "•"}
_NO = {"", "n", "no", "-", "–", "—", "✗", "☐", "❌", "false", "n/a"}
MAX_PHRASES = 5
MAX_FILTERS = 60  # for one series


class Test(NamedTuple):
    """One phrase or condition, tried in one place."""

    zone: str  # "path", "name", "field", "text", or for a condition "amount", "date", "spelling"
    label: str  # of the field, if any
    wording: str
    passed: frozenset[int]  # positions among the members
    words: frozenset[int]  # the positions of the question's words that it accounts for
    either: bool = False  # it is joined to the one before by "or"
    undecided: frozenset[int] = frozenset()  # members that lack the value, or have it in another currency


class Filter(NamedTuple):
    tests: tuple[Test, ...]
    kept: frozenset[int]


def filters_for(series: Series, question: TallyQuestion, described: set[int]) -> Iterator[Filter]:
    """`described` are the words that the series' own description accounts for."""
    everyone = frozenset(range(len(series.members)))
    required = [
        own for condition in question.conditions if (own := list(_condition_tests(series, question, condition)))
    ]
    phrases = [
        *_phrase_tests(series, question, described),
        *([flag] for flag in islice(_flag_tests(series, question), 2)),
    ]
    subsets = (subset for size in range(len(phrases) + 1) for subset in combinations(phrases, size))
    choices = (
        tests for subset in sorted(subsets, key=lambda s: (bool(s), -len(s))) for tests in product(*subset, *required)
    )
    for tests in islice(choices, MAX_FILTERS):
        # Words that name a condition's field are no second condition.
        claimed = {index for test in tests if test.zone in ("amount", "date", "flag") for index in test.words}
        if not any(
            test.zone in ("path", "name", "field", "text")
            and test.words & claimed
            and not any(question.words[i].exact for i in test.words - claimed)
            for test in tests
        ):
            yield Filter(tests, _kept(tests, everyone))


def _kept(tests: Sequence[Test], everyone: frozenset[int]) -> frozenset[int]:
    alternatives: list[frozenset[int]] = []
    for index, test in enumerate(tests):
        # Nothing stands in two sections, or has two values in a field: "in Leeds and York" means either.
        rivals = (
            index
            and test.zone in ("path", "field")
            and tests[index - 1][:2] == test[:2]
            and not test.passed & alternatives[-1]
        )
        if alternatives and (test.either or rivals):
            alternatives[-1] |= test.passed
        else:
            alternatives.append(test.passed)
    return everyone.intersection(*alternatives)


def unmet_values(series: Series, question: TallyQuestion) -> Iterator[int]:
    """The positions of the words that are a status, a place or a quoted phrase which no member has."""
    for index, word in enumerate(question.words):
        if not word.exact or word.negated or word.term in series.vocabulary or word.term == question.head:
            continue
        if word.term in STATE_TERMS:
            is_value = bool(STATE_TERMS & series.vocabulary) or any(
                "status" in label.lower() for label in series.labels
            )
        else:
            stranger = is_place(word.text) or word.term not in series.members[0].tree.vocabulary
            is_value = f'"{word.text}"' in question.text or bool(series.labels and word.text.istitle() and stranger)
        if is_value:
            yield index


def words_naming(label: str, question: TallyQuestion) -> frozenset[int]:
    own = set(terms(label))
    return frozenset(index for index, word in enumerate(question.words) if own & near(word.term))


def _phrase_tests(series: Series, question: TallyQuestion, described: set[int]) -> list[list[Test]]:
    """For each phrase that some members hold, the places where they hold it. The longest phrases win."""
    words, found, start = question.words, [], 0
    while start < len(words):
        end = start
        while (
            end < len(words)
            and words[end].term in series.vocabulary
            and (end == start or words[end].joint in ("", " "))
        ):
            end += 1
        for stop in range(end, start, -1):
            span = range(start, stop)
            open_words = [i for i in span if i not in described or words[i].negated]
            if open_words and (tests := list(_zone_tests(series, question, span))):
                found.append(tests)
                start = stop - 1
                break
        start += 1
    telling = sorted(found, key=lambda tests: -sum(1 + words[i].exact for i in tests[0].words))[:MAX_PHRASES]
    return [tests for tests in found if tests in telling]


def _flag_tests(series: Series, question: TallyQuestion) -> Iterator[Test]:
    """Columns of ticks, or of yes and no, that the question names."""
    for label in series.labels:
        named = words_naming(label, question)
        values = [member.fields.get(label, "").casefold().strip("*. ") for member in series.members] if named else []
        if values and set(values) <= _YES | _NO and set(values) & _YES:
            negated = any(question.words[index].negated for index in named)
            passed = frozenset(index for index, value in enumerate(values) if (value in _YES) != negated)
            yield Test("flag", label, f"{'without' if negated else 'with'} {label}", passed, named)


def _zone_tests(series: Series, question: TallyQuestion, span: range) -> Iterator[Test]:
    words = [question.words[index] for index in span]
    phrase, wording = f" {' '.join(word.term for word in words)} ", f"“{_typed(words)}”"
    members, negated = series.members, words[0].negated
    zones: list[tuple[str, str, str, Callable[[Member], str]]] = [
        ("path", "", f"under {wording}", lambda member: member.path_line),
        ("name", "", f"{wording} in the name", lambda member: member.name_line),
        *(
            ("field", label, f"{wording} in {label}", lambda m, label=label: m.field_lines.get(label, ""))
            for label in series.labels
        ),
        ("text", "", f"mentioning {wording}", lambda member: member.text_line),
    ]
    seen: set[frozenset[int]] = set()
    for zone, label, said, line in zones:
        passed = frozenset(index for index, member in enumerate(members) if phrase in line(member))
        if zone == "field":  # "DSF" is not "OAI/DSF", nor "started" "not started", where some value is just that
            passed -= {i for i in passed if f" not{phrase}" in line(members[i]) or f" non{phrase}" in line(members[i])}
        named = words_naming(label, question) if label else frozenset()
        if passed and (passed not in seen or named or (zone == "name" and "in_name" in question.hints)):
            seen.add(passed)
            literal = negated and any(f" {no}{phrase}" in line(member) for member in members for no in ("not", "non"))
            if literal:  # "not started" is a section's very name
                passed = frozenset(
                    i for i, m in enumerate(members) if any(f" {no}{phrase}" in line(m) for no in ("not", "non"))
                )
            elif negated:
                passed = frozenset(range(len(members))) - passed
            if negated and not passed and zone == "path":
                continue
            yield Test(
                zone,
                label,
                "not " * negated + said,
                passed,
                frozenset(span) | named,
                words[0].joint == "or" and not (negated and not literal),
            )


def _typed(words: Sequence[Word]) -> str:
    return " ".join(dict.fromkeys(word.text for word in words))


def _condition_tests(series: Series, question: TallyQuestion, condition: Condition) -> Iterator[Test]:
    """One test for each field that holds values of the condition's sort, and one for the members' whole text."""
    everyone = frozenset(range(len(series.members)))
    either = question.any_condition
    labels = (
        []
        if condition.about == "spelling"
        else [*series.labels, *(["*"] if condition.time_unit or condition.edge else [])]
    )
    # A row has many figures, so one that passes says nothing of the row.
    for label in [*labels, *([""] if series.shape not in ("rows", "column") or condition.about != "amount" else [])]:
        verdicts = [_verdict(condition, member, label) for member in series.members]
        undecided = frozenset(index for index, verdict in enumerate(verdicts) if verdict is None)
        if len(undecided) <= 0.6 * len(everyone):
            passed = frozenset(index for index, verdict in enumerate(verdicts) if verdict is (not condition.negated))
            named = words_naming(label if label != "*" else "start end date duration last run take", question)
            named |= (
                words_naming("cost" if condition.about == "amount" else condition.edge, question)
                if not label or condition.edge
                else named
            )
            yield Test(
                condition.about,
                label,
                f"{label} {replace(condition, edge='')}" if label.strip("*") else str(condition),
                passed,
                named,
                either,
                undecided,
            )


def _verdict(condition: Condition, member: Member, label: str) -> bool | None:
    """ "*" stands for the member's period, wherever its start and end are written."""
    if condition.about == "spelling":
        return condition.accepts_name(member.name)
    if label == "*":
        period = period_of_member(member)
        if not period or (condition.time_unit and period.start == period.end):
            return None
        return condition.accepts_length(period) if condition.time_unit else condition.accepts_period(period)
    if condition.about == "date":
        days = days_of(member, label)
        periods = [period_of(days)] if label or len(days) == 2 else [period_of([day]) for day in days]
        return any(condition.accepts_period(period) for period in periods if period) if days else None
    unit = condition.bounds[0][1].unit
    amounts = amounts_of(member, label)
    if not label and unit:
        amounts = [amount for amount in amounts if amount.unit]
    verdicts = [verdict for amount in amounts if (verdict := condition.accepts_amount(amount)) is not None]
    return any(verdicts) if verdicts else None
