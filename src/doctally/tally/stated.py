"""Counts that the text states itself, as in "the trust employs 86 staff"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from doctally.tally.question import TallyQuestion
from doctally.tally.terms import terms
from doctally.tally.tree import Tree
from doctally.tally.values import NUMBER_WORDS
from doctally.text.words import sentence_ranges

_FIGURE = re.compile(
    rf"(?i)(?<![\w.,$€£/#-])(\d{{1,3}}(?:,\d{{3}})+|\d+|{'|'.join(NUMBER_WORDS)})\)?(?: million| \(\d+\))?"
    rf"(?=[ -]([^\W\d][^,.;:|\n]{{0,45}}))"
)


class Stated(NamedTuple):
    number: int
    block: int
    quote: tuple[int, int]
    fit: float  # the share of the question's other words in its sentence
    plain: bool  # nothing but the question's own noun follows the figure


def stated_counts(question: TallyQuestion, tree: Tree) -> Iterator[Stated]:
    noun = set(terms(question.noun))
    others = {word.term for word in question.telling}
    for position in tree.places.get(question.head, []):
        block = tree.blocks[position]
        for start, end in sentence_ranges(block.text):
            sentence = block.text[start:end]
            for found in _FIGURE.finditer(sentence, len(block.marker) if not start else 0):
                following = [term for word in found[2].split()[:4] for term in terms(word) or ["-"]]
                if question.head in following and not re.fullmatch(r"(19|20)\d\d", found[1]):
                    figure = found[1].lower().replace(",", "")
                    fit = len(others & set(terms(sentence))) / len(others) if others else 1
                    plain = set(following[: following.index(question.head)]) <= noun
                    yield Stated(
                        NUMBER_WORDS.get(figure) or int(figure.replace("zero", "0")), position, (start, end), fit, plain
                    )
