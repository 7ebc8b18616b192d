"""Which paragraphs are headings, and how they nest."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from doctally.language import words
from doctally.reading import cues
from doctally.reading.pdf.geometry import Line, Style
from doctally.reading.pdf.paragraphs import Paragraph

LARGER = 1.12  # than the text around it
SLIDE_TITLE = 20  # points, at least
MAX_WORDS = 30
MAX_PLAIN_WORDS = 12  # for a heading set in the size of the text
_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})*(?=\.?\s+\S)")


class Bookmark(NamedTuple):
    title: str
    page: int
    depth: int


class Outline:
    def __init__(self, bookmarks: Sequence[Bookmark]) -> None:
        self._depths: dict[int, dict[str, int]] = defaultdict(dict)
        for mark in bookmarks:
            self._depths[mark.page][_key(mark.title)] = mark.depth

    def depth_of(self, paragraph: Paragraph) -> int:
        """0 where no bookmark names the paragraph."""
        depths = self._depths.get(paragraph.sheet.page)
        key = _key(paragraph.text) if depths and len(paragraph.lines) <= 3 else ""
        return depths.get(key, 0) if depths and key else 0


def _key(title: str) -> str:
    return "".join(words(re.sub(r"^\W*(?:[\d.]+|[IVXA-Z][\d.]*\.)\s+", "", title)))


def is_heading(paragraph: Paragraph, after: Paragraph | None, body: Style) -> bool:
    """`after` is the next paragraph, where one follows before the next table."""
    text, style = paragraph.text.removeprefix(paragraph.marker).strip(), paragraph.style
    count = max(len(text.split()), len(text) // 12)
    if (
        paragraph.sheet.inset
        or count > MAX_WORDS
        or len(paragraph.lines) > 4
        or sum(map(str.isalpha, text)) < 1
        or len(text) < 2
    ):
        return False
    if (
        cues.is_bullet(paragraph.marker)
        or cues.is_caption(text.title())
        or cues.is_number(text)
        or re.search(r"\S@\S+\.", text)
    ):
        return False
    sentence = text.endswith((".", ",", ";", "。")) and count > 3 and not cues.is_title_case(text)
    if style.size >= (1.35 if paragraph.sheet.scanned else LARGER) * body.size:
        # Large type is the plain text of a cover, a slide or an introduction where more of it follows.
        plain = after is not None and after.style == style and not style.bold and after.space_above < 1
        return not (sentence and (count > 8 or not style.bold)) and not plain and not text[0].islower()
    if sentence or text[0].islower() or style.mono or (style.size < 0.85 * body.size and not _leads(style, after)):
        return False
    label = cues.label_of(text)
    if style.bold and not body.bold:
        filled_field = label and text[len(label) + 1 :].strip() and not re.search(r"\d|\b[A-Z]$", label)
        return len(paragraph.lines) <= 3 and not (filled_field and count <= 6 and paragraph.space_above < 0.6)
    if count > MAX_PLAIN_WORDS or len(paragraph.lines) > 2 or paragraph.space_above < 0.35:
        return False
    if cues.division_of(text) or cues.REFERENCES.fullmatch(text):
        return True
    if after is None or (label and label != text.rstrip(":")) or "://" in text:
        return False
    prose_follows = len(after.text.split()) > 8 or bool(after.marker)
    if _is_capitals(text):
        return not _is_capitals(after.text) or bool(after.marker and not paragraph.marker)
    if style.colour != body.colour and all(word.style.colour == style.colour for word in paragraph.lines[0].words):
        return after.style.colour != style.colour
    numbered = bool(re.match(r"\d+\.\d", paragraph.marker)) and count <= 8
    if style.italic or numbered:
        return prose_follows and not after.marker and not after.style.italic
    own_face = {word.style.face for word in paragraph.lines[0].words}.isdisjoint({body.face, after.style.face})
    return prose_follows and (own_face or _is_underlined(paragraph))


def _leads(style: Style, after: Paragraph | None) -> bool:
    return after is not None and after.style.size <= style.size and not after.style.bold


def _is_capitals(text: str) -> bool:
    return text.isupper() and bool(re.search(r"[A-Z]{4}", text)) and sum(map(str.isdigit, text)) < 5


def _is_underlined(paragraph: Paragraph) -> bool:
    line = paragraph.lines[0]
    return any(
        abs(rule.middle - line.bottom) < 2.5 and 0.7 * line.width < rule.overlap_x(line) > 0.9 * rule.width
        for rule in paragraph.sheet.rules
    )


def split_run_in(paragraph: Paragraph) -> list[Paragraph]:
    """Part a bold title from the paragraph that goes on in the same line."""
    lead, first = paragraph.lead, paragraph.lines[0]
    rest = first.words[len(lead) :]
    titled = paragraph.lead_text.endswith(".") and 0 < len(paragraph.lead_text.split()) <= MAX_PLAIN_WORDS
    if not titled or not rest or rest[0].text[0].islower() or paragraph.marker or cues.is_caption(first.text):
        return [paragraph]
    return [
        Paragraph([Line(lead)], paragraph.sheet, paragraph.column, run_in=True),
        Paragraph([Line(rest), *paragraph.lines[1:]], paragraph.sheet, paragraph.column, space_above=0),
    ]


class _Look(NamedTuple):
    size: float
    weight: tuple[bool, ...]  # not run in, bold, in capitals, underlined, upright
    colour: int
    numbering: str
    bookmarked: int
    slide_title: bool


class Levels:
    """Gives each heading, in reading order, its depth. A look that is still open closes what is under it."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._open: list[_Look] = []
        self._counts = Counter(texts)
        self._page = 0

    def next(self, heading: Paragraph, bookmarked: int, after_heading: bool) -> int:
        sheet = heading.sheet
        slide_title = sheet.page != self._page and sheet.width > sheet.height and heading.style.size >= SLIDE_TITLE
        look = _look_of(heading, bookmarked, slide_title)
        self._page = sheet.page
        # "Description" under each numbered heading may be set just like it, and is still its part.
        recurs = self._counts[heading.text] > 1 and not look.numbering and not bookmarked
        numbered = [i for i, top in enumerate(self._open) if recurs and top.numbering and _same_size(top, look)]
        floor = numbered[-1] + 1 if numbered else 0
        if after_heading and _is_subtitle(look, self._open[-1]) and heading.space_above < 1.5:
            floor = len(self._open)
        peers = [i for i in range(floor, len(self._open)) if _are_peers(self._open[i], look)]
        del self._open[peers[-1] if peers else len(self._open) :]
        while len(self._open) > floor and _outranks(look, self._open[-1]):
            self._open.pop()
        self._open.append(look)
        return len(self._open)


def _look_of(heading: Paragraph, bookmarked: int, slide_title: bool) -> _Look:
    style, text = heading.style, heading.text
    number = _NUMBER.match(text)
    numbering = cues.division_of(text) or (
        "1" + ".1" * number[0].count(".") if number else cues.marker_family(heading.marker)
    )
    capitals = text.isupper() and len(text) > 5  # longer than an acronym
    weight = not heading.run_in, style.bold, capitals, _is_underlined(heading), not style.italic
    size = 0 if heading.sheet.scanned else style.size
    return _Look(size, weight, style.colour, numbering, bookmarked, slide_title)


def _same_size(one: _Look, other: _Look) -> bool:
    return abs(one.size - other.size) <= 0.04 * one.size


def _is_subtitle(look: _Look, title: _Look) -> bool:
    plain = not (look.numbering or title.numbering or look.bookmarked)
    return plain and look.size < 1.15 * title.size and not _are_peers(title, look)


def _are_peers(one: _Look, other: _Look) -> bool:
    if one.bookmarked and other.bookmarked:
        return one.bookmarked == other.bookmarked
    if one.slide_title and other.slide_title and abs(one.size - other.size) < 0.2 * one.size:
        return True  # a long title is shrunk to fit
    if one.numbering != other.numbering:
        return False
    if one.numbering:
        return abs(one.size - other.size) <= 0.1 * one.size and one.weight[1] == other.weight[1]
    return _same_size(one, other) and one.weight == other.weight and one.colour == other.colour


def _outranks(new: _Look, top: _Look) -> bool:
    """Whether the new heading ends the section that is open."""
    if new.bookmarked and top.bookmarked:
        return new.bookmarked <= top.bookmarked
    if new.numbering[:1] == top.numbering[:1] == "1" and new.numbering != top.numbering:
        return len(new.numbering) < len(top.numbering) and new.size >= top.size
    if not _same_size(new, top):
        return new.size > top.size
    if new.weight != top.weight:
        return new.weight > top.weight
    if bool(new.numbering) != bool(top.numbering) and new.size and not new.numbering:
        return new.colour == top.colour  # "References" after "6 Conclusion"
    return False
