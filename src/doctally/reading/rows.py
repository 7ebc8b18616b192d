"""What a table's rows are, judged by their values: headers, group titles, totals or data."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from doctally.reading import cues
from doctally.reading.blocks import Block, Kind

MAX_HEADER_ROWS = 4
MAX_HEADER_WORDS = 14
MAX_LABEL_WORDS = 7


class Values(NamedTuple):
    texts: list[str]
    merged: list[bool]  # for each cell, whether it is one with the cell on its left
    look: Hashable = None  # the style that all cells share, if any

    def without_repeats(self) -> list[str]:
        return ["" if merged else text for text, merged in zip(self.texts, self.merged)]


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


def row_kind(row: Values) -> Kind:
    texts = [text for text in row.without_repeats() if text]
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
    return with_colon or (len(rows[0].texts) == 2 and len(rows) <= 12)


def table_blocks(rows: Sequence[Values], header_rows: int | None = None) -> list[Block]:
    """The blocks of a table in a format without pages. `header_rows` is None where the file does not say."""
    width = max((len(row.texts) for row in rows), default=0)
    rows = [Values((r.texts + [""] * width)[:width], (r.merged + [False] * width)[:width], r.look) for r in rows]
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
    return blocks + [
        Block(row_kind(row), _text(row), cells=row.without_repeats()) for row in rows[depth:] if _text(row)
    ]


def _text(row: Values) -> str:
    return " | ".join(filter(None, row.without_repeats()))


def _field(label: str, value: str = "") -> Block:
    name = label.rstrip(" :")
    return Block("field", f"{name}: {value}", label=name) if name and value else Block("paragraph", label or value)


def _could_be_header(row: Values) -> bool:
    texts = [text for text in row.texts if text]
    return not any(cues.is_figure(t) or len(t.split()) > MAX_HEADER_WORDS for t in texts) and bool(texts)


def _is_header(row: Values, body: Sequence[Values]) -> bool:
    if any(text.endswith(":") for text in row.texts[:1]) and body[0].texts[0].endswith(":"):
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
    worded = len(row.texts) > 2 and all(row.texts[1:]) and not any(c.isdigit() for c in "".join(row.texts))
    repeated = any(text and text == other.texts[i] for i, text in enumerate(row.texts) for other in body[:3])
    return stands_out or over_figures or (worded and not repeated)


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
