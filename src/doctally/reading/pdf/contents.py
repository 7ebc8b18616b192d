"""Tables of contents, which name everything a second time."""

import re
from itertools import pairwise

from doctally.reading import cues
from doctally.reading.pdf.geometry import Line
from doctally.reading.pdf.lines import one_line, rows_of

_PAGE = r"(\d{1,4}|[ivx]{1,6}|[A-Z]-\d{1,3})"
_LEADER = re.compile(rf"(?:(?:[.·…] ?){{4}}|___)\s*{_PAGE}$")
_ENTRY = re.compile(rf"[^\W\d_].*[\s.]{_PAGE}$")
_NUMBER_FIRST = re.compile(r"^(\d{1,3}) [^\W\d_]")
MIN_ENTRIES = 3


def contents_lines(pages: list[list[list[Line]]]) -> set[int]:
    """The `id` of every line of a table of contents. `pages` holds the flows of each sheet."""
    found: set[int] = set()
    runs_on = False
    for flows in pages:
        lines = [line for flow in flows for line in flow]
        title = next((line for line in lines if len(line.text) < 30 and cues.CONTENTS.fullmatch(line.text)), None)
        before = len(found)
        for flow in flows:
            rows = [row for row in rows_of(flow) if not title or row[0].top > title.top]
            entries = _entries(rows, announced=bool(title) or runs_on, last_page=len(pages))
            if entries:
                found.update(id(line) for row in rows[entries[0] : entries[-1] + 1] for line in row)
        runs_on = len(found) - before > 0.7 * len(lines)
        if title and len(found) > before:
            found.add(id(title))
    return found


def _entries(rows: list[list[Line]], announced: bool, last_page: int) -> list[int]:
    """The positions of the rows that end in page numbers, if these rise as in a table of contents."""
    texts = [one_line(row).text[-300:] for row in rows]
    by_pattern = (
        {i: end[1] for i, text in enumerate(texts) if (end := pattern.search(text))}
        for pattern in ((_ENTRY, _NUMBER_FIRST) if announced else (_LEADER,))
    )
    ends = max(by_pattern, key=len)
    positions = list(ends)
    # It ends where several rows in a row have no page number.
    positions = positions[: next((n for n, (a, b) in enumerate(pairwise(positions), 1) if b - a > 4), None)]
    numbers = [int(ends[i]) for i in positions if ends[i].isdigit()]
    rising = sum(a <= b for a, b in pairwise(numbers)) >= 0.8 * (len(numbers) - 1)
    in_range = announced or all(number <= 2 * last_page + 10 for number in numbers)
    return positions if len(positions) >= MIN_ENTRIES and rising and in_range else []
