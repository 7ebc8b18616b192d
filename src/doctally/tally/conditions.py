"""Conditions on figures, dates and spelling: found in a question, and tested on a member's values."""

import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Literal

from doctally.dates import MONTHS, Day, find_dates, month_of
from doctally.tally.values import AMOUNT, NUMBER_WORDS, Amount, Period, amount_of, comparable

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
_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    ">": operator.gt,
    "<": operator.lt,
    ">=": operator.ge,
    "<=": operator.le,
    "=": operator.eq,
}
_WORDING = {">": "above", "<": "below", ">=": "at least", "<=": "at most", "=": "equal to"}
_TIME_WORDING = {">": "after", "<": "before", ">=": "from", "<=": "by", "=": "in"}
_SPELLING = re.compile(
    r"""(?i)(?:(?:whose|with) (?:names?|titles?) )?(?:start|begin)(?:s|ning|ing)? with (?:the (?:letter"""
    r"""|word) )?["“']?(\w+)["”']?"""
)
_NEGATED = re.compile(r"(?i)(?:\bnot|n['’]t|\bnever)\b((?: [a-z]+){0,4} ?)$")
_START, _END = r"(?i)\b(?:start|begin|began|commenc|launch|kick)", r"(?i)\b(?:end|finish|complet|due|expir|clos)"
_MONTH = re.compile("|".join(MONTHS))
_YEAR = re.compile(r"(?:19|20)\d\d\b(?![-–/]\d|[.,]\d)")
_DURATION = re.compile(r" (day|week|month|year)s?\b")
DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 360}


@dataclass(frozen=True)
class Condition:
    about: Literal["amount", "date", "spelling", "page"]
    bounds: tuple[tuple[str, Any], ...]  # comparison and Amount, Day or text; all must hold
    context: str = ""  # the words before it, which may name the field
    negated: bool = False
    edge: Literal["start", "end", ""] = ""  # of a period
    time_unit: str = ""  # "month", for "longer than 6 months"

    def __str__(self) -> str:
        wording = {
            "amount": _WORDING,
            "date": _TIME_WORDING,
            "spelling": {"=": "starting with"},
            "page": {"=": "on page"},
        }[self.about]
        bounds = " and ".join(f"{wording[test]} {bound}" for test, bound in self.bounds)
        parts = ["not" * self.negated, self.edge and f"{self.edge}ing", bounds, self.time_unit and f"{self.time_unit}s"]
        return " ".join(filter(None, parts))

    @property
    def unit(self) -> str:
        return self.bounds[0][1].unit if self.about == "amount" else ""

    @property
    def may_describe(self) -> bool:
        """A date may say which set is meant, and not which of its members."""
        return self.about == "date" and self.bounds[-1][0] in ("=", "<=") and not self.bounds[1:] and not self.edge

    def accepts_amount(self, amount: Amount) -> bool | None:
        """None for another currency, which cannot be compared."""
        if any(bound.unit and amount.unit and bound.unit[-1] != amount.unit[-1] for _, bound in self.bounds):
            return None
        return all(_TESTS[test](amount.value, bound.value) for test, bound in self.bounds)

    def accepts_length(self, period: Period) -> bool | None:
        in_months = self.time_unit in ("month", "year") and not period.start.day
        days = (
            period.months * DAYS_IN["month"]
            if in_months
            else period.days * (360 / 365 if self.time_unit in ("month", "year") else 1)
        )
        return self.accepts_amount(Amount(Decimal(days) / DAYS_IN[self.time_unit], ""))

    def accepts_period(self, period: Period) -> bool:
        start = period.end if self.edge == "end" else period.start
        end = period.start if self.edge == "start" else period.end
        for test, bound in self.bounds:
            (first, _), (_, last) = comparable(start, bound), comparable(end, bound)
            low, high = comparable(bound, start)
            holds = {
                ">": first > high,
                "<": last < low,
                ">=": last >= low,
                "<=": first <= high,
                "=": first <= high and last >= low,
            }
            if not holds[test] or (bound.month and not start.month and not bound.year):
                return False
        return True

    def accepts_name(self, name: str) -> bool:
        start = str(self.bounds[0][1])
        return bool(re.match(rf"(?i)\W*{re.escape(start)}" + (r"\b" if len(start) > 1 else ""), name))


def take_conditions(text: str) -> tuple[str, list[Condition], bool]:
    """The text without its conditions, the conditions, and whether they are joined by "or"."""
    text = re.sub(
        rf"(?i)\b({'|'.join(_COMPARISONS.values())}|takes?) ({'|'.join(NUMBER_WORDS)})\b",
        lambda found: f"{'exactly' if found[1].startswith('take') else found[1]} {NUMBER_WORDS[found[2].lower()]}",
        text,
    )
    conditions: list[Condition] = []
    rest, position, either = "", 0, False
    quoted = [quote.span() for quote in re.finditer(r'["“][^"“”]+["”]', text)]
    for start, end, condition in sorted(_conditions(text), key=lambda found: (found[0], -found[1])):
        if start < position or any(a < start < b for a, b in quoted):
            continue
        before = text[position:start]
        either = either or bool(re.search(r"\bor\b(?: [a-z]+){0,3} ?$", before) or re.match(r" or\b", text[end:]))
        context = (
            before
            if re.search(r"\w{3}", re.sub(r"\b(?:and|or)\b", "", before)) or not conditions
            else conditions[-1].context
        )
        edge = "end" if re.search(_END, context[-30:]) else "start" if re.search(_START, context[-30:]) else ""
        negated = bool(_NEGATED.search(before))
        conditions.append(replace(condition, context=context, negated=negated, edge=edge * (condition.about == "date")))  # type: ignore[arg-type]
        rest += _NEGATED.sub(r"\1", before) + " , "
        position = end
    return rest + text[position:], conditions, either


def _conditions(text: str) -> Iterator[tuple[int, int, Condition]]:
    for found in _SPELLING.finditer(text):
        yield *found.span(), Condition("spelling", (("=", found[1]),))
    for found in re.finditer(r"(?i)\bon (?:page|slide) (\d{1,5})\b", text):
        yield *found.span(), Condition("page", (("=", int(found[1])),))
    days = _named_days(text)
    for index, (start, end, day) in enumerate(days):
        following = days[index + 1] if index + 1 < len(days) else None
        opener = re.search(r"(?i)\b(?:between|from) $", text[:start])
        if opener and following and re.fullmatch(r" (?:and|to|until) |[–-]", text[end : following[0]]):
            bounds = (">=", day._replace(year=day.year or following[2].year)), ("<=", following[2])
            yield opener.start(), following[1], Condition("date", bounds)
        elif index and text[days[index - 1][1] : start] == " or ":
            yield start, end, Condition("date", (("=", day),))
        for test, wording in _TIMES.items():
            if (opener := re.search(rf"(?i)\b(?:{wording}) $", text[:start])) and not re.match(
                r" [a-z]+s\b", text[end:]
            ):
                yield opener.start(), end, Condition("date", ((test, day),))
    amounts = [
        found for found in AMOUNT.finditer(text) if not any(a <= found.start() < b for a, b, _ in days if b - a > 4)
    ]
    for found, next_found in zip(amounts, [*amounts[1:], None]):
        amount, unit = amount_of(found, unit=" " * (found["scale"] == "m")), _DURATION.match(text, found.end())
        amount, end = amount._replace(unit=amount.unit.strip()), unit.end() if unit else found.end()
        plain = Condition("amount", (), time_unit=unit[1] if unit else "")
        before = text[: found.start()]
        if next_found and (opener := re.search(r"(?i)\bbetween $", before)) and not _YEAR.fullmatch(found[0]):
            upper = amount_of(next_found)
            lower = (
                amount_of(
                    found, factor=int(upper.value / amount_of(AMOUNT.match(next_found["digits"]) or found).value or 1)
                )
                if upper.value
                else amount
            )
            yield (
                opener.start(),
                next_found.end(),
                Condition("amount", ((">=", lower if lower.value <= upper.value else amount), ("<=", upper))),
            )
        elif tail := re.match(
            r"(?i) or (?:(more|above|higher|over|greater|longer)|less|fewer|below|lower|under)\b(?! than| \W?\d)",
            text[end:],
        ):
            yield found.start(), end + tail.end(), replace(plain, bounds=((">=" if tail[1] else "<=", amount),))
        for test, wording in _COMPARISONS.items():
            if opener := re.search(rf"(?i)(?<![a-z])(?:{wording}) ?$", before):
                yield opener.start(), end, replace(plain, bounds=((test, amount),))
        if amount.unit:
            yield found.start(), end, replace(plain, bounds=(("=", amount),))


def _named_days(text: str) -> list[tuple[int, int, Day]]:
    days: list[tuple[int, int, Day]] = list(find_dates(text))
    loose = [
        (*m.span(), Day(0, month_of(m[0]), 0)) for m in _MONTH.finditer(text.title()) if m[0] != "May" or "May" in text
    ]
    loose += [(*year.span(), Day(int(year[0]), 0, 0)) for year in _YEAR.finditer(text)]
    titled = [found for found in find_dates(text.title()) if not any(a <= found.start < b for a, b, _ in days)]
    days += titled
    days += [
        found
        for found in loose
        if not any(a <= found[0] < b for a, b, _ in days) and not text[found[1] : found[1] + 1].isalpha()
    ]
    return sorted(days)
