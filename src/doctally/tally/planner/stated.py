"""Counts and totals that the document states itself."""

from typing import NamedTuple

from doctally.answer import Answer
from doctally.question import TallyQuestion
from doctally.reading.blocks import ancestors
from doctally.records import Place, counts_in, figures_that_may_count
from doctally.store.catalogue import Catalogue
from doctally.store.corpus import Corpus
from doctally.text.terms import MEASURES, are_akin, kind_of_term, line_of, near, terms
from doctally.text.words import sentence_ranges


class Stated(NamedTuple):
    number: int
    place: Place
    fit: float  # the share of the question's other words in its sentence
    is_plain: bool  # nothing but the question's own noun follows the figure


def stated_counts(question: TallyQuestion, catalogue: Catalogue) -> list[Stated]:
    noun, others = set(terms(question.noun)), {word.term for word in question.telling}
    positions, found = catalogue.postings(question.head).counted_in, []
    for position, block in zip(positions, catalogue.blocks(positions)):
        for start, end in sentence_ranges(block.text):
            sentence = block.text[start:end]
            for number, following in counts_in(sentence, 0 if start else len(block.marker)):
                if question.head in following:
                    fit = len(others & set(line_of(sentence).split())) / len(others) if others else 1
                    is_plain = set(following[: following.index(question.head)]) <= noun
                    found.append(Stated(number, Place(position, start, end, 0, block.page), fit, is_plain))
    return found


def is_stray_figure(question: TallyQuestion, found: Answer, corpus: Corpus, is_sure: bool) -> bool:
    """Whether the reader answers "how many" with a figure that the text does not state as a count of those things."""
    is_of_things = question.cue == "count" and not question.aggregate and question.head not in MEASURES
    source = found.citations[0] if found.citations else None
    if not is_of_things or not source or source.position is None or not any(map(str.isdigit, line_of(found.extract))):
        return False
    blocks = next(corpus.blocks(number) for number, one in corpus.documents.items() if one.name == source.document)
    block = blocks[source.position]
    if not any(figure in found.extract for figure in figures_that_may_count(block.body, question.head)):
        return True
    if is_sure and not question.is_bare:
        return False  # "How many people died?" may be stated as a death toll
    above = [one.text for one in ancestors(blocks, block) if one.kind == "table" or block.kind == "field"]
    said, are_people = terms(" ".join([source.quote, block.label, *above])), question.head in ("peopl", "person")
    return not any(are_akin(question.head, term) or (are_people and kind_of_term(term) == "people") for term in said)


def states_total(question: TallyQuestion, catalogue: Catalogue) -> bool:
    """ "What is the total budget?" names no set, so a total that the document gives is the one meant."""
    aggregate = question.aggregate
    if not aggregate or aggregate.operation != "total" or question.noun != "items" or aggregate.group:
        return False
    subject = terms(aggregate.subject)
    is_about_it = any(catalogue.has(other) for term in subject for other in near(term))
    blocks = catalogue.blocks(catalogue.postings("total").blocks) if is_about_it and not question.comparisons else []
    return any(
        block.kind == "total" or any(f" {term} " in line_of(block.text) for term in subject)
        for block in blocks
        if block.kind != "table"
    )
