"""The cell of a table row that a question asks for, and its unit."""

import re
from collections.abc import Sequence, Set
from itertools import takewhile
from typing import NamedTuple

from doctally.lookup.query import Query, match
from doctally.reading.blocks import ROWS, Block, enclosing, table_of
from doctally.text.lexicon import CURRENCY_SIGN
from doctally.text.terms import terms

_SCALE = re.compile(
    r"(?i)\b(thousand|million|billion|lakh|crore)s\b( of (?:\S+ )?(?:dollars|euros|pounds|yen|francs|rupees)\b)?"
    r"|(?:\bin |[$£€(] ?)['’]?000(?:['’]?s)?\b"
)
_UNIT_IN_HEADER = re.compile(
    r"[(\[](?:in )?([^\W\d]{2,3}(?:/\w{1,3})?|[mgslVWh%]|[$£€¥₹][km]?|°[CF]|hours|days|weeks|months|years)[)\]]"
    r"|([%$£€¥₹][km]?)\W*$"
)
_UNSCALED = r"(?i)\bper\b|number of|%|percent|margin|ratio|\b(?:rate|headcount|employees|staff|stores|sites|days)\b"
_SERIAL = re.compile(r"(?i)#|(?:sr?l?\W{0,2})?no?\.?")  # "No.", "S/N"
_FIGURE = re.compile(rf"[-−(]?({CURRENCY_SIGN}?) ?[-−(]?\d[\d,. ]*\)?")
LINES_ABOVE = 3  # of a table, in which its scale may be given


class Cell(NamedTuple):
    column: int
    value: str
    header_fit: float  # the question's weight that only its header accounts for
    row_fit: float  # the share of the best other cell's words that the question has
    is_clear: bool  # no other cell comes close
    is_tied: bool  # the question names two columns by their numbers
    is_blank: bool  # the column that the question names has no value in this row


def headers_over(blocks: Sequence[Block], position: int) -> list[str]:
    """Return the headers for a row. In a table without any, a row of words heads the figures under it."""
    row = blocks[position]
    headers = table_of(blocks, row).cells
    if any(headers) or len(row.cells) < 3:
        return headers
    for above in takewhile(lambda block: block.kind in ROWS, (blocks[at] for at in range(position - 1, -1, -1))):
        if not _has_figures(above):
            return ["", *above.cells[1:]] if _has_figures(row) and any(above.cells[1:]) else headers
    return headers


def _has_figures(row: Block) -> bool:
    return any(map(_FIGURE.fullmatch, row.cells[1:]))


def labelled_value(blocks: Sequence[Block], row: Block) -> tuple[str, str] | None:
    """Return the label and the value where the row is one of a form, and otherwise None."""
    is_of_a_form = row.kind == "row" and len(row.cells) == 2 and not any(table_of(blocks, row).cells)
    return (row.cells[0].rstrip(": "), row.cells[1]) if is_of_a_form and all(row.cells) else None


def find_cell(query: Query, blocks: Sequence[Block], position: int, extract: str, implied: Set[str]) -> Cell | None:
    """Return the row's cell that the question asks for.

    What the headers leave open is settled by the terms that the question implies, and by the reader's `extract`.
    """
    row, headers = blocks[position], headers_over(blocks, position)
    contents = [set(terms(value)) for value in row.cells]
    given = [sum(match(term, query.weights.keys()) for term in content) / (len(content) + 0.3) for content in contents]
    naming = max(range(len(given)), key=lambda at: (query.share_in(contents[at]) * given[at], -at), default=0)
    fits, scores = {}, {}
    for column, (header, value) in enumerate(zip(headers, row.cells)):
        if (column == naming and given[column] > 0.3) or (value and query.repeats(value)):
            continue
        heads = set(terms(header))
        fits[column] = query.share_in(heads | contents[naming]) - query.share_in(contents[naming])
        unasked = sum(not match(term, query.weights.keys()) for term in heads) / (len(heads) or 1)
        if _SERIAL.fullmatch(header) and not fits[column]:
            continue
        is_read = bool(extract and value) and (extract in value or value in extract)
        scores[column] = 6 * fits[column] - 0.3 * unasked + 0.5 * is_read + 0.7 * query.could_be(value)
        scores[column] += not heads.isdisjoint(implied)
    filled = sorted((column for column in scores if re.search(r"\w|[✓✔]", row.cells[column])), key=lambda c: -scores[c])
    if not filled:
        return None
    best = filled[0]
    is_clear = len(filled) == 1 or scores[best] - scores[filled[1]] > 0.55
    named = [set(terms(headers[column])) & query.numbers for column in filled]
    is_tied = any(numbers and named[0] and not numbers & named[0] for numbers in named[1:])
    is_blank = max(fits.values()) > fits[best] + 0.1
    return Cell(best, row.cells[best], fits[best], given[naming], is_clear, is_tied, is_blank)


def with_unit(column: int, blocks: Sequence[Block], position: int) -> str:
    """Return the cell, and for a bare figure also the currency, scale or unit that its table gives once for all."""
    row = blocks[position]
    table, figure = table_of(blocks, row), _FIGURE.fullmatch(row.cells[column])
    if not figure:
        return row.cells[column]
    start = next(at for at in enclosing(blocks, row) if blocks[at] is table)
    header, value = table.cells[column], re.sub(rf"(?<={CURRENCY_SIGN}) ", "", figure[0])
    stated = _UNIT_IN_HEADER.search(row.cells[0]) or _UNIT_IN_HEADER.search(header)
    unit = (stated[1] or stated[2]) if stated else ""
    if unit and not re.match(CURRENCY_SIGN, unit):
        return f"{value}{'' if unit == '%' else ' '}{unit}"
    if unit and not figure[1]:
        value = f"{unit[0]}{value}{unit[1:]}"
    if re.search(_UNSCALED, f"{row.cells[0]} {header}"):
        return value  # "in millions, except per share data"
    above = [b.text for b in blocks[max(start - LINES_ABOVE, 0) : start] if b.page == table.page and not b.cells]
    scale = _SCALE.search(" ".join([header, *table.cells, table.label, *reversed(above)]))
    return f"{value} (in {(scale[1] or 'thousand').lower()}s{scale[2] or ''})" if scale else value
