"""How a question's word matches one set: in its title, in some of its records, only elsewhere, and so on."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise, takewhile

from doctally.question import Word
from doctally.records import LOOSE_MATCHES, NAMING_MATCHES, NEARBY_MATCHES, Record, RecordSet, is_short
from doctally.tally.cells import Sheet
from doctally.text.files import FILE_KINDS
from doctally.text.terms import NAMING_TERMS, line_of, terms

# What people call a set by its form, whatever it is about.
NOUNS_OF_SHAPE = {
    shape: set(terms(nouns))
    for shapes, nouns in {
        "headings labelled": "section subsection heading chapter part slide clause title topic article item",
        "sequence": "section item point step paragraph clause part",
        "coded": "item entry clause",
        "items paragraphs lines": "item point bullet step entry paragraph clause list line thing",
        "options": "option box checkbox item",
        "rows": "row entry line item record table part",
        "column cells": "column table",
        "headers": "column heading header table",
        "groups": "group category section table",
        "references": "reference citation bibliography source cite work entry paper article publication",
        "fields": "field entry",
        "questions": "faq entry",
    }.items()
    for shape in shapes.split()
}
PLACE_NOUNS = set(terms("section chapter table slide list heading page chart"))
TITLE_MATCHES = NAMING_MATCHES[:4]
# A word in one of these says something of all the records.
DESCRIBING = (*NAMING_MATCHES, *LOOSE_MATCHES, "shape", "akin", "sort of names", "every text", "not there anyway")
_IN_ORDER = (*NAMING_MATCHES, "kind", "shape", "marks", "columns")


def accounts_for(match: str) -> bool:
    """Whether a word with this match counts as used."""
    return match in DESCRIBING or match.startswith("filter")


def matches_for(sheet: Sheet, words: Sequence[Word], is_of_the_kind: bool) -> list[str]:
    """For each word, its most telling match. `is_of_the_kind` where the names are, say, people for "directors"."""
    return [_match(sheet, words, index, is_of_the_kind) for index in range(len(words))]


def forms_at(words: Sequence[Word], index: int) -> list[str]:
    """The word's term, and the word run together with each neighbour, as in "workstream"."""
    word, before = words[index], words[max(index - 1, 0)]
    alone = f"{before.term} {word.term}" if index and not word.joint and is_short(word.term) else word.term
    return [alone, *(first.term + second.term for first, second in pairwise(words[max(index - 1, 0) : index + 2]))]


def holds(sheet: Sheet, phrase: str) -> bool:
    """Whether some record has these terms in a row, in its name, its text or the titles over it."""
    if phrase not in sheet.held:
        catalogue, records = sheet.catalogue, sheet.set.records
        sheet.held[phrase] = all(map(catalogue.has, phrase.split())) and (
            any(f" {phrase} " in line for record in records for line in (line_of(record.name), path_line(record)))
            or any(catalogue.mentions(record, phrase) for record in records)
        )
    return sheet.held[phrase]


def path_line(record: Record) -> str:
    return _joined_lines(record.introduction, *record.sections)


@lru_cache(maxsize=5000)
def _joined_lines(*texts: str) -> str:
    return "|".join(map(line_of, texts))


def _match(sheet: Sheet, words: Sequence[Word], index: int, is_of_the_kind: bool) -> str:
    word, found, catalogue = words[index], sheet.set, sheet.catalogue
    if word.negated:
        return _match_of_negated(sheet, word)
    forms = forms_at(words, index)
    matches = [catalogue.postings(form).matches.get(found.position) for form in forms]
    matches += ["shape"] * any(_is_called(found, form) for form in forms)
    if match := next((match for match in _IN_ORDER if match in matches), None):
        return "columns" if match == "label" and word.role == "head" and _only_qualifies(word, found.label) else match
    if _is_one_of_its_two_sorts(sheet, words, index):
        return "titles of its parts"
    if word.role in ("place", "owner") and _describes_the_document(sheet, words, index):
        return "titles above"
    if word.role == "head" and _is_named_by_the_file(sheet, word):
        return "title"
    if word.role != "head" and word.term in PLACE_NOUNS:
        return "shape"
    kin = catalogue.kin_of(word.term) if word.form != "quoted" else []
    others = set(kin).difference(one.term for one in words)  # "the projects in this programme" are no programmes
    if any(catalogue.postings(term).matches.get(found.position) in TITLE_MATCHES for term in others):
        return "akin"
    if word.role == "head" and is_of_the_kind:
        return "sort of names"
    if not (postings := catalogue.postings(word.term)).blocks:
        return "nowhere"
    if matches[0] and matches[0] in ("every text", *NEARBY_MATCHES):
        return matches[0]
    if forms[0] in catalogue.overview.subject:
        return "subject"
    if holds(sheet, word.term):
        return "some records"
    start, end = found.profile.section
    if any(start <= block < end for block in postings.blocks):
        return "its section"
    return "other titles" if postings.is_in_heading else "other text"


def _is_one_of_its_two_sorts(sheet: Sheet, words: Sequence[Word], index: int) -> bool:
    """Whether the word is one of a pair, as in "indoor and outdoor risks", one of which titles each record."""
    second = next((at for at in range(max(index, 1), min(index + 2, len(words))) if words[at].joint == "and"), 0)
    if not second or {words[second - 1].role, words[second].role} != {"modifier"}:
        return False
    pair = {words[second - 1].term, words[second].term}
    titles = (path_line(one) + line_of(sheet.catalogue.block(one.block).text[:40]) for one in sheet.set.sample)
    sorts = [pair.intersection(title.split()) for title in titles]
    return all(sorts) and set().union(*sorts) == pair


def _describes_the_document(sheet: Sheet, words: Sequence[Word], index: int) -> bool:
    """Whether the word says which document is meant, as "Q1" does in "the Q1 report"."""
    phrase = [words[index], *takewhile(lambda word: not word.joint, words[index + 1 :])]
    return phrase[-1].term in FILE_KINDS and f" {words[index].term} " in sheet.catalogue.identity


def _is_named_by_the_file(sheet: Sheet, noun: Word) -> bool:
    """A table without a title, as in invoices.csv, has the file's name for one."""
    is_bare = sheet.set.shape == "rows" and not sheet.set.heading and not sheet.set.introduction
    return is_bare and f" {noun.term} " in line_of(sheet.catalogue.document.name)


def _match_of_negated(sheet: Sheet, word: Word) -> str:
    called = line_of(f"{sheet.set.heading} {sheet.set.introduction}")
    if any(f" {no} {word.term} " in called for no in ("not", "non", "no")):
        return "title"
    is_there = holds(sheet, word.term) or any(f" {word.term} " in line_of(label) for label in sheet.set.columns)
    return "some records" if is_there else "not there anyway"


def _is_called(found: RecordSet, term: str) -> bool:
    return any(term in NOUNS_OF_SHAPE.get(shape, ()) for shape in (found.shape, *found.profile.found_as))


def _only_qualifies(noun: Word, label: str) -> bool:
    """Under "Project dates" stand dates, but under "Project name" projects."""
    parts = line_of(re.sub(r"\(.*", "", label)).split()
    return len(parts) == 2 and parts[0] == noun.term and parts[1] not in NAMING_TERMS
