"""Counts and totals that the document states itself."""

from typing import NamedTuple

from doctally.question import TallyQuestion
from doctally.records import Place, counts_in
from doctally.store.catalogue import Catalogue
from doctally.text.terms import line_of, near, terms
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
