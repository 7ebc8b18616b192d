"""A page's characters, from PDFium, as styled words."""

import ctypes
import math
import re
from collections import defaultdict
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from doctally.reading.pdf.drawings import Rect, clips_of
from doctally.reading.pdf.geometry import Box, Sheet, Style, Word, turned
from doctally.reading.pdf.repair import clean_text
from doctally.reading.pdf.strikes import Deleted, Strikes, without_deleted
from doctally.reading.pdf.symbols import symbols_of
from doctally.reading.pdf.visibility import Covered

ASCENT = 0.8  # a word's box reaches this share of the font size above its baseline
WORD_GAP = 0.18  # in font sizes; kerning stays below it
CELL_PADDING = 2.0  # points
TINY = 2.0  # points; among ordinary text, this is not meant to be read
MANY_WORDS = 200  # so many tiny ones are a large sheet that was shrunk to fit
SLANT = math.radians(12)
SLANTED = -1  # the direction of text that follows no edge of the page
LINE_END_HYPHENS = (0x02, 0xFFFE)
_BOLD = re.compile(r"(?i)bold|black|heavy|demi|-medi(?:ital)?$|-bd|(?:cm|sf|ec)(?:ss)?bx|cmb\d|[-,]b$|TB$")
_NOT_BOLD = re.compile(r"(?i)regu|roman|light|book|medium|normal")
_ITALIC = re.compile(r"(?i)ital|obli|-it$|(?:cm|sf)ti")
_MONO = re.compile(r"(?i)mono(?!type)|courier|consol|menlo|(?:cm|sf)tt|code|typewriter|nimbusmon")


class _Pen(NamedTuple):
    style: Style
    direction: int  # quarter turns anticlockwise
    transparent: bool
    edge: float  # where the text is cut off on the right, as in a spreadsheet's cell


class _Run(NamedTuple):
    """Touching characters of one font."""

    start: int  # the index of the first
    text: str
    edges: tuple[float, float, float, float]  # left, top, right, bottom in the PDF's own coordinates
    spaced: bool  # a space came before


def read_sheets(page: pypdfium2.PdfPage, number: int, covered: Covered, strikes: Strikes) -> list[Sheet]:
    """One sheet for each direction that text runs in, the fullest first."""
    left, bottom, right, top = page.get_bbox()
    width, height, rotation = right - left, top - bottom, page.get_rotation() // 90
    textpage = page.get_textpage()
    deleted = covered.characters(textpage)
    by_direction = _read_words(textpage, deleted, left, top, width, height)
    if struck := strikes.characters(textpage, by_direction):
        by_direction = _read_words(textpage, deleted | struck, left, top, width, height)
    sheets = [
        Sheet(
            number,
            *((height, width) if direction in (1, 3) else (width, height)),
            words=_without_overprint(live),
            turns=(rotation - max(direction, 0)) % 4,
            slanted=direction == SLANTED,
        )
        for direction, words in by_direction.items()
        if (live := _without_tiny(without_deleted(words)))
    ]
    return sorted(sheets, key=lambda sheet: (sheet.slanted, -sum(len(word.text) for word in sheet.words)))


def _read_words(
    textpage: pypdfium2.PdfTextPage, deleted: set[int], x0: float, y0: float, width: float, height: float
) -> dict[int, list[Word]]:
    words: dict[int, list[Word]] = defaultdict(list)
    x, y = ctypes.c_double(), ctypes.c_double()
    runs = _runs(textpage, deleted)
    pens = list(map(_Pens(textpage).at, (index for index, _, _, _ in runs)))
    hidden_layer = any(pen.transparent and text[-1].isalpha() for (_, text, _, _), pen in zip(runs, pens))
    for (index, text, (left, top, right, bottom), spaced), (style, direction, transparent, edge) in zip(runs, pens):
        if transparent and text in ("(", ")") and not hidden_layer:
            continue  # spreadsheets pad figures with these, to line them up with negative ones
        box = Box(min(left, edge - 1) - x0, y0 - top, min(right, edge) - x0, y0 - bottom)
        if box.right < 0 or box.left > width or box.bottom < 0 or box.top > height:
            continue  # cropped away
        if direction != SLANTED:
            pdfium.FPDFText_GetCharOrigin(textpage.raw, index, x, y)
            origin = Box(x.value - x0, y0 - y.value, x.value - x0, y0 - y.value)
            box, baseline = (turned(box, direction, width, height), turned(origin, direction, width, height).top)
            if not style.size / 4 < box.height < style.size * 4 and box.height > 3:
                style = style._replace(size=round(box.height))  # a Type 3 font, which has its own scale
            box.top, box.bottom = baseline - ASCENT * style.size, baseline + (1 - ASCENT) * style.size
        text = clean_text(symbols_of(text, style.face))
        word = (Deleted if index in deleted else Word)(box.left, box.top, box.right, box.bottom, text, style, index)
        if word.text and style.size >= 1:
            _append(words[direction], word, spaced)
    return words


def _runs(textpage: pypdfium2.PdfTextPage, deleted: set[int]) -> list[_Run]:
    """The page's runs, each of which is deleted as a whole or not at all.

    This loop sees every character, so it asks PDFium for two things only. A loose box is as high as
    its font, which makes a change of font or baseline visible without asking for either.
    """
    get_code, get_box, handle = pdfium.FPDFText_GetUnicode, pdfium.FPDFText_GetLooseCharBox, textpage.raw
    rect = pdfium.FS_RECTF()
    runs = []
    text, start, spaced = "", 0, True
    left = top = right = bottom = last_left = 0.0
    for index in range(textpage.count_chars()):
        code = get_code(handle, index)
        character = "-" if code in LINE_END_HYPHENS else chr(code) if 31 < code <= 0x10FFFF else _control(code)
        if character.isspace():
            if text:
                runs.append(_Run(start, text, (left, top, right, bottom), spaced))
            text, spaced = "", True
            continue
        get_box(handle, index, rect)
        new_left, new_top, new_right, new_bottom = rect.left, rect.top, rect.right, rect.bottom
        if text:
            level = abs(new_top - top) < 0.05 and abs(new_bottom - bottom) < 0.05
            may_pad = character == ")" and text[-1].isdigit()  # and so be transparent, unlike the figure
            alike = level and not may_pad and (index in deleted) == (start in deleted)
            if alike and last_left - 0.01 <= new_left <= right + 0.1 * (top - bottom):
                overprinted = 0.001 < new_left - last_left < 0.2 * (new_right - new_left)
                if not (overprinted and character == text[-1]):
                    text, right, last_left = text + character, max(right, new_right), new_left
                continue
            runs.append(_Run(start, text, (left, top, right, bottom), spaced))
            spaced = False
        text, start, last_left = character, index, new_left
        left, top, right, bottom = new_left, new_top, new_right, new_bottom
    if text:
        runs.append(_Run(start, text, (left, top, right, bottom), spaced))
    return runs


def _control(code: int) -> str:
    """A glyph that its font gives no Unicode for comes as its number in that font."""
    return " " if code in (9, 10, 13) else "\ufffd"


def _append(words: list[Word], word: Word, spaced: bool) -> None:
    """Add the word, or make it the end of the one before."""
    alike = bool(words) and type(word) is type(words[-1])
    if alike and word.left < words[-1].right - word.style.size and _repeats(words[-1], word):
        return
    if words and not spaced:
        last = words[-1]
        size = max(word.style.size, last.style.size)
        touches = last.left - 0.3 * size <= word.left < last.right + WORD_GAP * size
        word.glued = touches and abs(word.bottom - last.bottom) < 0.7 * size
        if alike and word.glued and word.style == last.style and abs(word.bottom - last.bottom) < 0.2 * size:
            last.text += word.text
            last.right = max(last.right, word.right)
            return
    words.append(word)


def _repeats(last: Word, word: Word) -> bool:
    """Whether the word prints the end of the last one over again."""
    same_place = abs(last.right - word.right) < 0.2 * word.style.size and abs(last.top - word.top) < 2
    return same_place and last.text != word.text and last.text.endswith(word.text)


def _without_tiny(words: list[Word]) -> list[Word]:
    legible = [word for word in words if word.style.size > TINY]
    return legible if legible and len(words) - len(legible) < MANY_WORDS else words


def _without_overprint(words: list[Word]) -> list[Word]:
    """Keep once, as bold, what was printed twice a hair apart to look bold."""
    seen: dict[tuple[str, int], list[Word]] = defaultdict(list)
    kept = []
    for word in words:
        row, reach = int(word.top // 4), min(0.12 * word.style.size, 0.5 * word.width)
        near = (other for step in (-1, 0, 1) for other in seen.get((word.text, row + step), ()))
        twin = next(
            (
                word_near
                for word_near in near
                if abs(word_near.left - word.left) <= reach and abs(word_near.top - word.top) < 2
            ),
            None,
        )
        if twin:
            twin.style = twin.style._replace(bold=True)
        else:
            seen[word.text, row].append(word)
            kept.append(word)
    return kept


class _Pens:
    """The style and direction of characters, looked up once for each text object and font."""

    def __init__(self, textpage: pypdfium2.PdfTextPage) -> None:
        self._textpage = textpage.raw
        self._by_object: dict[bytes, _Pen] = {}
        self._faces: dict[bytes, tuple[str, bool, bool, bool]] = {}
        self._styles: dict[Style, Style] = {}
        self._clips: dict[bytes, Rect] = {}

    def at(self, index: int) -> _Pen:
        text_object = pdfium.FPDFText_GetTextObject(self._textpage, index)
        key = bytes(text_object)
        if key not in self._by_object:
            self._by_object[key] = self._look_up(index, text_object)
        return self._by_object[key]

    def _look_up(self, index: int, text_object: pdfium.FPDF_PAGEOBJECT) -> _Pen:
        matrix = pdfium.FS_MATRIX()
        pdfium.FPDFText_GetMatrix(self._textpage, index, matrix)
        size = pdfium.FPDFText_GetFontSize(self._textpage, index)
        angle = math.atan2(matrix.b, matrix.a) + (math.pi if size < 0 else 0)
        quarters = round(angle / (math.pi / 2))
        direction = quarters % 4 if abs(angle - quarters * math.pi / 2) < SLANT else SLANTED
        scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
        red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
        pdfium.FPDFText_GetFillColor(self._textpage, index, red, green, blue, alpha)
        grey = max(red.value, green.value, blue.value) < 90
        colour = 0 if grey else red.value << 16 | green.value << 8 | blue.value
        name, bold, italic, mono = self._face(index, text_object)
        outlined = pdfium.FPDFTextObj_GetTextRenderMode(text_object) == pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE
        style = Style(round(abs(size) * scale, 1), bold or outlined, italic, mono, colour, name)
        edge = self._edge(text_object, matrix.e) if direction == 0 else math.inf
        return _Pen(self._styles.setdefault(style, style), direction, alpha.value == 0, edge)

    def _edge(self, text_object: pdfium.FPDF_PAGEOBJECT, start: float) -> float:
        matrix = pdfium.FS_MATRIX()
        pdfium.FPDFPageObj_GetMatrix(text_object, matrix)
        if abs(matrix.e - start) > 0.1:
            return math.inf  # inside a form, whose clipping is not in the page's coordinates
        edges = (right for _, _, right, _ in clips_of(text_object, self._clips) if right > start)
        return min(edges, default=math.inf) - CELL_PADDING

    def _face(self, index: int, text_object: pdfium.FPDF_PAGEOBJECT) -> tuple[str, bool, bool, bool]:
        key = bytes(pdfium.FPDFTextObj_GetFont(text_object))
        if key not in self._faces:
            buffer, flags = ctypes.create_string_buffer(256), ctypes.c_int()
            pdfium.FPDFText_GetFontInfo(self._textpage, index, buffer, len(buffer), flags)
            name = buffer.value.decode(errors="replace").rpartition("+")[2]
            # PDFium guesses the weight from the stem width, so the name is the better witness.
            heavy = pdfium.FPDFText_GetFontWeight(self._textpage, index) >= 650 and not _NOT_BOLD.search(name)
            self._faces[key] = (
                name,
                bool(_BOLD.search(name) or heavy),
                bool(_ITALIC.search(name) or flags.value & 0x40),
                bool(_MONO.search(name)),
            )
        return self._faces[key]
