"""From chosen readings to an answer that can be audited."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from doctally.answer import Alternative, Answer, Caveat, Item, Table
from doctally.errors import DoctallyError
from doctally.store.corpus import Corpus
from doctally.tally import doubts
from doctally.tally.aggregates import compute
from doctally.tally.candidates import Candidate
from doctally.tally.choice import Choice
from doctally.tally.corrections import Entry, Subject, corrected
from doctally.tally.items import Place, gathered, item_of, with_repeats
from doctally.tally.members import Shape
from doctally.tally.question import TallyQuestion
from doctally.tally.values import amounts_in
from doctally.text.words import first_few, plural

MAX_ALTERNATIVES = 3
MIN_ALTERNATIVE_SHARE = 0.01
NAMES_IN_TEXT = 12
_SHAPES: dict[Shape, str] = {
    "headings": "headings",
    "items": "list items",
    "lines": "lines",
    "paragraphs": "paragraphs",
    "fields": "labelled entries",
    "references": "references",
    "sequence": "consecutively numbered entries",
    "numbered": "entries numbered as “{}”",
    "questions": "questions",
    "rows": "rows of the table",
    "column": "values in the column “{}” of the table",
    "cells": "cells of the table",
    "headers": "column headers of the table",
    "groups": "groups of rows in the table",
    "records": "entries labelled “{}”",
    "labelled": "sections with the same entries",
    "values": "values of the labelled entries",
    "phrases": "entries of an enumeration",
    "names": "names listed in a sentence",
    "compounds": "mentions of the noun",
    "patterns": "matches for “{}” in the text",
    "entities": "names recognised in the text",
}


def tally_answer(question: TallyQuestion, choices: Sequence[Choice], corpus: Corpus, reading: str | None) -> Answer:
    choices = _with_reading(choices, reading) if reading else choices
    found, subject = gathered(choices), _subject(question, choices, corpus)
    outcome = corrected(_entries(found, corpus), subject, corpus)
    every = {entry.member: entry.item for entry in outcome.entries}
    result = compute(question.aggregate, list(every), _plural_of(question.noun)) if question.aggregate else None
    items = [every[member] for member in (result.members if result else every)]
    chosen = [corpus.documents[number].name for number in sorted(choice.search.document for choice in choices)]
    documents = list(dict.fromkeys([*chosen, *(item.evidence[0].document for item in every.values())]))
    lead = headline(len(items) if not result or not result.headline else len(every), question.noun, documents)
    names = named_in_text(items)
    if result and not result.headline:  # a comparison
        rows = result.table.rows[:NAMES_IN_TEXT]
        names = "\n".join(f"{name}: {'; '.join(str(cell or 'not given') for cell in cells)}" for name, *cells in rows)
    text = f"{result.headline}\nOf {lead}" if result and result.headline else f"{lead}\n{names}".strip()
    answer = Answer("answered", text, "exhaustive", count=len(items), items=items)
    answer.citations = [item.evidence[0] for item in items]
    answer.counted = "; ".join(dict.fromkeys(counted(choice.best) for choice in choices))
    answer.table = result.table if result else _per_document(items, documents)
    answer.alternatives = _alternatives(question, choices, corpus)
    answer.confidence = round(min(choice.confidence for choice in choices), 3)
    outcome.note_in(answer, subject)
    answer.warnings += doubts.doubts_about(question, choices, answer, corpus, chosen_by_hand=bool(reading))
    answer.warnings += (result.warnings if result else []) + _conflicts(found, corpus) + _left_out(choices, corpus)
    return answer


def _entries(found: Sequence[Sequence[Place]], corpus: Corpus) -> list[Entry]:
    return [Entry(item_of([place], corpus), place[1], group) for group, places in enumerate(found) for place in places]


def _subject(question: TallyQuestion, choices: Sequence[Choice], corpus: Corpus) -> Subject:
    members = {corpus.documents[c.search.document].name: [m.name for m in c.best.series.members] for c in choices}
    tests = [test for choice in choices for test in choice.best.filter.tests]
    narrowing = [test.wording.casefold() for test in tests]
    # "A or B" is no narrower than A, so it stands as one condition.
    narrowing = [" or ".join(narrowing)] if any(test.either for test in tests) else narrowing
    return Subject(
        question.kind or question.head, members, sorted(set(narrowing)), any(choice.best.distinct for choice in choices)
    )


def headline(count: int, noun: str, documents: Sequence[str]) -> str:
    several = _plural_of(noun)
    one = {"people": "person"}.get(several) or re.sub(r"(?<=ss|ch|sh)es$|s$", "", re.sub("ies$", "y", several))
    where = plural(len(documents), "document") if len(documents) > 1 else documents[0]
    return f"{plural(count, one, several)} in {where}"


def named_in_text(items: Sequence[Item]) -> str:
    return first_few([item.name for item in items], NAMES_IN_TEXT)


def at_least(answer: Answer, reason: str) -> None:
    """Make a tally say that its count is a minimum."""
    if answer.complete is not False:
        is_computed = "\nOf " in answer.text
        answer.text = answer.text.replace("\nOf ", "\nOf at least ", 1) if is_computed else f"At least {answer.text}"
    answer.complete = False
    answer.warnings.append(Caveat("incomplete_scan", reason))


def _plural_of(noun: str) -> str:
    if re.search(r"(?i)\b(?:person|people|everyone|everybody)$", noun):
        return "people"
    return noun if re.search(r"(?:s|staff|children|ed)$", noun) else re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"


def counted(candidate: Candidate) -> str:
    series = candidate.series
    text = "distinct " * candidate.distinct + _SHAPES[series.shape].format(series.label or "(no header)")
    text += f" ({series.selection})" * bool(series.selection)
    if series.introduction.endswith(":"):
        text += f" after “{' '.join(series.introduction.split()[-10:])}”"
    elif series.shape in ("phrases", "names"):
        text += f" that begins “{' '.join(series.members[0].text.split()[:8])} …”"
    elif series.title:
        text += f" under “{series.title[:70]}”"
    return text + "".join(
        (" or " if test.either and index else ", ") + test.wording for index, test in enumerate(candidate.filter.tests)
    )


def _id_of(candidate: Candidate) -> str:
    """By content, so that it still names the same items after a restart."""
    return hashlib.sha256(repr([candidate.things, sorted(m.key for m in candidate.members)]).encode()).hexdigest()[:8]


def _with_reading(choices: Sequence[Choice], wanted: str) -> list[Choice]:
    if not any(_id_of(reading.candidate) == wanted for choice in choices for reading in choice.readings):
        raise DoctallyError(f'This question has no reading "{wanted}". Ask it again to see its readings.')
    return [replace(c, readings=sorted(c.readings, key=lambda r: _id_of(r.candidate) != wanted)) for c in choices]


def _per_document(items: Sequence[Item], documents: Sequence[str]) -> Table | None:
    counts = Counter(name for item in items for name in {citation.document for citation in item.evidence})
    return Table(["Document", "Count"], [[name, counts[name]] for name in documents]) if documents[1:] else None


def _alternatives(question: TallyQuestion, choices: Sequence[Choice], corpus: Corpus) -> list[Alternative]:
    """The runners-up in the document that is least sure of its choice."""
    has_corrections = bool(corpus.corrections())

    def count(own: Sequence[Choice]) -> int:
        if not has_corrections:
            return len(gathered(own))
        return len(corrected(_entries(gathered(own), corpus), _subject(question, own, corpus), corpus).entries)

    first, *others = min(choices, key=lambda choice: choice.confidence).readings
    likely = [other.candidate for other in others if other.share >= MIN_ALTERNATIVE_SHARE or first.share < 0.5]
    return [as_alternative(other, count(_with_reading(choices, _id_of(other)))) for other in likely[:MAX_ALTERNATIVES]]


def as_alternative(candidate: Candidate, count: int) -> Alternative:
    return Alternative(
        _id_of(candidate),
        counted(candidate),
        count,
        [member.name for member in candidate.members[:1] + candidate.members[1:][-1:]],
    )


def _left_out(choices: Sequence[Choice], corpus: Corpus) -> list[Caveat]:
    known = {member.key for choice in choices for member in choice.best.members}
    sets = [
        f"{corpus.documents[own.search.document].name} ({len(own.best.members)}: {counted(own.best)})"
        for choice in choices
        for own in choice.near_misses
        if any(member.key not in known for member in own.best.members)
    ]
    message = f"Left out, as they fit the question less closely: {first_few(sets, 3)}. Ask each alone to check."
    return [Caveat("documents_left_out", message)] if sets else []


def _conflicts(found: Sequence[Sequence[Place]], corpus: Corpus) -> list[Caveat]:
    def meaning(value: str) -> object:
        return amounts_in(value) if len(value) < 20 and amounts_in(value) else value.casefold().strip(" .")

    clashes = [
        f"{first.name} has {label} {value} in {corpus.documents[places[0][0]].name} and {other.fields[label]} in "
        f"{corpus.documents[document].name}"
        for places in found
        for _, first in places[:1]
        for document, other in with_repeats(places)
        for label, value in first.fields.items()
        if document != places[0][0]
        and first.described
        and other.described
        and len(value) < 80
        and meaning(other.fields.get(label, value)) != meaning(value)
    ]
    more = f"; and {len(clashes) - 3} more" if len(clashes) > 3 else ""
    return [Caveat("conflicting_values", f"{'; '.join(clashes[:3])}{more}. The first is used.")] if clashes else []
