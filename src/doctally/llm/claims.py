"""Find the numbers, dates and names of a sentence that its passages do not hold."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby

from doctally.models.loading import Models
from doctally.text.amounts import NUMBER_WORDS, TENS, Amount, Figure, amounts_in, find_figures
from doctally.text.dates import MONTHS, Day, find_dates
from doctally.text.words import FOREIGN_WORDS, STOP_WORDS, UNSPACED, fold, is_english, keywords, stem, words

NAME_SPREAD = 3  # words; "Okafor, Dr James" still is James Okafor
_SPELT = re.compile(
    rf"(?i)\b(?:({'|'.join(TENS)})(?:[ -]({'|'.join(list(NUMBER_WORDS)[1:10])}))?|({'|'.join(NUMBER_WORDS)}))"
    r"( hundred)?\b"
)
_SCALE_SIGNS = {
    10**3: r"thousand|000s?\)|['’$£€]000|[$£€(]k\b",
    10**6: r"million|[$£€(]m\b",
    10**9: r"billion|[$£€(]bn\b",
}
_ADDRESS = re.compile(r"(?:https?://|www\.|[\w.+-]+@)[^\s<>\"]*[\w/]")
_MEASURE = re.compile(
    r"(?i)(\d[\d.,]*)\)?[ -](?:\w+ )??(second|minute|hour|day|week|month|year|mile|km|kg|ton|pound|gram|feet|acre)s?\b"
)
_WORD = re.compile(r"[^\W\d_]+|[^\s\w-]|\d+")
_CALENDAR = {*map(str.lower, MONTHS), "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
_NO_NAMES = STOP_WORDS | FOREIGN_WORDS | {"mr", "mrs", "ms", "dr", "prof"}


def unsupported(claim: str, evidence: str, models: Models, english: bool = True) -> list[str]:
    """Return the figures, dates, addresses and names of a claim that the evidence lacks, as the claim writes them.

    `english` is False where the whole answer is in another language, which a short sentence may not show.
    """
    claim = re.sub(r"^\W*\d{1,2}[.)] ", "", claim)  # the model's own numbering
    missing = [address for address in _ADDRESS.findall(claim) if address.lower() not in evidence.lower()]
    claim = _ADDRESS.sub(";", claim)
    dates = list(find_dates(claim))
    missing += [claim[start:end] for start, end, _ in dates if not _holds_date(claim[start:end], evidence)]
    for start, end, _ in dates:
        claim = claim[:start] + ";" * (end - start) + claim[end:]
    spelt = {_in_digits(found[0]): found[0] for found in _SPELT.finditer(claim)}
    figures = [spelt.get(figure, figure) for figure in _figures(claim, evidence)]
    names = _names(_without_figures(_with_english_scales(claim), "0"), evidence, models, english and is_english(claim))
    return [*missing, *figures, *_in_other_units(claim, evidence), *names]


def states_count(answer: str, quote: str) -> bool:
    """Whether the quote has one of the answer's figures, together with the things that the figure counts."""
    held, is_translated = terms_of(quote), not is_comparable(answer, quote)
    for figure in find_figures(text := _in_digits(re.sub(r"\[\d+\]", "", answer))):
        things = terms_of(" ".join(re.split(r"[.,;:(]", text[figure.end :])[0].split()[:3]))
        if terms_of(text[figure.start : figure.end]) <= held and (is_translated or not things or things & held):
            return True
    return False


def _in_other_units(claim: str, evidence: str) -> list[str]:
    """Find measures whose figure is in the evidence with another unit, as when "30 days" became "30 weeks"."""
    known = {(figure, unit.lower()) for figure, unit in _MEASURE.findall(_in_digits(evidence))}
    return [
        measure[0]
        for measure in _MEASURE.finditer(_in_digits(claim))
        if (measure[1], measure[2].lower()) not in known and any(figure == measure[1] for figure, _ in known)
    ]


def is_comparable(one: str, other: str) -> bool:
    """Whether the two can be compared by their words, which a translation does not keep."""
    return is_english(one) and is_english(other)


def terms_of(text: str) -> set[str]:
    """Return the keywords and figures of a text, in which "1.2 million" and "1,200,000" are the same."""
    text = _in_digits(text)
    values = {f"{abs(amount.value).normalize():f}" for amount in amounts_in(text)}
    return {*keywords(_without_figures(text)), *values}


def has_figure(text: str) -> bool:
    return bool(re.search(r"\d", text) or _SPELT.search(text))


def _holds_date(written: str, evidence: str) -> bool:
    known = {found.day for order in (True, False) for found in find_dates(evidence, order)}
    figures = set(re.findall(r"\d+", evidence))
    if not is_english(evidence) and figures.issuperset(re.findall(r"\d+", written)):
        return True  # its months have other names

    def is_known(day: Day) -> bool:
        years = (0, day.year) if str(day.year) in figures else (day.year,)
        return any(o.month == day.month and day.day in (0, o.day) and (not day.year or o.year in years) for o in known)

    return any(all(is_known(found.day) for found in find_dates(written, order)) for order in (True, False))


def _figures(claim: str, evidence: str) -> Iterator[str]:
    evidence = _in_digits(evidence)
    # "One of them" and "no one" state no figure.
    claim = _in_digits(re.sub(r"(?i)\bone\b(?<!-one)(?! (?:hundred|thousand|\willion))", "a", claim))
    codes = {int(digits) for digits in re.findall(r"\d{1,30}", _without_figures(evidence))}
    known = [amount for figure in find_figures(evidence) for amount in _readings(figure)]
    known += [Amount(Decimal(code), "") for code in codes]
    scales = [scale for scale, sign in _SCALE_SIGNS.items() if re.search(sign, _without_figures(evidence), re.I)]

    def is_known(claimed: Amount) -> bool:
        """A table may give its unit and scale only once, at its head."""
        alike = (
            amount for amount in known if not (amount.unit and claimed.unit) or amount.unit[-1] == claimed.unit[-1]
        )
        return any(abs(amount.value) * scale == abs(claimed.value) for amount in alike for scale in (1, *scales))

    for figure in find_figures(claim):
        if (readings := _readings(figure)) and not any(map(is_known, readings)):
            yield claim[figure.start : figure.end].strip("()").removesuffix(".")
    digits = {int(digits) for digits in re.findall(r"\d{1,30}", evidence)}
    for code in re.findall(r"[\w./]*\d[\w./]*", _without_figures(claim)):  # "Q3", "v2"
        if not digits.issuperset(map(int, re.findall(r"\d{1,30}", code))):
            yield code.strip("./")


def _readings(figure: Figure) -> set[Amount]:
    """Return the amounts that a figure may mean: "1.200" is either 1.2 or 1,200."""
    return {*filter(None, map(figure.amount, (False, True)))}


def _without_figures(text: str, instead: str = " ") -> str:
    for figure in reversed([figure for figure in find_figures(text) if figure.amount()]):
        text = text[: figure.start] + instead + text[figure.end :]
    return text


def _in_digits(text: str) -> str:
    def number(found: re.Match[str]) -> str:
        value = TENS.get((found[1] or "").lower(), 0) + NUMBER_WORDS.get((found[2] or found[3] or "").lower(), 0)
        return str(value * (100 if found[4] else 1))

    return _with_english_scales(_SPELT.sub(number, text))


def _with_english_scales(text: str) -> str:
    text = re.sub(
        r"(\d+(?:\.\d+)?)([万亿億])", lambda n: f"{Decimal(n[1]) * (10**4 if n[2] == '万' else 10**8):f}", text
    )
    text = re.sub(f"([{UNSPACED}]+)", r" \1 ", text)
    text = re.sub(r"(?i)(?<=\d )(?:milliard|mrd)\w*", "billion", text)
    return re.sub(r"(?i)(?<=\d )mil(?:li|l|i|h|j)(?:[oóõ]|ão)\w*", "million", text)


def _names(claim: str, evidence: str, models: Models, english: bool) -> Iterator[str]:
    held = [stem(word) for word in words(evidence)]
    for run in _capitalised(claim, models, english):
        terms = [stem(fold(word)) for word in run]
        absent = [w for w, t in zip(run, terms) if t not in held and not (w.lower() in _CALENDAR and t[:3] in held)]
        # One person's first name and another's last are both there, and name nobody.
        is_person = len(run) in (2, 3) and not any(word.lower() in models.common_words for word in run)
        near = (
            held[max(at - NAME_SPREAD, 0) : at + NAME_SPREAD + 1] for at, term in enumerate(held) if term == terms[0]
        )
        if absent or (is_person and not any(terms[-1] in others for others in near)):
            yield " ".join(run)


def _capitalised(claim: str, models: Models, english: bool) -> Iterator[list[str]]:
    """Yield the runs of words that can only be names.

    A capital letter alone is not enough, as every sentence starts with one, and so does a German noun.
    """
    tokens = _WORD.findall(claim)
    surely_english = english and (len(tokens) < 5 or not STOP_WORDS.isdisjoint(tokens))

    def is_name(at: int) -> bool:
        word, opens = tokens[at], not at or tokens[at - 1] in ':•“"(.!?¿¡'
        if not word[0].isupper() or len(word) < 2 or word.lower() in _NO_NAMES:
            return False
        is_rare = surely_english and word.lower() not in models.dictionary
        return not opens or is_rare or word.isupper() or word.lower() in models.proper_words

    for named, positions in groupby(range(len(tokens)), is_name):
        run = [tokens[at] for at in positions]
        if named and (english or run[1:] or run[0].isupper() or run[0].lower() in models.proper_words):
            yield run
