"""People, places, organisations, dates and projects, from spaCy and from what labels and headers say."""

import re
import threading
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from threadpoolctl import ThreadpoolController

from doctally.events import Event, OnEvent
from doctally.indexing.mentions import Mention
from doctally.indexing.names import ATTENDANCE, attendees_in, clean_name, likely_kind, looks_like_person
from doctally.indexing.places import is_well_known
from doctally.indexing.projects import declared_projects, named_projects
from doctally.models.loading import Models
from doctally.reading.blocks import FURNITURE, Block, table_of
from doctally.text.dates import find_dates
from doctally.text.kinds import EntityKind
from doctally.text.words import words

if TYPE_CHECKING:
    from spacy.tokens import Doc

_SPACY_KINDS: dict[str, EntityKind] = {
    "PERSON": "people",
    "GPE": "locations",
    "LOC": "locations",
    "ORG": "organizations",
}
_LABEL_KINDS: dict[EntityKind, re.Pattern[str]] = {
    "locations": re.compile(r"(?i)(?:\w+ )?(?:locations?|city|cities|towns?|country|countries|venues?)"),
    "organizations": re.compile(
        r"(?i)(?:\w+ )?(?:company|organi[sz]ation|vendor|supplier|contractor|partner|employer|agency|institution)"
        r"s?(?: name)?"
    ),
    "people": re.compile(
        r"(?i)(?:\w+ )?(?:lead|leader|manager|owner|author|chair|speaker|presenter|contact|director|instructor"
        r"|attendee|attendance|present|apologies|absent|secretary|supervisor|investigator|(?:prepared|approved) by)s?"
    ),
}
_ROLE = re.compile(r"\b(?:Officer|Manager|Director|Secretary|President|Chair|Engineer|Team|Office|Department)\b")
_TITLED = re.compile(
    r"\b(?:Mr|Mrs|Ms|Mx|Dr|Prof|Professor)\.? ((?:[A-Z][\w'’-]+|[A-Z]\.)(?: (?:[A-Z][\w'’-]+|[A-Z]\.)){0,3})"
)
_ENTRY = re.compile(
    r"(?:^\W*|(?<=[,;:.] )|(?<= and )|(?<= by ))"
    r"([^\W\d_a-z][\w'’-]+(?: (?:[A-Z]\.|van|von|de|[^\W\d_a-z][\w'’-]+)){1,3})(?=\s*(?:$|[,;(.]|and ))"
)
MAX_PIECE = 5_000  # characters; spaCy's memory grows with the length of one text
# No name runs across cells. A longer text is cut behind punctuation, or else between words.
_STRETCH = f"[^|]{{1,{MAX_PIECE}}}"
_PIECE = re.compile(rf"{_STRETCH}(?![^|])|{_STRETCH}(?<=\w\w[.;,] )|{_STRETCH}(?<= )|{_STRETCH}")
BATCH = 128  # texts
_tagging = threading.Lock()  # the limit on threads is the whole process's, and two taggers would restore it wrongly


class _Find(NamedTuple):
    kind: EntityKind
    start: int
    end: int


def find_mentions(blocks: Sequence[Block], models: Models, on_event: OnEvent) -> list[Mention]:
    """Return every mention of a named thing or a date, in the order of the document."""
    declared = [*declared_projects(blocks), *_declared(blocks)]
    guessed = list(_guessed(blocks, models, on_event))
    dates = [
        Mention("dates", block.text[start:end], position, start, end)
        for position, block in enumerate(blocks)
        if block.kind not in FURNITURE
        for start, end in dict.fromkeys(found[:2] for found in find_dates(block.text))
    ]
    return sorted(
        [*declared, *_settled(guessed, declared, blocks, models.common_words), *dates], key=lambda m: (m.block, m.start)
    )


def _declared(blocks: Sequence[Block]) -> Iterator[Mention]:
    """Yield the names whose kind a label or a column header states, as in "Supplier: Acme"."""
    for position, block in enumerate(blocks):
        pairs = zip(table_of(blocks, block).cells, block.cells) if block.kind == "row" else [(block.label, block.value)]
        for label, value in pairs:
            kind = next((kind for kind, pattern in _LABEL_KINDS.items() if pattern.fullmatch(label)), None)
            if not kind or block.kind == "table":
                continue
            for name in _names_in("; ".join(attendees_in(value)) if ATTENDANCE.fullmatch(label) else value, kind):
                yield Mention(kind, name, position, *block.place_of(name, value), declared=True)


def _names_in(value: str, kind: EntityKind) -> list[str]:
    value = re.sub(r"\s*\([^)]*\)", "", value)
    parts = re.split(r";|\n" if kind == "organizations" else r"[,;]| and | & ", value)
    names = [clean_name(part, kind) for part in parts]
    return [
        name
        for name in names
        if name
        and len(name.split()) <= 8
        and (kind != "people" or (looks_like_person(name) and not _ROLE.search(name)))
    ]


def _guessed(blocks: Sequence[Block], models: Models, on_event: OnEvent) -> Iterator[Mention]:
    """Yield the names that spaCy and the patterns find in the text."""
    pieces = [
        (position, piece.start(), piece[0])
        for position, block in enumerate(blocks)
        if block.kind not in (*FURNITURE, "table")
        for piece in _PIECE.finditer(block.text)
        if piece[0].lower() != piece[0]
    ]
    found = _tagged({text: None for _, _, text in pieces}, models, on_event)  # each once, as cells repeat
    for position, offset, text in pieces:
        for kind, start, end in found[text]:
            cited = kind == "projects" and blocks[position].kind == "reference"
            if not cited and (name := clean_name(text[start:end], kind)):
                yield Mention(kind, name, position, offset + start, offset + end)


def _tagged(texts: Collection[str], models: Models, on_event: OnEvent) -> dict[str, list[_Find]]:
    nlp, english = models.nlp, models.common_words
    others = [name for name in nlp.pipe_names if name != "ner"]
    found: dict[str, list[_Find]] = {}
    with _tagging, _thread_pools().limit(limits=1, user_api="blas"):  # more would only hold up the embedder
        for text, doc in zip(texts, nlp.pipe(texts, disable=others, batch_size=BATCH)):
            if len(found) % BATCH == 0:
                on_event(Event("Tagging", len(found) / len(texts)))
            found[text] = _finds_in(text, doc, english)
    return found


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _finds_in(text: str, doc: "Doc", english: frozenset[str]) -> list[_Find]:
    """Return the names in one text. `text` is passed because `doc.text` joins all the tokens again at each use."""
    people = [_Find("people", *titled.span(1)) for titled in _TITLED.finditer(text)]
    taken = _covered(people)
    people += [listed for listed in _listed_people(text, doc, english) if not _overlaps(listed, taken)]
    taken = _covered(people)
    entities = (_Find(_SPACY_KINDS[e.label_], e.start_char, e.end_char) for e in doc.ents if e.label_ in _SPACY_KINDS)
    projects = (_Find("projects", start, end) for start, end in named_projects(text, doc))
    return [*people, *(entity for entity in entities if not _overlaps(entity, taken)), *projects]


def _listed_people(text: str, doc: "Doc", english: frozenset[str]) -> Iterator[_Find]:
    """spaCy misses or mistakes names in a bare list, those from outside the English-speaking world above all."""
    labels = {entity.label_ for entity in doc.ents}
    for entry in _ENTRY.finditer(text):
        in_list = "PERSON" in labels or (entry.start(1) < 3 and not labels)
        if in_list and english.isdisjoint(words(entry[1])) and likely_kind(entry[1], "people", english) == "people":
            yield _Find("people", *entry.span(1))


def _covered(finds: Iterable[_Find | Mention]) -> set[int]:
    """Return the positions of all the characters that the finds cover."""
    return {position for find in finds for position in range(find.start, find.end)}


def _overlaps(one: _Find | Mention, covered: set[int]) -> bool:
    return not covered.isdisjoint(range(one.start, one.end))


def _settled(
    guessed: list[Mention], declared: list[Mention], blocks: Sequence[Block], english: frozenset[str]
) -> Iterator[Mention]:
    """Yield the guessed mentions that are names and overlap no declared one, each with its name's one kind."""
    taken: dict[int, set[int]] = defaultdict(set)
    for mention in declared:
        taken[mention.block] |= _covered([mention])
    titled = {found[1] for block in blocks for found in _TITLED.finditer(block.text)}
    kinds = _kinds_by_vote(guessed, declared, blocks, english)
    kinds.update((name, "people") for name in titled)
    kinds.update((mention.name, mention.kind) for mention in declared)
    # A lone word is a person only where it is part of somebody's full name, or has a title.
    parts = {part for name, kind in kinds.items() if kind == "people" and " " in name for part in name.split()}
    for mention in dict.fromkeys(guessed):
        kind = (
            "people"
            if mention.name in parts and not is_well_known(mention.name) and kinds[mention.name]
            else kinds[mention.name]
        )
        lone = kind == "people" and " " not in mention.name and mention.name not in parts and mention.name not in titled
        if kind and not lone and not _overlaps(mention, taken[mention.block]):
            yield mention._replace(kind=kind)


def _kinds_by_vote(
    guessed: list[Mention], declared: list[Mention], blocks: Sequence[Block], english: frozenset[str]
) -> dict[str, EntityKind | None]:
    """Give each guessed name one kind for the whole document, or None where it is only words in capitals."""
    votes: dict[str, Counter[EntityKind]] = defaultdict(Counter)
    for mention in guessed:
        votes[mention.name][mention.kind] += 2 if mention.kind == "projects" else 1
    common = english | {
        word for block in blocks for word in re.findall(r"(?<![\w@./])[a-z]+(?![\w@/]|\.\w)", block.text)
    }
    projects = " | ".join(mention.name for mention in declared if mention.kind == "projects")
    kinds = {name: likely_kind(name, counts.most_common(1)[0][0], common) for name, counts in votes.items()}
    return kinds | {
        name: None for name, kind in kinds.items() if name in projects and kind not in ("projects", "locations")
    }
