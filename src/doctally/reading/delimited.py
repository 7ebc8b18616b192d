"""CSV and TSV, with any usual separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from doctally.errors import DoctallyError
from doctally.reading.blocks import Reading
from doctally.reading.cells import EMPTY, Cell, Row, cell_text, filled
from doctally.reading.limits import check_cells
from doctally.reading.sheets import check_spread, could_be_header, sheet_blocks

SEPARATORS = "\t;|,"  # the least likely to stand inside a value first
SAMPLE = 200  # records
MAX_NAMED_LINES = 5
_DECLARED = re.compile(r'\A"?sep=(.)"?.*')  # as Excel reads it
_ONE_VALUE = re.compile(r"-?[\d. ]+,\d+ ?[%€]?|[^\d,]+, [^\d,]+")
_AS_TEXT = re.compile(r'\A="(.*)"\Z')  # how exports keep Excel from dropping leading zeros


def read_delimited(text: str, max_pages: int) -> Reading:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    declared = _DECLARED.match(text)
    text = _DECLARED.sub("", text)
    separator = declared[1] if declared else _separator(text)
    check_cells(len(re.findall(f"[^\n{re.escape(separator)}]+", text)), max_pages)
    rows: list[Row] = []
    overlong: list[int] = []
    width = 0  # of the header
    for line, record in _records(text, separator):
        row = [Cell(cell_text(_AS_TEXT.sub(r"\1", value).split("\n"))) for value in record]
        is_parted = not rows or len(filled(rows[-1])) < 2
        # A wider header may follow a pair such as "Author,Ann Lee" at once.
        if (is_parted or width < min(3, len(row))) and could_be_header(row, below=[Cell("0")] * len(row)):
            width = max(width, len(row))
        elif width and filled(row[width:]):
            overlong.append(line)  # which value belongs to which column is not known
            continue
        rows.append(row)
    widest = max(map(len, rows), default=0)
    check_spread(len(rows), widest)
    blocks = sheet_blocks([[*row, *[EMPTY] * (widest - len(row))] for row in rows])
    return Reading(list(blocks), unread_parts=[_overlong(overlong)] if overlong else [])


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each record, with the number of the line on which it starts."""
    lines = io.StringIO(text + "\n\n")  # the last record is then empty, unless an open quote has swallowed it
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = following = 1
    record: list[str] = []
    for record in reader:
        start, following = following, reader.line_num + 1
        yield start, record
    if record:
        raise DoctallyError(f"a quotation mark on line {start:,} is never closed")


def _separator(text: str) -> str:
    """Guess the separator.

    Where Excel separates values by semicolons, it does not quote "5,50" or "Lee, Ann", even in a single column.
    """
    header, *lines = text.strip().split("\n", SAMPLE)[:SAMPLE]
    is_one_column = "," not in header and all(_ONE_VALUE.fullmatch(line) for line in lines if "," in line)
    return max(SEPARATORS.replace(",", "") if is_one_column else SEPARATORS, key=lambda mark: _fit(text, mark))


def _fit(text: str, separator: str) -> tuple[int, int]:
    """Score a separator: how many records it splits into the same number of values, and how few quotes it breaks.

    The csv module's own guess fails on a file that starts with a title.
    """
    records = list(islice(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), SAMPLE))
    widths = Counter(len(record) for record in records if len(record) > 1)
    stray_quotes = sum(value.count('"') % 2 for record in records for value in record)
    return max(widths.values(), default=0), -stray_quotes


def _overlong(lines: list[int]) -> str:
    named = ", ".join(map(str, lines[:MAX_NAMED_LINES]))
    more = f" and {len(lines) - MAX_NAMED_LINES:,} more" if len(lines) > MAX_NAMED_LINES else ""
    return f"line{'s' * (len(lines) > 1)} {named}{more} (with more values than the header)"
