"""Signs of structure in the wording of a line: markers, labels, captions, numbers."""

import re
from decimal import Decimal
from functools import lru_cache

from doctally.text.amounts import Figure, find_figures, number_of
from doctally.text.dates import find_dates, terse_date

BULLETS = "•◦▪▫■□●○◆◇♦❖►▶▸▹‣⁃∙·✓✔✗✘☐☑☒➢➤➔→⇒⮚⮞★☆❑❏◼◻⚫※"
_ROMAN = r"(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})"
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN_VALUES = {"x" * (value // 10) + _ROMAN_UNITS[value % 10]: value for value in range(1, 40)}
_ORDINAL = rf"(?:\d{{1,4}}|[a-zA-Z]|{_ROMAN}|{_ROMAN.upper()})"
_MARKER = re.compile(
    rf"""[{BULLETS}]
    | (?: [-–—*»] | −(?=\s+[^\W\d]|$) | \+(?=\s+[A-Z][A-Za-z]|$)
        | o(?=\s+[A-Z0-9])
        | \({_ORDINAL}\)
        | (?!(?:19|20)\d\d){_ORDINAL}(?:\.?\)|\.)
        | \d{{1,2}}-(?=\s+[A-Z])
        | \d{{1,2}}(?:\.\d{{1,2}}){{1,4}}(?:[.)]|(?=\s+["“‘]?[^\Wa-z\d]|$))
        | \d{{1,2}}\.[a-zA-Z]\.?(?!\s+[a-z])
        | \[(?:\d{{1,4}}|[A-Z][A-Za-z+]{{1,7}}\d\d[a-z]?)\](?!\s+[a-z]+\s[a-z])
      )(?=\s|$)
    | (?: \d{{1,3}}[.)] | \(?(?:[a-z]|{_ROMAN})\) | \(\d\d?\) )(?=[A-Z][a-z])
    | -(?=[A-Z][A-Za-z]{{2}})
    | (?:[一二三四五六七八九十]{{1,3}}|\d{{1,3}})、 | （[一二三四五六七八九十\d]{{1,3}}）""",
    re.VERBOSE,
)
_LABEL = re.compile(r"([^\W\da-z_][^:：.!?;,]{0,48}?(?:\.[^:：.!?;,]{0,12})?)\s?(?::(?:\s+|$)|：)")
_CAPTION = re.compile(
    r"(?i:(?P<table>table|tab\.|tabelle|tableau|tabla|cuadro|表)"
    r"|figure|fig\.?|chart|diagram|listing|algorithm|abbildung|abb\.|figura|图|図)"
    r"\s?(?:[A-Z]?\d+(?:[.-]\d+)*[a-z]?|[IVX]+)(?:\s*[:.|–—-]|\s+(?=[^\Wa-z])|$)"
)
MAX_FIGURE_LENGTH = 40
# The commonest figures, known at a glance. Also several in a row, from cells that stand too close to be parted.
_PLAIN_FIGURE = re.compile(r"[$€£]?(\d[\d.,'’ ]*)%?")
_SHORT_WITH_DIGITS = re.compile(r"(?:[^\d\s]+\s){0,2}[^\d\s]*\d\S*(?:\s\S+){0,5}")
_AROUND_NUMBER = re.compile(r"^[\[<>~±+]\s?|(?: \[\w+\]|[\]*†‡]+|(?<=\d)p)$")  # "p" is for pence
_TIME = re.compile(r"\d{1,2}[:.]\d\d\b.*")
_TOTAL = re.compile(
    r"(?i)(?:(?:grand|sub)[ -]?)?total[se]?\b|.{0,40}\b(?:sub-?)?totals?:?$|sum(?:ma)?:?$"
    r"|summe\b|(?:ins)?gesamt|totaal\b|合计|总计|合計"
)
_COMPANY = re.compile(r"\s(?i:ltd|limited|inc|llc|llp|plc|gmbh|corp|pty)\.?$|\s(?:S\.?A|AG|SE|[BN]\.?V|Co)\.?$")
_MARK_IN_CELL = re.compile(
    r"""(?: (?<=[^\s;])\ \[(?:\d{1,3}(?:[,–-]\d{1,3})*|[a-wyz]|[*†‡§]+)\]
        | (?<=[^\W\d_]{3})\*+ | (?<=[\w.)])[†‡]+
        | (?:(?<=[a-z]{4})|(?<=Ltd)|(?<=[\d.,]{4}))[⁰¹²³⁴-⁹]+
      )+(?=;|$)""",
    re.VERBOSE,
)
_DIVISION = re.compile(
    r"(?i:(part|chapter|article|section|annex|appendix|exhibit|schedule|attachment))\s+"
    r"(?:\d+(?:\.\d+)*[A-Z]?|[IVXL]+|[A-Z])\b(?=\s*(?:$|[:.–—-]|[A-Z(]))"
)
REFERENCES = re.compile(
    r"(?i)(?:\w+ )?(?:references|bibliography|works cited|literature cited|literatur(?:verzeichnis)?"
    r"|bibliographie|références|referencias|bibliografía|参考文献):?"
)
CONTENTS = re.compile(
    r"(?i)(?:(?:table of )?contents?|index|list of (?:figures|tables)|inhalt(?:sverzeichnis)?|sommaire"
    r"|table des matières|índice|contenido|目\s*录|目\s*次):?"
)
NOTE_MARK = re.compile(r"\d{1,3}(?:[,–-]\d{1,3})*,?\)?[*†‡]?|[a-z]|[*†‡§]+")
_POWER_BASE = re.compile(r"(?:^|[\W\d])(?:[kcdm]?m|ft|[a-zR])$|[×x*·]\s?10$")
_SUPERSCRIPTS = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")
_CONNECTOR = re.compile(r"(?:[,&/(–—-]|\b(?i:an|and|as|at|by|for|from|in|into|of|on|or|the|to|via|with)|\ba)$")
_SENTENCE_END = re.compile(r"""[.!?:。！？：]["'”’)\]]*(?: \[[\d,*†]+\])?$""")


def marker_of(text: str) -> str:
    """The bullet or number that opens the text, or ""."""
    found = _MARKER.match(text)
    return found[0] if found else ""


def is_bullet(marker: str) -> bool:
    return len(marker) == 1 and not marker.isdigit()


def marker_family(marker: str) -> str:
    """The shape that a list's markers share: "(b)" and "(c)" give "(a)", "2.1" gives "1.1"."""
    if is_bullet(marker):
        return marker
    shape = re.sub(r"\d+(?:–\d+)?", "1", marker)
    if shape.startswith("["):
        return "[1]"
    shape = re.sub(r"[a-z]+", lambda run: "i" if re.fullmatch(_ROMAN, run[0]) else "a", shape)
    shape = re.sub(r"[A-Z]+", lambda run: "I" if re.fullmatch(_ROMAN.upper(), run[0]) else "A", shape)
    return re.sub("[一二三四五六七八九十]+", "一", shape).rstrip(".")


def counter_values(counter: str) -> dict[str, int]:
    """Return what a list's counter is worth in each way of counting: "i" gives {"a": 9, "i": 1}."""
    if counter.isdecimal():
        return {"1": int(counter)}
    values = {"a": ord(counter.lower()) - ord("a") + 1} if len(counter) == 1 else {}
    if counter.lower() in _ROMAN_VALUES:
        values["i"] = _ROMAN_VALUES[counter.lower()]
    return {way if counter.islower() else way.upper(): value for way, value in values.items()}


def label_of(text: str) -> str:
    """The label of "Label: value", or "". A clause that happens to end in a colon is no label."""
    found = _LABEL.match(text)
    if not found:
        return ""
    words = found[1].split()
    if {"–", "—", "-"} & set(words[:-1]) and not re.search(r"\d", found[1]):
        return ""  # "Old Mill – Status: open" has a name first
    return found[1] if len(words) <= 3 or (len(words) <= 6 and is_title_case(found[1])) else ""


def division_of(text: str) -> str:
    """Return "article" for "Article IV. Dues", and likewise for chapters, annexes and the rest; otherwise ""."""
    found = _DIVISION.match(text)
    return found[1].lower() if found else ""


def is_title_case(text: str) -> bool:
    words = [word for word in re.findall(r"[^\W\d_][\w'’]*", text) if len(word) > 3]
    return text[:1].upper() == text[:1] and sum(word[0].isupper() for word in words) >= 0.75 * len(words)


def is_caption(text: str) -> bool:
    return bool(_CAPTION.match(text))


def is_table_caption(text: str) -> bool:
    found = _CAPTION.match(text)
    return bool(found and found["table"])


def is_number(text: str) -> bool:
    """Whether the text is one figure, with any sign, currency and scale."""
    return len(text) < MAX_FIGURE_LENGTH and bool(_PLAIN_FIGURE.fullmatch(text) or _sole_figure(text))


def amount_of(text: str) -> Decimal | None:
    """Return the amount in a cell that is one figure, to see whether a column adds up.

    "1.200" and "1,200" are both read as twelve hundred.
    """
    if plain := _PLAIN_FIGURE.fullmatch(text):
        return number_of(plain[1], comma_decimal="." in text)
    figure = _sole_figure(text) if len(text) < MAX_FIGURE_LENGTH else None
    amount = figure and figure.amount(comma_decimal="." in figure.digits)
    return amount.value if amount else None


@lru_cache(maxsize=20_000)
def _sole_figure(text: str) -> Figure | None:
    if not _SHORT_WITH_DIGITS.fullmatch(text):
        return None
    bare = _AROUND_NUMBER.sub("", text)
    return next((figure for figure in find_figures(bare) if bare[figure.end :] in ("", ".") and not figure.start), None)


@lru_cache(maxsize=20_000)
def is_date(text: str) -> bool:
    """Whether the text is one day of one year. "March 2026" and "4 May" head columns as often as they fill them."""
    if len(text) >= MAX_FIGURE_LENGTH or not _SHORT_WITH_DIGITS.fullmatch(text) or text.isdigit():
        return False
    whole = (found.day for found in find_dates(text) if (found.start, found.end) == (0, len(text)))
    day = next(whole, None) or terse_date(text, day_first=True)
    return bool(day and day.year and day.day)


def is_figure(text: str) -> bool:
    """Whether the text is a number, a date or a time. A bare year is not, as it may just as well be a header."""
    is_typed = is_number(text) or bool(_TIME.fullmatch(text)) or is_date(text)
    return is_typed and not re.fullmatch(r"(19|20)\d\d\D*|\d\d?,", text)


def may_head_column(text: str) -> bool:
    """Whether the text could be a column's header: words, or a date that is spelled out, as in accounts."""
    return not is_figure(text) or (is_date(text) and any(map(str.isalpha, text)))


def ends_as_company(text: str) -> bool:
    return bool(_COMPANY.search(text[-12:]))


def without_marks(cell: str) -> str:
    """Return the cell without the footnote marks at the end of its entries. "A*" and "m²" are left as they are."""
    may_have_some = not cell.isascii() or "[" in cell or cell.find("*") > 0
    return _MARK_IN_CELL.sub("", cell) if may_have_some else cell


def is_total(text: str) -> bool:
    return bool(_TOTAL.match(text))


def what_is_totalled(label: str) -> str:
    """Return "roads" for "Total Roads" and for "Roads subtotal"."""
    return re.sub(r"(?:sub-?)?totals?(?: for)?", "", label.casefold()).strip(" :,–-")


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-24:]))


def ends_open(text: str) -> bool:
    """Whether the text stops where no phrase can: on a comma, a dash, "and", "of"."""
    return bool(_CONNECTOR.search(text[-12:]))


def lowered(raised: str, before: str) -> str:
    """Return superscript text as it should stand in a plain line: "m²" or "1,200 [2]", and never "1,2002"."""
    is_power = raised.isdecimal() and _POWER_BASE.search(before[-8:]) and before[:1] not in "$€£"  # "$2m" is no length
    if is_power or re.fullmatch(r"[-−+]\d+", raised):
        return raised.translate(_SUPERSCRIPTS)
    ordinal = raised in ("e", "o", "a") and before[-1:].isdigit()
    return f" [{raised.rstrip(',)')}]" if NOTE_MARK.fullmatch(raised) and not ordinal else raised
