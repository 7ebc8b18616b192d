"""Read a page's image: set it upright and straight, then recognise its words and rules."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cache
from statistics import median
from typing import Any, NamedTuple

import cv2
import numpy as np
import pypdfium2

from doctally.cores import cores
from doctally.reading.pdf.geometry import Box, Sheet, Style, Word

LONG_SIDE = 1984  # pixels; about 170 dpi on A4
GLANCE_SIDE = 1152  # at which the detector still finds the small print of a diagram
SURE = 0.9  # the recogniser's score, from which no other way up is tried
LEGIBLE = 0.7
MANY_LINES = 8
FAINTEST = 24  # grey levels between a letter and its ground
CLEARANCE = 32  # pixels that are kept around any ink
LOGO_LINES, LOGO_LENGTH = 4, 13  # at most; the length is of all its lines, in their heights; 12 short words take 15
A_LINE, A_HINT = 0.5, 0.35  # the detector's scores; at a glance, the smallest print gets only the lower one
NARROW_LETTERS = " iljtfrI.,:;'|!()"


class _Found(NamedTuple):
    corners: np.ndarray  # clockwise from the top left
    text: str
    score: float


class Scan(NamedTuple):
    sheet: Sheet
    legible: bool  # False where there is ink, and little or none of it could be read
    blurred: bool  # and that ink lies in lines, so it is no photograph


def scan_page(page: pypdfium2.PdfPage, number: int, known: Sequence[Box]) -> Scan:
    """Read the page by OCR. `known` are the words on the displayed page that need no reading."""
    scale = LONG_SIDE / max(page.get_size())
    image = _image_of(page, scale, known)
    turns, found = _upright(image, _recognise_inked if known else _recognise)
    image = np.ascontiguousarray(np.rot90(image, turns))
    height, width = image.shape[:2]
    skew = _skew(found)
    straighten = cv2.getRotationMatrix2D((width / 2, height / 2), math.degrees(skew), 1)
    ink = _ink(cv2.warpAffine(image, straighten, (width, height), borderMode=cv2.BORDER_REPLICATE))
    good = [line for line in found if line.score >= LEGIBLE]
    boxes = [_box(cv2.transform(line.corners[None], straighten)[0], scale) for line in good]
    words = _words([line.text for line in good], boxes)
    sheet = Sheet(number, width / scale, height / scale, words, turns, skew, _rules(ink, scale), scanned=True)
    blank = not found and ink.mean() < 0.002 * 255
    legible = blank or (bool(good) and _sureness(found) >= LEGIBLE)
    return Scan(sheet, legible, blurred=not legible and len(found) >= MANY_LINES)


def may_hold_writing(page: pypdfium2.PdfPage, known: Sequence[Box]) -> bool:
    """Whether its pictures have more than a logo's few words. This glance takes a fifth of the time of a scan."""
    image = _image_of(page, GLANCE_SIDE / max(page.get_size()), known)
    rows, columns = _inked(image, CLEARANCE // 2)
    if min(len(rows), len(columns)) <= CLEARANCE // 2:
        return False
    inked = np.ascontiguousarray(image[np.ix_(rows, columns)])
    found = _engine()(inked, use_det=True, use_rec=False, box_thresh=A_HINT).boxes
    sides = [sorted(math.dist(box[0], box[corner]) for corner in (1, 3)) for box in ([] if found is None else found)]
    return len(sides) > LOGO_LINES or sum(length / max(height, 1) for height, length in sides) > LOGO_LENGTH


def read_boxes(page: pypdfium2.PdfPage, boxes: Sequence[Box]) -> list[str]:
    """The upright line of text in each of these places on the displayed page."""
    scale = LONG_SIDE / max(page.get_size())
    image = _image_of(page, scale, [])
    patches = (np.ascontiguousarray(image[_around(box, scale)]) for box in boxes)
    return [
        "".join(_engine()(patch, use_det=False, use_rec=True).txts or "") if patch.size else "" for patch in patches
    ]


def _image_of(page: pypdfium2.PdfPage, scale: float, known: Sequence[Box]) -> np.ndarray:
    """Render the page, with the known words painted over."""
    image = np.array(page.render(scale, may_draw_forms=False).to_numpy()[:, :, :3])
    for rows, columns in (_around(box, scale) for box in known):
        image[rows, columns] = image[min(rows.start, len(image) - 1), min(columns.start, image.shape[1] - 1)]
    return image


def _around(box: Box, scale: float) -> tuple[slice, slice]:
    left, top, right, bottom = (
        max(round(edge * scale), 0) for edge in (box.left - 2, box.top - 1, box.right + 2, box.bottom + 1)
    )
    return slice(top, bottom), slice(left, right)


@cache
def _engine() -> Any:
    import onnxruntime
    from rapidocr import RapidOCR

    onnxruntime.disable_telemetry_events()
    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.text_score": 0.0,
            "Global.use_cls": False,
            "Global.use_vertical_padding": False,
            "Det.limit_type": "max",  # or it would enlarge a small image
            "Det.limit_side_len": LONG_SIDE + 1,
            "Rec.rec_batch_num": 1,  # a batch is padded to its longest line
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
            "EngineConfig.onnxruntime.intra_op_num_threads": cores(),
        }
    )


def _recognise(image: np.ndarray) -> list[_Found]:
    result = _engine()(np.ascontiguousarray(image), use_det=True, use_rec=True, box_thresh=A_LINE)
    if not getattr(result, "txts", None):
        return []
    lines = zip(result.boxes, result.txts, result.scores)
    return [_Found(np.array(box, np.float32), text.strip(), score) for box, text, score in lines if text.strip()]


def _recognise_inked(image: np.ndarray) -> list[_Found]:
    """The detector's time goes by area, so this leaves out the blank bands.

    That also changes the heights that it gives to lines, which a whole scan needs for its headings and paragraphs.
    """
    rows, columns = _inked(image, CLEARANCE)

    def on_the_page(corners: np.ndarray) -> np.ndarray:
        places = [np.interp(corners[:, axis], range(len(kept)), kept) for axis, kept in enumerate((columns, rows))]
        return np.column_stack(places).astype(np.float32)

    found = _recognise(image[np.ix_(rows, columns)]) if min(len(rows), len(columns)) > CLEARANCE else []
    return [line._replace(corners=on_the_page(line.corners)) for line in found]


def _inked(image: np.ndarray, clearance: int) -> list[np.ndarray]:
    """The rows and the columns that have ink, or are that near to some."""
    grey = cv2.cvtColor(np.ascontiguousarray(image), cv2.COLOR_BGR2GRAY)
    edges = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) >= FAINTEST
    window = np.ones(2 * clearance + 1)
    return [np.flatnonzero(np.convolve(edges.max(axis), window)[clearance:-clearance]) for axis in (1, 0)]


def _upright(image: np.ndarray, recognise: Callable[[np.ndarray], list[_Found]]) -> tuple[int, list[_Found]]:
    """The quarter turns anticlockwise that read best, and what they read."""
    found = recognise(image)
    if sum(len(line.text) for line in found) < 10:
        return 0, found
    standing = sum(len(line.text) for line in found if np.ptp(line.corners[:, 1]) > 1.5 * np.ptp(line.corners[:, 0]))
    sideways = standing > sum(len(line.text) for line in found) / 2
    tried = {} if sideways else {0: found}
    for turns in (1, 3) if sideways else (2,):
        if all(_sureness(lines) < SURE for lines in tried.values()):
            tried[turns] = recognise(np.rot90(image, turns))
    return max(tried.items(), key=lambda entry: sum(len(line.text) * line.score**4 for line in entry[1]))


def _sureness(found: list[_Found]) -> float:
    widths = [float(np.ptp(line.corners[:, 0])) for line in found]
    return float(np.average([line.score for line in found], weights=widths)) if sum(widths) else 0.0


def _skew(found: list[_Found]) -> float:
    edges = [line.corners[1] - line.corners[0] for line in found]
    longest = sorted(edges, key=lambda edge: -edge[0])[: max(len(edges) // 2, 3)]
    return median(math.atan2(dy, dx) for dx, dy in longest) if edges else 0.0


def _box(corners: np.ndarray, scale: float) -> Box:
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = (corners / scale).tolist()
    return Box((x0 + x3) / 2, (y0 + y1) / 2, (x1 + x2) / 2, (y2 + y3) / 2)


def _words(texts: list[str], boxes: list[Box]) -> list[Word]:
    """Split the recognised lines into words.

    A box's height depends on its letters, so all boxes near the usual height get the same font size.
    """
    usual = median(box.height for box in boxes) if boxes else 0
    words: list[Word] = []
    for text, box in zip(texts, boxes):
        size = round(0.78 * (usual if 0.68 < box.height / usual < 1.35 else box.height), 1)
        margin = min(0.15 * size, box.width / 4)  # the detector's padding
        reach = np.cumsum([0, *(0.5 if c in NARROW_LETTERS else 1 if c.isascii() else 1.3 for c in text)])
        edges = (box.left + margin + reach / reach[-1] * (box.width - 2 * margin)).tolist()
        top, bottom = box.middle - size / 2, box.middle + size / 2
        for word in re.finditer(r"\S+", text):
            words.append(Word(edges[word.start()], top, edges[word.end()], bottom, word[0], Style(size), len(words)))
    return words


def _ink(image: np.ndarray) -> np.ndarray:
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    return cv2.adaptiveThreshold(grey, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 25, 25)


def _rules(ink: np.ndarray, scale: float) -> list[Box]:
    """Straight runs of ink that are longer than any letter."""
    rules = []
    thick = cv2.dilate(ink, np.ones((2, 2), np.uint8))
    for shape in ((1, LONG_SIDE // 25), (LONG_SIDE // 45, 1)):
        runs = cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
        for x, y, width, height, _ in cv2.connectedComponentsWithStats(runs)[2][1:].tolist():
            if min(width, height) < 4 * scale:
                rules.append(Box(x / scale, y / scale, (x + width) / scale, (y + height) / scale))
    return rules
