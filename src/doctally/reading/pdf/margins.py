"""Running headers, footers and page numbers: what repeats at the edge of the pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from doctally.reading import cues
from doctally.reading.pdf.geometry import Line, Sheet
from doctally.reading.pdf.lines import rows_of

EDGE = 0.2  # the share of the page's height in which they stand
ROWS_DEEP = 4
DRIFT = 8.0  # points by which one may move from page to page
_PAGE_NUMBER = re.compile(
    r"(?i)[-–—|\s]*(?:(?:page|p\.|seite|página|第)\s*)?(?:\d{1,4}|[ivx]{1,6})"
    r"(?:\s*(?:of|/|von|de|sur)\s*\d{1,4})?[-–—|\s页]*(?:p\s?a\s?g\s?e)?"
)


class _Candidate(NamedTuple):
    line: Line
    page: int
    inset: float  # from the top edge, or negative from the bottom edge


def running_lines(pages: Sequence[tuple[Sheet, list[Line]]], body_size: float) -> set[int]:
    """The `id` of every line that belongs to a page's furniture."""
    edges = [(sheet, rows) for sheet, lines in pages for rows in _edge_rows(sheet, lines)]
    alike: dict[str, list[_Candidate]] = defaultdict(list)
    for sheet, rows in edges:
        for line in (line for row in rows[:ROWS_DEEP] for line in row if _at_edge(line, sheet)):
            inset = line.top if line.middle < sheet.height / 2 else line.top - sheet.height
            alike[re.sub(r"\d+", "#", "".join(line.text.split()))].append(_Candidate(line, sheet.page, inset))
    page_count = len({sheet.page for sheet, _ in pages})
    # "Status: Open" ends some pages by chance. A running line does not stand in the middle of them as well.
    in_body = Counter(line.text for sheet, lines in pages for line in lines if not _at_edge(line, sheet))
    repeated = {
        id(candidate.line)
        for candidates in alike.values()
        for group in _by_place(candidates)
        if in_body[group[0].line.text] < len({candidate.page for candidate in group})
        and _is_running(group, page_count, body_size)
        for candidate in group
    }
    return {id(line) for sheet, rows in edges for line in _peel(rows, sheet, repeated, body_size)}


def _edge_rows(sheet: Sheet, lines: list[Line]) -> tuple[list[list[Line]], list[list[Line]]]:
    """The rows from the top down, and from the bottom up, with one more than may be furniture."""
    rows = rows_of(lines)
    return rows[: ROWS_DEEP + 1], rows[::-1][: ROWS_DEEP + 1]


def _at_edge(line: Line, sheet: Sheet, edge: float = EDGE) -> bool:
    return not edge * sheet.height < line.middle < (1 - edge) * sheet.height


def _by_place(candidates: list[_Candidate]) -> list[list[_Candidate]]:
    groups: list[list[_Candidate]] = []
    for candidate in sorted(candidates, key=lambda candidate: candidate.inset):
        if groups and candidate.inset - groups[-1][0].inset < DRIFT:
            groups[-1].append(candidate)
        else:
            groups.append([candidate])
    return groups


def _is_running(group: list[_Candidate], page_count: int, body_size: float) -> bool:
    pages = {candidate.page for candidate in group}
    line = group[0].line
    if len(pages) < (2 if page_count <= 4 else 3) or len(pages) < 0.3 * (max(pages) - min(pages)):
        return False
    large = line.style.size > 1.15 * body_size
    if len({candidate.line.text for candidate in group}) == 1:
        return not large or len(pages) >= max(3, 0.8 * page_count)  # slides may share a title
    # "Project 2" on page 2 counts up as a page number does, but it is set as a heading.
    if (large or line.bold) and not re.search(r"(?i)page|^\W*\d+\W*$", line.text):
        return False
    numbers = zip(*([int(n[:9]) for n in re.findall(r"\d+", "".join(c.line.text.split()))] for c in group))
    return all(
        len(set(values)) == 1 or len({value - c.page for value, c in zip(values, group)}) <= 1 + len(group) // 8
        for values in numbers
    )


def _peel(rows: list[list[Line]], sheet: Sheet, repeated: set[int], body_size: float) -> list[Line]:
    """The furniture among the rows, from the edge inwards, up to the last strip of white behind it."""
    peeled: list[Line] = []
    for depth, row in enumerate(rows[:ROWS_DEEP]):
        numbered = depth == 0 and any(_is_page_number(line, row, sheet, body_size) for line in row)
        repeats = sum(id(line) in repeated for line in row)
        if not numbered and (repeats < len(row) / 2 or _heads_table(row, rows[depth + 1 :])):
            break
        inner = rows[depth + 1][0] if depth + 1 < len(rows) else None
        apart = inner is None or abs(inner.middle - row[0].middle) > 1.6 * row[0].height
        if apart or len(row) == numbered or (depth == 0 and _at_edge(row[0], sheet, 0.08)):
            peeled = [line for outer in rows[: depth + 1] for line in outer]
    return peeled


def _is_page_number(line: Line, row: list[Line], sheet: Sheet, body_size: float) -> bool:
    if not _PAGE_NUMBER.fullmatch(line.text) or re.fullmatch(r"(19|20)\d\d", line.text):
        return False
    if len(row) == 1:
        return _at_edge(line, sheet) and line.style.size < 1.4 * body_size
    return len(row) <= 3 and _at_edge(line, sheet, 0.08) and str(sheet.page) in re.findall(r"\d+", line.text)


def _heads_table(row: list[Line], further: list[list[Line]]) -> bool:
    """A table's header repeats on each page too, but its cells stand over those of the next row."""
    if not further or len(row) < 2 or len(further[0]) < 2 or not all(cues.may_head_column(line.text) for line in row):
        return False
    close = 0 < further[0][0].top - row[0].top < 2.6 * row[0].height
    return close and sum(any(line.overlap_x(cell) > 0 for cell in further[0]) for line in row) >= 0.7 * len(row)
