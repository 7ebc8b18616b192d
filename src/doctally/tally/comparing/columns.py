"""The columns whose change a question asks about: "budget" in "whose budget went up?"."""

import re
from collections.abc import Callable, Sequence

from doctally.question import DifferenceQuestion
from doctally.tally.cells import Sheet
from doctally.tally.comparing.differences import SECTION
from doctally.tally.plan import BEFORE, CHANGED, UNCHANGED, WHAT_CHANGED
from doctally.text.terms import line_of, near, terms

# After these, a column only says which items are meant.
_CONDITIONS = re.compile(r"(?i)(?= (?:with|where|that|over|under|above|below) )")
_OF_ANY_COLUMN = set(terms("date amount value figure number level limit rate column"))  # "the start date"
Naming = dict[str, set[str]]  # for each column, the words that name it


def shared_labels(sheets: Sequence[Sheet]) -> list[str]:
    """The columns that both versions have, but for those that name the records."""
    styles = sheets[1].set.columns
    return [label for label in styles if BEFORE.format(label) in styles and not _names_records(label, sheets)]


def _names_records(label: str, sheets: Sequence[Sheet]) -> bool:
    records = [record for sheet in sheets for record in sheet.set.records if label in record.fields]
    return " status " not in line_of(label) and 2 * sum(one.fields[label] in one.name for one in records) > len(records)


def columns_named(question: DifferenceQuestion, sheets: Sequence[Sheet]) -> tuple[list[str], str]:
    """Return the columns that the question names, and the rest of its words."""
    labels = [label for label in shared_labels(sheets) if _may_be_meant(question, sheets[1].style(label).kind)]
    subject, *conditions = _CONDITIONS.split(f" {question.words}", maxsplit=1)
    nouns = [terms(label) for label in sheets[1].set.columns if _names_records(label, sheets)]
    words = [word for word in subject.split() if terms(word) and terms(word) not in nouns]
    exact = _naming(labels, words, lambda term: {term})
    is_whole = any(set(terms(label)) <= set(terms(" ".join(found))) for label, found in exact.items())
    of_sections = _naming_sections(words, sheets) if _may_be_meant(question, "text") and not is_whole else {}
    naming = of_sections or exact or _naming(labels, words, near)
    used = {word for found in naming.values() for word in found}
    used |= {word for word in words if naming and set(terms(word)) <= _OF_ANY_COLUMN}
    return list(naming), " ".join(word for word in subject.split() if word not in used) + "".join(conditions)


def _may_be_meant(question: DifferenceQuestion, kind: str) -> bool:
    """ "Which suppliers were added?" names no column, but a price that "dropped" went down."""
    if question.direction:
        return kind == ("date" if question.direction in ("later", "earlier") else "amount")
    if question.changes and CHANGED not in question.changes and UNCHANGED not in question.changes:
        return question.may_mean_down and kind == "amount"
    return True


def _naming(labels: Sequence[str], words: Sequence[str], meanings: Callable[[str], set[str]]) -> Naming:
    """Of several columns that one word names, the closest is meant."""
    naming = {
        label: {word for word in words if any(meanings(term) & set(terms(label)) for term in terms(word))}
        for label in labels
    }
    fits = {label: len(found) - 0.01 * len(terms(label)) for label, found in naming.items()}
    rivals = ([label for label in labels if word in naming[label]] for word in words)
    return {
        label: naming[label] for some in rivals for label in some if fits[label] == max(map(fits.__getitem__, some))
    }


def _naming_sections(words: Sequence[str], sheets: Sequence[Sheet]) -> Naming:
    """Items that stand under "Stage 1" and "Stage 2" change their stage, or their status, by moving."""
    moved = [
        record
        for record in sheets[1].set.records
        if record.sections and SECTION in record.fields[WHAT_CHANGED].split("; ")
    ]
    shared = set.intersection(*(set(terms(record.sections[0])) for record in moved)) if moved else set()
    called = set(terms("status category group")) | {term for term in shared if term in near("stage") | near("type")}
    found = {word for word in words if moved and set(terms(word)) <= called}
    return {SECTION: found} if found else {}


def is_the_documents_word(question: DifferenceQuestion, sheets: Sequence[Sheet]) -> bool:
    """ "New" may be a ticket's status, the heading "New business", or a part of "new members" in the text."""
    cue, catalogue, labels = terms(question.cue), sheets[1].catalogue, shared_labels(sheets)
    if len(cue) != 1 or not terms(question.words):
        return False
    cells = {record.fields.get(label, "") for sheet in sheets for record in sheet.set.records for label in labels}
    is_in_a_phrase = cue == ["new"] and catalogue.blocks_with(f"new {terms(question.words)[0]}")
    is_a_title = catalogue.postings(cue[0]).is_in_heading and not question.is_general
    return bool(line_of(question.cue) in map(line_of, cells) or is_in_a_phrase or is_a_title)
