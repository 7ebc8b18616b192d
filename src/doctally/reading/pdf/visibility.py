"""Tell the text that a page shows from the text that it only holds.

Colours, places and layers raise a doubt, which the page's image settles: text is seen if the page looks
different with it than without it. Most pages raise no doubt, and are never rendered.
"""

import ctypes
import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from doctally.reading.pdf.drawings import Colour, Drawings, Paint, Text, bounds_of, colour_of
from doctally.reading.pdf.geometry import Box

SCALE = 2.0  # pixels a point
LONGER_SIDE = 3000  # pixels at most
FAINTEST = 10  # levels of 255 by which text must differ from its ground
CLEAR = 40  # levels that are a plain difference
MAX_IMAGES = 6  # of one page; texts that overlap need one each
_INVISIBLE = (pdfium.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.FPDF_TEXTRENDERMODE_CLIP)
_OUTLINED = (pdfium.FPDF_TEXTRENDERMODE_STROKE, pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE)


class Camera:
    """Takes images of the unrotated page with only some of its text."""

    def __init__(self, page: pypdfium2.PdfPage, texts: Sequence[Text]) -> None:
        self._page, self._texts = page, texts
        self.left, bottom, right, self.top = page.get_bbox()
        self.width, self.height = right - self.left, self.top - bottom
        self._scale = min(SCALE, LONGER_SIDE / max(page.get_size()))
        self._hidden: set[int] = set()

    @cached_property
    def ground(self) -> np.ndarray:
        """The page without any text."""
        return self._image(())

    def ink_of(self, indices: Collection[int]) -> np.ndarray:
        """Where these texts change the page."""
        image = self._image(indices)
        change = np.maximum(image, self.ground) - np.minimum(image, self.ground)
        return np.maximum(np.maximum(change[..., 0], change[..., 1]), change[..., 2]) > FAINTEST

    def hide(self, index: int) -> None:
        """PDFium then leaves the text out of the page's characters too."""
        self._hidden.add(index)
        pdfium.FPDFPageObj_SetIsActive(self._texts[index].handle, False)

    def crop(self, image: np.ndarray, box: Box) -> np.ndarray:
        left, top = (max(math.floor(edge * self._scale), 0) for edge in (box.left, box.top))
        right, bottom = (max(math.ceil(edge * self._scale), 0) for edge in (box.right, box.bottom))
        return image[top:bottom, left:right]

    def character_box(self, textpage: pypdfium2.PdfTextPage, index: int) -> Box:
        left, bottom, right, top = textpage.get_charbox(index)
        return Box(left - self.left, self.top - top, right - self.left, self.top - bottom)

    def _image(self, shown: Collection[int]) -> np.ndarray:
        for index, text in enumerate(self._texts):
            pdfium.FPDFPageObj_SetIsActive(text.handle, index in shown)
        bitmap = self._page.render(self._scale, rotation=-self._page.get_rotation() % 360, may_draw_forms=False)
        for index, text in enumerate(self._texts):
            pdfium.FPDFPageObj_SetIsActive(text.handle, index not in self._hidden)
        return np.array(bitmap.to_numpy()[:, :, :3])


@dataclass
class Covered:
    """The pieces of text that stay on the page, though some or all of their characters may be covered."""

    camera: Camera
    pieces: dict[bytes, tuple[np.ndarray, list[Box]]] = field(default_factory=dict)  # the ink, and what may cover it
    gone: set[bytes] = field(default_factory=set)  # none of it shows, but its line needs its room

    def characters(self, textpage: pypdfium2.PdfTextPage) -> set[int]:
        hidden = set()
        for index in range(textpage.count_chars() if self.pieces or self.gone else 0):
            key = bytes(pdfium.FPDFText_GetTextObject(textpage.raw, index))
            if key in self.gone:
                hidden.add(index)
            elif piece := self.pieces.get(key):
                (ink, covers), box = piece, self.camera.character_box(textpage, index)
                if any(cover.holds(box) for cover in covers) and not _is_legible(self.camera.crop(ink, box)):
                    hidden.add(index)
        return hidden


def hide_unseen(drawings: Drawings, annotations: Sequence[Box], has_layers: bool, camera: Camera) -> Covered:
    """Take off the page each piece of text that shows nowhere, unless it spells out a picture of writing."""
    texts, covered = drawings.texts, Covered(camera)
    if not texts:
        return covered
    edges = np.array([(text.box.left, text.box.top, text.box.right, text.box.bottom) for text in texts]).T
    colours = np.array([_text_colour(text) for text in texts])
    paints = [*drawings.paints, *(Paint(box, len(texts), None) for box in annotations)]
    covers, blends_in = _covers(edges, colours, paints)
    doubtful = [
        index
        for index, (text, blends, opacity) in enumerate(zip(texts, blends_in.tolist(), colours[:, 3].tolist()))
        if blends or opacity < CLEAR or index in covers or text.is_clipped or (has_layers and _may_be_layered(text))
        if min(text.box.width, text.box.height) > 0.1  # a space has nothing to show
    ]
    transcript = _transcript([i for i in doubtful if not colours[i, 3]], doubtful, drawings, camera)
    for group in _apart([index for index in doubtful if index not in transcript], edges):
        ink = camera.ink_of(group)
        for index in group:
            text, cover_boxes = texts[index], [paint.box for paint in covers.get(index, [])]
            if not camera.crop(ink, text.box).any():
                if _leaves_gap(text.box, cover_boxes, edges):
                    covered.gone.add(bytes(text.handle))
                else:
                    camera.hide(index)
            elif cover_boxes:
                covered.pieces[bytes(text.handle)] = ink, cover_boxes
                _lift_overtyping(index, covers[index], texts, edges)
    return covered


def _text_colour(text: Text) -> Colour:
    mode = pdfium.FPDFTextObj_GetTextRenderMode(text.handle)
    return (0, 0, 0, 0) if mode in _INVISIBLE else colour_of(text.handle, stroke=mode in _OUTLINED)


def _covers(
    edges: np.ndarray, colours: np.ndarray, paints: Sequence[Paint]
) -> tuple[dict[int, list[Paint]], np.ndarray]:
    """For each text, the paints over it or of its own colour under it; and whether it is white on bare paper."""
    left, top, right, bottom = edges
    middle = (top + bottom) / 2
    covers: dict[int, list[Paint]] = defaultdict(list)
    blends_in = colours[:, :3].min(axis=1) > 255 - CLEAR
    rgb = colours[:, :3].tolist()
    for paint in paints:
        box = paint.box
        touched = (box.top < middle) & (middle < box.bottom) & (left + 1 < box.right) & (box.left < right - 1)
        for index in np.flatnonzero(touched).tolist():
            alike = paint.colour and all(abs(a - b) < CLEAR for a, b in zip(paint.colour, rgb[index]))
            if index < paint.order or alike:
                covers[index].append(paint)
            elif box.left <= left[index] and right[index] <= box.right and (not paint.colour or paint.colour[3]):
                covers.pop(index, None)
                blends_in[index] = False
    return covers, blends_in


def _may_be_layered(text: Text) -> bool:
    name, length = (ctypes.c_ushort * 8)(), ctypes.c_ulong()
    for index in range(pdfium.FPDFPageObj_CountMarks(text.handle)):
        pdfium.FPDFPageObjMark_GetName(pdfium.FPDFPageObj_GetMark(text.handle, index), name, 16, length)
        if bytes(name).startswith("OC\0".encode("utf-16-le")):
            return True
    return text.is_nested


def _transcript(invisible: list[int], doubtful: list[int], drawings: Drawings, camera: Camera) -> set[int]:
    """The texts that lie unseen on or under a picture of writing, as the result of OCR does."""
    pictures = [paint for paint in drawings.paints if paint.colour is None]
    is_scan = sum(box.width * box.height for box in drawings.pictures) > 0.5 * camera.width * camera.height
    boxes = {index: drawings.texts[index].box for index in doubtful}
    under = [i for i in doubtful if is_scan and any(i < p.order and p.box.holds(boxes[i]) for p in pictures)]
    candidates = {*invisible, *under}
    written = {index for index in candidates if _is_writing(camera.crop(camera.ground, boxes[index]))}
    return candidates if is_scan and len(written) >= len(candidates) / 2 else written


def _is_writing(patch: np.ndarray) -> bool:
    """Letters have many upright edges, which blank paper, shading and rules lack."""
    steps = np.abs(np.diff(patch[:, :, 1].astype(int), axis=1)) > CLEAR / 2
    return bool(steps.size and steps.any(axis=0).mean() > 0.25)


def _is_legible(ink: np.ndarray) -> bool:
    """Whether more of a character shows than an edge that its cover missed."""
    rows = np.flatnonzero(ink.any(axis=1))
    if not rows.size:
        return not ink.size
    return min(ink.shape) < 5 or bool(ink.any(axis=0).mean() > 0.35 and np.ptp(rows) + 1 > 0.35 * len(ink))


def _apart(indices: list[int], edges: np.ndarray) -> Iterator[set[int]]:
    """Groups of texts that do not touch, so that none is credited with another's ink."""
    left, top, right, bottom = edges
    for _ in range(MAX_IMAGES - 1):
        group, touched = set(), np.zeros(len(left), bool)
        for i in indices:
            if not touched[i]:
                group.add(i)
                touched |= (left < right[i] + 1) & (left[i] < right + 1) & (top < bottom[i] + 1) & (top[i] < bottom + 1)
        if group:
            yield group
        indices = [index for index in indices if index not in group]
    if indices:
        yield set(indices)


def _leaves_gap(box: Box, covers: list[Box], edges: np.ndarray) -> bool:
    """Whether words were blotted out of a line, with nothing typed in their place."""
    return any(cover.height < 4 * box.height for cover in covers) and len(_texts_in(box, edges)) == 1


def _texts_in(box: Box, edges: np.ndarray) -> list[int]:
    centre, middle = (edges[0] + edges[2]) / 2, (edges[1] + edges[3]) / 2
    inside = (box.left < centre) & (centre < box.right) & (box.top < middle) & (middle < box.bottom)
    return np.flatnonzero(inside).tolist()


def _lift_overtyping(index: int, covers: list[Paint], texts: Sequence[Text], edges: np.ndarray) -> None:
    """PDFium drops a character that stands exactly on its like, such as the 0 of "650" typed over "500"."""
    first = min(paint.order for paint in covers)
    for other in _texts_in(texts[index].box, edges):
        if index < first <= other and any(paint.box.holds(texts[other].box) for paint in covers):
            _, bottom, _, top = bounds_of(texts[other].handle)
            pdfium.FPDFPageObj_Transform(texts[other].handle, 1, 0, 0, 1, 0, 0.12 * (top - bottom))
