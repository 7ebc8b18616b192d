"""Tell what kind of file this is, by its content first, and read it."""

import zipfile
from pathlib import Path

from doctally.errors import DoctallyError
from doctally.events import OnEvent
from doctally.reading.blocks import Block, Reading
from doctally.reading.tree import build_tree

MARKDOWN_SUFFIXES = (".md", ".markdown")
TEXT_SUFFIXES = (*MARKDOWN_SUFFIXES, ".txt", ".text")
SUFFIXES = (".pdf", ".docx", *TEXT_SUFFIXES)
CHARACTERS_A_PAGE = 3000  # for the page limit, in formats without pages
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def read_file(path: Path, password: str | None, max_pages: int, on_event: OnEvent) -> Reading:
    """Each format's parser is imported only when it is needed, as every new process waits for that."""
    with path.open("rb") as file:
        start = file.read(1024)
    suffix = path.suffix.lower()
    if start.startswith(b"%PDF-") or (b"%PDF-" in start and suffix not in TEXT_SUFFIXES):
        from doctally.reading.pdf.document import read_pdf

        reading = read_pdf(path, password, max_pages, on_event)
    else:
        is_word = start.startswith(b"PK\x03\x04") or start.startswith(_OLD_OFFICE) or suffix == ".docx"
        reading = _read_word(path, start) if is_word else Reading(_read_text(path, suffix, max_pages))
        _check_length(sum(len(block.text) for block in reading.blocks), max_pages)
    if not any(block.text for block in reading.blocks):
        raise DoctallyError("no page of it could be read, even by OCR" if reading.unread_pages else "it holds no text")
    build_tree(reading.blocks)
    return reading


def _read_word(path: Path, start: bytes) -> Reading:
    if start.startswith(_OLD_OFFICE):
        raise DoctallyError("it is an old or password-protected Office file; save it as an unprotected DOCX or a PDF")
    try:
        with zipfile.ZipFile(path) as archive:
            if not any(name.startswith("word/") for name in archive.namelist()):
                raise _unsupported()
        from doctally.reading.word import read_docx

        return read_docx(path)
    except zipfile.BadZipFile:
        raise DoctallyError("it is damaged, or not a DOCX file") from None


def _read_text(path: Path, suffix: str, max_pages: int) -> list[Block]:
    if suffix not in (*TEXT_SUFFIXES, ""):
        raise DoctallyError("it is not a PDF") if suffix == ".pdf" else _unsupported()
    from doctally.reading.markdown import read_markdown
    from doctally.reading.plain import decode, read_plain

    text = decode(path.read_bytes())
    _check_length(len(text), max_pages)
    return read_markdown(text) if suffix in MARKDOWN_SUFFIXES else read_plain(text)


def _check_length(characters: int, max_pages: int) -> None:
    if characters > max_pages * CHARACTERS_A_PAGE:
        pages = -(-characters // CHARACTERS_A_PAGE)
        raise DoctallyError(f"it would fill {pages:,} pages, and the limit is {max_pages:,} (DOCTALLY_MAX_PAGES)")


def _unsupported() -> DoctallyError:
    return DoctallyError("it is not a PDF, DOCX, Markdown or text file")
