"""The parts of a DOCX file: its body, notes, headers and footers, and what it embeds."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

from doctally.errors import DoctallyError
from doctally.reading.blocks import Block, Reading
from doctally.reading.word.content import Content, ContentReader, Table
from doctally.reading.word.live import has_backdrop, keep_live
from doctally.reading.word.markup import Element, is_on, tag, value_of
from doctally.reading.word.numbering import Numbering
from doctally.reading.word.package import Package
from doctally.reading.word.paragraphs import body_size_of, paragraph_blocks
from doctally.reading.word.runs import NoteNumbers
from doctally.reading.word.styles import Styles
from doctally.reading.word.tables import blocks_of_table

Parts = dict[str, list[Element]]  # by kind, such as "styles"

_NOTE_PARTS = {tag("w:footnoteReference"): "footnotes", tag("w:endnoteReference"): "endnotes"}
_READ_PARTS = ("styles", "numbering", "settings", "footnotes", "endnotes", "comments")
_EMBEDDED = {
    tag("w:altChunk"): "embedded document",
    tag("w:subDoc"): "linked document",
    tag("o:OLEObject"): "embedded object",
    tag("w:objectEmbed"): "embedded object",
    tag("w:control"): "ActiveX control",
    tag("c:chart"): "chart",
    tag("dgm:relIds"): "SmartArt diagram",
}


def read_docx(path: Path) -> Reading:
    with ZipFile(path) as archive:
        package = Package(archive)
        root, parts = package.document, {kind: package.parts(kind) for kind in _READ_PARTS}
        margins = package.linked(_margins_shown(root, parts))
    styles = Styles(parts["styles"])
    white_page = not any(map(has_backdrop, [root, *margins]))
    for story in [root, *margins, *parts["footnotes"], *parts["endnotes"], *parts["comments"]]:
        keep_live(story, styles, white_page)
    reader = ContentReader(styles, Numbering(parts["numbering"], styles), _note_numbers(root))
    blocks = [*_blocks(reader.read(root)), *_notes(parts, reader), *_comments(root, parts, reader)]
    lines = (block.text for margin in margins for block in _blocks(reader.read(margin)))
    unread = _unread_parts(root)
    if unread and not blocks:
        raise DoctallyError(f"it holds only {' and '.join(unread)}, which cannot be read; save it from Word as a PDF")
    return Reading(blocks + [Block("margin", line) for line in dict.fromkeys(lines) if line], unread_parts=unread)


def _margins_shown(root: Element, parts: Parts) -> list[str]:
    """Return the link ids of the headers and footers that show. Word keeps others after they are switched off."""
    shown = {
        "first": any(is_on(value_of(section, "w:titlePg")) for section in root.iter(tag("w:sectPr"))),
        "even": any(is_on(value_of(settings, "w:evenAndOddHeaders")) for settings in parts["settings"]),
    }
    references = root.iter(tag("w:headerReference"), tag("w:footerReference"))
    return [each.get(tag("r:id")) for each in references if shown.get(each.get(tag("w:type")), True)]


def _blocks(content: Content) -> Iterator[Block]:
    body_size = body_size_of(content)
    for part in content:
        yield from blocks_of_table(part) if isinstance(part, Table) else paragraph_blocks(part, body_size)


def _text(content: Content) -> str:
    return " ".join(block.text for block in _blocks(content))


def _note_numbers(root: Element) -> NoteNumbers:
    """Notes count up in the order of their marks, whatever their ids."""
    marks = dict.fromkeys((mark.tag, mark.get(tag("w:id"))) for mark in root.iter(*_NOTE_PARTS))
    return {mark: number for number, mark in enumerate(marks, 1)}


def _notes(parts: Parts, reader: ContentReader) -> Iterator[Block]:
    notes = {
        (mark, note.get(tag("w:id"))): note
        for mark, kind in _NOTE_PARTS.items()
        for part in parts[kind]
        for note in part
    }
    for mark, number in reader.notes.items():
        if mark in notes and (text := _text(reader.read(notes[mark]))):
            yield Block("footnote", f"[{number}] {text}")


def _comments(root: Element, parts: Parts, reader: ContentReader) -> Iterator[Block]:
    live = {mark.get(tag("w:id")) for mark in root.iter(tag("w:commentReference"))}
    for comment in (comment for part in parts["comments"] for comment in part):
        if comment.get(tag("w:id")) in live and (text := _text(reader.read(comment))):
            yield Block("footnote", f"Comment: {text}")


def _unread_parts(root: Element) -> list[str]:
    counts = Counter(_EMBEDDED[element.tag] for element in root.iter(*_EMBEDDED))
    return [
        f"{count} {name}s" if count > 1 else f"{'an' if name[0] in 'Ae' else 'a'} {name}"
        for name, count in counts.items()
    ]
