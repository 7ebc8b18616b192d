"""The XML files inside a DOCX. Pictures are not unpacked, so a missing one does no harm."""

import posixpath
import re
from typing import NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile

from docx.oxml import parse_xml

from doctally.errors import DoctallyError
from doctally.reading.word.markup import Element

# "Strict Open XML" is the same markup under other namespaces.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_USUAL = rb"http://schemas.openxmlformats.org/\1/2006/"


class Link(NamedTuple):
    kind: str  # such as "styles" or "header"
    name: str  # of the file in the archive


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        main = next((link.name for link in self._links_of("").values() if link.kind == "officeDocument"), "")
        self.document = self._xml(main)
        self._links = self._links_of(main)

    def parts(self, kind: str) -> list[Element]:
        return [self._xml(link.name) for link in self._links.values() if link.kind == kind]

    def linked(self, link_ids: list[str]) -> list[Element]:
        return [self._xml(self._links[link_id].name) for link_id in dict.fromkeys(link_ids) if link_id in self._links]

    def _links_of(self, name: str) -> dict[str, Link]:
        folder, file = posixpath.split(f"/{name}")
        listing = posixpath.join(folder, "_rels", f"{file}.rels").lstrip("/")
        return {
            link.get("Id"): Link(
                link.get("Type").rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, unquote(link.get("Target")))).lstrip("/"),
            )
            for link in (self._xml(listing).iterchildren("{*}*") if listing in self._archive.namelist() else [])
            if link.get("TargetMode") != "External"
        }

    def _xml(self, name: str) -> Element:
        try:
            return parse_xml(_STRICT.sub(_USUAL, self._archive.read(name)))
        except (KeyError, SyntaxError):  # lxml's errors are of the second kind
            raise DoctallyError(f"it is damaged: its part {name or 'with the text'} is missing or broken") from None
