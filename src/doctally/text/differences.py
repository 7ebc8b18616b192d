"""Whether two texts say the same, and the words in which they differ."""

import re
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from doctally.text.amounts import find_figures
from doctally.text.dates import find_dates
from doctally.text.ticks import TICKED, UNTICKED
from doctally.text.values import Style, value_of
from doctally.text.words import fold

CONTEXT = 4  # words that are kept on either side of a difference
_TELLING = re.compile(rf"(?:(?<!\w)[-−])?\d+(?:[.,:]\d+)*|[^\W\d_]+|[$€£¥₹%<>≤≥+#{TICKED}{UNTICKED}]|(?<=\b\w)-$")


class Stretch(NamedTuple):
    """A run of words in the old text and in the new. The two are equal where the texts agree."""

    old: str
    new: str


@lru_cache(maxsize=50_000)
def gist(text: str) -> str:
    """Return a key that ignores case, spaces, hyphens and punctuation, but keeps signs and figures."""
    return "".join(token if token.isalpha() else f" {token} " for token in _TELLING.findall(fold(text)))


def say_the_same(one: str, other: str) -> bool:
    """Whether two texts agree, even if they write an amount or a date in another way, as "$1.2M" and "$1,200,000"."""
    return gist(one) == gist(other) or gist(_spelled_out(one)) == gist(_spelled_out(other))


def words_beside_values(text: str) -> list[str]:
    """Return what is left of "$5 per seat" or "3 May (planned)" without the amount or the date."""
    for start, end in [*(day[:2] for day in find_dates(text)), *(figure[:2] for figure in find_figures(text))]:
        text = text[:start] + " " * (end - start) + text[end:]
    return [word for word in re.findall(r"[^\W\d_]+", fold(text)) if word != "to"]


def stretches(old: str, new: str) -> list[Stretch]:
    """Split both texts, from start to end, into the stretches in which they agree and those in which they differ."""
    ours, theirs = old.split(), new.split()
    matcher = SequenceMatcher(None, [*map(gist, ours)], [*map(gist, theirs)], autojunk=False)
    return [
        Stretch(" ".join(theirs[start:end] if tag == "equal" else ours[first:last]), " ".join(theirs[start:end]))
        for tag, first, last, start, end in matcher.get_opcodes()
    ]


def in_brief(old: str, new: str) -> str:
    """Show only the changes and the words around them, as in "… your claim within [30 → 21] days of your …"."""
    found, parts = stretches(old, new), []
    for at, (ours, theirs) in enumerate(found):
        if ours != theirs:
            parts.append(f"[{ours} → {theirs}]" if ours and theirs else f"[+ {theirs}]" if theirs else f"[− {ours}]")
            continue
        words = ours.split()
        head, tail = words[:CONTEXT] if at else [], words[-CONTEXT:] if at < len(found) - 1 else []
        parts += words if len(words) <= len(head) + len(tail) + 1 else [*head, "…", *tail]
    return " ".join(parts)


def _spelled_out(text: str) -> str:
    for start, end, day in sorted(set(find_dates(text)), reverse=True):
        if re.search(r"[^\W\d]", text[start:end]):  # 3/4/2026 may be either of two days
            text = f"{text[:start]}{day}{text[end:]}"
    for figure in reversed([*find_figures(text)]):
        is_an_amount = figure.unit or figure.scale or "," in figure.digits
        if is_an_amount and (amount := value_of(text[figure.start : figure.end], Style()).amount):
            text = f"{text[: figure.start]}{amount}{text[figure.end :]}"
    return text
