"""Figures in text, each with its sign, currency and scale."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from doctally.text import locales
from doctally.text.dates import find_dates

NUMBER_WORDS = {
    word: value
    for value, word in enumerate(
        """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
        seventeen eighteen nineteen twenty""".split()  # noqa: SIM905
    )
}
TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
_LENGTH_IN_WORDS = re.compile(
    rf"""(?aix) ^(?P<number> (?:{"|".join(TENS)})(?:[ -](?:{"|".join(list(NUMBER_WORDS)[1:10])}))?
    | {"|".join(NUMBER_WORDS)} ) (?:\ \(\d+\))?
    (?=\ (?:(?:calendar|working|business)\ )?(?:day|week|month|year)s?
    (?:['’]s?)? (?:\.?$ | \ (?:written|prior|notice|from|after|before|in)\b))"""
)
DAYS_IN = {"days": Decimal(1), "weeks": Decimal(7), "months": Decimal(365) / 12, "years": Decimal(365)}
SHORT_SCALES = ("m", "mm", "b", "l", "mi", "md", "bi", "cr", "tn")  # without a currency these may be metres or litres
_MINUS = "-−–—‐‑‒"
_SYMBOL = r"$¢£¥\u20a0-\u20bf฿￥元"
_SIGN = rf"[A-Z]{{0,3}}[{_SYMBOL}](?:[A-Z]{{2}})?|[^\W\d_]{{1,7}}"
_DIGITS = re.compile(
    r"(?<![\d/])(?<!\d[.,:])"
    r"(?:[1-9]\d{0,2}(?:[ '’\u202f\xa0\u2009]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)"
)
_SIGNS_BEFORE = [
    re.compile(rf"(?<![^\W_]){sign}\s?(?P<inner>[{_MINUS}(]\s?)?$")
    for sign in (r"(?P<sign>[^\W\d_]{1,5})\.?(?:\s?[$])?", rf"(?P<sign>[A-Z]{{0,3}}[{_SYMBOL}])")
]
_MINUS_BEFORE = re.compile(rf"(?:^[{_MINUS}]\s?|(?<![\w%)])(?<![\d%] )(?<!\d[kKmM] )[{_MINUS}])$")
_NO_CENTS = re.compile(rf"[.,][{_MINUS}]{{1,2}}|/-")  # as in "1.200,–"
_WORD_AFTER = re.compile(r"\s?([^\W\d_]+)(?![\w²³])(?:\.(?=\s?\S|$))?")
_UNIT_AFTER = re.compile(rf"\s?(?:de |d')?(?P<sign>%|per ?cent|{_SIGN})(?![\w])")
_GROUPED = re.compile(r"\d+|[1-9]\d{0,2}(?:\D\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}")
_DOUBTFUL = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


class Amount(NamedTuple):
    value: Decimal
    unit: str = ""  # a currency, "%", a word such as "kg", or ""

    @property
    def is_money(self) -> bool:
        return is_currency(self.unit)

    def __str__(self) -> str:
        unit, per, period = self.unit.partition(" per ")
        if per:
            return f"{Amount(self.value, unit)} per {period}"
        whole, _, decimals = f"{abs(self.value):,.4f}".partition(".")
        decimals = decimals.rstrip("0")
        figure = f"{whole}.{decimals.ljust(2 * self.is_money, '0')}" if decimals else whole
        minus = "-" * (self.value < 0)
        if self.is_money:
            return f"{minus}{self.unit}{' ' * self.unit.isalpha()}{figure}"
        return f"{minus}{figure}{' ' * (self.unit not in ('', '%'))}{self.unit}"


class Figure(NamedTuple):
    """An amount as it is written. What "1.200" or "5m" means is still open."""

    start: int
    end: int
    digits: str
    is_negative: bool
    unit: str
    scale: str  # the word, as it is written

    @property
    def is_doubtful(self) -> bool:
        """Whether its only comma or point could mark either thousands or decimals, as in "1.200"."""
        return bool(_DOUBTFUL.fullmatch(self.digits))

    @property
    def has_comma_decimal(self) -> bool | None:
        """Whether its writer marks decimals with a comma. None where the figure does not show that."""
        marks = re.findall("[.,]", self.digits)
        if not marks or self.is_doubtful or number_of(self.digits) is None:
            return None
        return (marks[-1] == ",") == (marks.count(marks[-1]) == 1)

    @property
    def has_doubtful_scale(self) -> bool:
        return self.scale.lower() in SHORT_SCALES and self.scale != "M" and self.unit in ("", "%")

    def amount(self, comma_decimal: bool = False) -> Amount | None:
        """Read it with nothing else to go by, so that "5 m" is five metres and not five million."""
        if (number := number_of(self.digits, comma_decimal)) is None:
            return None
        factor = 1 if self.has_doubtful_scale else locales.scales().get(self.scale.lower(), 1)
        return Amount(number * factor * (-1 if self.is_negative else 1), self.unit)


def number_of(digits: str, comma_decimal: bool = False) -> Decimal | None:
    """Read digits such as "1,234.5", "1.234,5", "1 234,5" or "12,34,567". Return None for "1.2.3" or "19, 20"."""
    marks = re.findall("[.,]", digits)
    whole, decimals = digits, ""
    is_decimal = marks and marks.count(marks[-1]) == 1
    if is_decimal and not (_DOUBTFUL.fullmatch(digits) and (marks[-1] == ",") != comma_decimal):
        whole, _, decimals = digits.rpartition(marks[-1])
    if (whole and not _GROUPED.fullmatch(whole)) or not re.fullmatch(r"\d*", decimals) or not (whole or decimals):
        return None
    return Decimal(re.sub(r"\D", "", whole) + "." + decimals)


def with_length_in_digits(text: str) -> str:
    """Turn "Three months' notice" into "3 months' notice". A name such as "One day workshop" stays as it is."""

    def digits(found: re.Match[str]) -> str:
        return str(sum((NUMBER_WORDS | TENS)[word] for word in re.split("[ -]", found["number"].lower())))

    return _LENGTH_IN_WORDS.sub(digits, text)


def find_figures(text: str) -> Iterator[Figure]:
    """Yield the figures of a text, except those inside dates and codes such as "AB12"."""
    dates = list(find_dates(text))
    for digits in _DIGITS.finditer(text):
        if not any(date.start <= digits.start() < date.end for date in dates) and (figure := _figure_at(digits)):
            yield figure


def amounts_in(text: str, comma_decimal: bool = False) -> list[Amount]:
    return [*filter(None, (figure.amount(comma_decimal) for figure in find_figures(text)))]


def _figure_at(digits: re.Match[str]) -> Figure | None:
    text, (start, end) = digits.string, digits.span()
    if no_cents := _NO_CENTS.match(text, end):
        end = no_cents.end()
    scale = ""
    word = _WORD_AFTER.match(text, end)
    if word and word[1].lower() in locales.scales():
        scale, end = word[1], word.end()
    is_substantial = bool(scale) or len(digits[0]) > 2
    unit, inner = "", ""
    signs = filter(None, (pattern.search(text, max(start - 12, 0), start) for pattern in _SIGNS_BEFORE))
    if before := next((sign for sign in signs if currency_of(sign["sign"], is_substantial)), None):
        start, unit, inner = before.start(), currency_of(before["sign"]), (before["inner"] or "").strip()
    elif text[start - 1 : start].isalpha() or re.search(r"[^\W\d]-$", text[max(start - 2, 0) : start]):
        return None
    after = _UNIT_AFTER.match(text, end)
    if after and (sign := _unit_after(after["sign"], is_substantial)):
        unit, end = sign if unit in ("", "$") else unit, after.end()
    minus = _MINUS_BEFORE.search(text, max(start - 4, 0), start)
    start = minus.start() if minus else start
    figure = Figure(start, end, digits[0], bool(minus) or inner not in ("", "("), unit, scale)
    return _with_accounting_minus(figure, text, opens_bracket=inner == "(")


def _with_accounting_minus(figure: Figure, text: str, opens_bracket: bool) -> Figure:
    """Take brackets or a trailing dash for a minus, but only around a whole cell, and never in a sentence."""
    before, after = text[: figure.start].strip(), text[figure.end :].strip()
    closing = re.fullmatch(rf"(?:(\))|[{_MINUS}])\s?(%|{_SIGN})?", after)
    if not closing or before != ("(" if closing[1] and not opens_bracket else ""):
        return figure
    unit = figure.unit or _unit_after(closing[2] or "", is_substantial=True)
    return figure._replace(start=0, end=len(text), is_negative=True, unit=unit)


def is_currency(unit: str) -> bool:
    return unit in locales.currencies() or unit.endswith("$")


def currency_of(written: str, is_substantial: bool = True) -> str:
    """Return the usual sign of a currency as it is written, or "" if it is none.

    "R7" and "TOP 10" are no money, so most codes of letters count only beside a figure that `is_substantial`.
    """
    sign = locales.currencies().get(written, written if written.endswith("$") else "")
    is_plain = not written.isalpha() or not sign.isalpha() or written in ("Rs", "RM", "CHF", "kr") or written.islower()
    return sign if is_plain or is_substantial else ""


def _unit_after(written: str, is_substantial: bool) -> str:
    if written.startswith(("%", "per")) and written != "per":
        return "%" if re.fullmatch("%|per ?cent", written) else ""
    return "" if len(written) == 1 and written.isalpha() else currency_of(written, is_substantial)
