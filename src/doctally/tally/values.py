"""Amounts and periods, read from text."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from doctally.text.dates import Day, find_dates, month_of

CACHED_TEXTS = 20_000  # a cell is read once for each series that its row is in
NUMBER_WORDS = {
    word: value
    for value, word in enumerate(
        """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
        seventeen eighteen nineteen twenty""".split()  # noqa: SIM905
    )
}
_SCALES = {
    **dict.fromkeys(["k", "thousand"], 10**3),
    **dict.fromkeys(["m", "mn", "mm", "million", "millions", "mio"], 10**6),
    **dict.fromkeys(["b", "bn", "billion", "billions"], 10**9),
    **dict.fromkeys(["lakh", "lakhs"], 10**5),
    **dict.fromkeys(["crore", "crores", "cr"], 10**7),
}
_CURRENCIES = {
    "$": "US$ USD dollar dollars",
    "€": "EUR euro euros",
    "£": "GBP pound pounds",
    "¥": "JPY yen",
    "₹": "INR Rs Rs. rupee rupees",
    "S$": "SGD",
    "A$": "AUD AU$",
    "C$": "CAD CA$",
    **dict.fromkeys(("CHF", "CNY", "SEK", "NOK", "DKK", "ZAR", "HK$", "NZ$", "BRL", "MXN", "AED", "GHS"), ""),
}
_SIGNS = {name: sign for sign, names in _CURRENCIES.items() for name in (sign, *names.split())}
_CURRENCY = "|".join(map(re.escape, sorted(_SIGNS, key=len, reverse=True)))
_DIGITS = r"\d{1,3}(?:[ '’\u202f\xa0]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*"
AMOUNT = re.compile(
    rf"""(?<![\w.,/])(?P<open>\()?(?P<minus>(?<![\d%]\ )[-−])?
    (?:(?P<before>{_CURRENCY})(?:\ ?\$)?\ ?(?P<inner>[-−(])?)?(?P<digits>{_DIGITS})
    (?:\ ?(?P<scale>(?i:{"|".join(sorted(_SCALES, key=len, reverse=True))}))\b)?
    (?:\ ?(?P<after>%|per\ ?cent|(?:{_CURRENCY})(?![A-Za-z\d])))?(?P<close>\))?""",
    re.VERBOSE,
)
_YEAR = re.compile(r"(?<![\d$€£.,#-])(?:19|20)\d\d(?![\d%]|[.,]\d)|(?<=\d{4}-)(?:19|20)\d\d\b")
_SHORT_DATE = re.compile(r"(?:[A-Z][a-z]{0,8}[.,]? )?(\d\d?)/(\d\d?)")  # a whole cell: "Tue 9/17"
_QUARTER = re.compile(r"\bQ([1-4])[ ,]+((?:19|20)\d\d)\b")


class Amount(NamedTuple):
    value: Decimal
    unit: str  # a currency sign, "%", or ""

    def __str__(self) -> str:
        cents = self.value != self.value.to_integral_value()
        figure = f"{abs(self.value):,.2f}" if cents else f"{abs(self.value):,.0f}"
        before = "" if self.unit == "%" else self.unit + " " * self.unit.isalpha()
        return f"{'-' * (self.value < 0)}{before}{figure}{'%' * (self.unit == '%')}"


class Period(NamedTuple):
    start: Day
    end: Day

    @property
    def days(self) -> int:
        return (self.end.last() - self.start.first()).days + 1

    @property
    def months(self) -> int:
        first, last = self.start.first(), self.end.last()
        return (last.year - first.year) * 12 + last.month - first.month + 1


@lru_cache(maxsize=CACHED_TEXTS)
def amounts_in(text: str, header: str = "", comma_decimal: bool = False) -> list[Amount]:
    """`header` may give the unit and scale, as "Cost ($ million)" does. Figures in dates are no amounts."""
    dates = [(found.start, found.end) for found in find_dates(text)]
    unit = next(
        (_SIGNS[sign] for sign in re.findall(rf"(?<![A-Za-z])(?:{_CURRENCY})(?![a-z])", header)), "%" * ("%" in header)
    )
    scale = re.search(
        r"(?i)\b(thousand|million|billion|lakh|crore)s?\b|(?:[$€£]|\(|EUR |USD )(k|m|bn)\b|['’$£€](000)", header
    )
    factor = 1 if not scale else 1000 if scale[3] else _SCALES[(scale[1] or scale[2]).lower()]
    return [
        amount_of(match, unit, factor, comma_decimal)
        for match in AMOUNT.finditer(text)
        if not any(start <= match.start("digits") < end for start, end in dates)
    ]


def amount_of(match: re.Match[str], unit: str = "", factor: int = 1, comma_decimal: bool = False) -> Amount:
    sign = match["before"] or match["after"] or ""
    unit = "%" if sign.startswith(("%", "per")) else _SIGNS.get(sign, unit)
    scale = match["scale"] or ""
    if scale.lower() in ("m", "mm", "b") and scale != "M" and not unit:
        scale = ""  # metres, millimetres, bytes
    whole = match.string.strip() == match[0]  # brackets in a sentence are no minus
    negative = (
        match["minus"]
        or match["inner"] in ("-", "−")
        or (whole and (match["open"] or match["inner"]) and match["close"])
    )
    value = _number(match["digits"], comma_decimal) * _SCALES.get(scale.lower(), factor)
    return Amount(-value if negative else value, unit)


def _number(digits: str, comma_decimal: bool) -> Decimal:
    """ "1,234.5", "1.234,5", "1 234,5", "12,34,567". Only "1.234" and "1,234" need `comma_decimal`."""
    digits = re.sub(r"[^\d.,]", "", digits)
    marks = re.findall("[.,]", digits)
    if not marks:
        return Decimal(digits)
    head, _, tail = digits.rpartition(marks[-1])
    doubtful = len(marks) == 1 and len(tail) == 3 and len(head) <= 3 and head != "0"
    is_decimal = (marks[-1] == ",") == comma_decimal if doubtful else marks.count(marks[-1]) == 1
    return Decimal(re.sub("[.,]", "", head) + "." * is_decimal + tail)


def writes_comma_decimal(text: str) -> bool:
    """Judged by the figures that can be read only one way."""
    comma = re.findall(
        r"(?<![\d.,])(?:\d{1,3}(?:\.\d{3})+,\d+|\d{1,3}(?:\.\d{3}){2,}|\d+,\d\d?(?= ?(?:€|%|EUR))|"
        r"(?<=€)\d+[.]000)(?![\d.,]\d|\d)",
        text,
    )
    point = re.findall(
        r"(?<![\d.,])(?:\d{1,3}(?:,\d{3})+\.\d+|\d{1,3}(?:,\d{3}){2,}|(?<=[$£€])\d+\.\d\d?)(?![\d.,]\d|\d)", text
    )
    return len(comma) > len(point)


@lru_cache(maxsize=CACHED_TEXTS)
def days_in(text: str, day_first: bool = False) -> list[Day]:
    """Dates, quarters and bare years, in order."""
    return [day for _, _, day in sorted(_days(text, day_first), key=lambda found: found[0])]


def _days(text: str, day_first: bool) -> Iterator[tuple[int, int, Day]]:
    found: list[tuple[int, int, Day]] = list(find_dates(text, day_first))
    for quarter in _QUARTER.finditer(text):
        last = 3 * int(quarter[1])
        found += [(*quarter.span(), Day(int(quarter[2]), month, 0)) for month in (last - 2, last)]
    yield from found
    for year in _YEAR.finditer(text):
        if not any(start <= year.start() < end for start, end, _ in found):
            yield *year.span(), Day(int(year[0]), 0, 0)
    if not found and (short := _SHORT_DATE.fullmatch(text)):
        month, day = (
            sorted(map(int, short.groups()), reverse=False)
            if max(map(int, short.groups())) > 12
            else (map(int, short.groups()[:: -1 if day_first else 1]))
        )
        if 1 <= month <= 12 and 1 <= day <= monthrange(2000, month)[1]:
            yield *short.span(), Day(0, month, day)
    if not found and (month := month_of(text.strip())):
        yield 0, len(text), Day(0, month, 0)


def period_of(days: list[Day]) -> Period | None:
    """From the first to the last. "3 May – 9 June 2026" takes its year from its end."""
    if not days:
        return None
    start, end = days[0], days[-1]
    if not start.year and end.year:
        start = start._replace(year=end.year - (start.month > (end.month or 12)))
        start = start._replace(day=28) if start[1:] == (2, 29) else start
    return Period(start, end)


def comparable(day: Day, like: Day) -> tuple[date, date]:
    """The day's first and last date, with the other's year where either lacks one."""
    if not day.year or not like.year:
        day = day._replace(year=0)
    return day.first(), day.last()
