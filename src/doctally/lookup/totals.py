"""The total that a table states, where its label and its titles account for every word of the question."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from doctally.answer import Answer
from doctally.indexing.chunks import Sentence, row_text
from doctally.lookup.cells import with_unit
from doctally.lookup.fields import CONFIDENCE
from doctally.lookup.labels import meaning_any
from doctally.lookup.wording import Worded
from doctally.question import ADDS_UP
from doctally.reading import cues
from doctally.reading.blocks import Block, ancestors, table_of
from doctally.store.corpus import Corpus
from doctally.text.files import FILE_KINDS
from doctally.text.lexicon import CURRENCY_SIGN
from doctally.text.terms import terms
from doctally.text.values import Style, holds_money, value_of

_ASKS_FOR_A_TOTAL = re.compile(rf"(?i)\b(?:total|altogether|together|combined|{ADDS_UP})\b")
_ASKS_FOR_MORE = re.compile(r"(?i)\b(?:by|per|each|every|which|who|how many|not|without|is there|does it)\b")
_TOTAL = frozenset(terms("total grand overall altogether together combined whole entire amount sum add come came up"))
_MONEY = frozenset(terms("cost price money spend spent budget"))


class Total(NamedTuple):
    fit: tuple[int, bool]  # how many words of the question its label has, and whether it is a grand total
    position: int
    column: int


def stated_total(question: str, corpus: Corpus) -> Answer | None:
    """Answer with the total that a table states, or return None where none fits or several do and differ.

    It is None for several documents too, as the total may then be asked of them all.
    """
    if len(corpus.documents) > 1 or not _ASKS_FOR_A_TOTAL.search(question) or _ASKS_FOR_MORE.search(question):
        return None
    (document,) = corpus.documents
    catalogue, asked = corpus.catalogue(document), set(terms(question)) - _TOTAL
    places = catalogue.postings("total").blocks
    rows = [at for at, block in zip(places, catalogue.blocks(places)) if block.kind == "total"]
    blocks = corpus.blocks(document) if rows else []
    of_the_document = {term for term in catalogue.identity.split() if term in FILE_KINDS or term.isdigit()}
    found = sorted((one for at in rows for one in _totals_in(blocks, at, asked, of_the_document)), reverse=True)
    if len({blocks[one.position].cells[one.column] for one in found if one.fit == found[0].fit}) != 1:
        return None
    _, position, column = found[0]
    lead, row = with_unit(column, blocks, position), blocks[position]
    text = Worded(lead, [Sentence(position, 0, len(row.text), row_text(blocks, row))]).text
    citations = [corpus.cite(document, position)]
    return Answer("answered", text, citations=citations, confidence=CONFIDENCE, trace={"extract": lead})


def _totals_in(blocks: Sequence[Block], position: int, asked: set[str], of_the_document: set[str]) -> Iterator[Total]:
    """Yield the row's figures that fit. A label with a further word, such as "Total before tax", fits none."""
    row, headers = blocks[position], table_of(blocks, blocks[position]).cells
    at = next((at for at, cell in enumerate(row.cells) if cues.is_total(cell)), None)
    if at is None or meaning_any(label := set(terms(row.cells[at])) - _TOTAL, " ".join(asked)) != label:
        return
    following = takewhile(lambda column: not row.cells[column].istitle(), range(at + 1, len(row.cells)))
    figures = [column for column in following if _is_a_whole_amount(row.cells[column])]
    titles = [above.label if above.kind == "table" else above.body for above in ancestors(blocks, row)]
    in_headers = set(terms(" ".join(headers[1:])))
    around = {*terms(" ".join([headers[0], *titles[:2]])), *of_the_document} - in_headers
    in_label = meaning_any(asked, row.cells[at])
    for column in figures:
        header = headers[column]
        rest = asked - in_label - around - set(terms(header))
        is_money = holds_money(header, Style()) or re.search(CURRENCY_SIGN, header + row.cells[column])
        if not (rest - _MONEY if is_money else rest):
            yield Total((len(in_label), "grand" in row.cells[at].lower()), position, column)


def _is_a_whole_amount(cell: str) -> bool:
    """Whether the cell is an amount, and neither a share nor a figure that was cut by a line break."""
    amounts = (value_of(cell, Style(comma_decimal=comma)).amount for comma in (False, True))
    return cues.is_number(cell) and "%" not in cell and any(amounts)
