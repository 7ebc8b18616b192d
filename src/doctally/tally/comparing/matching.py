"""Which record of one document is which of another: by code, then by name, then by a near name or like content."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rapidfuzz import fuzz

from doctally.records import Key, Record, group_names, name_key
from doctally.tally.cells import Sheet
from doctally.tally.comparing.attendance import ATTENDED
from doctally.text.differences import gist
from doctally.text.terms import near, terms
from doctally.text.values import Style, holds_money
from doctally.text.words import keywords, words

MAX_HOLDERS = 40  # a word that more records have does not lead to a match
LIKE_CONTENT, SAME_CONTENT = 0.45, 0.7  # beside a name that is half the same, and beside any name
_CODE = re.compile(r"[A-Z]{1,8}[ #./-]?\d[\w./-]*")
_CODE_LABEL = re.compile(r"(?i)\b(?:id|code|ref|reference|sku|number|no)\b")
_DAY = re.compile(r"^\d+([./-])\w+\1\d+$")
_SERIAL = re.compile(r"(?=.{3})[\w#./-]*\d[\w./-]*")
_NUMBERING = re.compile(
    r"""(?ix) ^(?: (?:article|section|clause|chapter|part|schedule|annex|appendix|item|rule|§)
    \ ?(?:\d+(?:\.\d+)*|[IVX]+|[A-Z])\b | \d{1,3}(?:(?:\.\d+)+|(?=[.)]\ )) ) [\s.:)–—-]*"""
)


@dataclass(eq=False)
class Thing:
    """A record, as it is known again in another document."""

    record: Record
    sheet: Sheet
    namesakes: list[Record] = field(default_factory=list)  # that it stands for in its document, with its own

    @cached_property
    def code(self) -> str:
        is_a_row = not self.record.is_mention and self.sheet.catalogue.block(self.record.block).cells
        labelled = {label: cell for label, cell in self.record.fields.items() if is_a_row or _CODE_LABEL.search(label)}
        return "" if self.record.is_mention else code_in(labelled)

    @cached_property
    def name(self) -> str:
        """Its name without a code or number. It is empty where the record has nothing else."""
        return without_numbering(self.record.name.removeprefix(self.code).strip())

    @cached_property
    def key(self) -> Key:
        return name_key(self.name) if self.name else ()

    @cached_property
    def content(self) -> frozenset[str]:
        """The words that describe it, apart from its name. A short cell counts as one."""
        if self.record.is_mention:
            return frozenset()
        cells = [cell for cell in self.record.fields.values() if cell not in self.record.name]
        is_a_row = self.sheet.catalogue.block(self.record.block).cells
        text = (
            " ".join(cell for cell in cells if len(cell) > 40)
            if is_a_row
            else self.sheet.catalogue.text_of(self.record)
        )
        return frozenset({*keywords(text.replace(self.record.name, "", 1)), *(gist(c) for c in cells if len(c) <= 40)})


Pairs = dict[Thing, Thing]  # for a newer one, the older


def code_in(fields: Mapping[str, str]) -> str:
    """Return a code such as "R-7" or "10452", from a record's first value or from a column of references."""
    for at, (label, cell) in enumerate(fields.items()):
        is_a_code = _CODE.fullmatch(cell) or _SERIAL.fullmatch(cell)
        if is_a_code and (_CODE_LABEL.search(label) or not (at or holds_money(label, Style()) or _DAY.search(cell))):
            return cell
    return ""


def without_numbering(name: str) -> str:
    return _NUMBERING.sub("", name)


def matched(olds: Sequence[Thing], news: Sequence[Thing]) -> Pairs:
    pairs: Pairs = {}

    def left() -> tuple[list[Thing], list[Thing]]:
        taken = set(pairs.values())
        return [one for one in olds if one not in taken], [one for one in news if one not in pairs]

    if _codes_last(olds, news):
        pairs |= _by(lambda one: one.code, olds, news, only_single=True)
        # Two codes are two things, however alike their names.
        strangers = {one.code for one in olds} ^ {one.code for one in news}
        pairs |= _by(lambda one: one.key, *left(), only_single=True)
        olds, news = ([one for one in side if not one.code or one.code not in strangers] for side in (olds, news))
    pairs |= _by(lambda one: one.key, *left(), only_single=True)
    pairs |= _by(lambda one: (one.key, "".join(one.record.sections[:1]), one.content), *left())
    pairs |= _by_likeness(*left(), everything=[*olds, *news])
    pairs |= _by(lambda one: one.key or one.record.key, *left())
    return pairs


def _codes_last(olds: Sequence[Thing], news: Sequence[Thing]) -> bool:
    """Whether codes mean the same in both documents. They do not where the list was numbered anew."""
    codes = {one.code for one in olds}
    namesakes = _by(lambda one: one.code and one.key, olds, news, only_single=True)
    moved = sum(new.code != old.code and new.code in codes for new, old in namesakes.items())
    return moved <= 0.1 * len(namesakes) and any(one.code in codes for one in news if one.code)


def _by(
    key: Callable[[Thing], Hashable], olds: Sequence[Thing], news: Sequence[Thing], only_single: bool = False
) -> Pairs:
    """Pair the things that have the same key, in their order."""
    groups: dict[Hashable, tuple[list[Thing], list[Thing]]] = defaultdict(lambda: ([], []))
    for side, things in enumerate((news, olds)):
        for thing in things:
            groups[key(thing)][side].append(thing)
    return {
        new: old
        for value, (ours, theirs) in groups.items()
        if value and (not only_single or len(ours) == len(theirs) == 1)
        for new, old in zip(ours, theirs)
    }


def _by_likeness(olds: Sequence[Thing], news: Sequence[Thing], everything: Sequence[Thing]) -> Pairs:
    """Pair the things that are most alike first. The more records have a word, the less it weighs."""
    if not olds or not news:
        return {}
    holders = Counter(word for thing in everything for word in thing.content)
    weights = {word: math.log(1 + len(everything) / max(count, 2)) for word, count in holders.items()}
    scored = [(score, new, old) for old, new in _candidates(olds, news) if (score := _likeness(old, new, weights))]
    pairs: Pairs = {}
    taken = set()
    for _, new, old in sorted(scored, key=lambda one: -one[0]):
        if new not in pairs and old not in taken:
            pairs[new] = old
            taken.add(old)
    return pairs


def _candidates(olds: Sequence[Thing], news: Sequence[Thing]) -> Iterator[tuple[Thing, Thing]]:
    """Yield the pairs that share a rare word, so that two long tables are not compared row by row."""
    holding = defaultdict(list)
    for at, old in enumerate(olds):
        for word in {*old.content, *old.key}:
            holding[word].append(at)
    for new in news:
        shared = (holding[word] for word in {*new.content, *new.key})
        yield from (
            (olds[at], new) for at in sorted({at for found in shared if len(found) <= MAX_HOLDERS for at in found})
        )


def _likeness(old: Thing, new: Thing, weights: dict[str, float]) -> float:
    """Score how alike two records are. It is 0 where they are different things."""
    shared = old.content & new.content
    total = sum(weights[word] for thing in (old, new) for word in thing.content)
    content = 2 * sum(weights[word] for word in shared) / total if shared else 0
    name = 2 * len({*old.key} & {*new.key}) / (len({*old.key}) + len({*new.key})) if old.key and new.key else 0
    is_nameless = not old.key and not new.key
    is_one = (
        _are_near(old.name, new.name, are_people=ATTENDED in new.record.fields and new.record.is_mention)
        or (content >= LIKE_CONTENT and len(shared) > 1 and (name >= 0.5 or is_nameless or len(shared) > 12))
        or (content >= SAME_CONTENT and len(shared) > 3)
    )
    return is_one * (0.01 + name + 2 * content + 0.3 * (old.record.sections[:1] == new.record.sections[:1]))


def _are_near(one: str, other: str, are_people: bool) -> bool:
    """Whether two names differ only by a slip, a few more words or rewording. "North depot" is not "South depot"."""
    ours, theirs = words(one), words(other)
    if not ours or not theirs:
        return False
    if min(len(ours), len(theirs)) > 7:
        return fuzz.ratio(ours, theirs) >= 70
    if _without_remark(one) == words(other) or _without_remark(other) == words(one):
        return True
    only_ours, only_theirs = ([word for word in a if word not in b] for a, b in ((ours, theirs), (theirs, ours)))
    if any(word[0].isdigit() for word in (*only_ours, *only_theirs)):
        return False
    if len(set(group_names([one, other], "people").values())) == 1 and (
        are_people or min(len(ours), len(theirs)) > 1
    ):  # "A. Lee"
        return True
    if not only_ours or not only_theirs:
        return min(len(ours), len(theirs)) >= max(2, 0.6 * max(len(ours), len(theirs))) or ours == theirs
    return fuzz.ratio("".join(only_ours), "".join(only_theirs)) >= 80


def _without_remark(name: str) -> list[str]:
    return words(re.sub(r"\s*\([^()]*\)", "", name))


def matched_columns(old: Sheet, new: Sheet) -> dict[str, str]:
    """Map the older set's labels to the newer one's: "Cost (£)" to "Budget", or "Q1 spend" to "Q2 spend"."""
    ours, theirs = labels_of(old), labels_of(new)
    found = {old_label: label for label, old_label in old.renamed.items() if old_label in ours and label in theirs}
    tests: list[Callable[[str, str], bool]] = [
        lambda one, other: name_key(one) == name_key(other),
        lambda one, other: _is_alone(one, ours) and _is_alone(other, theirs) and _bare(one) == _bare(other),
        lambda one, other: _are_like_labels(one, other) and old.style(one).kind == new.style(other).kind,
    ]
    for test in tests:
        free = [label for label in theirs if label not in found.values()]
        fitting = {one: [other for other in free if test(one, other)] for one in ours if one not in found}
        wanted = Counter(other for others in fitting.values() for other in others)
        found |= {one: others[0] for one, others in fitting.items() if len(others) == 1 == wanted[others[0]]}
    return found


def labels_of(sheet: Sheet) -> list[str]:
    """Return the set's labels, including those that too few records have to make a column."""
    of_records = (label for record in sheet.set.records for label in record.fields)
    return list(dict.fromkeys([*sheet.set.columns, *of_records]))


def _bare(label: str) -> list[str]:
    return terms(re.sub(r"\(.*?\)|\b(?:[QH]\d|FY ?\d+|(?:19|20)\d\d)\b", "", label))


def _is_alone(label: str, labels: Sequence[str]) -> bool:
    """Whether no other label differs from it only by a period. Of 2024 and 2025, neither matches another's 2026."""
    return sum(_bare(other) == _bare(label) for other in labels) == 1


def _are_like_labels(one: str, other: str) -> bool:
    ours, theirs = sorted((_bare(one), _bare(other)), key=len)
    return bool(ours) and ours != theirs and all(near(term) & set(theirs) for term in ours)
