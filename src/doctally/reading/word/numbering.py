"""The number or bullet that Word would show before a paragraph."""

import re
from collections.abc import Sequence

from doctally.reading.word.markup import Element, tag, value_of
from doctally.reading.word.styles import Styles, run_settings
from doctally.reading.word.symbols import BOXES, in_unicode

_ROMAN = [(100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")]


class Numbering:
    """Word stores no list numbers. It counts them out as it shows them, and so does this."""

    def __init__(self, parts: Sequence[Element], styles: Styles) -> None:
        self._styles = styles
        self._lists = {num.get(tag("w:numId")): num for part in parts for num in part.iter(tag("w:num"))}
        self._levels = {
            (scheme.get(tag("w:abstractNumId")), int(level.get(tag("w:ilvl")))): level
            for part in parts
            for scheme in part.iter(tag("w:abstractNum"))
            for level in scheme.iter(tag("w:lvl"))
        }
        self._counts: dict[tuple[str | None, int], int] = {}
        self._started: set[str | None] = set()

    def next(self, paragraph: Element) -> tuple[str, int]:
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
        pattern = value_of(level, "w:lvlText") or ""
        if value_of(level, "w:numFmt") == "bullet":
            bullet = in_unicode(pattern, run_settings(level).get("rFonts", ""))
            return bullet if bullet in BOXES else "•", shown_depth
        return re.sub(r"%(\d)", lambda place: self._shown(scheme, int(place[1]) - 1), pattern).strip(), shown_depth

    def _count(self, list_id: str | None, scheme: str | None, depth: int) -> None:
        if list_id not in self._started:
            self._started.add(list_id)
            for override in self._lists[list_id].iter(tag("w:lvlOverride")):
                if restart := value_of(override, "w:startOverride"):
                    self._counts[scheme, int(override.get(tag("w:ilvl")))] = int(restart) - 1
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
        elif form == "decimalZero":
            text = text.zfill(2)
        elif form.endswith("Roman"):
            text = ""
            for worth, letters in _ROMAN:
                times, number = divmod(number, worth)
                text += letters * times
        return text.upper() if form.startswith("upper") else text
