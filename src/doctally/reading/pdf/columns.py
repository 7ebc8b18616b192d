"""Reading order: cut a sheet at the gutters between columns, sidebars and text boxes."""

from collections.abc import Iterator, Sequence
from statistics import mean, median
from typing import NamedTuple

from doctally.reading import cues
from doctally.reading.pdf.geometry import Box, Line, Piece, bounds
from doctally.reading.pdf.lines import clean_breaks, rows_of

MIN_GUTTER = 6.0  # points
MAX_DEPTH = 40

Band = list[Piece]  # pieces with no strip of white between them from left to right


class _Gutter(NamedTuple):
    left: float
    right: float
    start: int  # the bands it runs through
    end: int


def flows_of(pieces: Sequence[Piece], scanned: bool, depth: int = 0) -> list[list[Piece]]:
    """Regions in reading order, each to be read from top to bottom."""
    if not pieces:
        return []
    bands = _bands(pieces)
    for gutter in _gutters(bands) if depth < MAX_DEPTH else []:
        if stretch := _columns_along(gutter, bands, scanned):
            start, end = stretch
            left, right = _sides(bands[start:end], gutter)
            parts = _flat(bands[:start]), left, right, _flat(bands[end:])
            return [flow for part in parts for flow in flows_of(part, scanned, depth + 1)]
    return [list(pieces)]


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


def _columns_along(gutter: _Gutter, bands: list[Band], scanned: bool) -> tuple[int, int] | None:
    """The bands over which the gutter parts columns of text, and not the cells of a table.

    A table is drawn row by row, across the gutter each time; columns are drawn one after the other.
    Where the order of drawing says nothing, running text on both sides decides.
    """
    run = bands[gutter.start : gutter.end]
    starts = [i for i, clean in enumerate(clean_breaks(run), gutter.start) if clean]
    stretches = []
    for start, end in zip(starts, [*starts[1:], gutter.end]):
        left, right = _sides(bands[start:end], gutter)
        if left and right:
            stretches.append((_depth(left), _depth(right), start, end))
    if stretches and not scanned:
        on_left, on_right, start, end = max(stretches, key=lambda stretch: min(stretch[:2]) + sum(stretch[:2]))
        alone = on_left + on_right >= 0.55 * sum(sum(stretch[:2]) for stretch in stretches)
        lists = all(map(_is_list, _sides(bands[start:end], gutter))) and len(stretches) < 4
        if (alone and max(on_left, on_right) >= 3) or min(on_left, on_right) >= 12 or lists:
            return None if _is_table(*_sides(bands[start:end], gutter)) else (start, end)
    left, right = _sides(run, gutter)
    row_by_row = scanned or not stretches or median(max(stretch[:2]) for stretch in stretches) <= 1
    if row_by_row and all(_is_prose(side) or _is_list(side) for side in (left, right)):
        return gutter.start, gutter.end
    return None


def _sides(bands: Sequence[Band], gutter: _Gutter) -> tuple[list[Piece], list[Piece]]:
    pieces = _flat(bands)
    return [p for p in pieces if p.centre < gutter.left], [p for p in pieces if p.centre >= gutter.left]


def _flat(bands: Sequence[Band]) -> list[Piece]:
    return [piece for band in bands for piece in band]


def _depth(side: list[Piece]) -> int:
    """About how many lines high."""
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
    figures = mean(cues.is_figure(line.text) for row in values for line in row)
    return figures >= 0.3 or mean(row[-1].text.endswith(":") for row in names) >= 0.6
