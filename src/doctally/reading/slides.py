"""PPTX: each slide's title, then its shapes in reading order."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pptx
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn

from doctally.errors import DoctallyError, NoTextError
from doctally.events import Event, OnEvent, ignore
from doctally.reading import cues
from doctally.reading.blocks import Block, Reading
from doctally.reading.cells import EMPTY, Cell, cell_text, grid_blocks
from doctally.reading.charts import chart_blocks
from doctally.reading.limits import check_pages
from doctally.reading.pdf.page import MIN_PICTURE_WORDS
from doctally.reading.pictures import read_picture
from doctally.reading.tree import heading_block, item_block, text_block
from doctally.reading.word.symbols import in_unicode

LARGE_PICTURE = 0.15  # of the slide; a smaller one is a logo or an icon
PICTURE_LEVEL = 2  # by which the headings in a picture lie deeper than the slide's
_TITLES = ("title", "ctrTitle")
_MARGINS = ("ftr", "hdr", "dt", "sldNum")
_BULLETS = [qn(f"a:{name}") for name in ("buNone", "buChar", "buAutoNum", "buBlip")]
_CHECK_BOXES = {"☐": "☐", "☑": "☒", "☒": "☒"}


def read_pptx(data: bytes, max_pages: int, on_event: OnEvent) -> Reading:
    deck = pptx.Presentation(io.BytesIO(data))
    count = len(deck.slides)
    check_pages(count, max_pages, "slides")
    reading = Reading([])
    for number, slide in enumerate(deck.slides, 1):
        on_event(Event("Reading", (number - 1) / count))
        if slide.element.get("show") not in ("0", "false"):
            reader = _SlideReader(slide, deck.slide_width or 1, deck.slide_height or 1)
            reading.blocks += (replace(block, part=f"slide {number}") for block in reader.blocks(number))
            reading.unread_parts += (f"{what} on slide {number}" for what in dict.fromkeys(reader.unread))
    return reading


class _SlideReader:
    def __init__(self, slide: Any, width: int, height: int) -> None:
        self._slide, self._width, self._height = slide, width, height
        self.unread: list[str] = []

    def blocks(self, number: int) -> list[Block]:
        for wrapper in self._slide.element.findall(".//{*}spTree//{*}AlternateContent"):
            if len(wrapper[0]):  # python-pptx passes over what it holds, such as a shape with an equation
                wrapper.getparent().replace(wrapper, wrapper[0][0])
        shapes = [shape for shape in self._slide.shapes if _is_visible(shape) and self._is_on_the_slide(shape)]
        titles = [shape for shape in shapes if _role(shape) in _TITLES]
        title = " ".join(line for shape in titles for line in _lines(shape.element))
        blocks = list(self._of_shapes([shape for shape in shapes if shape not in titles]))
        notes = self._slide.notes_slide.notes_placeholder if self._slide.has_notes_slide else None
        if notes is not None and (text := " ".join(_lines(notes.element))):
            blocks.append(Block("footnote", f"Speaker's notes: {text}"))
        # Without a heading of its own, a slide would pass for the rest of the one before.
        return [heading_block(title or f"Slide {number}", 1), *blocks] if title or blocks else []

    def _is_on_the_slide(self, shape: Any) -> bool:
        (left, right), (top, bottom) = _extent(shape, across=True), _extent(shape, across=False)
        return left < self._width and top < self._height and right >= 0 and bottom >= 0

    def _of_shapes(self, shapes: Sequence[Any]) -> Iterator[Block]:
        for shape in _in_reading_order([shape for shape in shapes if _has_content(shape)]):
            if shape.element.tag == qn("p:grpSp"):
                yield from self._of_shapes([inner for inner in shape.shapes if _is_visible(inner)])
            elif shape.element.tag == qn("p:pic"):
                yield from self._picture(shape)
            elif shape.element.tag == qn("p:graphicFrame"):
                yield from self._frame(shape)
            elif _role(shape) in _MARGINS:
                yield from (Block("margin", line) for line in _lines(shape.element))
            else:
                yield from self._text(shape)

    def _frame(self, shape: Any) -> list[Block]:
        if shape.has_table:
            return _table(shape.table)
        if shape.has_chart and (blocks := chart_blocks(shape.chart.element)):
            return blocks
        if (diagram := shape.element.find(".//{*}relIds")) is not None:
            return _smart_art(parse_xml(self._slide.part.related_part(diagram.get(qn("r:dm"))).blob))
        self.unread.append("a chart" if shape.element.find(".//{*}chart") is not None else "an embedded object")
        return []

    def _picture(self, shape: Any) -> list[Block]:
        if (shape.width or 0) * (shape.height or 0) < LARGE_PICTURE * self._width * self._height:
            return []
        try:
            found = read_picture(shape.image.blob, 1, ignore).blocks
        except NoTextError:
            return []
        except (DoctallyError, AttributeError, ValueError):  # a drawing, a film, or only a link to a picture
            self.unread.append("a picture")
            return []
        if sum(len(block.text.split()) for block in found) < MIN_PICTURE_WORDS:
            return []
        return [
            replace(
                block, page=None, spans=[], pictured=True, level=block.level + PICTURE_LEVEL * (block.kind == "heading")
            )
            for block in found
        ]

    def _text(self, shape: Any) -> Iterator[Block]:
        numbers: dict[int, int] = {}  # the last at each depth
        for paragraph in shape.text_frame.paragraphs:
            if not (lines := _lines(paragraph._p)):
                continue
            depth, bullet = paragraph.level + 1, self._bullet(shape, paragraph)
            numbers = {outer: number for outer, number in numbers.items() if outer <= depth}
            if bullet is None or bullet.tag == qn("a:buNone"):
                numbers.pop(depth, None)
                yield from (_unbulleted(line, depth) for line in lines)
                continue
            sign = in_unicode(bullet.get("char", ""), _typeface(bullet.getparent(), "a:buFont"))
            marker = _CHECK_BOXES.get(sign, "•")
            if bullet.tag == qn("a:buAutoNum"):
                numbers[depth] = numbers.get(depth, int(bullet.get("startAt", 1)) - 1) + 1
                marker = _numbered(numbers[depth], bullet.get("type", ""))
            yield item_block(marker, lines[0], depth)
            yield from (text_block(line, depth + 1) for line in lines[1:])

    def _bullet(self, shape: Any, paragraph: Any) -> Any:
        """Return the paragraph's bullet, or else the one that its shape, the layout or the master gives its level."""
        layout = self._slide.slide_layout
        styles = [shape.element.find(".//{*}lstStyle")]
        if shape.is_placeholder:
            same = (
                model for model in layout.placeholders if model.placeholder_format.idx == shape.placeholder_format.idx
            )
            styles += [model.element.find(".//{*}lstStyle") for model in same]
            styles.append(layout.slide_master.element.find(".//{*}bodyStyle"))
        levels = (style.find(qn(f"a:lvl{paragraph.level + 1}pPr")) for style in styles if style is not None)
        settings = (properties for properties in (paragraph._p.pPr, *levels) if properties is not None)
        return next((child for properties in settings for child in properties if child.tag in _BULLETS), None)


def _role(shape: Any) -> str:
    return "".join(shape.element.xpath("./*/p:nvPr/p:ph/@type"))


def _is_visible(shape: Any) -> bool:
    return not shape.element.xpath("./*/p:cNvPr[@hidden='1' or @hidden='true']")


def _has_content(shape: Any) -> bool:
    is_holder = shape.element.tag in (qn("p:grpSp"), qn("p:pic"), qn("p:graphicFrame"))
    return is_holder or bool(_lines(shape.element))


def _extent(shape: Any, across: bool) -> tuple[int, int]:
    start, length = (shape.left, shape.width) if across else (shape.top, shape.height)
    return start or 0, (start or 0) + (length or 0)


def _in_reading_order(shapes: Sequence[Any]) -> list[Any]:
    """Lists side by side are read column by column, and single lines row by row."""
    has_lists = any(len(_lines(shape.element)) > 1 for shape in shapes)
    for across in (has_lists, not has_lists):
        ordered = sorted(shapes, key=lambda shape: _extent(shape, across))
        end = 0
        for index, shape in enumerate(ordered):
            start, shape_end = _extent(shape, across)
            if index and start >= end:
                return _in_reading_order(ordered[:index]) + _in_reading_order(ordered[index:])
            end = max(end, shape_end)
    return sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0))


def _lines(element: Any) -> list[str]:
    """Return the element's lines of text, without what is struck out."""
    text = ""
    for piece in element.iter(qn("a:p"), qn("a:br"), "{*}r", qn("a:fld")):
        attributes = {} if (settings := piece.find(qn("a:rPr"))) is None else settings.attrib
        words = _in_its_font(piece.findtext("{*}t") or "", settings)
        if piece.tag in (qn("a:p"), qn("a:br")):
            text += "\n"
        elif attributes.get("strike", "noStrike") == "noStrike":
            text += cues.lowered(words, text) if attributes.get("baseline", "0")[0] not in "0-" else words
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def _in_its_font(text: str, settings: Any) -> str:
    is_symbol = "\uf000" <= text[:1] <= "\uf0ff"  # only these take the run's symbol font
    return in_unicode(text, _typeface(settings, "a:sym" if is_symbol else "a:latin"))


def _typeface(settings: Any, tag: str) -> str:
    font = None if settings is None else settings.find(qn(tag))
    return "" if font is None else font.get("typeface", "")


def _unbulleted(line: str, depth: int) -> Block:
    typed = cues.marker_of(line)
    if typed in ("", line):
        return text_block(line, depth if depth > 1 else 0)
    return item_block(typed, line[len(typed) :].strip(), depth)


def _numbered(number: int, scheme: str) -> str:
    if not scheme.startswith("alpha") or number > 26:
        return f"{number}."
    return f"{chr(ord('A' if 'Uc' in scheme else 'a') + number - 1)}."


def _table(table: Any) -> list[Block]:
    grid = [[EMPTY] * len(table.columns) for _ in table.rows]
    for top, row in enumerate(table.rows):
        for left, source in enumerate(row.cells):
            if not source.is_spanned:
                runs = [run for paragraph in source.text_frame.paragraphs for run in paragraph.runs]
                is_bold = all(run.font.bold for run in runs) or (table.first_row and not top)
                cell = Cell(cell_text(_lines(source._tc)), is_bold)
                for covered in grid[top : top + source.span_height]:
                    covered[left : left + source.span_width] = [cell] * source.span_width
    return grid_blocks(grid)


def _smart_art(model: Any) -> list[Block]:
    """Its boxes, as the nested list that they were typed as."""
    texts = {point.get("modelId"): " ".join(_lines(point)) for point in model.iterfind(".//{*}pt")}
    links = [link for link in model.iterfind(".//{*}cxn") if link.get("type", "parOf") == "parOf"]
    links.sort(key=lambda link: int(link.get("srcOrd", 0)))

    def under(parent: str, depth: int) -> Iterator[Block]:
        for child in (link.get("destId") for link in links if link.get("srcId") == parent):
            if texts.get(child):
                yield item_block("•", texts[child], depth)
            yield from under(child, depth + bool(texts.get(child)))

    return [block for root in model.iterfind(".//{*}pt[@type='doc']") for block in under(root.get("modelId"), 1)]
