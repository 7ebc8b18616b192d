"""DOCX, XLSX and PPTX are zip archives. Tell which this is, and refuse one that unpacks to too much."""

import re
import zipfile
import zlib
from pathlib import Path

from doctally.errors import DoctallyError
from doctally.events import OnEvent
from doctally.reading.blocks import Reading

MARKUP_A_PAGE = 20 * 2**10  # bytes, for the page limit
MARKUP_OF_ANY_FILE = 4 * 2**20  # its styles and themes
MAX_MEDIA_GROWTH = 500 * 2**20  # by which pictures and fonts may outgrow the file
_MEDIA = re.compile(r"(?:^|/)(?:media|embeddings|fonts)/(?!.*\.(?:xml|rels)$)")
_FOLDERS = {"word": "DOCX", "xl": "XLSX", "ppt": "PPTX"}


def read_office(path: Path, max_pages: int, on_event: OnEvent) -> Reading | None:
    """Read a DOCX, XLSX or PPTX file. Returns None for an archive of another kind."""
    try:
        with zipfile.ZipFile(path) as archive:
            entries = archive.infolist()
        folders = {entry.filename.partition("/")[0] for entry in entries if entry.filename.endswith(".xml")}
        kind = next((kind for folder, kind in _FOLDERS.items() if folder in folders), None)
        if not kind or any(entry.filename == "xl/workbook.bin" for entry in entries):
            return None
        _check_entries(entries, max_pages)
        return _read(kind, path, max_pages, on_event)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise DoctallyError("it is damaged or cut off, so fetch or copy it again") from None


def _check_entries(entries: list[zipfile.ZipInfo], max_pages: int) -> None:
    """The sizes that an archive states can be trusted, as zipfile unpacks no more than that."""
    if any(entry.flag_bits & 1 for entry in entries):
        raise DoctallyError("it is password-protected; save a copy without the password")
    markup = sum(entry.file_size for entry in entries if not _MEDIA.search(entry.filename))
    if markup > (most := MARKUP_OF_ANY_FILE + max_pages * MARKUP_A_PAGE):
        limit = f"the limit is {most / 2**20:,.0f} MB, which grows with DOCTALLY_MAX_PAGES"
        raise DoctallyError(f"it unpacks to {markup / 2**20:,.0f} MB of text and markup, and {limit}")
    media = [entry for entry in entries if _MEDIA.search(entry.filename)]
    if (growth := sum(entry.file_size - entry.compress_size for entry in media)) > MAX_MEDIA_GROWTH:
        raise DoctallyError(f"its pictures and embedded files unpack to more than {growth // 2**20:,} MB")


def _read(kind: str, path: Path, max_pages: int, on_event: OnEvent) -> Reading:
    if kind == "DOCX":
        from doctally.reading.word import read_docx

        return read_docx(path)
    if kind == "XLSX":
        from doctally.reading.excel import read_xlsx

        return read_xlsx(path.read_bytes(), max_pages)
    from doctally.reading.slides import read_pptx

    return read_pptx(path.read_bytes(), max_pages, on_event)
