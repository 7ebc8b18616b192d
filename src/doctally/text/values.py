"""What a cell means. A column decides once how it is written, and each of its cells is then read that way."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, NamedTuple

from doctally.text import locales
from doctally.text.amounts import (
    Amount,
    Figure,
    currency_of,
    find_figures,
    is_currency,
    number_of,
    with_length_in_digits,
)
from doctally.text.dates import Day, Period, column_writes_day_first, days_in, period_of, terse_date, writes_day_first
from doctally.text.ticks import tick_of
from doctally.text.words import STOP_WORDS, is_english

Kind = Literal["text", "amount", "date", "tick"]
Doubt = Literal["", "decimal mark", "order of day and month", "scale"]
MAX_TEXT = 1500  # characters; in more than this, a figure need not be the value
MAX_NOTE = 120  # characters; a longer line above a table is prose
_BLANK = re.compile(r"(?i)[\s\-−–—.?*]*|n/?a|n\.a\.|nil|none|tb[acd]|unknown")
_REMARK = re.compile(r"\s*\[[\w*†‡, ]{1,8}\]|[*†‡]+|(?<=[\w%€.])\s*\([^()]*\)$")
_BOUND = re.compile(r"(?i)(?:[<>≤≥]|\b(?:up to|over|under|above|below|than|at least|at most|from|m(?:ax|in)\.?))\s*$")
_RANGE_BEFORE = re.compile(r"\d\s?\w?\s?(?:[-–—/:x×]|to|and)\s?$")
_RANGE_AFTER = re.compile(r"\+|\s?(?:[-–—/:x×]|to )\s?\d")
_DAY_AND_MONTH = re.compile(r"(?<![\d/-])(\d\d?)[/-](?!\1\b)\d\d?\b")
_MONEY = re.compile(r"(?i)budget|cost|price|amount|value|revenue|sales|fund|spen[dt]|fee|profit|income|salar|worth|pay")
_CURRENCY = r"(?:[A-Z]{0,2}[$£€¥₹]|\b[A-Z]{3})"
_SCALE_FOR_ALL = re.compile(
    rf"(?:{_CURRENCY} in |\b[Ii]n |\(|^|[,:–-] )"
    rf"(?:{_CURRENCY} ?['’]?(?:000s?|[kKmM]n?|bn|thousands?|[mb]illions?)|['’]000s?"
    r"|(?i:thousands|[mb]illions|lakhs|crores)(?: of (?:\S+ )?(?:[Dd]ollars|[Ee]uros|[Pp]ounds|[A-Z]{3}))?)\b(?! of)"
)
_UNSCALED = re.compile(
    r"(?i)\b(?:per|number|no|id|code|notes?|rank|age|year|days|hours|percent\w*|margin|ratio|rate|score|price"
    r"|count|headcount|fte|employees|staff|stores|sites|units|quantity|qty)\b|#"
)
_UNSCALED_ROW = re.compile(
    r"(?i)\bheadcount\b|\bFTEs?\b|\b(?:number|no\.) of\b|\bper (?!annum|year|month)|%|\bpercent"
    r"|^(?:average |total )?employees$"
)
_NUMBERED_NAME = re.compile(r"(?!(?i:about|approx\w*|around|circa|ca|est\w*|total|only|net)\b)[A-Z][a-z]+\.? ?#?\d+\w?")
RATE = re.compile(r"(?i)(?: per | an? | ?/ ?)(hour|day|week|month|quarter|year|annum)\b")
_INSTALMENTS = re.compile(r"(?i)(?:(?<= year)|(?<= annum)),? or \S+ (?:per|a) (?:week|month|quarter)\b.*")
_AFTER_MONEY = STOP_WORDS | set("per each total net gross incl excl inc ex plus est only over max cash p pa".split())  # noqa: SIM905


class Convention(NamedTuple):
    """What a document's text shows of how it writes. None where it shows nothing."""

    comma_decimal: bool | None = None
    day_first: bool | None = None
    is_english: bool = True


@dataclass(frozen=True)
class Style:
    """How one column is written."""

    kind: Kind = "text"
    unit: str = ""  # of a figure that has none of its own
    factor: int = 1  # likewise, from a header such as "Cost ($ million)"
    comma_decimal: bool = False
    day_first: bool = False
    has_terse_dates: bool = False
    has_short_scales: bool = False  # "5m" is five million
    mil_is_thousand: bool = False  # as in Spanish and Portuguese
    doubt: Doubt = ""  # what nothing settles

    def other_way(self) -> "Style":
        """Return the style with its doubt settled the other way."""
        return replace(
            self,
            comma_decimal=self.comma_decimal != (self.doubt == "decimal mark"),
            day_first=self.day_first != (self.doubt == "order of day and month"),
            has_short_scales=self.has_short_scales != (self.doubt == "scale"),
        )


class Value(NamedTuple):
    text: str  # as it is printed
    amount: Amount | None = None  # only where the text is one amount, and all of it is understood
    period: Period | None = None
    tick: bool | None = None


def is_blank(text: str) -> bool:
    return bool(_BLANK.fullmatch(text))


def holds_money(header: str, style: Style) -> bool:
    return is_currency(style.unit) or bool(_MONEY.search(header)) or header.casefold() == "total"


def period_of_rate(text: str) -> str:
    """Return "month" for "$7,500 per month", and "" for an amount that is no rate."""
    return found[1].lower().replace("annum", "year") if (found := RATE.search(text)) else ""


def entries_of(cell: str) -> list[str]:
    """Split a cell into its entries, which reading has separated by semicolons."""
    return [entry for entry in cell.split("; ") if entry.strip()] or [cell]


def convention_of(text: str) -> Convention:
    """Find out how a text writes figures and dates.

    A bare "4.2" may be a section, so only figures with a unit or with thousands are evidence.
    """
    figures = (figure for line in text.splitlines() if re.search(r"\d[.,]\d", line) for figure in find_figures(line))
    telling = [figure for figure in figures if figure.unit or figure.scale or len(figure.digits) > 7]
    return Convention(_comma_decimal(telling), writes_day_first(text), is_english(text[:20_000]))


def scale_in(line: str) -> str:
    """Return the words by which a line such as "Figures in £000" gives the scale of a whole table."""
    found = _SCALE_FOR_ALL.search(line) if len(line) < MAX_NOTE else None
    return found[0] if found else ""


def style_of(header: str, cells: Sequence[str], convention: Convention, scale: str = "") -> Style:
    """Work out how a column is written. `scale` is what its table says for all of its columns."""
    cells = [cell[:MAX_TEXT] for cell in cells if not is_blank(cell)]
    figures = [figure for cell in cells for figure in find_figures(_REMARK.sub("", cell))]
    of_amounts, of_dates = _amount_style(header, figures, convention), _date_style(header, cells, convention)
    style = replace(of_amounts, day_first=of_dates.day_first, has_terse_dates=of_dates.has_terse_dates)
    values = [value_of(cell, style) for cell in cells]
    kind = _kind_of(header, values)
    units = {value.amount.unit for value in values if value.amount} - {""}
    # A column often has its sign on the first row only.
    unit = style.unit or (units.pop() if len(units) == 1 else "")
    style = replace(style, kind=kind, unit=unit, doubt=of_dates.doubt if kind == "date" else of_amounts.doubt)
    return _scaled(style, header, scale) if scale and kind == "amount" else style


def _scaled(style: Style, header: str, scale: str) -> Style:
    """Apply a table's scale to a column, unless that holds counts or rates, or has a scale or unit of its own."""
    has_other_unit = style.unit and not is_currency(style.unit)
    is_unscaled = _UNSCALED.search(header) and not re.search(
        r"(?i)cost|budget|revenue|sales|(?:last|this|prior) ", header
    )
    if style.factor > 1 or has_other_unit or is_unscaled or " per " in header.lower():
        return style
    unit, factor = _unit_in(scale)
    return replace(style, unit=style.unit or unit, factor=factor)


def style_in_row(name: str, style: Style) -> Style:
    """Return a column's style for one row, as its scale does not hold for "Headcount" or "Earnings per share"."""
    if style.factor == 1 or not _UNSCALED_ROW.search(name) or _unit_in(name)[1] > 1:
        return style
    unit = "%" if re.search("(?i)%|percent", name) else style.unit if " per " in name.lower() else ""
    return replace(style, unit=unit, factor=1)


@lru_cache(maxsize=50_000)  # a cell is read once for each set that its row is in
def value_of(text: str, style: Style) -> Value:
    bare = _REMARK.sub("", text[:MAX_TEXT]).strip()
    if style.has_terse_dates and (day := terse_date(bare, style.day_first)):
        return Value(text, period=Period(day, day))
    return Value(text, _amount_of(bare, style), period_of(_days_of(text, style)), tick_of(bare))


def _kind_of(header: str, values: Sequence[Value]) -> Kind:
    def most(count: int) -> bool:
        return count > 0.6 * len(values)

    short = [value for value in values if len(value.text) < 60]
    is_of_years = most(sum(bool(value.period) for value in short)) and not _MONEY.search(header)
    if is_of_years or most(sum(bool(value.period and not value.amount) for value in short)):
        return "date"
    if most(sum(bool(value.amount) and not _is_a_numbered_name(value) for value in values)):
        return "amount"
    return "tick" if most(sum(value.tick is not None for value in values)) else "text"


def _is_a_numbered_name(value: Value) -> bool:
    """Whether it is a name such as "Road 1", which has a number to compare by, but is no amount as "Rs 1" is."""
    return bool(_NUMBERED_NAME.fullmatch(value.text)) and not any(figure.unit for figure in find_figures(value.text))


def _days_of(text: str, style: Style) -> list[Day]:
    days = days_in(text[:MAX_TEXT], style.day_first)
    if not days and style.has_terse_dates:  # a range of them
        ends = [terse_date(end, style.day_first) for end in re.split(r" (?:-|to) | ?[–—] ?", text)]
        days = [*filter(None, ends)] if all(ends) else []
    return days


def _amount_of(text: str, style: Style) -> Amount | None:
    text = _INSTALMENTS.sub("", text)  # "£600 per year or £50 per month" is one price
    text = with_length_in_digits(text)
    figures = list(find_figures(text))
    priced = [figure for figure in figures if figure.unit]
    if len(priced or figures) != 1:
        return None
    (figure,) = priced or figures
    before, after = text[: figure.start], text[figure.end :]
    is_one_of_two = _RANGE_BEFORE.search(before) or _RANGE_AFTER.match(after)
    is_prose = not figure.unit and len(re.findall(r"[^\W\d]{2,}", before + after)) > 3
    number = number_of(figure.digits, style.comma_decimal)
    if is_one_of_two or is_prose or _BOUND.search(before) or number is None:
        return None
    word = next(iter(re.findall(r"^\s?(?:calendar (?=\w))?([^\W\d_][\w²³/]*)", after)), "")
    is_credit = figure.scale == "CR" and (figure.unit or style.unit) not in ("Rs", "₹")  # and no crore
    if is_credit or (figure.unit and _may_be_a_scale(word)):
        return None
    factor, unit = _factor_of(figure, style), figure.unit
    if figure.has_doubtful_scale and not style.has_short_scales:
        factor, unit = 1, figure.scale
    elif not unit and word and not re.fullmatch("st|nd|rd|th", word) and word.lower() not in _AFTER_MONEY:
        needs_no_plural = (len(word) < 4 and word != "day") or word.endswith("s")
        unit = word.lower() if needs_no_plural else f"{word.lower()}s"  # so that "1 day" adds up with "2 days"
        if is_currency(style.unit) and _may_be_a_scale(word):
            return None
    return Amount(number * factor * (-1 if figure.is_negative else 1), unit or style.unit)


def _factor_of(figure: Figure, style: Style) -> int:
    scale = figure.scale.lower()
    if not scale:
        return 1 if figure.unit == "%" else style.factor
    return 1000 if scale == "mil" and style.mil_is_thousand else locales.scales()[scale]


def _may_be_a_scale(word: str) -> bool:
    """Whether an unknown word may be a scale. In "$5 grand", the figure alone would be only a part of the amount."""
    return bool(word) and word.lower() not in _AFTER_MONEY and (len(word) <= 5 or "illi" in word)


def _amount_style(header: str, figures: Sequence[Figure], convention: Convention) -> Style:
    unit, factor = _unit_in(header)
    scales = {figure.scale.lower() for figure in figures} - {""}
    is_money = bool(unit.strip("%") or _MONEY.search(header) or any(one.unit.strip("%") for one in figures))
    short = [figure for figure in figures if figure.has_doubtful_scale]
    has_short_scales = is_money or any(one.scale and not one.has_doubtful_scale for one in figures)
    beside_large = bool(short) and not has_short_scales and any(len(one.digits) > 5 for one in figures if not one.scale)
    comma_decimal, is_settled = _decimal_mark(figures, is_money, convention)
    return Style(
        unit=unit,
        factor=factor,
        comma_decimal=comma_decimal,
        has_short_scales=has_short_scales or beside_large,
        mil_is_thousand=not convention.is_english or any(word.startswith(("millon", "milh")) for word in scales),
        doubt="decimal mark" if not is_settled else "scale" if beside_large else "",
    )


def _unit_in(header: str) -> tuple[str, int]:
    """Read the unit and the factor from a header such as "Cost ($ million)", "£'000" or "TEUR"."""
    header = re.sub(
        r"\b([TkM])(EUR|USD|CHF|SEK|NOK|DKK)\b", lambda found: f"{found[2]} {found[1].replace('T', 'k')}", header
    )
    tokens = re.findall(r"[A-Z]{0,2}[^\w\s()\[\]'’,./-]|[^\W\d_]+|(?<![\d,])000s?\b", header)
    # A word in capitals may only happen to be a currency's code, as "ALL" is.
    is_named = [len(token) > 1 and (not header.isupper() or f"({token}" in header) for token in tokens]
    signs = (currency_of(token, named) for token, named in zip(tokens, is_named))
    unit = next(filter(None, signs), "%" * ("%" in header))
    for token in map(str.lower, tokens):
        if token.startswith("000"):
            return unit, 1000
        is_clear = len(token) > 3 or unit.strip("%") or (_MONEY.search(header) and f"({token}" in header.lower())
        if token in locales.scales() and is_clear and token not in ("l", "b") and "per " not in header.lower():
            return unit, locales.scales()[token]
    return unit, 1


def _decimal_mark(figures: Sequence[Figure], is_money: bool, convention: Convention) -> tuple[bool, bool]:
    """Return whether the decimal mark is a comma, and whether that is sure.

    It only matters for figures like "1.200".
    """
    doubtful = [figure for figure in figures if figure.is_doubtful]
    if (shown := _comma_decimal(figures)) is not None:
        return shown, True
    dotted = [figure for figure in doubtful if "." in figure.digits]
    if not dotted:
        if convention.comma_decimal is None or not doubtful:
            return not convention.is_english, convention.is_english or not doubtful
        # Money has two decimals, so "1,200" is thousands even where the rest is written the other way.
        is_thousands = is_money and not any(figure.scale for figure in doubtful)
        return convention.comma_decimal and not is_thousands, not (convention.comma_decimal and is_thousands)
    if len(dotted) < len(doubtful):
        return bool(convention.comma_decimal), False
    may_be_thousands = not any(one.scale or one.unit == "%" or locales.has_three_decimals(one.unit) for one in dotted)
    if is_money and may_be_thousands and any(figure.digits.endswith("00") for figure in dotted):
        return True, convention.comma_decimal is not False and not any(one.unit in ("$", "£") for one in dotted)
    if convention.comma_decimal is not None:
        return convention.comma_decimal, True
    is_likely = may_be_thousands and (not convention.is_english or any(figure.unit == "€" for figure in dotted))
    return is_likely, not may_be_thousands


def _comma_decimal(figures: Sequence[Figure]) -> bool | None:
    votes = Counter(figure.has_comma_decimal for figure in figures)
    return None if votes[True] == votes[False] else votes[True] > votes[False]


def _date_style(header: str, cells: Sequence[str], convention: Convention) -> Style:
    shown = column_writes_day_first(cells)
    shown = convention.day_first if shown is None else shown
    day_first = not convention.is_english if shown is None else shown
    terse = [terse_date(_REMARK.sub("", cell).strip(), day_first) for cell in cells]
    dated = sum(bool(day or days_in(cell)) for day, cell in zip(terse, cells))
    is_numbering = re.search(r"(?i)version|release|section|clause|\bno\b|number|\bid\b|score|ratio|season", header)
    are_seasons = all(re.fullmatch(r"\d{4}[/-]\d\d", cell) and int(cell[2:4]) + 1 == int(cell[5:]) for cell in cells)
    are_no_dates = is_numbering or are_seasons or _MONEY.fullmatch(header)
    has_terse = any(terse) and dated >= 0.8 * len(cells) and not are_no_dates
    is_doubtful = shown is None and any(map(_DAY_AND_MONTH.search, cells))
    return Style(day_first=day_first, has_terse_dates=has_terse, doubt="order of day and month" if is_doubtful else "")
