"""Read the files that are attached to a PDF, or that a portfolio is made of."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pypdf

from doctally.errors import DoctallyError
from doctally.events import Event, OnEvent
from doctally.reading.blocks import Block, Reading
from doctally.reading.files import read_file
from doctally.reading.limits import pages_for
from doctally.reading.pdf.allowance import Allowance, shared
from doctally.reading.pdf.streams import unpacked

_PRINTER_SETTINGS = ".joboptions"  # which Distiller attaches unasked


class Attachment(NamedTuple):
    name: str
    stream: Any


def attachments_of(reader: pypdf.PdfReader) -> list[Attachment]:
    """Return the document's attachments, and then those pinned to its pages. A file that is both comes once."""
    pinned = [
        _entry(annotation, "/FS")
        for page in reader.pages
        for annotation in page.annotations or []
        if _entry(annotation, "/Subtype") == "/FileAttachment"
    ]
    found: dict[int, Attachment] = {}
    for file in [*_listed(_entry(_entry(reader.root_object, "/Names"), "/EmbeddedFiles")), *pinned]:
        streams = [_entry(_entry(file, "/EF"), key) for key in ("/UF", "/F")]
        stream = next((stream for stream in streams if stream is not None), None)
        name = _name_of(file)
        if not name.endswith(_PRINTER_SETTINGS):
            found.setdefault(id(file if stream is None else stream), Attachment(name, stream))
    return list(found.values())


def add_attachments(reading: Reading, attachments: Sequence[Attachment], max_pages: int, on_event: OnEvent) -> None:
    """Append each attachment's blocks under its name, or note that it could not be read."""
    with shared(Allowance(max_pages)) as allowance:
        allowance.pages -= reading.pages or 0
        allowance.depth -= 1
        for name, stream in attachments:
            on_event(Event("Reading attachments", 1.0))
            try:
                inner = _read(name, stream, allowance, on_event)
            except Exception:  # whatever its parser raises costs this attachment alone
                reading.unread_parts.append(f"the attachment {name}")
                continue
            reading.blocks += [Block("heading", name, part=name, level=1), *(_within(name, b) for b in inner.blocks)]
            missing = [*(f"page {number}" for number in inner.unread_pages), *inner.unread_parts]
            reading.unread_parts += [f"{part} of the attachment {name}" for part in missing]
        allowance.depth += 1


def _read(name: str, stream: Any, allowance: Allowance, on_event: OnEvent) -> Reading:
    if allowance.depth < 0 or allowance.pages <= 0:
        raise DoctallyError("it is past the limits")
    data = unpacked(stream, allowance.size)
    allowance.size -= len(data)
    pages_before = allowance.pages
    with tempfile.TemporaryDirectory(prefix="doctally-") as folder:
        path = Path(folder, "attachment" + "".join(re.findall(r"\.[A-Za-z0-9]{1,10}$", name)))  # never its own name
        path.write_bytes(data)
        inner = read_file(path, None, allowance.pages, lambda event: on_event(Event("Reading attachments", 1.0)))
    if allowance.pages == pages_before:  # a PDF has counted its own pages
        allowance.pages -= inner.pages or pages_for(sum(len(block.text) for block in inner.blocks))
    return inner


def _within(name: str, block: Block) -> Block:
    """Return the block as part of an attachment. It loses its place, as only the outer file's pages can be shown."""
    part = f"{name}, {block.part}" if block.part else name
    return replace(block, page=None, spans=[], part=part, level=block.level + (block.kind == "heading"))


def _listed(node: Any) -> Iterator[Any]:
    """The values of a name tree."""
    yield from (file.get_object() for file in (_entry(node, "/Names") or [])[1::2])
    for kid in _entry(node, "/Kids") or []:
        yield from _listed(kid)


def _name_of(file: Any) -> str:
    name = _entry(file, "/UF") or _entry(file, "/F") or ""
    text = name.decode("latin-1") if isinstance(name, bytes) else str(name)
    return " ".join(re.split(r"[/\\]", text)[-1].split()) or "without a name"


def _entry(holder: Any, key: str) -> Any:
    holder = holder.get_object() if holder is not None else None
    return holder[key] if isinstance(holder, dict) and key in holder else None
