"""How deep each heading lies, judged with all of a document's headings in view."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from doctally.reading import cues
from doctally.reading.pdf.headings import Heading, is_underlined
from doctally.reading.pdf.paragraphs import Paragraph

SLIDE_TITLE = 20  # points, at least
SAME_SIZE = 0.05  # the share by which sizes may differ
_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})*(?=\.?\s+\S)")


class Rank(NamedTuple):
    level: int
    model: Paragraph  # the heading whose type stands for this one's, which may be itself


class _Format(NamedTuple):
    size: float
    weight: tuple[bool, ...]  # not run in, bold, in capitals, underlined, upright
    colour: int
    numbering: str
    bookmarked: int
    slide_title: bool


def ranks_of(headings: Sequence[Heading], sequences: Sequence[Sequence[Paragraph]]) -> dict[Paragraph, Rank]:
    """Return each heading's level. A heading closes the last open one of its format, and all under that."""
    pages = [0, *(heading.paragraph.sheet.page for heading in headings)]
    printed = {
        entry.paragraph: _format_of(entry, entry.paragraph.sheet.page != page) for entry, page in zip(headings, pages)
    }
    runs = [[paragraph for paragraph in run if paragraph in printed] for run in sequences]
    models = _models(headings, printed, runs)
    formats = {paragraph: printed[model] for paragraph, model in models.items()}
    if _opens_with_title(headings, formats):
        title = headings[0].paragraph
        formats[title] = formats[title]._replace(size=(1 + 2 * SAME_SIZE) * formats[title].size)
    unfinished = {paragraph for run in runs for paragraph in run[:-1]}
    counts = Counter(paragraph.text for paragraph in printed)
    ranks: dict[Paragraph, Rank] = {}
    opened: list[Paragraph] = []
    for paragraph, _, after_heading in headings:
        current, floor = formats[paragraph], 0
        for depth, top in enumerate(opened, 1):
            # "Description" may be set just like the numbered heading above it, and is still its part:
            # it recurs, or that heading has no text of its own, or the count goes on after it.
            recurs = counts[paragraph.text] > 1 and not current.bookmarked
            inside = (top in unfinished or (after_heading and top is opened[-1])) and current.weight <= formats[
                top
            ].weight
            if (
                formats[top].numbering
                and not current.numbering
                and _same_size(formats[top], current)
                and (recurs or inside)
            ):
                floor = depth
        stack = [formats[top] for top in opened]
        if after_heading and paragraph.space_above < 1.5 and _is_subtitle(current, stack):
            floor = len(opened)
        opened[_depth(current, stack, floor) :] = [paragraph]
        ranks[paragraph] = Rank(len(opened), models[paragraph])
    return ranks


def _depth(new: _Format, stack: list[_Format], floor: int) -> int:
    """How many of the open headings stay open."""
    peers = [depth for depth in range(floor, len(stack)) if _are_peers(stack[depth], new)]
    depth = peers[-1] if peers else len(stack)
    while depth > floor and _outranks(new, stack[depth - 1]):
        depth -= 1
    return depth


def _models(
    headings: Sequence[Heading], formats: dict[Paragraph, _Format], runs: Sequence[Sequence[Paragraph]]
) -> dict[Paragraph, Paragraph]:
    """Map each heading to the one whose format stands for it.

    Authors are not exact, so a heading that strays a little from its fellows is given their usual format.
    """
    models = {paragraph: paragraph for paragraph in formats}
    counts = Counter(formats.values())
    usual = {printed: paragraph for paragraph, printed in formats.items() if counts[printed] > 1}
    for heading, following in zip(headings[1:], [*headings[2:], None]):
        printed = formats[heading.paragraph]
        under = formats[following.paragraph] if following and following.after_heading else None
        near = [other for other in usual if counts[printed] == 1 and _nearly_matches(printed, other)]
        if near and under not in near and not heading.after_heading:
            models[heading.paragraph] = usual[min(near, key=lambda other: abs(other.size - printed.size))]
    labelled = defaultdict(list)
    for paragraph in formats:
        labelled[cues.label_of(paragraph.text)].append(paragraph)
    for group in (*(group for label, group in labelled.items() if label and len(group) > 2), *runs):
        seen = Counter(formats[paragraph] for paragraph in group)
        model = max(group, key=lambda paragraph: seen[formats[paragraph]], default=None)
        models |= {p: model for p in group if model and abs(p.style.size - model.style.size) < 0.25 * p.style.size}
    return models


def _nearly_matches(one: _Format, other: _Format) -> bool:
    recoloured = one._replace(colour=other.colour) == other
    return recoloured or (one._replace(size=other.size) == other and abs(one.size - other.size) < 0.095 * one.size)


def _opens_with_title(headings: Sequence[Heading], formats: dict[Paragraph, _Format]) -> bool:
    """A title may be set like the sections, and then shows by having the first of them right under it."""
    if len(headings) < 3 or not headings[1].after_heading:
        return False
    title, *sections = (formats[heading.paragraph] for heading in headings)
    return not title.numbering and title == sections[0] and title in sections[1:]


def _format_of(heading: Heading, opens_page: bool) -> _Format:
    paragraph = heading.paragraph
    style, text, sheet = paragraph.style, paragraph.text, paragraph.sheet
    slide_title = opens_page and sheet.width > sheet.height and style.size >= SLIDE_TITLE
    number = _NUMBER.match(text)
    numbering = cues.division_of(text) or (
        "1" + ".1" * number[0].count(".") if number else cues.marker_family(paragraph.marker)
    )
    capitals = text.isupper() and len(text) > 5  # longer than an acronym
    weight = not paragraph.run_in, style.bold, capitals, is_underlined(paragraph), not style.italic
    size = 0 if sheet.scanned else style.size
    return _Format(size, weight, style.colour, numbering, heading.bookmarked, slide_title)


def _same_size(one: _Format, other: _Format) -> bool:
    return abs(one.size - other.size) <= SAME_SIZE * max(one.size, other.size)


def _is_subtitle(new: _Format, stack: list[_Format]) -> bool:
    if not stack or new.numbering or stack[-1].numbering or new.bookmarked:
        return False
    return new.size < 1.15 * stack[-1].size and not any(_are_peers(top, new) for top in stack)


def _are_peers(one: _Format, other: _Format) -> bool:
    if one.bookmarked and other.bookmarked:
        return one.bookmarked == other.bookmarked
    if one.slide_title and other.slide_title and abs(one.size - other.size) < 0.2 * one.size:
        return True  # a long title is shrunk to fit
    if one.numbering != other.numbering:
        return False
    if one.numbering:
        return abs(one.size - other.size) <= 0.1 * one.size and one.weight[1] == other.weight[1]
    return _same_size(one, other) and one.weight == other.weight and one.colour == other.colour


def _outranks(new: _Format, top: _Format) -> bool:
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
