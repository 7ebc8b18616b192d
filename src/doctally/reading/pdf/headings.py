"""Which paragraphs are headings: first by their type, and then by the paragraphs around them."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from doctally.reading import cues
from doctally.reading.pdf.geometry import Style
from doctally.reading.pdf.paragraphs import Paragraph
from doctally.text.words import words

LARGER = 1.12  # than the text around it
MAX_WORDS = 30
MAX_PLAIN_WORDS = 12  # for a heading set in the size of the text
MIN_PLAIN_TITLES = 2  # one short line may be anything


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
        """Return the depth of the bookmark that names the paragraph, or 0 where none does."""
        depths = self._depths.get(paragraph.sheet.page)
        key = _key(paragraph.text) if depths and len(paragraph.lines) <= 3 else ""
        return depths.get(key, 0) if depths and key else 0


def _key(title: str) -> str:
    return "".join(words(re.sub(r"^\W*(?:[\d.]+|[IVXA-Z][\d.]*\.)\s+", "", title)))


class Heading(NamedTuple):
    paragraph: Paragraph
    bookmarked: int
    after_heading: bool  # with nothing between them


class _Place(NamedTuple):
    """A paragraph's neighbours, unless a table stands there, and the plain type of its page."""

    before: Paragraph | None
    after: Paragraph | None
    body: Style
    before_table: bool


def headings_of(
    flow: Sequence[Paragraph | None],
    sequences: Sequence[Sequence[Paragraph]],
    bodies: Mapping[int, Style],
    outline: Outline,
) -> list[Heading]:
    """Return the headings in `flow`, which is the document's text with None for each table.

    `bodies` has the style of the plain text on each page.
    """
    places = {
        paragraph: _Place(before, after, bodies[paragraph.sheet.page], after is None and paragraph is not flow[-1])
        for before, paragraph, after in zip([None, *flow], flow, [*flow[1:], None])
        if paragraph and not paragraph.continues
    }
    found = {p for p, place in places.items() if p.run_in or _stands_out(p, place)}
    _settle_labels(found, places)
    for run in sequences:
        _settle_sequence(found, run, places)
    plain = {p for p, place in places.items() if p not in found and _is_plain_title(p, place, found)}
    found |= plain if len(plain) >= MIN_PLAIN_TITLES else set()
    found -= _inside_items(found, sequences, places)
    depths = {paragraph: outline.depth_of(paragraph) for paragraph in places}
    found |= {p for p, place in places.items() if depths[p] and not _is_bookmarked_text(p, place.body)}
    return [
        Heading(p, depths[p], before is not None and before in found and before.sheet.page == p.sheet.page)
        for p, (before, *_) in places.items()
        if p in found
    ]


def _settle_sequence(found: set[Paragraph], run: Sequence[Paragraph], places: Mapping[Paragraph, _Place]) -> None:
    """Make a numbered sequence all headings or all items, whatever the type of each paragraph."""
    headings = found.intersection(run)
    if len(headings) in (0, len(run)):
        return
    titles = {paragraph for paragraph in run if paragraph in headings or _could_be_title(paragraph)}
    bare = sum(places[one].after is other for one, other in pairwise(run))  # with no text under them
    if len(headings) > len(run) / 2 or (len(titles) == len(run) and bare < (len(run) - 1) / 2):
        found |= titles
    else:
        found -= headings


def _inside_items(
    found: set[Paragraph], sequences: Sequence[Sequence[Paragraph]], places: Mapping[Paragraph, _Place]
) -> set[Paragraph]:
    """Remarks that only seem headings: no larger than the text, and set in under an item whose list goes on."""
    paragraphs = list(places)
    positions = {paragraph: position for position, paragraph in enumerate(paragraphs)}
    inside: set[Paragraph] = set()
    for item, following in (pair for run in sequences for pair in pairwise(run)):
        if item.marker and item not in found and following.sheet.page - item.sheet.page <= 1:
            between = [p for p in paragraphs[positions[item] + 1 : positions[following]] if p in found]
            lone = between[0] if len(between) == 1 else None  # several are the parts of a long item
            if lone and lone.style.size < LARGER * item.style.size and 5 < lone.indent - item.indent < 60:
                inside.add(lone)
    return inside


def _is_bookmarked_text(paragraph: Paragraph, body: Style) -> bool:
    """Word bookmarks whatever has a heading's style, also a sentence or a bullet that has it by mistake."""
    plain = not paragraph.style.bold and paragraph.style.size < LARGER * body.size
    sentence = paragraph.text.endswith(".") and not paragraph.text.endswith("..") and _length(paragraph.text) > 8
    return plain and (sentence or cues.is_bullet(paragraph.marker))


def _settle_labels(found: set[Paragraph], places: Mapping[Paragraph, _Place]) -> None:
    """Tell "Topic: Tides", which opens a record, from "Tutor: Ann Lee", which is as bold and is a field."""
    by_label = defaultdict(list)
    for paragraph, place in places.items():
        if 0 < len((label := _field_label(paragraph)).split()) <= 4 and paragraph.style.size < 1.35 * place.body.size:
            by_label[label].append(paragraph)
    fields: set[Paragraph] = set()
    for group in by_label.values():
        titles = [p for p in group if p in found and not _is_field_like(places[p].before, p)]
        if len(group) == 1:
            after = places[group[0]].after
            empty = after is not None and after in found and after.style.size > group[0].style.size
            titles = [] if empty or _is_field_like(after, group[0]) else titles
        if len(titles) > len(group) / 2:
            found.update(filter(_could_be_title, group))
        else:
            fields.update(group)
    found -= fields


def _field_label(paragraph: Paragraph) -> str:
    """The label before a value, unless it numbers something as "Phase 2" does."""
    label = "" if paragraph.marker else cues.label_of(paragraph.text)
    return (
        label if paragraph.text[len(label) :].strip(" :：") and not re.search(r"\d|\b[A-Z]$|\b[IVX]+$", label) else ""
    )


def _is_field_like(neighbour: Paragraph | None, paragraph: Paragraph) -> bool:
    """Whether the neighbour is another labelled line in the same type."""
    if neighbour is None or neighbour.sheet is not paragraph.sheet or neighbour.style[:2] != paragraph.style[:2]:
        return False
    return _field_label(neighbour) not in ("", _field_label(paragraph))


def _is_plain_title(paragraph: Paragraph, place: _Place, found: set[Paragraph]) -> bool:
    """A short line in the type of the text, set apart from what has ended above and close to what it titles."""
    before, after, body, _ = place
    text = paragraph.text
    if len(paragraph.lines) > 1 or paragraph.marker or paragraph.lead or not _could_be_title(paragraph):
        return False
    if not text[0].isupper() or re.search(r"[:=@|]|[.!,;]\W*$", text) or cues.ends_open(text) or len(text.split()) > 9:
        return False
    if paragraph.style.mono or paragraph.style.size < 0.94 * body.size or paragraph.space_above < 0.6:
        return False
    ended = before is None or before in found or cues.ends_sentence(before.text) or bool(before.marker)
    if not ended or (before and before.marker and paragraph.lines[0].left > before.lines[0].left + 3):
        return False
    if after is None:
        return place.before_table and not re.search(r"\d", text)
    close = after not in found and after.column is paragraph.column and after.space_above < paragraph.space_above + 0.15
    prose = len(after.text.split()) > 8 and cues.ends_sentence(after.text) and not after.text[0].islower()
    return close and (prose or bool(after.marker))


def _could_be_title(paragraph: Paragraph) -> bool:
    return _has_title_form(paragraph) and len(paragraph.lines) <= 2 and not _is_sentence(paragraph)


def _has_title_form(paragraph: Paragraph) -> bool:
    text = paragraph.body
    if paragraph.sheet.inset or _length(text) > MAX_WORDS or len(paragraph.lines) > 4 or len(text) < 2:
        return False
    if cues.is_bullet(paragraph.marker) or cues.is_caption(text.title()) or cues.is_number(text):
        return False
    return any(map(str.isalpha, text)) and not re.search(r"\S@\S+\.", text)


def _length(text: str) -> int:
    """Return the number of words, which is estimated for a script without spaces."""
    return max(len(text.split()), len(text) // 12)


def _is_sentence(paragraph: Paragraph) -> bool:
    text = paragraph.body
    return text.endswith(",") or (
        text.endswith((".", ";", "。")) and _length(text) > 3 and not cues.is_title_case(text)
    )


def _stands_out(paragraph: Paragraph, place: _Place) -> bool:
    if not _has_title_form(paragraph):
        return False
    before, after, body, _ = place
    text, style = paragraph.body, paragraph.style
    count, sentence = _length(text), _is_sentence(paragraph)
    if style.size >= (1.35 if paragraph.sheet.scanned else LARGER) * body.size:
        # Large type is the plain text of a cover, a slide or an introduction where more of it adjoins.
        plain = after is not None and after.style == style and not style.bold and after.space_above < 1
        opens_page = before is None or before.sheet.page != paragraph.sheet.page
        lower_case_title = count <= 8 and not style.mono and "." not in text and (style.bold or opens_page)
        mid_phrase = text[0].islower() and not lower_case_title
        marked = style.bold or style.colour != body.colour
        return not (sentence and (count > 8 or not marked)) and not plain and not mid_phrase
    if sentence or text[0].islower() or style.mono or (style.size < 0.85 * body.size and not _leads(style, after)):
        return False
    label = cues.label_of(text)
    if style.bold and not body.bold:
        return len(paragraph.lines) <= 3 and not (
            _field_label(paragraph) and count <= 6 and paragraph.space_above < 0.6
        )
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
    has_other_face = {word.style.face for word in paragraph.lines[0].words}.isdisjoint({body.face, after.style.face})
    return prose_follows and (has_other_face or is_underlined(paragraph))


def _leads(style: Style, after: Paragraph | None) -> bool:
    return after is not None and after.style.size <= style.size and not after.style.bold


def _is_capitals(text: str) -> bool:
    return text.isupper() and bool(re.search(r"[A-Z]{4}", text)) and sum(map(str.isdigit, text)) < 5


def is_underlined(paragraph: Paragraph) -> bool:
    line = paragraph.lines[0]
    return any(
        abs(rule.middle - line.bottom) < 2.5 and 0.7 * line.width < rule.overlap_x(line) > 0.9 * rule.width
        for rule in paragraph.sheet.rules
    )
