"""Calendar dates in text, as exact as they are written."""

import calendar
import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from doctally.text import locales

MONTHS = (
    "January February March April May June July August September October November December".split()  # noqa: SIM905
)
_MONTH = "(?:{})".format("|".join(f"{m}|{m.upper()}|{m[:3]}\\b\\.?|{m[:3].upper()}\\b" for m in MONTHS) + r"|Sept\b\.?")
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?!\d|[:.]\d)(?:[ ]?(?:st|nd|rd|th)\b)?"
_YEAR = r"(?:1[6-9]|2[01])\d\d(?!\d)"
_TO = r"\s?(?:[–—-]|to|and|&)\s?"
_UNTIL = r"\s?(?:[–—-]|to|until|through)\s?"
_SHORT_YEAR = r"\d\d(?=\s*(?:$|[|;)–—]|to\b|-\s))"  # with a space before it, only where nothing else can be meant
_DATE = re.compile(
    rf"""(?<![\w/.])(?:
      (?P<y1>{_YEAR})[-/.年](?P<m1>\d\d?)[-/.月](?P<d1>\d\d?)(?!\d)日?
    | (?P<first>\d\d?)(?:/(?P<second>\d\d?)/(?P<short>\d\d)(?![\d/])
        |(?:[-/]|\.\ ?)(?P<middle>\d\d?)(?:[-/]|\.\ ?)(?P<y2>{_YEAR}))
    | (?P<d3>{_DAY})(?:{_TO}(?P<e3>{_DAY}))?(?:\ of|\.)?[\ /-]?(?P<m3>{_MONTH})(?![a-z])
        (?:,?[\ /-]?(?P<y3>{_YEAR})|(?:[/-]|\ ['’])(?P<s3>\d\d)\b|\ (?P<s4>{_SHORT_YEAR}))?
    | (?P<m4>{_MONTH})\ (?P<d4>{_DAY})(?:{_TO}(?P<e4>{_DAY})(?!\ {_MONTH}))?
        (?:,?\ ?(?P<y4>{_YEAR})|,\ ['’]?(?P<s5>{_SHORT_YEAR}))?
    | (?P<m5>{_MONTH})(?:(?:,|\ of)?[\ /-](?P<y5>{_YEAR})|\ ?['’](?P<s6>\d\d)\b|(?={_TO}{_MONTH},?\ (?P<y6>{_YEAR})))
    )""",
    re.VERBOSE,
)
# In any language and case, but only with a year: "15. März 2026", "15 de marzo de 2026".
_WITH_ANY_MONTH = re.compile(rf"(?<![\w/.])(?:(\d\d?)(?:\.|er|º)? (?:de )?)?([^\W\d]{{3,12}})\.?,? (?:de )?({_YEAR})")
_BARE_YEAR = re.compile(r"(?<![\d$€£.,#-])(?:1[6-9]|20)\d\d(?![\d%]|[.,]\d)|(?<=\d{4}-)(?:19|20)\d\d\b")
_PART_OF_YEAR = re.compile(
    r"\b(?P<kind>[QH])(?P<part>[1-4])(?:[ ,/-]+(?P<year>(?:19|20)\d\d)|[ /-]?['’/ -](?P<short>\d\d))\b"
    r"|\b(?P<year2>(?:19|20)\d\d)[ /-]?(?P<kind2>[QH])(?P<part2>[1-4])\b"
)
_NUMERIC = re.compile(r"\b(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)\b")


class Day(NamedTuple):
    """A date, in which 0 stands for a part that is not written."""

    year: int
    month: int
    day: int

    def __str__(self) -> str:
        return " ".join(str(part) for part in (self.day, self.month and MONTHS[self.month - 1], self.year) if part)

    def first(self) -> date:
        return date(self.year or 2000, self.month or 1, self.day or 1)

    def last(self) -> date:
        year, month = self.year or 2000, self.month or 12
        return date(year, month, self.day or calendar.monthrange(year, month)[1])


class Period(NamedTuple):
    start: Day
    end: Day

    def __str__(self) -> str:
        return str(self.start) if self.start == self.end else f"{self.start} to {self.end}"

    @property
    def days(self) -> int:
        return (self.end.last() - self.start.first()).days + 1

    @property
    def months(self) -> int:
        first, last = self.start.first(), self.end.last()
        return (last.year - first.year) * 12 + last.month - first.month + 1


class Found(NamedTuple):
    start: int
    end: int
    day: Day


def find_dates(text: str, day_first: bool = False) -> Iterator[Found]:
    """Yield the dates of a text in order. `day_first` settles a date such as 01/02/2024."""
    if not re.search(r"\d", text):
        return
    found = list(_in_english(text, day_first))
    for match in _WITH_ANY_MONTH.finditer(text):
        month = locales.months().get(match[2].lower(), 0) if len(match[2]) > 3 or match[1] else 0
        is_new = not any(other.start < match.end() and match.start() < other.end for other in found)
        if is_new and (day := _existing(int(match[3]), month, int(match[1] or 0))):
            found.append(Found(*match.span(), day))
    yield from sorted(found)


def _in_english(text: str, day_first: bool) -> Iterator[Found]:
    for match in _DATE.finditer(text):
        part = {name.rstrip("123456"): value for name, value in match.groupdict().items() if value}
        year = _year_of(part.get("y") or part.get("short") or part.get("s") or "")
        if "first" in part:
            one, two = int(part["first"]), int(part.get("second") or part["middle"])
            month, day = _month_and_day(one, two, day_first or "." in match[0])
            days = [day]
        else:
            month = int(part["m"]) if part["m"].isdigit() else month_of(part["m"])
            days = [int(re.sub(r"\D", "", part[key])) for key in ("d", "e") if key in part] or [0]
        for found in filter(None, (_existing(year, month, day) for day in days)):
            yield Found(match.start(), match.start() + len(match[0].rstrip(".")), found)


def days_in(text: str, day_first: bool = False) -> list[Day]:
    """List the dates and bare years of a text in order. A quarter gives its first and its last month."""
    found = list(find_dates(text, day_first))
    for match in _PART_OF_YEAR.finditer(text):
        months = 3 if (match["kind"] or match["kind2"]) == "Q" else 6
        last, year = months * int(match["part"] or match["part2"]), match["year"] or match["short"] or match["year2"]
        found += [Found(*match.span(), Day(_year_of(year), m, 0)) for m in (last - months + 1, last) if last <= 12]
    years = (Found(*year.span(), Day(int(year[0]), 0, 0)) for year in _BARE_YEAR.finditer(text))
    found += [year for year in years if not any(one.start <= year.start < one.end for one in found)]
    return [one.day for one in sorted(found)]


def spans_in(text: str, day_first: bool = False) -> list[Period]:
    """List the periods that are written as two dates with a dash or "to" between them."""
    pairs = pairwise(find_dates(text, day_first))
    joined = [(a, b) for a, b in pairs if a.start == b.start or re.fullmatch(_UNTIL, text[a.end : b.start])]
    return [*filter(None, (period_of([first.day, last.day]) for first, last in joined))]


def terse_date(text: str, day_first: bool) -> Day | None:
    """Read a whole cell such as "Mar-26", which could be something else, and is a date only in a column of them."""
    for pattern, order in _terse_forms():
        if not (match := pattern.fullmatch(text)):
            continue
        part = dict(zip(order, match.groups()))
        if "a" in part:
            month, day = _month_and_day(int(part["a"]), int(part["b"]), day_first)
        else:
            month = int(part["m"]) if part["m"].isdigit() else locales.months().get(part["m"].lower(), 0)
            day = int(part.get("d", 0))
        return _existing(_year_of(part.get("y", "")), month, day)
    return None


@cache
def _terse_forms() -> list[tuple[re.Pattern[str], str]]:
    """Return each pattern with the meaning of its groups. "a" and "b" are the day and the month, in either order."""
    weekday, name, time = r"(?:[A-Z][a-z]{0,8}[.,]? )?", r"([^\W\d]{3,12})\.?", r"(?:[ T]\d\d?:\d\d.*)?"
    forms = {
        rf"{weekday}(\d\d?)[./-](\d\d?)[./-](\d\d){time}": "aby",
        r"((?:19|20)\d\d)(\d\d)(\d\d)": "ymd",
        r"((?:19|20)\d\d)[/-](\d\d)": "ym",
        r"(\d\d?)[./-]((?:19|20)\d\d)": "my",
        rf"(\d\d?)\.?[ /-]?{name}[ /-]?(\d\d|\d{{4}}){time}": "dmy",
        rf"{name}(?:[/-]|(?= [4-9]| 3[2-9]| \d{{4}}) )(\d\d|\d{{4}})": "my",  # as spreadsheets write a month: "Mar-26"
        rf"(\d\d?)\.?[ -]{name}": "dm",
        rf"{weekday}(\d\d?)/(\d\d?)": "ab",
        name: "m",
    }
    return [(re.compile(form), order) for form, order in forms.items()]


def period_of(days: Sequence[Day]) -> Period | None:
    """Return the period from the first day to the last. "3 May – 9 June 2026" takes its year from its end."""
    if not days:
        return None
    start, end = days[0], days[-1]
    if not start.year and end.year:
        start = start._replace(year=end.year - (start.month > (end.month or 12)))
        start = start._replace(day=28) if start[1:] == (2, 29) else start
    return Period(start, end)


def month_of(name: str) -> int:
    """Return the number of an English month, or 0 for any other word."""
    word = name.lower().rstrip(".")
    return next((n for n, month in enumerate(MONTHS, 1) if len(word) > 2 and month.lower().startswith(word)), 0)


def writes_day_first(text: str) -> bool | None:
    """Whether a text writes the day first, judged by its unambiguous dates. None if it has no such date."""
    pairs = [(int(a), int(b)) for a, mark, b, year in _NUMERIC.findall(text) if mark != "." or len(year) == 4]
    return _day_is_first(pairs)


def column_writes_day_first(cells: Sequence[str]) -> bool | None:
    starts = (re.match(r"(?:[A-Z][a-z]{0,8}[.,]? )?(\d\d?)([/.-])(\d\d?)\b", cell) for cell in cells)
    found = [*filter(None, starts)]
    verdict = _day_is_first([(int(start[1]), int(start[3])) for start in found])
    return True if verdict is None and found and all(start[2] == "." for start in found) else verdict


def _day_is_first(pairs: Sequence[tuple[int, int]]) -> bool | None:
    votes = [a > 12 for a, b in pairs if (a > 12) != (b > 12) and max(a, b) <= 31]
    return sum(votes) > len(votes) / 2 if votes else None


def _month_and_day(one: int, two: int, day_first: bool) -> tuple[int, int]:
    return (two, one) if one > 12 or (two <= 12 and day_first) else (one, two)


def _year_of(digits: str) -> int:
    year = int(digits or 0)
    return year + (2000 if year < 70 else 1900) if len(digits) == 2 else year


def _existing(year: int, month: int, day: int) -> Day | None:
    return Day(year, month, day) if 1 <= month <= 12 and day <= calendar.monthrange(year or 2000, month)[1] else None
