"""What paragraphs, runs and tables inherit from their styles."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from doctally.reading.word.markup import Element, is_on, tag, value_of

# Where both a character style and a paragraph style switch one of these on, they cancel out.
_TOGGLES = ("b", "strike", "vanish")
_FIRST_ROW = 0x20  # among the flags that say which parts of a table's style apply

Settings = dict[str, str]


class Formatting(NamedTuple):
    """How a run is set."""

    bold: bool
    hidden: bool
    struck: bool
    raised: bool
    white: bool  # and with no shading of its own
    size: int  # in half points
    font: str


class Styles:
    def __init__(self, parts: Sequence[Element]) -> None:
        styles = [style for part in parts for style in part.iter(tag("w:style"))]
        self._by_id = {style.get(tag("w:styleId")): style for style in styles}
        defaults = (s for s in styles if s.get(tag("w:type")) == "paragraph" and is_on(s.get(tag("w:default"))))
        self._default_id = next((style.get(tag("w:styleId")) for style in defaults), "Normal")
        self._inherited = cache(self._nearest_value)
        self._styled = cache(self._styled_settings)

    def name_of(self, paragraph: Element) -> str:
        style = self._by_id.get(self._id_of(paragraph))
        return "" if style is None else (value_of(style, "w:name") or "").lower()

    def setting(self, paragraph: Element, path: str) -> str | None:
        return value_of(paragraph, path) or self._inherited(self._id_of(paragraph), path)

    def formatting_of(self, run: Element, paragraph: Element) -> Formatting:
        direct = run_settings(run)
        settings = self._styled(direct.get("rStyle"), self._id_of(paragraph)) | direct
        shaded = "shd" in settings or "highlight" in settings
        return Formatting(
            bold=is_on(settings.get("b")),
            hidden=is_on(settings.get("vanish")),
            struck=is_on(settings.get("strike")) or is_on(settings.get("dstrike")),
            raised=settings.get("vertAlign") == "superscript",
            white=settings.get("color", "").upper() == "FFFFFF" and not shaded,
            size=_half_points(settings.get("sz", "22")),
            font=settings.get("rFonts", ""),
        )

    def bolds_first_row(self, table: Element) -> bool:
        options = table.find(tag("w:tblPr/w:tblLook"))
        if options is None:
            return False
        applies = is_on(options.get(tag("w:firstRow"))) or int(options.get(tag("w:val"), "0"), 16) & _FIRST_ROW
        return bool(applies) and any(
            part.get(tag("w:type")) == "firstRow" and is_on(value_of(part, "w:rPr/w:b"))
            for style in self._chain(value_of(table, "w:tblPr/w:tblStyle"))
            for part in style.iter(tag("w:tblStylePr"))
        )

    def _id_of(self, paragraph: Element) -> str:
        return value_of(paragraph, "w:pPr/w:pStyle") or self._default_id

    def _nearest_value(self, style_id: str, path: str) -> str | None:
        return next((value for style in self._chain(style_id) if (value := value_of(style, path))), None)

    def _styled_settings(self, character_style: str | None, paragraph_style: str) -> Settings:
        outer, inner = (
            {name: value for style in reversed(list(self._chain(start))) for name, value in run_settings(style).items()}
            for start in (paragraph_style, character_style)
        )
        toggled = {name: "on" if is_on(outer.get(name)) != is_on(inner.get(name)) else "off" for name in _TOGGLES}
        return outer | inner | toggled

    def _chain(self, style_id: str | None) -> Iterator[Element]:
        seen = set()
        while style_id in self._by_id and style_id not in seen:
            seen.add(style_id)
            yield self._by_id[style_id]
            style_id = value_of(self._by_id[style_id], "w:basedOn")


def run_settings(owner: Element) -> Settings:
    """The formatting of characters that a run, a style or a list level sets itself."""
    settings = {}
    for properties in owner.iterchildren(tag("w:rPr")):
        for setting in properties.iterchildren(tag("w:*")):
            name = setting.tag.rpartition("}")[2]
            if name != "rFonts":
                settings[name] = setting.get(tag("w:val"), "on")
            elif font := setting.get(tag("w:ascii")) or setting.get(tag("w:hAnsi")):
                settings[name] = font
    return settings


def _half_points(size: str) -> int:
    return round(2 * float(size.removesuffix("pt")) if size.endswith("pt") else float(size))
