"""Tell what kind of file this is, and read it."""

from pathlib import Path

from doctally.errors import DoctallyError
from doctally.events import OnEvent
from doctally.reading.blocks import Reading
from doctally.reading.pdf.document import read_pdf


def read_file(path: Path, password: str | None, max_pages: int, on_event: OnEvent) -> Reading:
    with path.open("rb") as file:
        start = file.read(1024)
    if b"%PDF-" not in start:
        raise DoctallyError("it is not a PDF")
    reading = read_pdf(path, password, max_pages, on_event)
    if not any(block.text for block in reading.blocks):
        raise DoctallyError("no text was found in it")
    return reading
