"""What is drawn on a page besides text: rules, bullets and pictures."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import pypdfium2
import pypdfium2.raw as pdfium

from doctally.reading.pdf.geometry import Box

THIN = 3.2  # points; a box this thin is a line
DOT_SIZES = (1.5, 10.0)
MAX_SEGMENTS = 2000  # a longer path is artwork


@dataclass
class Drawings:
    """Boxes on the unrotated page, from its top left."""

    rules: list[Box] = field(default_factory=list)
    dots: list[Box] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    curves: int = 0  # very many of them may be text that was turned into outlines


def read_drawings(page: pypdfium2.PdfPage) -> Drawings:
    left, _, _, top = page.get_bbox()
    found = Drawings()
    objects = (pdfium.FPDFPage_GetObject(page.raw, i) for i in range(pdfium.FPDFPage_CountObjects(page.raw)))
    _collect(objects, pypdfium2.PdfMatrix(1, 0, 0, -1, -left, top), found)
    return found


def clip_edges(drawn: pdfium.FPDF_PAGEOBJECT) -> Iterator[float]:
    """The right edge of each box that the object is clipped to."""
    clip = pdfium.FPDFPageObj_GetClipPath(drawn)
    x, y = ctypes.c_float(), ctypes.c_float()
    for path in range(pdfium.FPDFClipPath_CountPaths(clip)):
        count, xs = pdfium.FPDFClipPath_CountPathSegments(clip, path), []
        for index in range(count if count <= 5 else 0):
            pdfium.FPDFPathSegment_GetPoint(pdfium.FPDFClipPath_GetPathSegment(clip, path, index), x, y)
            xs.append(x.value)
        if xs:
            yield max(xs)


def _collect(objects: Iterator[pdfium.FPDF_PAGEOBJECT], outer: pypdfium2.PdfMatrix, found: Drawings) -> None:
    for drawn in objects:
        kind = pdfium.FPDFPageObj_GetType(drawn)
        if kind == pdfium.FPDF_PAGEOBJ_PATH:
            _add_path(drawn, outer, found)
        elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
            box = _bounds(drawn, outer)
            (found.rules if min(box.width, box.height) < THIN else found.pictures).append(box)
        elif kind == pdfium.FPDF_PAGEOBJ_FORM:
            count = pdfium.FPDFFormObj_CountObjects(drawn)
            inner = (pdfium.FPDFFormObj_GetObject(drawn, i) for i in range(count))
            _collect(inner, _matrix(drawn).multiply(outer), found)


def _add_path(path: pdfium.FPDF_PAGEOBJECT, outer: pypdfium2.PdfMatrix, found: Drawings) -> None:
    box = _bounds(path, outer)
    short, long = sorted((box.width, box.height))
    segments = pdfium.FPDFPath_CountSegments(path)
    if segments > 12:
        found.curves += segments
    if DOT_SIZES[0] < short and long < min(DOT_SIZES[1], 1.2 * short):
        found.dots.append(box)
    elif short < THIN:
        if long > THIN:
            found.rules.append(box)
    elif segments < MAX_SEGMENTS:
        fill, stroked = ctypes.c_int(), ctypes.c_int()
        pdfium.FPDFPath_GetDrawMode(path, fill, stroked)
        if stroked.value or segments > 5:  # one filled box is shading
            for outline in _outlines(path, segments, _matrix(path).multiply(outer)):
                found.rules += _rules_of(outline, bool(stroked.value))


def _outlines(
    path: pdfium.FPDF_PAGEOBJECT, segments: int, matrix: pypdfium2.PdfMatrix
) -> list[list[tuple[float, float]]]:
    """The path's runs of straight lines, as points."""
    outlines: list[list[tuple[float, float]]] = [[]]
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(segments):
        segment = pdfium.FPDFPath_GetPathSegment(path, index)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        if pdfium.FPDFPathSegment_GetType(segment) != pdfium.FPDF_SEGMENT_LINETO:
            outlines.append([])
        outlines[-1].append(matrix.on_point(x.value, y.value))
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


def _bounds(drawn: pdfium.FPDF_PAGEOBJECT, outer: pypdfium2.PdfMatrix) -> Box:
    edges = [ctypes.c_float() for _ in range(4)]
    pdfium.FPDFPageObj_GetBounds(drawn, *edges)
    return Box(*outer.on_rect(*(edge.value for edge in edges)))
