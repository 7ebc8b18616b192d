"""Tell what kind of file this is, by its content first, and read it."""

import re
from pathlib import Path

from doctally.errors import DoctallyError
from doctally.events import OnEvent
from doctally.reading.blocks import Reading
from doctally.reading.limits import check_length
from doctally.reading.office import read_office
from doctally.reading.tree import build_tree

FORMATS = {
    "PDF": (".pdf",),
    "DOCX": (".docx",),
    "XLSX": (".xlsx", ".xlsm"),
    "PPTX": (".pptx",),
    "CSV": (".csv", ".tsv"),
    "HTML": (".html", ".htm"),
    "Markdown": (".md", ".markdown"),
    "text": (".txt", ".text"),
    "PNG": (".png",),
    "JPEG": (".jpg", ".jpeg"),
    "TIFF": (".tif", ".tiff"),
}
SUFFIXES = tuple(suffix for suffixes in FORMATS.values() for suffix in suffixes)
FORMAT_NAMES = " or ".join(", ".join(FORMATS).rsplit(", ", 1))
_TEXTS = ("CSV", "HTML", "Markdown", "text")
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|II[*+]\x00|MM\x00[*+]")
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")  # the stream that holds a locked Office file


def read_file(path: Path, password: str | None, max_pages: int, on_event: OnEvent) -> Reading:
    """Read a file of any format. A parser is imported only when needed, as every new process waits for that."""
    start = _start_of(path)
    named = next((name for name, suffixes in FORMATS.items() if path.suffix.lower() in suffixes), None)
    if is_picture(path):
        from doctally.reading.pictures import read_picture

        reading = read_picture(path.read_bytes(), max_pages, on_event)
    elif start.startswith(b"%PDF-") or (b"%PDF-" in start and named not in _TEXTS and not start.startswith(_ZIP)):
        from doctally.reading.pdf.document import read_pdf

        reading = read_pdf(path, password, max_pages, on_event)
    else:
        reading = _read_pageless(path, start, named if path.suffix else "text", max_pages, on_event)
        check_length(sum(len(block.text) for block in reading.blocks), max_pages)
    if not any(block.text for block in reading.blocks):
        raise DoctallyError(_why_empty(reading))
    build_tree(reading.blocks)
    return reading


def is_picture(path: Path) -> bool:
    return bool(_PICTURE.match(_start_of(path)))


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1024)


def _read_pageless(path: Path, start: bytes, named: str | None, max_pages: int, on_event: OnEvent) -> Reading:
    """`named` is the format that the file's name gives."""
    if start.startswith(_OLD_OFFICE):
        if _ENCRYPTED in path.read_bytes():
            raise DoctallyError("it is a password-protected Office file; save a copy without the password")
        raise DoctallyError("it is in an old Office format; save it as DOCX, XLSX, PPTX or PDF")
    if start.startswith(_ZIP):
        if reading := read_office(path, max_pages, on_event):
            return reading
    elif named in _TEXTS:
        return _read_text(path.read_bytes(), named, max_pages)
    elif named:
        raise DoctallyError(f"it is not {'an' if named == 'XLSX' else 'a'} {named}{' file' * (named != 'PDF')}")
    raise DoctallyError(f"it is not a {FORMAT_NAMES} file")


def _read_text(data: bytes, named: str, max_pages: int) -> Reading:
    if named == "HTML":
        from doctally.reading.html import read_html

        return read_html(data)
    from doctally.reading.delimited import read_delimited
    from doctally.reading.markdown import read_markdown
    from doctally.reading.plain import decode, read_plain

    text = decode(data)
    check_length(len(text), max_pages)
    if named == "CSV":
        return read_delimited(text, max_pages)
    return Reading(read_markdown(text) if named == "Markdown" else read_plain(text))


def _why_empty(reading: Reading) -> str:
    if reading.unread_pages:
        return "no page of it could be read, even by OCR"
    unread = " and ".join(reading.unread_parts)
    return f"it holds only {unread}, which cannot be read" if unread else "it holds no text"
