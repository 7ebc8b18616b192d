"""What a DOCX paragraph inherits from its style, and the number that Word would show before it."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from docx.oxml.ns import qn

_ROMAN = [(100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")]


def value_of(element: Any, path: str) -> str | None:
    """The `w:val` at the path. A switch that has none is on."""
    found = element.find("/".join(map(qn, path.split("/"))))
    return None if found is None else str(found.get(qn("w:val"), "1"))


class Styles:
    def __init__(self, styles: Any) -> None:
        self._by_id = {style.get(qn("w:styleId")): style for style in styles.iter(qn("w:style"))}

    def name_of(self, paragraph: Any) -> str:
        style = next(self._chain(value_of(paragraph, "w:pPr/w:pStyle")), None)
        return "" if style is None else (value_of(style, "w:name") or "").lower()

    def setting(self, paragraph: Any, path: str) -> str | None:
        sources = [paragraph, *self._chain(value_of(paragraph, "w:pPr/w:pStyle") or "Normal")]
        return next((value for source in sources if (value := value_of(source, path)) is not None), None)

    def is_bold(self, run: Any, paragraph: Any) -> bool:
        sources = [run, *self._chain(value_of(run, "w:rPr/w:rStyle"))]
        own = next((value for source in sources if (value := value_of(source, "w:rPr/w:b"))), None)
        return (own or self.setting(paragraph, "w:rPr/w:b")) in ("1", "true", "on")

    def _chain(self, style_id: str | None) -> Iterator[Any]:
        seen = set()
        while style_id in self._by_id and style_id not in seen:
            seen.add(style_id)
            yield self._by_id[style_id]
            style_id = value_of(self._by_id[style_id], "w:basedOn")


class Numbering:
    """Word stores no list numbers. It counts them out as it shows them, and so does this."""

    def __init__(self, parts: Sequence[Any], styles: Styles) -> None:
        self._styles = styles
        self._lists = {num.get(qn("w:numId")): num for part in parts for num in part.iter(qn("w:num"))}
        self._levels = {
            (scheme.get(qn("w:abstractNumId")), int(level.get(qn("w:ilvl")))): level
            for part in parts
            for scheme in part.iter(qn("w:abstractNum"))
            for level in scheme.iter(qn("w:lvl"))
        }
        self._counts: dict[tuple[str | None, int], int] = {}
        self._started: set[str | None] = set()

    def next(self, paragraph: Any) -> tuple[str, int]:
        """The paragraph's marker and depth, or ("", 0)."""
        list_id = self._styles.setting(paragraph, "w:pPr/w:numPr/w:numId")
        depth = int(self._styles.setting(paragraph, "w:pPr/w:numPr/w:ilvl") or 0)
        scheme = value_of(self._lists[list_id], "w:abstractNumId") if list_id in self._lists else None
        level = self._levels.get((scheme, depth))
        if level is None or value_of(level, "w:numFmt") == "none":
            return "", 0
        self._count(list_id, scheme, depth)
        # "List Bullet 2" is a list of its own that only looks nested.
        styled = re.fullmatch(r"list \w+ (\d)", self._styles.name_of(paragraph))
        shown_depth = int(styled[1]) if styled else depth + 1
        if value_of(level, "w:numFmt") == "bullet":
            return "•", shown_depth
        pattern = value_of(level, "w:lvlText") or ""
        return re.sub(r"%(\d)", lambda place: self._shown(scheme, int(place[1]) - 1), pattern).strip(), shown_depth

    def _count(self, list_id: str | None, scheme: str | None, depth: int) -> None:
        if list_id not in self._started:
            self._started.add(list_id)
            for override in self._lists[list_id].iter(qn("w:lvlOverride")):
                if restart := value_of(override, "w:startOverride"):
                    self._counts[scheme, int(override.get(qn("w:ilvl")))] = int(restart) - 1
        self._counts[scheme, depth] = self._counts.get((scheme, depth), self._start(scheme, depth) - 1) + 1
        for deeper in range(depth + 1, 9):
            self._counts.pop((scheme, deeper), None)

    def _start(self, scheme: str | None, depth: int) -> int:
        return int(value_of(self._levels[scheme, depth], "w:start") or 1)

    def _shown(self, scheme: str | None, depth: int) -> str:
        if (scheme, depth) not in self._levels:
            return ""
        number = self._counts.get((scheme, depth), self._start(scheme, depth))
        form, text = value_of(self._levels[scheme, depth], "w:numFmt") or "", str(number)
        if form.endswith("Letter"):
            text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
        elif form.endswith("Roman"):
            text = ""
            for worth, letters in _ROMAN:
                times, number = divmod(number, worth)
                text += letters * times
        return text.upper() if form.startswith("upper") else text
