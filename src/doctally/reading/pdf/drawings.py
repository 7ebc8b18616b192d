"""What is drawn on a page, and where: rules, bullets, pictures, fills and pieces of text."""

import ctypes
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from doctally.reading.pdf.geometry import Box

THIN = 3.2  # points; a box this thin is a line
DOT_SIZES = (1.5, 10.0)
SQUARE_SIZES = (6.0, 22.0)
MAX_SEGMENTS = 2000  # a longer path is artwork

Colour = tuple[int, int, int, int]  # red, green, blue and opacity, up to 255
Rect = tuple[float, float, float, float]  # left, bottom, right, top in the PDF's own coordinates


class Paint(NamedTuple):
    """A filled shape or a picture, which may lie under text or over it."""

    box: Box
    order: int  # how many texts were drawn before it
    colour: Colour | None  # None where it has many


class Text(NamedTuple):
    handle: pdfium.FPDF_PAGEOBJECT
    box: Box
    is_clipped: bool
    is_nested: bool  # in a form, which may belong to a layer


@dataclass
class Drawings:
    """Boxes on the unrotated page, from its top left."""

    rules: list[Box] = field(default_factory=list)
    dots: list[Box] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    squares: list[Box] = field(default_factory=list)  # of the size of a check box
    circles: list[Box] = field(default_factory=list)  # likewise
    strokes: list[Box] = field(default_factory=list)  # lines that are no side of a shape
    paints: list[Paint] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)  # in the order of drawing
    curves: int = 0  # very many of them may be text that was turned into outlines


def read_drawings(page: pypdfium2.PdfPage) -> Drawings:
    left, _, _, top = page.get_bbox()
    found = Drawings()
    objects = (pdfium.FPDFPage_GetObject(page.raw, i) for i in range(pdfium.FPDFPage_CountObjects(page.raw)))
    _collect(objects, pypdfium2.PdfMatrix(1, 0, 0, -1, -left, top), [], found)
    return found


def clips_of(drawn: pdfium.FPDF_PAGEOBJECT, known: dict[bytes, Rect]) -> Iterator[Rect]:
    """The bounds of each path that the object is clipped to. Objects share paths, which `known` remembers."""
    clip = pdfium.FPDFPageObj_GetClipPath(drawn)
    for path in range(pdfium.FPDFClipPath_CountPaths(clip)):
        if not (first := pdfium.FPDFClipPath_GetPathSegment(clip, path, 0)):
            continue
        if (key := bytes(first)) not in known:
            count = pdfium.FPDFClipPath_CountPathSegments(clip, path)
            xs, ys = zip(*(_point(pdfium.FPDFClipPath_GetPathSegment(clip, path, i)) for i in range(count)))
            known[key] = min(xs), min(ys), max(xs), max(ys)
        yield known[key]


def colour_of(drawn: pdfium.FPDF_PAGEOBJECT, stroke: bool = False) -> Colour:
    red, green, blue, alpha = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(255)
    (pdfium.FPDFPageObj_GetStrokeColor if stroke else pdfium.FPDFPageObj_GetFillColor)(drawn, red, green, blue, alpha)
    return red.value, green.value, blue.value, alpha.value


def bounds_of(drawn: pdfium.FPDF_PAGEOBJECT) -> Rect:
    left, bottom, right, top = ctypes.c_float(), ctypes.c_float(), ctypes.c_float(), ctypes.c_float()
    pdfium.FPDFPageObj_GetBounds(drawn, left, bottom, right, top)
    return left.value, bottom.value, right.value, top.value


def _collect(
    objects: Iterator[pdfium.FPDF_PAGEOBJECT], outer: pypdfium2.PdfMatrix, frames: list[Box], found: Drawings
) -> None:
    """`frames` are the bounds of the forms around the objects, and of what those are clipped to."""
    known: dict[bytes, Rect] = {}
    for drawn in objects:
        kind = pdfium.FPDFPageObj_GetType(drawn)
        if kind == pdfium.FPDF_PAGEOBJ_TEXT:
            x0, y0, x1, y1 = rect = bounds_of(drawn)
            box, x, y = _placed(rect, outer), (x0 + x1) / 2, (y0 + y1) / 2
            inside = all(
                clip_rect[0] <= x <= clip_rect[2] and clip_rect[1] <= y <= clip_rect[3]
                for clip_rect in clips_of(drawn, known)
            )
            found.texts.append(
                Text(drawn, box, not (inside and all(frame.holds(box) for frame in frames)), bool(frames))
            )
            continue
        box = _placed(bounds_of(drawn), outer)
        if kind == pdfium.FPDF_PAGEOBJ_PATH:
            _add_path(drawn, box, outer, found)
        elif kind == pdfium.FPDF_PAGEOBJ_FORM:
            count = pdfium.FPDFFormObj_CountObjects(drawn)
            inner = (pdfium.FPDFFormObj_GetObject(drawn, i) for i in range(count))
            clips = [_placed(clip, outer) for clip in clips_of(drawn, known)]
            _collect(inner, _matrix(drawn).multiply(outer), [*frames, box, *clips], found)
        elif kind == pdfium.FPDF_PAGEOBJ_IMAGE and min(box.width, box.height) < THIN:
            found.rules.append(box)
            found.strokes.append(box)
        else:
            found.paints.append(Paint(box, len(found.texts), None))
            if kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                found.pictures.append(box)


def _add_path(path: pdfium.FPDF_PAGEOBJECT, box: Box, outer: pypdfium2.PdfMatrix, found: Drawings) -> None:
    short, long = sorted((box.width, box.height))
    segments = pdfium.FPDFPath_CountSegments(path)
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    pdfium.FPDFPath_GetDrawMode(path, filled, stroked)
    if segments > 12:
        found.curves += segments
    if short >= THIN and (filled.value or segments == 2):  # a broad line covers as a box does
        found.paints.append(Paint(box, len(found.texts), colour_of(path, stroke=not filled.value)))
    if segments == 2 or short < THIN < long:
        found.strokes.append(box)
    if SQUARE_SIZES[0] < short and long < min(SQUARE_SIZES[1], 1.2 * short) and 4 <= segments <= 120:
        if _is_square(path, segments):
            found.squares.append(box)
        elif _is_circle(path, segments):
            found.circles.append(box)
    if DOT_SIZES[0] < short and long < min(DOT_SIZES[1], 1.2 * short):
        found.dots.append(box)
    elif short < THIN:
        if long > THIN:
            found.rules.append(box)
    elif segments < MAX_SEGMENTS and (stroked.value or segments > 5):  # one filled box is shading
        for outline in _outlines(path, segments, _matrix(path).multiply(outer)):
            rules = _rules_of(outline, bool(stroked.value))
            found.rules += rules
            if segments > 2 and (len(outline) == 2 or not stroked.value):
                found.strokes += rules


def _is_square(path: pdfium.FPDF_PAGEOBJECT, segments: int) -> bool:
    """Whether a straight side runs along each edge of its bounds. Its corners may be round."""
    outlines = _outlines(path, segments, pypdfium2.PdfMatrix())
    xs, ys = zip(*_points(path, segments))
    side, edges = max(xs) - min(xs), set()
    near = 0.02 * side
    for (x0, y0), (x1, y1) in (step for outline in outlines for step in pairwise(outline)):
        if abs(x1 - x0) > 0.5 * side and abs(y1 - y0) < near and min(y0 - min(ys), max(ys) - y0) < near:
            edges.add(("level", y0 - min(ys) < near))
        elif abs(y1 - y0) > 0.5 * side and abs(x1 - x0) < near and min(x0 - min(xs), max(xs) - x0) < near:
            edges.add(("plumb", x0 - min(xs) < near))
    return len(edges) == 4


def _is_circle(path: pdfium.FPDF_PAGEOBJECT, segments: int) -> bool:
    points = _points(path, segments)
    centre = [(min(axis) + max(axis)) / 2 for axis in zip(*points)]
    reaches = [math.dist(point, centre) for point in points]
    return segments > 12 and max(reaches) < 1.2 * min(reaches)  # a curve's control points lie a little outside it


def _outlines(
    path: pdfium.FPDF_PAGEOBJECT, segments: int, matrix: pypdfium2.PdfMatrix
) -> list[list[tuple[float, float]]]:
    """The path's runs of straight lines, as points."""
    outlines: list[list[tuple[float, float]]] = [[]]
    for index in range(segments):
        segment = pdfium.FPDFPath_GetPathSegment(path, index)
        if pdfium.FPDFPathSegment_GetType(segment) != pdfium.FPDF_SEGMENT_LINETO:
            outlines.append([])
        outlines[-1].append(matrix.on_point(*_point(segment)))
    return [outline for outline in outlines if len(outline) > 1]


def _rules_of(outline: list[tuple[float, float]], stroked: bool) -> list[Box]:
    parts = list(pairwise(outline)) if stroked else [tuple(outline)] if len(outline) > 3 else []
    boxes = [Box(min(xs), min(ys), max(xs), max(ys)) for xs, ys in (zip(*part) for part in parts)]
    thin = 1.0 if stroked else THIN
    return [box for box in boxes if min(box.width, box.height) < thin and max(box.width, box.height) > 5]


def _matrix(drawn: pdfium.FPDF_PAGEOBJECT) -> pypdfium2.PdfMatrix:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(drawn, matrix)
    return pypdfium2.PdfMatrix.from_raw(matrix)


def _points(path: pdfium.FPDF_PAGEOBJECT, segments: int) -> list[tuple[float, float]]:
    return [_point(pdfium.FPDFPath_GetPathSegment(path, index)) for index in range(segments)]


def _point(segment: pdfium.FPDF_PATHSEGMENT) -> tuple[float, float]:
    x, y = ctypes.c_float(), ctypes.c_float()
    pdfium.FPDFPathSegment_GetPoint(segment, x, y)
    return x.value, y.value


def _placed(rect: Rect, matrix: pypdfium2.PdfMatrix) -> Box:
    if matrix.b or matrix.c or matrix.a < 0 or matrix.d > 0:
        return Box(*matrix.on_rect(*rect))
    left, bottom, right, top = rect  # the usual case, which is worth doing quickly
    return Box(*matrix.on_point(left, top), *matrix.on_point(right, bottom))
