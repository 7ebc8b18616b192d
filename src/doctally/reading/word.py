"""DOCX. Its XML is walked directly, as python-docx's text leaves out tracked insertions and content controls."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mode
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from doctally.errors import DoctallyError
from doctally.reading import cues
from doctally.reading.blocks import Block, Reading
from doctally.reading.rows import Values, table_blocks
from doctally.reading.tree import heading_block, item_block, text_block
from doctally.reading.word_styles import Numbering, Styles, value_of

MAX_XML_BYTES = 300 * 2**20
PLAIN_HEADING_LEVEL = 10  # below the nine levels that styles can have
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_LEFT_OUT = {qn("w:del"), qn("w:moveFrom"), qn("w:pPr"), qn("w:rPr"), _FALLBACK}
_PARAGRAPH, _TABLE, _TEXT_BOX = qn("w:p"), qn("w:tbl"), qn("w:txbxContent")
_CHARACTERS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}


def read_docx(path: Path) -> Reading:
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist() if entry.filename.endswith(".xml")) > MAX_XML_BYTES:
            raise DoctallyError(f"it unpacks to more than {MAX_XML_BYTES // 2**20} MB of text")
    document = docx.Document(str(path))
    parts: dict[str, list[Any]] = {}
    for link in document.part.rels.values():
        kind = link.reltype.rpartition("/")[2]
        if kind in ("numbering", "header", "footer", "footnotes", "endnotes") and not link.is_external:
            parts.setdefault(kind, []).append(parse_xml(link.target_part.blob))
    styles = Styles(document.styles.element)
    reader = _Reader(document.element.body, styles, Numbering(parts.get("numbering", []), styles))
    blocks = list(reader.blocks(document.element.body))
    for note in (note for kind in ("footnotes", "endnotes") for part in parts.get(kind, []) for note in part):
        if text := _all_text(note):
            blocks.append(Block("footnote", f"[{note.get(qn('w:id'))}] {text}"))
    margins = (_all_text(part) for kind in ("header", "footer") for part in parts.get(kind, []))
    return Reading(blocks + [Block("margin", text) for text in margins if text])


def _inside(element: Any, *tags: str) -> Iterator[Any]:
    """The nearest descendants with these tags, through whatever wraps them."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _LEFT_OUT and (child.tag != _TEXT_BOX or _TEXT_BOX in tags):
            yield from _inside(child, *tags)


def _run_text(run: Any) -> str:
    if run.find(f"{qn('w:rPr')}/{qn('w:vanish')}") is not None:
        return ""
    text = ""
    for child in run:
        if child.tag in (qn("w:footnoteReference"), qn("w:endnoteReference")):
            text += f" [{child.get(qn('w:id'))}]"
        else:
            text += (child.text or "") if child.tag == qn("w:t") else _CHARACTERS.get(child.tag, "")
    return text.replace("\xad", "")


def _text(paragraph: Any) -> str:
    text = ""
    for run in _inside(paragraph, qn("w:r")):
        raised = value_of(run, "w:rPr/w:vertAlign") == "superscript"
        text += cues.lowered(_run_text(run), text) if raised else _run_text(run)
    return text


def _all_text(element: Any) -> str:
    return " ".join(" ".join(map(_text, _inside(element, _PARAGRAPH))).split())


class _Reader:
    def __init__(self, body: Any, styles: Styles, numbering: Numbering) -> None:
        self._styles, self._numbering = styles, numbering
        self._body_size = mode([self._size(p) for p in _inside(body, _PARAGRAPH) if len(_text(p)) > 60] or [0])

    def blocks(self, container: Any) -> Iterator[Block]:
        for element in _inside(container, _PARAGRAPH, _TABLE):
            if element.tag == _TABLE:
                yield from self._table(element)
                continue
            yield from self._paragraph(element)
            for box in _inside(element, _TEXT_BOX):
                yield from self.blocks(box)

    def _paragraph(self, paragraph: Any) -> Iterator[Block]:
        lines = [" ".join(line.split()) for line in _text(paragraph).split("\n") if line.strip()]
        if not lines:
            return
        marker, depth = self._numbering.next(paragraph)
        name, text = self._styles.name_of(paragraph), " ".join(lines)
        if name.startswith(("toc ", "table of figures")):
            yield Block("contents", text)
        elif name == "caption" or cues.is_caption(text):
            yield Block("caption", text)
        elif level := self._heading_level(paragraph, text, marker):
            yield heading_block(f"{marker} {text}".strip(), level)
        else:
            yield self._line(paragraph, lines[0], marker, depth)
            yield from (self._line(paragraph, line, "", depth + bool(depth)) for line in lines[1:])

    def _line(self, paragraph: Any, text: str, marker: str, depth: int) -> Block:
        typed = "" if marker else cues.marker_of(text)
        if not marker and typed in ("", text):
            return text_block(text, depth)
        block = item_block(marker or typed, text[len(typed) :].strip(), depth or 1)
        lead = "".join(_run_text(run) for run in self._runs(paragraph)[:1] if self._styles.is_bold(run, paragraph))
        block.label = block.label or (lead.strip(" :.–-") if block.body.startswith(lead.strip()) else "")
        return block

    def _heading_level(self, paragraph: Any, text: str, marker: str) -> int:
        """By style, or else by looks, as many authors only make a line bold or large."""
        outline = int(self._styles.setting(paragraph, "w:pPr/w:outlineLvl") or 9)
        if self._styles.name_of(paragraph) == "title" or outline < 9:
            return outline + 2 if outline < 9 else 1
        if len(text.split()) > 15 or text.endswith((".", ",", ";")) or cues.is_bullet(marker):
            return 0
        larger = self._size(paragraph) - self._body_size if self._body_size else 0
        stands_out = larger >= 4 or (
            self._is_bold(paragraph) and (text_block(text).kind != "field" or re.search(r"\d:", text))
        )
        return PLAIN_HEADING_LEVEL + max(60 - larger, 0) if stands_out else 0

    def _table(self, table: Any) -> Iterator[Block]:
        elements = list(_inside(table, qn("w:tr")))
        if all(len(list(_inside(row, qn("w:tc")))) == 1 for row in elements):
            yield from (block for row in elements for block in self.blocks(row))  # a frame around text
            return
        rows: list[Values] = []
        for row in elements:
            texts = [""] * int(value_of(row, "w:trPr/w:gridBefore") or 0)
            merged = [False] * len(texts)
            for cell in _inside(row, qn("w:tc")):
                down = cell.find(f"{qn('w:tcPr')}/{qn('w:vMerge')}")
                carried = down is not None and down.get(qn("w:val")) != "restart" and rows
                text = "".join(rows[-1].texts[len(texts) : len(texts) + 1]) if carried else self._cell_text(cell)
                span = int(value_of(cell, "w:tcPr/w:gridSpan") or 1)
                texts += [text] * span
                merged += [False] + [True] * (span - 1)
            bold = all(self._is_bold(p) for p in _inside(row, _PARAGRAPH) if _text(p).strip())
            rows.append(Values(texts, merged, bold))
        declared = sum(row.find(f"{qn('w:trPr')}/{qn('w:tblHeader')}") is not None for row in elements[:3])
        yield from table_blocks([row for row in rows if any(row.texts)], declared or None)

    def _cell_text(self, cell: Any) -> str:
        texts = (f"{self._numbering.next(p)[0]} {_text(p)}" for p in _inside(cell, _PARAGRAPH))
        return " ".join(" ".join(texts).split())

    def _runs(self, paragraph: Any) -> list[Any]:
        return [run for run in _inside(paragraph, qn("w:r")) if _run_text(run).strip()]

    def _is_bold(self, paragraph: Any) -> bool:
        return all(self._styles.is_bold(run, paragraph) for run in self._runs(paragraph))

    def _size(self, paragraph: Any) -> int:
        """In half points."""
        own = next((value_of(run, "w:rPr/w:sz") for run in self._runs(paragraph)), None)
        return round(float(own or self._styles.setting(paragraph, "w:rPr/w:sz") or 22))
