"""Reading order: cut a sheet at the gutters between columns, sidebars and text boxes."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import mean, median
from typing import NamedTuple

from doctally.reading import cues
from doctally.reading.pdf.geometry import Box, Line, Piece, bounds
from doctally.reading.pdf.lines import clean_breaks, rows_of
from doctally.reading.pdf.rules import Rule

MIN_GUTTER = 6.0  # points
MAX_DEPTH = 40

Band = list[Piece]  # pieces with no strip of white between them from left to right


class _Gutter(NamedTuple):
    left: float
    right: float
    start: int  # the bands it runs through
    end: int


class _Stretch(NamedTuple):
    start: int
    end: int
    depth: int  # of both sides together


def flows_of(pieces: Sequence[Piece], rules: Sequence[Rule], scanned: bool, depth: int = 0) -> list[list[Piece]]:
    """Regions in reading order, each to be read from top to bottom. `rules` are the level ones."""
    if not pieces:
        return []
    bands = _bands(pieces)
    table_rows: list[_Stretch] = []
    for gutter in _gutters(bands) if depth < MAX_DEPTH else []:
        stretches = [] if scanned else list(_stretches(gutter, bands))
        stretch = _columns_along(gutter, bands, stretches, scanned)
        if stretch and _is_ruled_across(gutter, bands[stretch[0] : stretch[1]], rules):
            continue
        if not stretch and len(stretches) > 2:
            table_rows = max(table_rows, stretches, key=len)
        if stretch and not any(row.start <= stretch[0] and stretch[1] <= row.end for row in table_rows):
            start, end = stretch
            while len(stretches) > 1 and start > gutter.start and _touch(bands[start - 1], bands[start]):
                start -= 1  # a column may be several text boxes, drawn at different times
            while len(stretches) > 1 and end < gutter.end and _touch(bands[end - 1], bands[end]):
                end += 1
            # Keep what leads into the left column with it, and what trails the right one with that.
            while start > gutter.start and not _sides(bands[start - 1 : start], gutter)[1]:
                start -= 1
            while end < gutter.end and not _sides(bands[end : end + 1], gutter)[0]:
                end += 1
            left, right = _sides(bands[start:end], gutter)
            parts = _flat(bands[:start]), left, right, _flat(bands[end:])
            return [flow for part in parts for flow in flows_of(part, rules, scanned, depth + 1)]
    return [list(pieces)]


def _is_ruled_across(gutter: _Gutter, bands: list[Band], rules: Sequence[Rule]) -> bool:
    """Whether rules run through the gutter between most bands, which makes those the rows of a table."""
    crossing = [rule.at for rule in rules if rule.start < gutter.left and gutter.right < rule.end]
    boxes = [bounds(band) for band in bands]
    ruled = sum(any(above.middle < at < below.middle for at in crossing) for above, below in pairwise(boxes))
    return ruled >= max(3, len(bands) / 2)


def _touch(above: Band, below: Band) -> bool:
    return below[0].top - max(piece.bottom for piece in above) < MIN_GUTTER


def _bands(pieces: Sequence[Piece]) -> list[Band]:
    bands: list[Band] = []
    bottom = 0.0
    for piece in sorted(pieces, key=lambda piece: piece.top):
        if bands and piece.top < bottom - 1:
            bands[-1].append(piece)
            bottom = max(bottom, piece.bottom)
        else:
            bands.append([piece])
            bottom = piece.bottom
    return bands


def _gutters(bands: list[Band]) -> list[_Gutter]:
    """Strips of white with text on both sides, each as tall as it gets; the tallest first."""
    region = bounds(_flat(bands))
    closed: list[_Gutter] = []
    running: dict[tuple[float, float], int] = {}
    for index, band in enumerate([*bands, None]):
        gaps = list(_gaps(band, region)) if band else []
        narrowed = dict.fromkeys(gaps, index)
        for (left, right), start in running.items():
            parts = [(max(left, a), min(right, b)) for a, b in gaps]
            parts = [part for part in parts if part[1] - part[0] >= MIN_GUTTER]
            for part in parts:
                narrowed[part] = min(start, narrowed.get(part, start))
            inner = [part for part in parts if region.left < part[0] and part[1] < region.right]
            if not inner and region.left < left and right < region.right:
                closed.append(_Gutter(left, right, start, index))
        running = narrowed
    return sorted(closed, key=lambda g: (bands[g.start][0].top - bands[g.end - 1][0].bottom, g.left))


def _gaps(band: Band, region: Box) -> Iterator[tuple[float, float]]:
    edge = region.left
    for piece in sorted(band, key=lambda piece: piece.left):
        if piece.left - edge >= MIN_GUTTER:
            yield edge, piece.left
        edge = max(edge, piece.right)
    if region.right - edge >= MIN_GUTTER:
        yield edge, region.right


def _columns_along(
    gutter: _Gutter, bands: list[Band], stretches: list[_Stretch], scanned: bool
) -> tuple[int, int] | None:
    """The bands over which the gutter parts columns of text, and not the cells of a table.

    A table is drawn row by row, across the gutter each time; columns are drawn one after the other.
    Where the order of drawing says nothing, running text decides.
    """
    total = sum(stretch.depth for stretch in stretches)
    for stretch in sorted(stretches, key=lambda stretch: -stretch.depth):
        left, right = _sides(bands[stretch.start : stretch.end], gutter)
        shallow, deep = sorted((_depth(left), _depth(right)))
        listed = (_is_list(left) or _is_list(right)) and shallow > 1
        stands_alone = stretch.depth >= 0.55 * total and deep >= 3
        if (stands_alone or shallow >= 12 or listed) and not _zigzags(left, right) and not _is_table(left, right):
            return stretch.start, stretch.end
    left, right = _sides(bands[gutter.start : gutter.end], gutter)
    running = [_is_prose(side) or _is_list(side) for side in (left, right)]
    sidebar = scanned and _is_prose(left) and len(left) > 8 and not _has_figures(right)
    line_by_line = not stretches or median(stretch.depth for stretch in stretches) <= 2 or len(stretches) < 3
    return (gutter.start, gutter.end) if sidebar or (all(running) and line_by_line) else None


def _stretches(gutter: _Gutter, bands: list[Band]) -> Iterator[_Stretch]:
    """The parts of the gutter that have text on both sides, and were each drawn in one go."""
    breaks = clean_breaks(bands[gutter.start : gutter.end])
    starts = [index for index, clean in enumerate(breaks, gutter.start) if clean]
    for start, end in pairwise([*starts, gutter.end]):
        left, right = _sides(bands[start:end], gutter)
        if left and right:
            yield _Stretch(start, end, _depth(left) + _depth(right))


def _zigzags(left: list[Piece], right: list[Piece]) -> bool:
    """Whether the drawing keeps crossing to the line opposite. One late header can hide that from `_stretches`."""
    on_left = set(map(id, left))
    drawn = sorted([*left, *right], key=lambda piece: piece.first)
    crossings = [(a, b) for a, b in pairwise(drawn) if id(a) in on_left and id(b) not in on_left and a.is_level_with(b)]
    exact = [b for a, b in crossings if abs(a.bottom - b.bottom) < 0.25 * b.height]
    sure = len(crossings) > 2 or len(exact) > 1 or any(cues.is_figure(line.text) for line in _lines(exact))
    return sure and len(crossings) >= 0.3 * min(_depth(left), _depth(right))


def _has_figures(side: list[Piece]) -> bool:
    lines = _lines(side)
    return sum(cues.is_figure(line.text) for line in lines) >= 0.3 * max(len(lines), 1)


def _sides(bands: Sequence[Band], gutter: _Gutter) -> tuple[list[Piece], list[Piece]]:
    pieces = _flat(bands)
    return [p for p in pieces if p.centre < gutter.left], [p for p in pieces if p.centre >= gutter.left]


def _flat(bands: Sequence[Band]) -> list[Piece]:
    return [piece for band in bands for piece in band]


def _depth(side: list[Piece]) -> int:
    """Return about how many lines high this side is."""
    lines = _lines(side)
    return len(rows_of(lines)) + sum(round(p.height / 14) for p in side if not isinstance(p, Line))


def _lines(side: list[Piece]) -> list[Line]:
    return [piece for piece in side if isinstance(piece, Line)]


def _is_prose(side: list[Piece]) -> bool:
    lines = _lines(side)
    if len(lines) < 4:
        return False
    wide = sorted(line.width for line in lines)[int(0.8 * len(lines))]
    full = [line for line in lines if line.width > 0.8 * wide]
    wraps = sum(line.text[0].islower() or not line.text[0].isascii() for line in lines)
    return len(full) >= 0.45 * len(lines) and wraps >= 0.25 * len(lines) and wide > 11 * full[0].style.size


def _is_list(side: list[Piece]) -> bool:
    lines = _lines(side)
    marked = sum(bool(cues.marker_of(line.text)) and " " in line.text for line in lines)
    return marked >= max(2, 0.4 * len(lines))


def _is_table(left: list[Piece], right: list[Piece]) -> bool:
    """Whether these are rows, or labels and their values, that happen to be drawn column by column."""
    names, values = rows_of(_lines(left)), rows_of(_lines(right))
    if min(len(names), len(values)) < 2 or _is_prose(left) or _is_prose(right):
        return False
    if mean(any(value[0].is_level_with(name[0]) for name in names) for value in values) < 0.8:
        return False
    if [line.text for line in names[0]] == [line.text for line in values[0]]:
        return False  # one table, set in two halves
    return _has_figures(right) or mean(row[-1].text.endswith(":") for row in names) >= 0.6
