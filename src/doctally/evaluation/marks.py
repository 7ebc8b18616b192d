"""How right an answer is."""

import re
from collections.abc import Iterable, Sequence

from rapidfuzz import fuzz

from doctally.answer import Answer
from doctally.evaluation.questions import Labelled
from doctally.text.dates import MONTHS
from doctally.text.words import words

RIGHT = 0.9  # the mark from which an answer counts as right
OPENING = 400  # characters; an answer further down is not met by its reader
CITATIONS_SEEN = 3
SAME_ITEMS = 0.6  # the F1 below which an exact count is only luck
_SHORT_MONTHS = {month.lower(): month[:3].lower() for month in MONTHS} | {"sept": "sep"}
_QUOTE = re.compile(r"(?s)\n“.*?”\)?(?=\n|\Z)")  # on lines of its own, and perhaps followed by (under “a title”)


def mark(labelled: Labelled, answer: Answer) -> float:
    """Mark an answer from 0 to 1. Only a list can be partly right."""
    if labelled.kind == "unanswerable" or answer.status == "not_found":
        return float(labelled.kind == "unanswerable" and answer.status == "not_found")
    names, items = [item.name for item in answer.items], labelled.items or []
    if labelled.kind == "list":
        if names or not items:
            return item_f1(names, items)
        return sum(holds_an_answer(stated(answer), accepted) for accepted in items) / len(items)
    if labelled.kind == "count":
        if answer.count is None:
            return float(_line(answer.text).startswith(f" {labelled.count} "))
        return float(answer.count == labelled.count and (not items or item_f1(names, items) >= SAME_ITEMS))
    return float(holds_an_answer(stated(answer), labelled.answers or []))


def stated(answer: Answer) -> str:
    """Return an answer's text without its quotes, since a quoted row holds wrong cells beside the right one."""
    text = answer.text.partition("\n(b) ")[0] if answer.choices else answer.text  # a rival reading earns nothing
    return _QUOTE.sub("", text).strip()


def cites_a_labelled_page(labelled: Labelled, answer: Answer) -> bool | None:
    """Whether one of the first citations is on a labelled page. None where no page is labelled."""
    if labelled.kind not in ("fact", "followup") or not labelled.pages:
        return None
    pages = {(name.casefold(), page) for name, page in labelled.pages}
    return any((c.document.casefold(), c.page) in pages for c in answer.citations[:CITATIONS_SEEN])


def opens_with_an_answer(labelled: Labelled, answer: Answer) -> bool:
    """Whether the first line is right. This is stricter than the mark, for which any early line will do."""
    return answer.status == "answered" and holds_an_answer(answer.text.partition("\n")[0], labelled.answers or [])


def holds_an_answer(text: str, accepted: Iterable[str]) -> bool:
    opening = _line(text[:OPENING])
    return any(_line(answer).strip() and _line(answer) in opening for answer in accepted)


def item_f1(names: Sequence[str], items: Sequence[Sequence[str]]) -> float:
    """Compute the F1 of the names against the labelled items, pairing them one to one, the closest first."""
    lines, labels = [_line(name) for name in names], [[_line(alias) for alias in item] for item in items]
    fits = [
        (max((_fit(line, alias) for alias in aliases), default=0), name, item)
        for name, line in enumerate(lines)
        for item, aliases in enumerate(labels)
    ]
    paired: dict[int, int] = {}
    for _, name, item in sorted((fit for fit in fits if fit[0]), reverse=True):
        if name not in paired and item not in paired.values():
            paired[name] = item
    return 2 * len(paired) / (len(names) + len(items)) if names or items else 1.0


def _fit(name: str, alias: str) -> float:
    """Rate how alike they are. It is 0 unless the name holds the alias, is most of it, or is a misprint of it."""
    likeness = fuzz.ratio(name, alias) / 100
    is_misprint = likeness >= 0.9 and re.findall(r"\d+", name) == re.findall(r"\d+", alias)
    return likeness if alias in name or (name in alias and likeness >= 0.75) or is_misprint else 0


def _line(text: str) -> str:
    """Normalise a text to its words between spaces, so that "5.00" is "5" and "March" is "mar" in it."""
    plain = (_SHORT_MONTHS.get(word) or re.sub(r"(?<=\d)\.0+$", "", word) for word in words(text))
    return f" {' '.join(plain)} "
