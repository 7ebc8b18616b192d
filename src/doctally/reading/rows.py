"""What a table's rows are, judged by their values: headers, group titles, totals or data."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise, takewhile
from statistics import median
from typing import NamedTuple

from doctally.reading import cues
from doctally.reading.blocks import Block, Kind
from doctally.reading.totals import Entry, is_sum_of, total_rows

MAX_HEADER_ROWS = 4
MAX_TITLE_ROWS = 3
MAX_HEADER_WORDS = 14
MAX_LABEL_WORDS = 7
ROWS_TO_JUDGE_BY = 200  # enough to tell a header from data
STANDS_OUT = 1.08  # by how many times a title outweighs its rows


class Values(NamedTuple):
    texts: list[str]
    merged: list[bool]  # for each cell, whether it is one with the cell on its left
    style: Hashable = None  # the one that all cells share, if any
    weight: float = 0  # how large and bold the first text is, where that is known
    merged_up: Sequence[bool] = ()  # for each cell, whether it is one with the cell above, whose text it repeats

    def without_repeats(self) -> list[str]:
        return ["" if merged else text for text, merged in zip(self.texts, self.merged)]

    def shared_columns(self) -> list[int]:
        """The columns whose text the row has from the row above."""
        return [column for column, (text, up) in enumerate(zip(self.without_repeats(), self.merged_up)) if text and up]

    def unshared_cells(self) -> list[str]:
        shared = self.shared_columns()
        return ["" if column in shared else text for column, text in enumerate(self.without_repeats())]


def title_depth(rows: Sequence[Values]) -> int:
    """How many of a table's first rows are its title. Of several, the last may title only a group."""
    lone = len(list(takewhile(_is_lone, rows[: min(MAX_TITLE_ROWS, len(rows) - 2)])))
    if len(rows) < 3 or not lone or not rows[0].texts[0]:
        return 0
    if header_depth(rows[lone:]):
        return lone
    return int(not any(_is_lone(row) and row.weight == rows[0].weight > 0 for row in rows[lone:]))


def header_depth(rows: Sequence[Values]) -> int:
    """How many of a table's first rows are its header."""
    if len(rows) < 2 or not _is_header(rows[0], rows[1:]):
        return 0
    depth = 1
    while depth < min(MAX_HEADER_ROWS, len(rows) - 1) and _refines(rows[depth], rows[depth - 1], rows[-1]):
        depth += 1
    return depth


def headers_of(head: Sequence[Values], width: int) -> list[str]:
    """Return one header for each column, joined from all the header's rows."""
    return [" ".join(dict.fromkeys(row.texts[i] for row in head if row.texts[i])) for i in range(width)]


def repeats_header(row: Values, header: Values) -> bool:
    """Whether the row is the header over again, perhaps with the title of what follows as its first cell."""
    return row.texts[1:] == header.texts[1:] and len(_filled(row)) > 2 and not any(map(cues.is_number, row.texts[:1]))


def header_repeats(body: Sequence[Values], head: Sequence[Values]) -> set[int]:
    """The positions of the rows that are the whole header over again."""
    model = [row.texts for row in head]
    starts = (at for at in range(len(body)) if [row.texts for row in body[at : at + len(head)]] == model)
    return {start + step for start in starts for step in range(len(head))}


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
        if (
            over_figures >= 2
            and row.style
            and all(row.style != other.style for other in below)
            and _could_be_header(row, below)
        ):
            yield index


def row_kinds(rows: Sequence[Values]) -> list[Kind]:
    """The kind of each row of a table's body, given its neighbours."""
    lone = {index for index, row in enumerate(rows) if row_kind(row) == "group"}
    bold = {index for index in range(len(rows) - 1) if _titles(rows, index)}
    kinds = _with_totals(rows, lone | bold)
    records = set(_lone_records(rows, kinds, sorted(lone - bold)))
    return _with_totals(rows, (lone | bold) - records) if records else kinds


def _with_totals(rows: Sequence[Values], titles: set[int]) -> list[Kind]:
    usual = median([row.weight for row in rows if not _is_lone(row)] or [0])
    entries = [
        Entry(row.unshared_cells(), row.weight > STANDS_OUT * usual > 0, i in titles) for i, row in enumerate(rows)
    ]
    totals = {*total_rows(entries), *(i for i, row in enumerate(rows) if _is_lone(row) and row_kind(row) == "total")}
    return ["total" if index in totals else "group" if index in titles else "row" for index in range(len(rows))]


def _lone_records(rows: Sequence[Values], kinds: Sequence[Kind], lone: Sequence[int]) -> Iterator[int]:
    """The rows that have only a name, and yet title nothing: their other cells were left empty."""
    records = [row for row, kind in zip(rows, kinds) if kind == "row" and not _is_lone(row)]
    weights, styles = {row.weight for row in records}, {row.style for row in records}
    plain = [index for index in lone if rows[index].weight in weights and not any(rows[index].merged)]
    if len(lone) > 2 * kinds.count("row"):  # a list whose other columns are seldom filled
        yield from plain
        return
    in_capitals = any(row.texts[0].isupper() for row in records)
    labels = ("".join(_filled(row)[:1]) for row, kind in zip(rows, kinds) if kind == "total")
    summed = set(map(cues.what_is_totalled, labels))
    unmarked = [
        index
        for index in plain
        if (rows[index].style in styles or None in styles)
        and not cues.ends_sentence(name := rows[index].texts[0])
        and not cues.label_of(name)
        and name.casefold() not in summed
        and (in_capitals or not name.isupper())
    ]
    # Titles that nothing sets off show by their places: they start at the top, or each follows a total.
    has_subtotals = any(pair == ("total", "group") for pair in pairwise(kinds))
    for index in unmarked:
        has_rows = index + 1 < len(rows) and kinds[index + 1] != "total"
        follows_no_row = index == 0 or kinds[index - 1] != "row"
        opens_section = follows_no_row if has_subtotals else (plain[0] == 0 and len(plain) > 1)
        if not (has_rows and opens_section):
            yield index


def row_kind(row: Values) -> Kind:
    """What the row seems to be, seen alone."""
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
    bare = [row._replace(texts=[*map(cues.without_marks, row.texts)]) for row in rows]
    depth = header_depth(bare[:ROWS_TO_JUDGE_BY]) if header_rows is None else header_rows
    if not rows or (not depth and holds_fields(rows)):
        pairs = [row.without_repeats()[i : i + 2] for row in rows for i in range(0, width, 2)]
        return blocks + [_field(*pair) for pair in pairs if any(pair)]
    head, caption = rows[:depth], blocks[0].text if blocks else ""
    headers = headers_of(_spread_rightwards(bare[:depth]), width)
    blocks.append(Block("table", " | ".join(filter(None, map(_text, head))), label=caption, cells=headers))
    repeats = header_repeats(bare, bare[:depth])
    body = [index for index in range(depth, len(rows)) if _text(rows[index]) and index not in repeats]
    return blocks + [
        Block(kind, _text(rows[index]), cells=bare[index].without_repeats(), merged=bare[index].shared_columns())
        for index, kind in zip(body, row_kinds([bare[index] for index in body]))
    ]


def _spread_rightwards(head: Sequence[Values]) -> list[Values]:
    """Where cells cannot be merged, as in CSV, a header over several columns stands in the first of them."""
    spread = []
    for row, below in pairwise(head):
        texts = list(row.texts)
        for column in range(1, len(texts)):
            if not texts[column] and below.texts[column] and below.texts[column - 1] and not any(row.merged):
                texts[column] = texts[column - 1]
        names = [name for name in below.texts if name]
        spread.append(row._replace(texts=texts) if not below.texts[0] or len(set(names)) < len(names) else row)
    return [*spread, *head[-1:]]


def _is_lone(row: Values) -> bool:
    return len(_filled(row)) == 1


def _filled(row: Values) -> list[str]:
    return [text for text in row.without_repeats() if text]


def _titles(rows: Sequence[Values], index: int) -> bool:
    """Whether the row stands out as the title of those below it, though it is long or carries their subtotal."""
    row, below = rows[index], (rows[at] for at in range(index + 1, len(rows)))
    under = list(takewhile(lambda other: STANDS_OUT * other.weight < row.weight, below))
    if not under or row_kind(row) == "total":
        return False
    name, *figures = _filled(row) or [""]
    if cues.is_number(name) or not all(map(cues.is_number, figures)):
        return False
    sparse = len(figures) + 2 < max(len(_filled(other)) for other in under)
    return (
        sparse or (not figures and name == row.texts[0]) or is_sum_of(row.texts, [*map(Values.unshared_cells, under)])
    )


def _text(row: Values) -> str:
    return " | ".join(filter(None, row.without_repeats()))


def _field(label: str, value: str = "") -> Block:
    name = label.rstrip(" :")
    return Block("field", f"{name}: {value}", label=name) if name and value else Block("paragraph", label or value)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _could_be_header(row: Values, body: Sequence[Values]) -> bool:
    """Whether it holds only short words, or dates over columns of numbers."""
    for column, text in enumerate(row.texts):
        below = [other.texts[column] for other in body[:5]]
        dates_figures = cues.is_date(text) and any(map(cues.is_number, below)) and not any(map(cues.is_date, below))
        if (cues.is_figure(text) and not dates_figures) or len(text.split()) > MAX_HEADER_WORDS:
            return False
    return any(row.texts)


def _differs_in_type(row: Values, body: Sequence[Values]) -> bool:
    """Whether it has a word over a column of numbers, or a number over a column that has none."""
    for column, text in enumerate(row.texts):
        below = [cues.is_number(other.texts[column]) for other in body if other.texts[column]]
        if any(map(str.isalnum, text)) and len(below) > 2 and set(below) == {not cues.is_number(text)}:
            return True
    return False


def _is_header(row: Values, body: Sequence[Values]) -> bool:
    if row.texts[0] and (row_kind(row) == "group" or (row.texts[0][-1] == ":" and body[0].texts[0].endswith(":"))):
        return False
    stands_out = row.style is not None and sum(other.style == row.style for other in body) <= len(body) / 3
    if stands_out and len(row.texts) > 2:
        is_worded = sum(map(cues.is_number, row.texts)) < len(row.texts) / 2
        return is_worded or not row.texts[0] or _could_be_header(row, body) or _differs_in_type(row, body)
    if not _could_be_header(row, body):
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
    if not row.texts[0] and not above.texts[0] and data.texts[0] and all(map(cues.may_head_column, row.texts)):
        return True
    if not _could_be_header(row, [data]) or row_kind(row) == "group":
        return False
    under_span = any(
        merged and not is_merged and text for merged, is_merged, text in zip(above.merged, row.merged, row.texts)
    )
    same_style = row.style is not None and row.style == above.style != data.style
    hangs = row.texts[0] in ("", above.texts[0]) or not above.texts[0]
    return under_span or same_style or (hangs and any(map(cues.is_figure, data.texts[1:])))
