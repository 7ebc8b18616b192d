"""Which documents are versions or periods of one another, and which of them is the older."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from doctally.reading.blocks import FURNITURE
from doctally.store.catalogue import Catalogue
from doctally.store.corpus import Corpus
from doctally.store.records import Document
from doctally.text.dates import MONTHS, Day, days_in

MONTH = "|".join(f"{month[:3]}(?:{month[3:]})?" if month[3:] else month for month in MONTHS) + "|Sept"
SEASON = "spring|summer|autumn|fall|winter"
OPENING_BLOCKS = 8
_SEASONS_IN_ORDER = {"spring": 1, "summer": 2, "autumn": 3, "fall": 3}  # a winter may open its year or close it
_STAGES = {
    **dict.fromkeys(["old", "previous", "prior", "original", "before", "draft"], -1),
    **dict.fromkeys(["new", "revised", "updated", "amended", "final", "signed", "current", "latest", "after"], 1),
}
_VERSION = re.compile(r"(?i)\b(?:v|ver|version|rev|revision|edition|draft|issue)[ .:]*(\d+(?:\.\d+)*)\b")
_MARK = re.compile(
    rf"(?i){_VERSION.pattern.removeprefix('(?i)')}|\(\d+\)|\d\.\d"
    rf"|\b(?:[QH]\d|FY ?\d+|(?:19|20)\d\d(?:\d{{4}})?|{MONTH}|{SEASON}|{'|'.join(_STAGES)}|copy)\b"
)


class Family(NamedTuple):
    documents: list[Document]  # the oldest first
    is_marked: bool  # their names give versions or periods


def name_of(document: Document) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", document.name.rpartition(".")[0] or document.name)


def families(corpus: Corpus) -> list[Family]:
    """The documents that have one name or one title, but for versions and dates. The likeliest versions come first."""
    groups = defaultdict(list)
    for document in corpus.documents.values():
        groups["name", _unmarked(name_of(document))].append(document)
        if title := _unmarked(corpus.catalogue(document.id).itself.heading):
            groups["title", title].append(document)
    found: list[Family] = []
    for _, documents in sorted(groups.items(), key=lambda group: group[0][0]):
        if len(documents) > 1 and not any({*map(id, documents)} <= {*map(id, one.documents)} for one in found):
            found.append(Family(in_order(documents, corpus)[0], any(_MARK.search(name_of(one)) for one in documents)))
    return sorted(found, key=lambda one: (not one.is_marked, len(one.documents) > 2, -max(d.id for d in one.documents)))


def _unmarked(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", _MARK.sub(" ", text).casefold()))


def in_order(documents: Sequence[Document], corpus: Corpus) -> tuple[list[Document], bool]:
    """Return the documents from the oldest on, and whether anything says so. If not, the first added comes first."""
    catalogues = [corpus.catalogue(one.id) for one in sorted(documents, key=lambda one: one.id)]
    signs: list[Callable[[Catalogue], Any]]
    signs = [_day_in_name, version_of, day_of, _part_of_year, _season, _stage, _numbers]
    found = ([*map(sign, catalogues)] for sign in signs)
    telling = [keys for keys in found if None not in keys and len(set(keys)) > 1]  # each settles the ties before it
    places = sorted(range(len(catalogues)), key=lambda at: [keys[at] for keys in telling])
    return [catalogues[at].document for at in places], bool(telling)


def _day_in_name(catalogue: Catalogue) -> Day | None:
    name = re.sub(r"\b((?:19|20)\d\d)[ .-]?([01]\d)[ .-]?([0-3]\d)\b", r"\1-\2-\3", name_of(catalogue.document))
    if month := re.search(r"\b((?:19|20)\d\d)[ .-](0[1-9]|1[0-2])\b(?!-\d)", name):
        return Day(int(month[1]), int(month[2]), 0)
    return next((day for day in days_in(re.sub(r"(?i)(?<=[a-z])-|-(?=[a-z])", " ", name)) if day.year), None)


def _opening(catalogue: Catalogue) -> list[str]:
    blocks = catalogue.blocks(range(min(OPENING_BLOCKS, catalogue.overview.block_count)))
    return [block.text for block in blocks if len(block.text) < 100 and block.kind not in (*FURNITURE, "row")]


def day_of(catalogue: Catalogue) -> Day | None:
    """The date in its first lines, the most exact one first, or else that in its name."""
    day_first = bool(catalogue.overview.convention.day_first)
    days = [day for line in _opening(catalogue) for day in days_in(line, day_first) if day.year]
    return max(days, key=lambda day: (bool(day.day), bool(day.month)), default=None) or _day_in_name(catalogue)


def version_of(catalogue: Catalogue) -> tuple[int, ...]:
    """Return the document's version number, which is 1 where it gives none."""
    found = next(filter(None, map(_VERSION.search, [name_of(catalogue.document), *_opening(catalogue)])), None)
    return numbered(found[1]) if found else (1,)


def numbered(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.sub(r"(?:\.0+)+$", "", version).split(".")))


def _part_of_year(catalogue: Catalogue) -> int | None:
    """A quarter or a month without a year."""
    for line in (name_of(catalogue.document), catalogue.itself.heading):
        if found := re.search(rf"(?i)\b(?:[QH](\d)|({MONTH}))\b", line):
            return int(found[1]) if found[1] else [month[:3].lower() for month in MONTHS].index(found[2][:3].lower())
    return None


def _season(catalogue: Catalogue) -> int | None:
    found = re.search(rf"\b(?:{SEASON})\b", f"{name_of(catalogue.document)} {catalogue.itself.heading}".lower())
    return _SEASONS_IN_ORDER.get(found[0]) if found else None


def _stage(catalogue: Catalogue) -> int:
    return sum(_STAGES.get(word, 0) for word in re.findall(r"[a-z]+", name_of(catalogue.document).lower()))


def _numbers(catalogue: Catalogue) -> tuple[int, ...] | None:
    """Return the numbers in the file's name, except a "(2)" that only says which was added later."""
    return tuple(map(int, re.findall(r"\d+", re.sub(r"\(\d+\)", "", name_of(catalogue.document))))) or None
