"""Find the comparisons in a question's wording: on amounts, dates, numbering, spelling and pages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from doctally.text.amounts import NUMBER_WORDS, Amount, Figure, find_figures
from doctally.text.dates import MONTHS, Day, Period, find_dates, month_of
from doctally.text.lexicon import ORDINALS, YEAR
from doctally.text.terms import edge_of

_COMPARISONS = {
    ">=": r"at least|no less than|no fewer than|not less than|a minimum of|>=|≥",
    "<=": r"at most|no more than|not more than|up to|a maximum of|<=|≤",
    ">": r"more than|greater than|higher than|larger than|bigger than|longer than|over|above|exceed(?:s|ing)?"
    r"|in excess of|>",
    "<": r"less than|fewer than|lower than|smaller than|shorter than|cheaper than|under|below|<",
    "=": r"exactly|equal to|equals?|=",
}
_TIMES = {
    "after": r"after|later than",
    "before": r"before|earlier than|prior to",
    "since": r"since",
    "until": r"by|until",
    "during": r"in|on|during|from|for|as of",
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
_MONTH = re.compile("|".join(MONTHS))
_YEAR = re.compile(rf"{YEAR}\b(?![-–/]\d|[.,]\d)")
_QUARTER = re.compile(
    rf"""(?ix) \b(?: (?:the\ )?(?P<ordinal>{"|".join(ORDINALS[:4])})\ (?P<half>quarter|half)
    | (?P<letter>[QH])(?P<digit>[1-4]) ) (?:\ of)?\ (?P<year>{YEAR})\b"""
)
_DURATION = re.compile(r" (day|week|month|year)s?\b")


@dataclass(frozen=True)
class Comparison:
    """A comparison in a question. It becomes a plan's condition once a column is chosen for it."""

    about: Literal["amount", "date", "number", "spelling", "page"]  # "number": "after week 7"
    op: Any
    values: tuple[str, ...]
    negated: bool = False
    edge: Literal["start", "end"] | None = None  # of a period
    has_unit: bool = False  # a currency or "%"
    is_of_time: bool = False  # "longer than 6 months"
    text: str = ""  # as it was typed

    @property
    def value(self) -> str | tuple[str, ...]:
        """The value in the form that a plan's condition takes."""
        return self.values if len(self.values) > 1 else self.values[0]

    @property
    def may_describe(self) -> bool:
        """Whether it may only say which set is meant, as in "the plans for 2026", and not which of its records."""
        return self.op in ("during", "until") and not self.edge


class _Found(NamedTuple):
    start: int
    end: int
    comparison: Comparison


class _Dated(NamedTuple):
    start: int
    end: int
    when: Day | Period


def take_comparisons(text: str) -> tuple[str, list[Comparison], bool]:
    """Return the text without its comparisons, the comparisons, and whether "or" joins them."""
    text = _with_digits(text)
    comparisons: list[Comparison] = []
    rest, position, either = "", 0, False
    context = ""  # the words before a comparison, which may say whether it is about a start or an end
    quoted = [quote.span() for quote in re.finditer(r'["“][^"“”]+["”]', text)]
    days = _named_days(text)
    found = [*_on_names_and_pages(text), *_on_dates(text, days), *_on_amounts(text, days)]
    for start, end, comparison in sorted(found, key=lambda one: (one.start, -one.end)):
        if start < position or any(a < start < b for a, b in quoted):
            continue
        before = text[position:start]
        either = either or bool(re.search(r"\bor\b(?: [a-z]+){0,3} ?$", before) or re.match(r" or\b", text[end:]))
        context = before[-30:] if re.search(r"\w{3}", re.sub(r"\b(?:and|or)\b", "", before)) else context
        edge = edge_of(re.sub(r"\b(?:from|until|to)\b", "", context)) if comparison.about == "date" else None
        comparisons.append(replace(comparison, negated=bool(_NEGATED.search(before)), edge=edge, text=text[start:end]))
        rest += _NEGATED.sub(r"\1", before) + " , "
        position = end
    return rest + text[position:], comparisons, either


def _with_digits(text: str) -> str:
    """Rewrite "more than two" as "more than 2", and "takes two" as "exactly 2"."""
    return re.sub(
        rf"(?i)\b({'|'.join(_COMPARISONS.values())}|takes?) ({'|'.join(NUMBER_WORDS)})\b",
        lambda found: f"{'exactly' if found[1].startswith('take') else found[1]} {NUMBER_WORDS[found[2].lower()]}",
        text,
    )


def _start_of_wording(wording: str, text: str, start: int) -> int | None:
    """Return where the wording begins if it stands right before `start`, and otherwise None."""
    found = re.search(rf"(?i)(?<![a-z])(?:{wording}) ?$", text[:start])
    return found.start() if found else None


def _on_names_and_pages(text: str) -> Iterator[_Found]:
    for found in _SPELLING.finditer(text):
        yield _Found(*found.span(), Comparison("spelling", "starts_with", (found[1],)))
    for found in _IN_ORDER.finditer(text):
        if not any(find_dates(text[found.end("order") :].strip().title()[:20])):
            op = {"after": ">", "before": "<", "from": ">="}[found["order"].lower()]
            yield _Found(*found.span(), Comparison("number", op, (found["number"],)))
    for found in re.finditer(r"(?i)\bon (?:page|slide) (\d{1,5})\b", text):
        yield _Found(*found.span(), Comparison("page", "=", (found[1],)))


def _on_dates(text: str, days: list[_Dated]) -> Iterator[_Found]:
    for index, (start, end, when) in enumerate(days):
        following = days[index + 1] if index + 1 < len(days) else _Dated(0, 0, when)
        between = _start_of_wording("between|from", text, start)
        if between is not None and re.fullmatch(r" (?:and|to|until) |[–-]", text[end : following.start]):
            yield _Found(between, following.end, Comparison("date", "between", (str(when), str(following.when))))
        elif tail := _OR_LATER.match(text, end):
            comparison = Comparison("date", "since" if tail[1] else "until", (str(when),))
            yield _Found(_start_of_wording("in|on|from", text, start) or start, tail.end(), comparison)
        elif index and text[days[index - 1].end : start] == " or ":
            yield _Found(start, end, Comparison("date", "during", (str(when),)))
        qualifies_a_noun = re.match(r" [a-z]+s\b", text[end:])  # "in 2025 goals"
        for op, wording in _TIMES.items():
            if (wording_start := _start_of_wording(wording, text, start)) is not None and not qualifies_a_noun:
                yield _Found(wording_start, end, Comparison("date", op, (str(when),)))


def _on_amounts(text: str, days: list[_Dated]) -> Iterator[_Found]:
    dates = [range(start, end) for start, end, _ in days if end - start > 4]  # a bare year may be an amount
    figures = [one for one in find_figures(text) if one.amount() and not any(one.start in date for date in dates)]
    for figure, following in zip(figures, [*figures[1:], None]):
        duration = _DURATION.match(text, figure.end)
        start, end = figure.start, duration.end() if duration else figure.end
        value = f"{_amount_asked(figure)}{duration[0] if duration else ''}"
        plain = Comparison("amount", "=", (value,), has_unit=bool(figure.unit), is_of_time=bool(duration))
        between = _start_of_wording("between", text, start)
        if following and between is not None and not _YEAR.fullmatch(figure.digits):
            yield _Found(between, following.end, replace(plain, op="between", values=_range(figure, following)))
        elif tail := _OR_MORE.match(text, end):
            yield _Found(start, tail.end(), replace(plain, op=">=" if tail[1] else "<="))
        for op, wording in _COMPARISONS.items():
            if (wording_start := _start_of_wording(wording, text, start)) is not None:
                yield _Found(wording_start, end, replace(plain, op=op))
        if figure.unit:
            yield _Found(start, end, plain)


def _amount_asked(figure: Figure) -> Amount:
    """In a question, "5m" is five million even without a currency, and "€125.000" has no three decimals."""
    is_thousands = figure.is_doubtful and not figure.scale and figure.digits.endswith("00") and "." in figure.digits
    amount = figure._replace(scale="M" if figure.scale == "m" else figure.scale).amount(is_thousands)
    assert amount
    return amount


def _range(first: Figure, second: Figure) -> tuple[str, ...]:
    """In "between 2 and 5 million", the scale holds for both."""
    upper, scaled = _amount_asked(second), _amount_asked(first._replace(scale=first.scale or second.scale))
    return str(scaled if scaled.value <= upper.value else _amount_asked(first)), str(upper)


def _named_days(text: str) -> list[_Dated]:
    """Find the quarters and dates in the text, and then the months and years that stand alone."""
    months = (found for found in _MONTH.finditer(text.title()) if found[0] != "May" or "May" in text)
    days: list[_Dated] = []
    for start, end, when in [
        *_quarters(text),
        *find_dates(text),
        *find_dates(text.title()),
        *((*found.span(), Day(0, month_of(found[0]), 0)) for found in months),
        *((*found.span(), Day(int(found[0]), 0, 0)) for found in _YEAR.finditer(text)),
    ]:
        if not any(other.start <= start < other.end for other in days) and not text[end : end + 1].isalpha():
            days.append(_Dated(start, end, when))
    return sorted(days, key=lambda day: day.start)


def _quarters(text: str) -> Iterator[_Dated]:
    """Yield the quarters and half years that have a year. A bare "Q1" may as well be a column's value or a file."""
    for found in _QUARTER.finditer(text):
        months = 6 if (found["half"] or found["letter"] or "").lower() in ("half", "h") else 3
        part = int(found["digit"] or ORDINALS.index(found["ordinal"].lower()) + 1)
        if (last := months * part) <= 12:
            year = int(found["year"])
            yield _Dated(*found.span(), Period(Day(year, last - months + 1, 0), Day(year, last, 0)))
