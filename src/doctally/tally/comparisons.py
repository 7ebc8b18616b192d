"""Find the conditions in a question's wording."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from doctally.tally.conditions import Condition
from doctally.tally.values import AMOUNT, NUMBER_WORDS, Amount, amount_of
from doctally.text.dates import MONTHS, Day, find_dates, month_of

_COMPARISONS = {
    ">=": r"at least|no less than|no fewer than|not less than|a minimum of|>=|≥",
    "<=": r"at most|no more than|not more than|up to|a maximum of|<=|≤",
    ">": r"more than|greater than|higher than|larger than|bigger than|longer than|over|above|exceed(?:s|ing)?"
    r"|in excess of|>",
    "<": r"less than|fewer than|lower than|smaller than|shorter than|cheaper than|under|below|<",
    "=": r"exactly|equal to|equals?|=",
}
_TIMES = {
    ">": r"after|later than",
    "<": r"before|earlier than|prior to",
    ">=": r"since",
    "<=": r"by|until",
    "=": r"in|on|during|from|for|as of",
}
_SPELLING = re.compile(
    r"""(?ix) (?:(?:whose|with)\ (?:names?|titles?)\ )? (?:start|begin)(?:s|ning|ing)?\ with
    \ (?:the\ (?:letter|word)\ )? ["“']?(\w+)["”']?"""
)
_IN_ORDER = re.compile(
    r"""(?ix) \b(?P<order>after|before|from(?=.*\ onwards?))\ (?:[a-z]+\ ?)?
    (?P<number>\d{1,3}(?:\.\d+)?)\b(?![:/,.]\d) (?:\ onwards?)?"""
)
_OR_MORE = re.compile(
    r"(?i) or (?:(more|above|higher|over|greater|longer)|less|fewer|below|lower|under)\b(?! than| \W?\d)"
)
_OR_LATER = re.compile(r"(?i) (?:(or later|or after|onwards?)|or earlier|or before)\b")
_NEGATED = re.compile(r"(?i)(?:\bnot|n['’]t|\bnever)\b((?: [a-z]+){0,4} ?)$")
_START, _END = r"(?i)\b(?:start|begin|began|commenc|launch|kick)", r"(?i)\b(?:end|finish|complet|due|expir|clos)"
_MONTH = re.compile("|".join(MONTHS))
_YEAR = re.compile(r"(?:19|20)\d\d\b(?![-–/]\d|[.,]\d)")
_DURATION = re.compile(r" (day|week|month|year)s?\b")


class _Found(NamedTuple):
    start: int
    end: int
    condition: Condition


def take_conditions(text: str) -> tuple[str, list[Condition], bool]:
    """The text without its conditions, the conditions, and whether they are joined by "or"."""
    text = _with_digits(text)
    conditions: list[Condition] = []
    rest, position, either = "", 0, False
    context = ""  # the words before a condition, which may say whether it is about a start or an end
    quoted = [quote.span() for quote in re.finditer(r'["“][^"“”]+["”]', text)]
    days = _named_days(text)
    found = [*_on_names_and_pages(text), *_on_dates(text, days), *_on_amounts(text, days)]
    for start, end, condition in sorted(found, key=lambda one: (one.start, -one.end)):
        if start < position or any(a < start < b for a, b in quoted):
            continue
        before = text[position:start]
        either = either or bool(re.search(r"\bor\b(?: [a-z]+){0,3} ?$", before) or re.match(r" or\b", text[end:]))
        context = before[-30:] if re.search(r"\w{3}", re.sub(r"\b(?:and|or)\b", "", before)) else context
        if condition.about == "date":
            condition = replace(
                condition, edge="end" if re.search(_END, context) else "start" if re.search(_START, context) else ""
            )
        conditions.append(replace(condition, negated=bool(_NEGATED.search(before))))
        rest += _NEGATED.sub(r"\1", before) + " , "
        position = end
    return rest + text[position:], conditions, either


def _with_digits(text: str) -> str:
    """ "More than two" and "takes two" as "more than 2" and "exactly 2"."""
    return re.sub(
        rf"(?i)\b({'|'.join(_COMPARISONS.values())}|takes?) ({'|'.join(NUMBER_WORDS)})\b",
        lambda found: f"{'exactly' if found[1].startswith('take') else found[1]} {NUMBER_WORDS[found[2].lower()]}",
        text,
    )


def _opener(wording: str, text: str, start: int) -> int | None:
    """Where the wording begins, if it stands right before `start`."""
    found = re.search(rf"(?i)(?<![a-z])(?:{wording}) ?$", text[:start])
    return found.start() if found else None


def _on_names_and_pages(text: str) -> Iterator[_Found]:
    for found in _SPELLING.finditer(text):
        yield _Found(*found.span(), Condition("spelling", (("=", found[1]),)))
    for found in _IN_ORDER.finditer(text):
        if not any(find_dates(text[found.end("order") :].strip().title()[:20])):
            test = {"after": ">", "before": "<", "from": ">="}[found["order"].lower()]
            yield _Found(*found.span(), Condition("number", ((test, Amount(Decimal(found["number"]), "")),)))
    for found in re.finditer(r"(?i)\bon (?:page|slide) (\d{1,5})\b", text):
        yield _Found(*found.span(), Condition("page", (("=", int(found[1])),)))


def _on_dates(text: str, days: list[tuple[int, int, Day]]) -> Iterator[_Found]:
    for index, (start, end, day) in enumerate(days):
        next_start, next_end, next_day = days[index + 1] if index + 1 < len(days) else (0, 0, day)
        between = _opener("between|from", text, start)
        if between is not None and re.fullmatch(r" (?:and|to|until) |[–-]", text[end:next_start]):
            bounds = (">=", day._replace(year=day.year or next_day.year)), ("<=", next_day)
            yield _Found(between, next_end, Condition("date", bounds))
        elif tail := _OR_LATER.match(text, end):
            condition = Condition("date", ((">=" if tail[1] else "<=", day),))
            yield _Found(_opener("in|on|from", text, start) or start, tail.end(), condition)
        elif index and text[days[index - 1][1] : start] == " or ":
            yield _Found(start, end, Condition("date", (("=", day),)))
        qualifies_a_noun = re.match(r" [a-z]+s\b", text[end:])  # "in 2025 goals"
        for test, wording in _TIMES.items():
            if (opener := _opener(wording, text, start)) is not None and not qualifies_a_noun:
                yield _Found(opener, end, Condition("date", ((test, day),)))


def _on_amounts(text: str, days: list[tuple[int, int, Day]]) -> Iterator[_Found]:
    dates = [range(start, end) for start, end, _ in days if end - start > 4]  # a bare year may be an amount
    amounts = [found for found in AMOUNT.finditer(text) if not any(found.start() in date for date in dates)]
    for found, following in zip(amounts, [*amounts[1:], None]):
        amount, duration = _amount_asked(found), _DURATION.match(text, found.end())
        start, end = found.start(), duration.end() if duration else found.end()
        plain = Condition("amount", (), time_unit=duration[1] if duration else "")
        between = _opener("between", text, start)
        if following and between is not None and not _YEAR.fullmatch(found[0]):
            yield _Found(between, following.end(), Condition("amount", _range(found, following)))
        elif tail := _OR_MORE.match(text, end):
            yield _Found(start, tail.end(), replace(plain, bounds=((">=" if tail[1] else "<=", amount),)))
        for test, wording in _COMPARISONS.items():
            if (opener := _opener(wording, text, start)) is not None:
                yield _Found(opener, end, replace(plain, bounds=((test, amount),)))
        if amount.unit:
            yield _Found(start, end, replace(plain, bounds=(("=", amount),)))


def _amount_asked(found: re.Match[str]) -> Amount:
    """In a question, "5m" is five million even without a currency."""
    amount = amount_of(found)
    return amount._replace(value=amount.value * 10**6) if found["scale"] == "m" and not amount.unit else amount


def _range(first: re.Match[str], second: re.Match[str]) -> tuple[tuple[str, Amount], ...]:
    """In "between 2 and 5 million", the scale holds for both."""
    lower, upper = _amount_asked(first), _amount_asked(second)
    bare = amount_of(AMOUNT.match(second["digits"]) or second).value
    scaled = lower._replace(value=lower.value * upper.value / bare) if bare and not first["scale"] else lower
    return (">=", scaled if scaled.value <= upper.value else lower), ("<=", upper)


def _named_days(text: str) -> list[tuple[int, int, Day]]:
    """Dates, and then the months and years that stand alone."""
    days: list[tuple[int, int, Day]] = list(find_dates(text))
    months = (found for found in _MONTH.finditer(text.title()) if found[0] != "May" or "May" in text)
    for start, end, day in [
        *find_dates(text.title()),
        *((*found.span(), Day(0, month_of(found[0]), 0)) for found in months),
        *((*found.span(), Day(int(found[0]), 0, 0)) for found in _YEAR.finditer(text)),
    ]:
        if not any(a <= start < b for a, b, _ in days) and not text[end : end + 1].isalpha():
            days.append((start, end, day))
    return sorted(days)
