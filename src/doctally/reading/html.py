"""HTML, as a browser would show it without scripts. Nothing that it links to is fetched."""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from doctally.reading import cues
from doctally.reading.blocks import Block, Reading
from doctally.reading.cells import EMPTY, Cell, cell_text, compact, filled, grid_blocks
from doctally.reading.html_styles import keep_what_is_shown
from doctally.reading.plain import decode, read_plain
from doctally.reading.tree import heading_block, item_block, text_block
from doctally.text.words import plural

BOLD_HEADING_LEVEL = 7  # below <h6>
MAX_HEADING_WORDS = 15
MAX_COLUMN_SPAN = 1000  # as in browsers
_LEGACY_CHARSET = re.compile(rb"""(?i)<meta[^>]+charset\s*=["'\s]*(?!utf)\w""")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_LISTS = ("ul", "ol", "menu")
_STRUCTURES = (*_HEADINGS, *_LISTS, "li", "table", "dl", "pre", "figcaption", "footer")
_ON_OWN_LINES = {
    *_STRUCTURES,
    *"""address article aside blockquote br caption center dd details div dt fieldset figure form header hr legend
    main p section summary tr""".split(),  # noqa: SIM905
}


class _Line(NamedTuple):
    text: str
    bold_lead: str  # the bold words that it starts with


def read_html(data: bytes) -> Reading:
    page = (
        LexborHTMLParser(data, encoding=True) if _LEGACY_CHARSET.search(data[:1024]) else LexborHTMLParser(decode(data))
    )
    frames = len(page.css("iframe, frame, object, embed"))
    return Reading(_Reader(page).blocks(), unread_parts=[plural(frames, "embedded frame")] if frames else [])


def html_blocks(text: str) -> list[Block]:
    """Return the blocks of a whole page, or of any piece of one."""
    return _Reader(LexborHTMLParser(text)).blocks()


class _Reader:
    def __init__(self, page: LexborHTMLParser) -> None:
        self._page, self._bold = page, keep_what_is_shown(page)

    def blocks(self) -> list[Block]:
        return list(self._blocks(self._page.body, 0)) if self._page.body else []

    def _blocks(self, container: LexborNode, depth: int) -> Iterator[Block]:
        """`depth` is that of the list item which the container stands in."""
        for part in self._parts(container, _STRUCTURES):
            yield from self._part_blocks(part, depth)

    def _part_blocks(self, part: _Line | LexborNode, depth: int) -> Iterator[Block]:
        if isinstance(part, _Line):
            yield _line_block(part, depth)
        elif part.tag in _LISTS:
            yield from self._list(part, depth)
        elif part.tag == "li":
            yield from self._item(part, "•", depth + 1)
        elif part.tag == "table":
            yield from self._table(part, depth)
        elif part.tag == "dl":
            yield from self._definitions(part)
        elif part.tag == "pre":
            yield from read_plain(part.text())
        elif part.tag == "footer":
            is_of_the_page = part.css_matches("footer:not(:is(article, section, main, blockquote) *)")
            lines = (Block("margin", line) for line in self._lines(part))
            yield from lines if is_of_the_page else self._blocks(part, depth)
        elif text := " ".join(self._lines(part)):
            yield heading_block(text, int(part.tag[1])) if part.tag in _HEADINGS else Block("caption", text)

    def _list(self, node: LexborNode, depth: int) -> Iterator[Block]:
        parts = list(self._parts(node, _STRUCTURES))
        items = {part.mem_id for part in parts if isinstance(part, LexborNode) and part.tag == "li"}
        step = -1 if "reversed" in node.attributes else 1
        number = _number(node, "start", 1 if step > 0 else len(items))
        for part in parts:
            if isinstance(part, LexborNode) and part.mem_id in items:
                number = _number(part, "value", number)
                yield from self._item(part, _marker(node, number), depth + 1)
                number += step
            else:  # editors put a nested list beside its item
                yield from self._part_blocks(part, depth + bool(items))

    def _item(self, node: LexborNode, marker: str, depth: int) -> Iterator[Block]:
        parts = list(self._parts(node, _STRUCTURES))
        if parts and isinstance(first := parts[0], LexborNode) and first.tag in _HEADINGS:
            parts[0] = _Line(title := " ".join(self._lines(first)), title)
        if parts and isinstance(line := parts[0], _Line):
            block = item_block(marker, line.text, depth)
            block.label = block.label or line.bold_lead.rstrip(" :.–-")
            yield block
            del parts[0]
        for part in parts:
            yield from self._part_blocks(part, depth)

    def _definitions(self, node: LexborNode) -> Iterator[Block]:
        label = ""
        for part in self._parts(node, ("dt", "dd")):
            text = part.text if isinstance(part, _Line) else cell_text(self._lines(part))
            if isinstance(part, LexborNode) and part.tag == "dt":
                label = text.rstrip(" :")
            elif text:
                yield Block("field", f"{label}: {text}", label=label) if label else text_block(text)

    def _table(self, table: LexborNode, depth: int) -> Iterator[Block]:
        sections = [part for tag in ("thead", "tbody", "tfoot") for part in _children(table, tag)]
        rows = [_children(row, "td", "th") for section in sections for row in _children(section, "tr")]
        caption = " ".join(line for node in _children(table, "caption") for line in self._lines(node))
        if caption:
            yield Block("caption", caption)
        if _is_for_layout(table, rows):
            yield from (block for row in rows for cell in row for block in self._blocks(cell, depth))
            return
        grids = [self._grid(section) for section in sections]
        grid = [row for section_grid in grids for row in section_grid]
        marked = len(grids[0]) if sections[0].tag == "thead" else len(list(takewhile(_is_of_headers, rows)))
        head = compact(grid[:marked])
        is_declared = head and (len(filled(head[0])) > 1 or len(head) == 1) and len(head) < max(len(grid), 2)
        for block in grid_blocks(grid, len(head) if is_declared else None):
            block.label = caption if block.kind == "table" and caption else block.label
            yield block

    def _grid(self, section: LexborNode) -> list[list[Cell]]:
        rows = _children(section, "tr")
        places: list[dict[int, Cell]] = [{} for _ in rows]
        for top, row in enumerate(rows):
            left = 0
            for node in _children(row, "td", "th"):
                while left in places[top]:
                    left += 1
                cell = self._cell(node)
                width = min(_number(node, "colspan", 1) or 1, MAX_COLUMN_SPAN)
                for covered in places[top : top + (_number(node, "rowspan", 1) or len(rows))]:
                    covered.update(dict.fromkeys(range(left, left + width), cell))
        return [[row.get(column, EMPTY) for column in range(max(row, default=-1) + 1)] for row in places]

    def _cell(self, node: LexborNode) -> Cell:
        parts = list(self._parts(node, ("li", "tr")))
        entries = []
        for are_lines, run in groupby(parts, lambda part: isinstance(part, _Line)):
            texts = [piece.text if isinstance(piece, _Line) else cell_text(self._lines(piece)) for piece in run]
            entries += [cell_text(texts)] if are_lines else texts
        text = "; ".join(filter(None, entries)).replace(":; ", ": ")
        icons = (picture.attributes.get("alt") or "" for picture in ([] if text else node.css("img")))
        is_bold = all(isinstance(part, _Line) and part.bold_lead == part.text for part in parts)
        return Cell(text or cell_text(icons), is_bold)

    def _lines(self, node: LexborNode) -> list[str]:
        return [part.text for part in self._parts(node, ()) if isinstance(part, _Line)]

    def _parts(self, container: LexborNode, whole: tuple[str, ...]) -> Iterator[_Line | LexborNode]:
        """Yield the container's lines, and between them the elements whose tags are in `whole`.

        It does not recurse, as unclosed tags nest deeply.
        """
        text = lead = ""
        waiting: list[LexborNode | None] = [None, *reversed(list(container.iter(include_text=True)))]
        while waiting:
            node = waiting.pop()  # None ends a line
            if node is None or node.tag in _ON_OWN_LINES:
                if line := _tidy(text):
                    yield _Line(line, _tidy(lead))
                text = lead = ""
            if node is None:
                continue
            if node.tag in whole:
                yield node
            elif (piece := _leaf_text(node, text)) is not None:
                lead += piece if lead == text and (node.mem_id in self._bold or piece.isspace()) else ""
                text += piece
            else:
                text += " " if text and node.tag in ("td", "th") else ""
                waiting += [None] if node.tag in _ON_OWN_LINES else []
                waiting += reversed(list(node.iter(include_text=True)))


def _leaf_text(node: LexborNode, before: str) -> str | None:
    """Return the text that a node shows by itself, or None for an element that only holds others."""
    if node.is_text_node:
        return node.text_content
    if node.tag == "sup":
        return cues.lowered(node.text().strip().strip("[]"), before)
    if node.tag == "select":
        options = node.css("option[selected]") or node.css("option")[:1]
        chosen = (
            option for option in options if option.attributes.get("value") != "" and "disabled" not in option.attributes
        )
        return f" {'; '.join(option.text(strip=True) for option in chosen)} "
    if node.tag == "input":
        kind = (node.attributes.get("type") or "").lower()
        if kind in ("checkbox", "radio"):
            return " ☒ " if "checked" in node.attributes else " ☐ "
        is_typed = kind not in ("password", "submit", "reset", "button", "image", "file")
        return f" {node.attributes.get('value') or ''} " if is_typed else ""
    return None


def _line_block(line: _Line, depth: int) -> Block:
    text, marker = line.text, cues.marker_of(line.text)
    block = text_block(text, depth + 1 if depth else 0)
    is_title = len(text.split()) <= MAX_HEADING_WORDS and not text.endswith((".", ",", ";"))
    if line.bold_lead == text and is_title and block.kind == "paragraph" and not depth and not cues.is_bullet(marker):
        return heading_block(text, BOLD_HEADING_LEVEL)
    return item_block(marker, text[len(marker) :].strip(), depth + 1) if marker not in ("", text) else block


def _is_for_layout(table: LexborNode, rows: list[list[LexborNode]]) -> bool:
    """Whether it only places things on the page, as in emails and older sites."""
    if not rows or table.attributes.get("role") in ("presentation", "none"):
        return True
    if any(cell.tag == "th" for row in rows for cell in row):
        return False
    plain = (sum(not cell.css_first("table, h1, h2, h3, h4") for cell in row if cell.text(strip=True)) for row in rows)
    return sum(count > 1 for count in plain) < min(2, len(rows)) or bool(len(rows) == 1 and table.css_first("p, li"))


def _is_of_headers(row: list[LexborNode]) -> bool:
    return all(cell.tag == "th" or not cell.text(strip=True) for cell in row) and (len(row) < 2 or row[-1].tag == "th")


def _marker(node: LexborNode, number: int) -> str:
    if node.tag != "ol":
        return "•"
    letter = node.attributes.get("type")
    return f"{chr(ord(letter) + number - 1) if letter in ('a', 'A') and 0 < number <= 26 else number}."


def _children(node: LexborNode, *tags: str) -> list[LexborNode]:
    return [child for child in node.iter() if child.tag in tags]


def _number(node: LexborNode, attribute: str, default: int) -> int:
    digits = re.match(r"\s*([0-9]{1,9})", node.attributes.get(attribute) or "")
    return int(digits[1]) if digits else default


def _tidy(text: str) -> str:
    return " ".join(re.sub("[\xad\u200b\ufeff]", "", text).split())
