"""Questions to start with, made of a document's own titles and labels. Each count has been tried."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice, zip_longest
from typing import NamedTuple

from doctally.events import ignore
from doctally.question import parse_tally
from doctally.reading.blocks import ROWS
from doctally.records import RecordSet, Tree
from doctally.store.corpus import Corpus
from doctally.tally import SURE, Candidate, choose, choose_in_tables, tally_answer
from doctally.text.terms import VAGUE_NOUNS, is_plural, terms

MAX_SUGGESTIONS = 5
MAX_DOCUMENTS = 6
MAX_BLOCKS = 3000  # a longer document would hold up the page
MAX_TRIES = 5
MAX_GROUPS = 8
TABLE_SHARE = 0.8  # of its blocks, apart from headings, are rows, in a document that is asked about as a table
_ONE_NAME = re.compile(r"[^,;]{1,40}")
_PLAIN = re.compile(r"(?:[A-Za-z]{3,} ){0,2}[A-Za-z]{4,}")
_NO_THINGS = VAGUE_NOUNS.union(terms("description list table note remark comment"))
_ASKED_AS = {
    "Who is the {}?": "chair owner author contact lead",
    "What is the {}?": "deadline budget location venue total",
}


class Suggestion(NamedTuple):
    question: str
    document: str


def suggestions(corpus: Corpus) -> list[Suggestion]:
    """Take questions from the newest documents in turn, each question once, and end with a summary."""
    newest = [corpus.documents[number] for number in sorted(corpus.documents, reverse=True)[:MAX_DOCUMENTS]]
    each = [corpus.cache.lasting(one, "suggestions", partial(_of_document, one.id, corpus)) for one in newest]
    found: dict[str, Suggestion] = {}
    for turn in zip_longest(*sorted(each, key=len, reverse=True)):
        for one in filter(None, turn):
            found.setdefault(one.question, one)
    summary = [Suggestion("Summarise the document", one.name) for one in newest[:1]]
    return [*list(found.values())[: MAX_SUGGESTIONS - 1], *summary]


def _of_document(document: int, corpus: Corpus) -> list[Suggestion]:
    body = [block for block in corpus.blocks(document) if block.kind not in ("heading", "table")]
    is_a_table = sum(block.kind in ROWS for block in body) > TABLE_SHARE * len(body)
    questions = _about_rows(document, corpus) if is_a_table else _about_text(document, corpus)
    return [Suggestion(question, corpus.documents[document].name) for question in dict.fromkeys(questions)]


def _about_rows(document: int, corpus: Corpus) -> list[str]:
    """Suggest questions about a document's longest table. The names that are tagged in cells make poor lists."""
    catalogue = corpus.catalogue(document)
    positions = catalogue.overview.sets_of_shape.get("rows", [])
    if not positions or len(corpus.blocks(document)) > MAX_BLOCKS:
        return ["How many rows are there?"] if len(positions) == 1 else []
    table = max(catalogue.sets(set(positions)), key=lambda found: len(found.records))
    alone = corpus.narrowed([catalogue.document])
    return [*islice(_groupings(table, alone), 1), *islice(_row_counts(table, document, alone), 1)]


def _groupings(table: RecordSet, corpus: Corpus) -> Iterator[str]:
    """Yield the questions for a count per column that the table planner is sure of, and reads as they are meant."""
    for column in islice(_categories(table), MAX_TRIES):
        question = f"How many rows are there per {column}?"
        if (choice := choose_in_tables(question, corpus)) and choice.confidence >= SURE:
            plan = choice.best.plan
            if [source.id for source in plan.sets] == [table.id] and plan.group_by == column and not plan.where:
                yield question


def _row_counts(table: RecordSet, document: int, corpus: Corpus) -> Iterator[str]:
    """Yield questions that count all of a table's rows, using the document's own noun if it has one."""
    questions = [f"How many {noun} are there?" for noun in islice(_countable(document, corpus), 1)]
    questions += [f"How many rows are in {table.heading}?" if table.heading else "How many rows are there?"]
    for question in questions:
        best = _sure_reading(question, document, corpus)
        if best and best.sheet.set.id == table.id and len(best.records) == len(table.records):
            yield question


def _categories(table: RecordSet) -> Iterator[str]:
    """Yield the columns in which every row has one of a few names."""
    for column, style in table.columns.items():
        values = {record.fields.get(column, "") for record in table.records}
        are_few = 1 < len(values) <= min(MAX_GROUPS, len(table.records) / 2)
        if style.kind == "text" and _PLAIN.fullmatch(column) and are_few and all(map(_ONE_NAME.fullmatch, values)):
            yield column


def _about_text(document: int, corpus: Corpus) -> list[str]:
    if len(corpus.blocks(document)) > MAX_BLOCKS:
        return []
    tree, names = Tree(corpus.blocks(document)), corpus.documents[document].entities
    nouns = ["projects"] * (names.get("projects", 0) > 2 and _are_several("projects", document, corpus))
    counts = [f"How many {noun} are there?" for noun in (*nouns, *islice(_countable(document, corpus), 1))]
    lists = [f"List all {kind}" for kind in ("people", "locations") if _are_several(kind, document, corpus)]
    return [*counts, *islice(_facts(tree), 1), *lists]


def _countable(document: int, corpus: Corpus) -> Iterator[str]:
    """Yield the nouns that the ranker would be sure of, starting with those of the longest sets."""
    catalogue, sizes = corpus.catalogue(document), Counter[str]()
    shapes = ("headings", "items", "rows", "numbered", "references")
    for found in catalogue.sets({at for shape in shapes for at in catalogue.overview.sets_of_shape.get(shape, [])}):
        label = found.label if found.shape in ("rows", "numbered") and not found.label.endswith(("s", "y")) else ""
        for noun in (found.heading.lower(), f"{label.lower()}s"):
            if _PLAIN.fullmatch(noun) and is_plural(noun.split()[-1]) and _NO_THINGS.isdisjoint(terms(noun)):
                sizes[noun] = max(sizes[noun], len(found.records))
    return (noun for noun, _ in sizes.most_common(MAX_TRIES) if _are_several(noun, document, corpus))


def _are_several(noun: str, document: int, corpus: Corpus) -> bool:
    best = _sure_reading(f"How many {noun} are there?", document, corpus)
    return best is not None and len(best.records) > 2


def _sure_reading(text: str, document: int, corpus: Corpus) -> Candidate | None:
    """Return a question's reading if it is sure and has no warning.

    Recognised names never count as sure, as the recogniser misses some.
    """
    question, alone = parse_tally(text), corpus.narrowed([corpus.documents[document]])
    choices = choose(question, alone, ignore) if question else []
    if not question or not choices or choices[0].confidence < SURE or choices[0].best.sheet.set.shape == "entities":
        return None
    return None if tally_answer(question, choices, alone, None).warnings else choices[0].best


def _facts(tree: Tree) -> Iterator[str]:
    """Yield questions for the labels that the document has only once."""
    for block in (one for one in tree.blocks if one.kind == "field" and one.value and tree.labels[one.label] == 1):
        label = block.label.lower()
        for form, nouns in _ASKED_AS.items():
            if _PLAIN.fullmatch(label) and label.split()[-1] in nouns.split():
                yield form.format(label)
