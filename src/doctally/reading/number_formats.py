"""A spreadsheet's value as its cell shows it, but with the digits that a total needs, and with only one meaning."""

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from doctally.text.dates import MONTHS

MAX_DECIMALS = 6  # beyond those shown, and after the zeros of a small number
_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|(?i:general)|[0#?.][0#?,.]*(?:[eE][+-]0+|\s[#?]+/[#?\d]+)?|.')
_MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_MAY_BE_DECIMALS = re.compile(r"\d+,\d{3}")


def shown(value: object, code: str, commas_are_clear: bool = True) -> str:
    """Return a cell's value as text, by its number format `code`.

    `commas_are_clear` is false where "1,200" could be taken for 1.2.
    """
    if value is None or code == ";;;":
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(Decimal(f"{value:.15g}" if isinstance(value, float) else value), code, commas_are_clear)
    if isinstance(value, date):
        return _date(value, "".join(token for token in _sections(code)[0] if len(token) == 1).lower())
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * bool(seconds)
    return _time(value) if isinstance(value, time) else str(value)


def _sections(code: str) -> list[list[str]]:
    """The tokens for positive numbers, then those for negative ones and for zero."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _number(number: Decimal, code: str, commas_are_clear: bool) -> str:
    """Format a number. A negative one always gets a minus, as its format may only colour it."""
    sections = _sections(code)
    section = sections[min(0 if number > 0 else 1 if number < 0 else 2, len(sections) - 1)]
    if len(sections) > 2 and not any(map(_is_digits, section)) and any(map(str.isalpha, word := _literal(section))):
        return word  # as in "Yes";;"No"
    has_conditions = re.search(r"\[[<>=]", code)  # they choose a scale by size, so the full number is given
    tokens = ["General"] if has_conditions or not any(map(_is_digits, sections[0])) else sections[0]
    places = [at for at, token in enumerate(tokens) if _is_digits(token)]
    if len(places) > 1 and number == int(number) >= 0:
        return _in_pattern(str(int(number)), tokens)
    pattern = tokens[places[0]]
    scale = Decimal(100) ** tokens.count("%") / 1000 ** (len(pattern) - len(pattern.rstrip(",")))
    digits = _digits(abs(number) * scale, "" if re.search("[eE/]", pattern) else pattern.rstrip(","))
    digits += ".00" if _MAY_BE_DECIMALS.fullmatch(digits) and not commas_are_clear else ""
    return "-" * (number < 0) + f"{_literal(tokens[: places[0]])}{digits}{_literal(tokens[places[-1] + 1 :])}".strip()


def _digits(number: Decimal, pattern: str) -> str:
    before, _, after = pattern.partition(".")
    precision = max(len(after), MAX_DECIMALS - min(number.adjusted() + 1, 0))
    whole, _, decimals = format(number, f"{',' * (',' in before)}.{precision}f").partition(".")
    decimals = decimals.rstrip("0").ljust(after.count("0"), "0")
    digits = whole.zfill(before.count("0")) + f".{decimals}" * bool(decimals)
    return digits + "0" if _MAY_BE_THOUSANDS.fullmatch(digits) else digits


def _in_pattern(digits: str, tokens: list[str]) -> str:
    """Set the digits into a pattern such as 000-0000, as for codes and telephone numbers."""
    text = ""
    for token in reversed(tokens):
        if _is_digits(token):
            text, digits = digits[-len(token) :].zfill(token.count("0")) + text, digits[: -len(token)]
        else:
            text = _literal([token]) + text
    return digits + text


def _is_digits(token: str) -> bool:
    return (token[0] in "0#?." and token != ".") or token.lower() == "general"


def _literal(tokens: list[str]) -> str:
    """Return the text that these tokens print, without colours and padding. "[$€-407]" prints "€"."""
    return "".join(re.sub(r'^\[\$([^\]-]*).*|^[\[_*@].*|^\\|"', r"\1", token) for token in tokens)


def _date(value: date, letters: str) -> str:
    """The year comes first, so that the day and the month cannot be swapped."""
    if "y" in letters and "d" not in letters:
        return f"{MONTHS[value.month - 1]} {value.year}" if "m" in letters else str(value.year)
    day = value.isoformat()[:10]
    has_time = isinstance(value, datetime) and "h" in letters and value.time() != time()
    return f"{day} {_time(value.time())}" if isinstance(value, datetime) and has_time else day


def _time(value: time) -> str:
    return value.isoformat("seconds" if value.second else "minutes")
