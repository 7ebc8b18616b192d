"""Calendar dates in text, as exact as they are written."""

import calendar
import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

MONTHS = (
    "January February March April May June July August September October November December".split()  # noqa: SIM905
)
_MONTH = "(?:{})".format("|".join(f"{m}|{m.upper()}|{m[:3]}\\b\\.?|{m[:3].upper()}\\b" for m in MONTHS) + r"|Sept\b\.?")
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?!\d|[:.]\d)(?:[ ]?(?:st|nd|rd|th)\b)?"
_YEAR = r"(?:1[6-9]|2[01])\d\d(?!\d)"
_TO = r"\s?(?:[–—-]|to|and|&)\s?"
_DATE = re.compile(
    rf"""(?<![\w/.])(?:
      (?P<y1>{_YEAR})[-/.](?P<m1>\d\d?)[-/.](?P<d1>\d\d?)(?!\d)
    | (?P<first>\d\d?)(?:/(?P<second>\d\d?)/(?P<short>\d\d)(?![\d/])|[-/.](?P<middle>\d\d?)[-/.](?P<y2>{_YEAR}))
    | (?P<d3>{_DAY})(?:{_TO}(?P<e3>{_DAY}))?(?:\ of)?[\ -](?P<m3>{_MONTH})(?![a-z])
        (?:,?[\ -](?P<y3>{_YEAR})|-(?P<s3>\d\d)\b)?
    | (?P<m4>{_MONTH})\ (?P<d4>{_DAY})(?:{_TO}(?P<e4>{_DAY})(?!\ {_MONTH}))?(?:,?\ (?P<y4>{_YEAR}))?
    | (?P<m5>{_MONTH})(?:(?:,|\ of)?\ (?P<y5>{_YEAR})|(?={_TO}{_MONTH},?\ (?P<y6>{_YEAR})))
    )""",
    re.VERBOSE,
)


class Day(NamedTuple):
    """0 stands for a part that is not written."""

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


class Found(NamedTuple):
    start: int
    end: int
    day: Day


def find_dates(text: str, day_first: bool = False) -> Iterator[Found]:
    """`day_first` settles 01/02/2024; see `writes_day_first`."""
    for match in _DATE.finditer(text):
        part = {name[0] + name[1:].rstrip("123456"): value for name, value in match.groupdict().items() if value}
        short = part.get("short") or part.get("s")
        year = int(part["y"]) if "y" in part else (int(short) + (2000 if int(short) < 70 else 1900) if short else 0)
        if "first" in part:
            one, two = int(part["first"]), int(part.get("second") or part["middle"])
            dotted = "." in match[0]
            month, days = (two, [one]) if one > 12 or (two <= 12 and (day_first or dotted)) else (one, [two])
        else:
            month = int(part["m"]) if part["m"].isdigit() else month_of(part["m"])
            days = [int(re.sub(r"\D", "", part[key])) for key in ("d", "e") if key in part] or [0]
        for day in days:
            if 1 <= month <= 12 and day <= calendar.monthrange(year or 2000, month)[1]:
                yield Found(match.start(), match.start() + len(match[0].rstrip(".")), Day(year, month, day))


def month_of(name: str) -> int:
    """0 for a word that names no month."""
    word = name.lower().rstrip(".")
    return next((n for n, month in enumerate(MONTHS, 1) if len(word) > 2 and month.lower().startswith(word)), 0)


def writes_day_first(text: str) -> bool | None:
    """Judged by the dates that can be read only one way. None where there are none."""
    pairs = [(int(a), int(b)) for a, b in re.findall(r"\b(\d\d?)[/-](\d\d?)[/-]\d{2,4}\b", text)]
    votes = [a > 12 for a, b in pairs if (a > 12) != (b > 12) and max(a, b) <= 31]
    return sum(votes) > len(votes) / 2 if votes else None
