"""Whether a record meets a condition. None is the verdict where it has no value to judge by."""

import operator
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from typing import get_args

from doctally.errors import DoctallyError
from doctally.records import Record
from doctally.tally import plan
from doctally.tally.cells import Sheet
from doctally.tally.plan import AnyOf, Condition, DateTest, Where
from doctally.text.amounts import DAYS_IN, Amount
from doctally.text.dates import Day, Period, period_of
from doctally.text.terms import line_of
from doctally.text.values import Style, Value, entries_of, is_blank, value_of
from doctally.text.words import fold, very_words, words

Verdict = bool | None
COMPARE: dict[str, Callable[[Decimal | int, Decimal | int], bool]] = {
    ">": operator.gt,
    "<": operator.lt,
    ">=": operator.ge,
    "<=": operator.le,
    "=": operator.eq,
}
_AS_DATE_TEST = {">": "after", "<": "before", ">=": "since", "<=": "until", "=": "during", "between": "during"}
_DATE_TESTS = get_args(DateTest)
_AS_ASKED = Style(has_short_scales=True, has_terse_dates=True)


def meets(where: Where, record: Record, sheet: Sheet) -> Verdict:
    """Whether the record meets all the conditions. One that fails settles it, even if others cannot be judged."""
    verdicts = []
    for entry in where:
        alternatives = entry.any if isinstance(entry, AnyOf) else (entry,)
        if (found := _any(verdict(condition, record, sheet) for condition in alternatives)) is False:
            return False
        verdicts.append(found)
    return None if None in verdicts else True


def verdict(condition: Condition, record: Record, sheet: Sheet) -> Verdict:
    if condition.op == "filled":
        found: Verdict = _is_filled(sheet.value(record, condition.column))
    elif condition.op in _WORD_TESTS:
        found = _by_words(condition, record, sheet)
    else:
        found = _by_comparison(condition, record, sheet)
    return found if found is None else found != condition.negated


def _any(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    return True if True in found else None if None in found else False


def _is_filled(value: Value) -> bool:
    if value.tick is not None:
        return value.tick
    return not is_blank(value.text) and not (value.amount and not value.amount.value)


def _by_words(condition: Condition, record: Record, sheet: Sheet) -> Verdict:
    column = sheet.label(condition.column)
    wanted = (sheet.text(record, condition.other_column),) if condition.other_column else condition.values
    if column == plan.TEXT and condition.op == "contains" and all(phrases := [line_of(w).strip() for w in wanted]):
        return any(sheet.catalogue.mentions(record, phrase) for phrase in phrases)
    if column == plan.TEXT and condition.op == "quotes":
        spans = [range(place.block, place.until or place.block + 1) for place in record.places]
        return any(
            place.block in span for value in wanted for place in sheet.catalogue.quoting(value) for span in spans
        )
    if column == plan.POSITION and condition.op == "is":
        return sheet.text(record, column) in wanted
    texts = (
        [record.introduction, *record.sections] if column == plan.SECTION else [sheet.text(record, condition.column)]
    )
    if condition.negated and column not in plan.BUILT_IN and not texts[0]:
        return None
    return any(_WORD_TESTS[condition.op](text, value) for text in texts for value in wanted)


@lru_cache(maxsize=20_000)
def _is(text: str, value: str) -> bool:
    """Whether the value is the whole cell or one of its entries, in any case and spelling."""
    if fold(text.strip()) == fold(value.strip()):
        return True
    if re.fullmatch(r"[\W\d]*", value):  # where only signs and points tell two apart
        return bool(amount := _asked(value).amount) and amount == value_of(text, Style()).amount
    return any(_bare(entry) == _bare(value) for entry in (text, *entries_of(text)))


def _bare(text: str) -> tuple[str, ...]:
    """Return the words and the signs that matter, since "C++" is not "C" and "A-" is not "A+"."""
    return (*words(text), *re.findall(r"[+#]|(?<=\w)-$", text))


def contains(text: str, value: str) -> bool:
    """Whether the text has the value's words in a row, in any form. "Not approved" does not contain "approved"."""
    line, phrase = line_of(text), line_of(value)
    if not phrase.strip():  # a sign, or a word that is too common to be a term
        return f" {fold(value)} " in f" {' '.join(words(text))} " if value.isalnum() else value in text
    return phrase in line and f" not{phrase}" not in line and f" non{phrase}" not in line


def _quotes(text: str, phrase: str) -> bool:
    return any(very_words(phrase, text))


def _starts_with(text: str, start: str) -> bool:
    is_word = start.isalpha() and len(start) > 1
    return bool(re.match(rf"(?i)\W*{re.escape(start)}" + r"\b" * is_word, text))


_WORD_TESTS: dict[str, Callable[[str, str], bool]] = {
    "is": _is,
    "contains": contains,
    "quotes": _quotes,
    "starts_with": _starts_with,
}


def _by_comparison(condition: Condition, record: Record, sheet: Sheet) -> Verdict:
    column, other, style = sheet.label(condition.column), condition.other_column, sheet.style(condition.column)
    bounds = [sheet.value(record, other)] if other else [_asked_of(text, style) for text in condition.values]
    is_of_dates = style.kind == "date" or column in (
        plan.DATE,
        plan.PERIOD,
        plan.START,
        plan.END,
    )
    if condition.op in _DATE_TESTS or (all(b.period for b in bounds) and (is_of_dates or not bounds[0].amount)):
        return _by_date(condition, bounds, _periods_of(record, condition.column, sheet))
    if not all(bound.amount for bound in bounds):
        return _unreadable(condition, "an amount")
    limits = [bound.amount for bound in bounds if bound.amount]
    if style.factor > 1 and not other and _is_as_printed(condition, limits, sheet):
        limits = [limit._replace(value=limit.value * style.factor) for limit in limits]
    if column == plan.AMOUNT:
        amounts = [amount for amount in sheet.amounts_in_text(record) if amount.unit or not limits[0].unit]
    else:
        amounts = sheet.amounts_in_cell(record, condition.column)
    verdicts = [found for amount in amounts if (found := _by_amount(condition.op, amount, limits)) is not None]
    return any(verdicts) if verdicts else None


def _is_as_printed(condition: Condition, limits: list[Amount], sheet: Sheet) -> bool:
    """In a table of thousands, "over 300" means its own figures where $300 is far below all of them."""
    has_a_scale = any(re.search(r"\d ?[^\W\d]", text) for text in condition.values)
    return not has_a_scale and all(10 * abs(limit.value) < sheet.smallest(condition.column) for limit in limits)


def _asked_of(text: str, column: Style) -> Value:
    """Read a condition's value as its column is written: beside "2.418,88 €", "1.000 €" is a thousand.

    "1,000" is a thousand beside anything.
    """
    return _asked(text, column.comma_decimal and not re.search(r"\d,\d{3}(?!\d)|\d\.\d\d?(?!\d)", text))


@lru_cache(maxsize=1000)
def _asked(text: str, comma_decimal: bool = False) -> Value:
    value = value_of(text, replace(_AS_ASKED, comma_decimal=comma_decimal))
    return value._replace(amount=value.amount or value_of(text, Style(comma_decimal=comma_decimal)).amount)


def _unreadable(condition: Condition, wanted: str) -> Verdict:
    if not condition.other_column:
        raise DoctallyError(f'"{condition.op}" needs {wanted}, and "{"; ".join(condition.values)}" is none.')
    return None


def _by_amount(test: str, amount: Amount, bounds: list[Amount]) -> Verdict:
    limits = [_in_unit_of(amount, bound) for bound in bounds]
    if None in limits:
        return None
    known = [limit for limit in limits if limit is not None]
    if test == "between":
        return min(known) <= amount.value <= max(known)
    return any(COMPARE[test](amount.value, limit) for limit in known)


def _in_unit_of(amount: Amount, bound: Amount) -> Decimal | None:
    """Return the bound in the amount's unit, or None. Only lengths of time convert, and "$" fits any dollar."""
    ours, theirs = amount.unit.partition(" per ")[0], bound.unit
    if ours in DAYS_IN and theirs in DAYS_IN:
        return round(bound.value * DAYS_IN[theirs] / DAYS_IN[ours], 6)
    return bound.value if not ours or not theirs or ours == theirs or (theirs == "$" and ours.endswith("$")) else None


def _periods_of(record: Record, column: str, sheet: Sheet) -> list[Period]:
    if sheet.label(column) != plan.DATE:
        return [*filter(None, [sheet.value(record, column).period])]
    days = sheet.days_in_text(record)
    return [*filter(None, [period_of(days)] if len(days) == 2 else [period_of([day]) for day in days])]


def _by_date(condition: Condition, bounds: list[Value], periods: list[Period]) -> Verdict:
    spans = [bound.period for bound in bounds if bound.period]
    if len(spans) < len(bounds):
        return _unreadable(condition, "a date")
    if condition.op == "between":
        spans = [Period(spans[0].start._replace(year=spans[0].start.year or spans[1].end.year), spans[1].end)]
    test = _AS_DATE_TEST.get(condition.op, condition.op)
    if condition.edge:
        periods = [Period(day, day) for day in (getattr(period, condition.edge) for period in periods)]
    verdicts = [found for period in periods for span in spans if (found := _in_time(test, period, span)) is not None]
    return any(verdicts) if verdicts else None


def _in_time(test: str, period: Period, bound: Period) -> Verdict:
    """A date without a year cannot be placed in a year, nor a bare year in a month."""
    has_years = bool(period.start.year and bound.start.year)
    if not has_years and not (period.start.month and bound.start.month):
        return None

    def day(one: Day) -> Day:
        return one if has_years else one._replace(year=0)

    first, last = day(period.start).first(), day(period.end).last()
    low, high = day(bound.start).first(), day(bound.end).last()
    return {
        "after": first > high,
        "before": last < low,
        "since": last >= low,
        "until": first <= high,
        "during": first <= high and last >= low,
    }[test]
