"""Conditions on figures, dates and spelling, and the values that meet them."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from doctally.tally.values import Amount, Period, comparable

_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    ">": operator.gt,
    "<": operator.lt,
    ">=": operator.ge,
    "<=": operator.le,
    "=": operator.eq,
}
_WORDING = {">": "above", "<": "below", ">=": "at least", "<=": "at most", "=": "equal to"}
_TIME_WORDING = {">": "after", "<": "before", ">=": "from", "<=": "by", "=": "in"}
DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 360}


@dataclass(frozen=True)
class Condition:
    about: Literal["amount", "date", "number", "spelling", "page"]  # "number": "after week 7"
    bounds: tuple[tuple[str, Any], ...]  # comparison and Amount, Day or text; all must hold
    negated: bool = False
    edge: Literal["start", "end", ""] = ""  # of a period
    time_unit: str = ""  # "month", for "longer than 6 months"

    def __str__(self) -> str:
        wording = {
            "amount": _WORDING,
            "date": _TIME_WORDING,
            "number": _TIME_WORDING,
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
        return bool(
            re.match(rf"(?i)\W*{re.escape(start)}" + (r"\b" if start.isalpha() and len(start) > 1 else ""), name)
        )
