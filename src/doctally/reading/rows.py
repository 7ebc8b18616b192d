"""What a table's rows are, judged by their values: headers, group titles, totals or data."""

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from doctally.reading import cues
from doctally.reading.blocks import Block, Kind

MAX_HEADER_ROWS = 4
MAX_TITLE_ROWS = 3
MAX_HEADER_WORDS = 14
MAX_LABEL_WORDS = 7
STANDS_OUT = 1.08  # by how many times a title outweighs its rows


class Values(NamedTuple):
    texts: list[str]
    merged: list[bool]  # for each cell, whether it is one with the cell on its left
    look: Hashable = None  # the style that all cells share, if any
    weight: float = 0  # how large and bold the first text is, where that is known
    merged_up: Sequence[bool] = ()  # for each cell, whether it is one with the cell above, whose text it repeats

    def without_repeats(self) -> list[str]:
        return ["" if merged else text for text, merged in zip(self.texts, self.merged)]

    def shared_columns(self) -> list[int]:
        """The columns whose text the row has from the row above."""
        return [column for column, (text, up) in enumerate(zip(self.without_repeats(), self.merged_up)) if text and up]


def title_depth(rows: Sequence[Values]) -> int:
    """How many of a table's first rows are its title. Of several, the last may title only a group."""
    lone = len(list(takewhile(lambda row: len(_filled(row)) == 1, rows[: min(MAX_TITLE_ROWS, len(rows) - 2)])))
    if len(rows) < 3 or not lone or not rows[0].texts[0]:
        return 0
    if header_depth(rows[lone:]):
        return lone
    return int(not any(len(_filled(row)) == 1 and row.weight == rows[0].weight > 0 for row in rows[lone:]))


def header_depth(rows: Sequence[Values]) -> int:
    """How many of a table's first rows are its header."""
    if len(rows) < 2 or not _is_header(rows[0], rows[1:]):
        return 0
    depth = 1
    while depth < min(MAX_HEADER_ROWS, len(rows) - 1) and _refines(rows[depth], rows[depth - 1], rows[-1]):
        depth += 1
    return depth


def headers_of(head: Sequence[Values], width: int) -> list[str]:
    """One header for each column, from however many rows."""
    return [" ".join(dict.fromkeys(row.texts[i] for row in head if row.texts[i])) for i in range(width)]


def repeats_header(row: Values, header: Values) -> bool:
    """Whether the row is the header over again, perhaps with the title of what follows as its first cell."""
    return row.texts[1:] == header.texts[1:] and len(_filled(row)) > 2 and not any(map(cues.is_number, row.texts[:1]))


def table_starts(rows: Sequence[Values]) -> Iterator[int]:
    """The rows that head a further table in the same frame: bold words, over columns of plain figures."""
    for index, row in enumerate(rows):
        below = [other for other in rows[index + 1 : index + 6] if len(_filled(other)) > 2][:2]
        texts = _filled(row)
        if len(below) < 2 or len(set(texts)) < max(3, len(texts)) or _has_digit("".join(texts[1:])):
            continue
        over_figures = sum(
            text[:1].isalpha() and all(cues.is_figure(other.texts[i]) for other in below)
            for i, text in enumerate(row.texts)
        )
        if over_figures >= 2 and row.look and all(row.look != other.look for other in below) and _could_be_header(row):
            yield index


def row_kinds(rows: Sequence[Values]) -> list[Kind]:
    """The kind of each row of a table's body, given its neighbours."""
    kinds = [row_kind(row) for row in rows]
    plain = {row.weight for row, kind in zip(rows, kinds) if kind == "row" and len(_filled(row)) > 1}
    mostly_lone = kinds.count("group") > 2 * kinds.count("row")  # a list whose other columns are seldom filled
    run = 0  # where the rows since the last group or total begin
    for index, row in enumerate(rows):
        if kinds[index] == "group" and mostly_lone and row.weight in plain and not any(row.merged):
            kinds[index] = "row"
        elif kinds[index] == "row" and _titles(row, rows[index + 1 :]):
            kinds[index] = "group"
        elif kinds[index] == "row" and _is_bare_sum(row, rows[run:index]):
            kinds[index] = "total"
        run = run if kinds[index] == "row" else index + 1
    return kinds


def row_kind(row: Values) -> Kind:
    texts = _filled(row)
    if len(texts) == 1 and len(row.texts) > 1:
        if cues.is_total(texts[0]) and cues.is_number(texts[0].rpartition(" ")[2]):
            return "total"
        titles = (row.texts[0] or any(row.merged)) and not cues.is_number(texts[0])
        return "group" if titles and len(texts[0].split()) <= MAX_HEADER_WORDS else "row"
    sums = texts and cues.is_total(texts[0]) and any(map(cues.is_number, texts[1:]))
    return "total" if sums else "row"


def holds_fields(rows: Sequence[Values]) -> bool:
    """Whether a table without a header is labels and their values, side by side."""
    labels = [text for row in rows if row_kind(row) != "group" for text in row.without_repeats()[::2] if text]
    if not labels or any(len(label.split()) > MAX_LABEL_WORDS or label[0].isdigit() for label in labels):
        return False
    with_colon = sum(label.endswith(":") for label in labels) >= 0.6 * len(labels)
    listing = "total" in map(row_kind, rows) or all(";" in label for label in labels)
    return with_colon or (len(rows[0].texts) == 2 and len(rows) <= 12 and not listing)


def table_blocks(rows: Sequence[Values], header_rows: int | None = None) -> list[Block]:
    """The blocks of a table in a format without pages. `header_rows` is None where the file does not say."""
    width = max((len(row.texts) for row in rows), default=0)
    rows = [
        r._replace(texts=(r.texts + [""] * width)[:width], merged=(r.merged + [False] * width)[:width]) for r in rows
    ]
    titled = header_rows is None and len(rows) > 2 and row_kind(rows[0]) == "group"
    blocks, rows = ([Block("caption", _text(rows[0]))], rows[1:]) if titled else ([], rows)
    depth = header_depth(rows) if header_rows is None else header_rows
    if not rows or (not depth and holds_fields(rows)):
        pairs = [row.without_repeats()[i : i + 2] for row in rows for i in range(0, width, 2)]
        return blocks + [_field(*pair) for pair in pairs if any(pair)]
    head, caption = rows[:depth], blocks[0].text if blocks else ""
    blocks.append(
        Block("table", " | ".join(filter(None, map(_text, head))), label=caption, cells=headers_of(head, width))
    )
    body = [row for row in rows[depth:] if _text(row)]
    return blocks + [
        Block(kind, _text(row), cells=row.without_repeats(), merged=row.shared_columns())
        for row, kind in zip(body, row_kinds(body))
    ]


def _filled(row: Values) -> list[str]:
    return [text for text in row.without_repeats() if text]


def _titles(row: Values, below: Sequence[Values]) -> bool:
    """Whether the row stands out as the title of those below it, though it is long or carries their subtotal."""
    name, *figures = _filled(row) or [""]
    under = list(takewhile(lambda other: STANDS_OUT * other.weight < row.weight, below))
    if not under or cues.is_number(name) or not all(map(cues.is_number, figures)):
        return False
    sparse = len(figures) + 2 < max(len(_filled(other)) for other in under)
    return sparse or (not figures and name == row.texts[0]) or _sums(row, under)


def _is_bare_sum(row: Values, above: Sequence[Values]) -> bool:
    """Whether the row is a total that goes without a label, as in accounts."""
    return not row.texts[0] and all(map(cues.is_number, _filled(row))) and _sums(row, above)


def _sums(row: Values, parts: Sequence[Values]) -> bool:
    """Whether each of the row's figures is the sum of those in its column."""
    sums = {column: amount for column, text in enumerate(row.texts) if (amount := _amount(text))}
    added = all(sum(_amount(part.texts[column]) for part in parts) == amount for column, amount in sums.items())
    return added and bool(sums) and len(parts) > 1


def _amount(text: str) -> int:
    """A figure's digits and sign. A column has the same decimals throughout, so the point can be left out."""
    digits = int(re.sub(r"\D", "", text)) if cues.is_number(text) else 0
    return -digits if re.match(r"\D*[(−–-]", text) else digits


def _text(row: Values) -> str:
    return " | ".join(filter(None, row.without_repeats()))


def _field(label: str, value: str = "") -> Block:
    name = label.rstrip(" :")
    return Block("field", f"{name}: {value}", label=name) if name and value else Block("paragraph", label or value)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _could_be_header(row: Values) -> bool:
    texts = [text for text in row.texts if text]
    return not any(cues.is_figure(t) or len(t.split()) > MAX_HEADER_WORDS for t in texts) and bool(texts)


def _is_header(row: Values, body: Sequence[Values]) -> bool:
    if row.texts[0] and (row_kind(row) == "group" or (row.texts[0][-1] == ":" and body[0].texts[0].endswith(":"))):
        return False
    stands_out = row.look is not None and sum(other.look == row.look for other in body) <= len(body) / 3
    if stands_out and len(row.texts) > 2:
        return sum(map(cues.is_number, row.texts)) < len(row.texts) / 2 or _could_be_header(row) or not row.texts[0]
    if not _could_be_header(row):
        return False
    over_figures = any(
        text and sum(cues.is_figure(other.texts[i]) for other in body) >= 0.6 * len(body)
        for i, text in enumerate(row.texts)
    )
    over_codes = len(body) >= 5 and not _has_digit("".join(row.texts)) and all(row.texts)
    over_codes &= any(all(_has_digit(other.texts[i]) for other in body) for i in range(len(row.texts)))
    worded = len(row.texts) > 2 and all(row.texts[1:]) and not _has_digit("".join(row.texts))
    repeated = any(text and text == other.texts[i] for i, text in enumerate(row.texts) for other in body[:3])
    return stands_out or over_figures or over_codes or (worded and not repeated)


def _refines(row: Values, above: Values, data: Values) -> bool:
    """Whether the row is a further line of the header."""
    if not row.texts[0] and not above.texts[0] and data.texts[0] and not any(map(cues.is_figure, row.texts)):
        return True
    if not _could_be_header(row) or row_kind(row) == "group":
        return False
    under_span = any(merged and not own and text for merged, own, text in zip(above.merged, row.merged, row.texts))
    same_look = row.look is not None and row.look == above.look != data.look
    hangs = row.texts[0] in ("", above.texts[0]) or not above.texts[0]
    return under_span or same_look or (hangs and any(map(cues.is_figure, data.texts[1:])))
