"""Lines of one flow -> paragraphs, by spacing, indent, style and wording."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from doctally.language import UNSPACED
from doctally.reading import cues
from doctally.reading.pdf.geometry import Box, Line, Sheet, Style, Word, bounds, commonest_style, text_of

_UNSPACED = re.compile(f"[{UNSPACED}]")


@dataclass
class Paragraph:
    lines: list[Line]
    sheet: Sheet
    column: Box  # the flow that it stands in
    marker: str = ""
    space_above: float = 99  # in font sizes
    continues: bool = False  # it began on the page before
    run_in: bool = False  # a heading that shares its line with the text under it

    @cached_property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @cached_property
    def style(self) -> Style:
        style = commonest_style([word for line in self.lines[:3] for word in line.words])
        return style._replace(bold=all(_body(line).bold for line in self.lines))

    @property
    def indent(self) -> float:
        return self.lines[0].left - self.column.left

    @cached_property
    def lead(self) -> list[Word]:
        """The bold words that open a paragraph which goes on in plain type."""
        words = self.lines[0].words
        start = int(bool(self.marker) and words[0].text == self.marker)
        end = next((i for i in range(start, len(words)) if not words[i].style.bold), len(words))
        return [] if self.style.bold or end == start else words[:end]

    @property
    def lead_text(self) -> str:
        return text_of(self.lead).removeprefix(self.marker).strip()


@dataclass
class Typography:
    """A document's habits."""

    body: Style
    leading: dict[float, float] = field(default_factory=dict)  # font size -> distance between baselines
    letters: set[str] = field(default_factory=set)  # of the markers "A." to "Z." that open a line


def body_style(lines: Iterable[Line]) -> Style:
    letters: Counter[Style] = Counter()
    for line in lines:
        letters[line.style] += len(line.text) // (4 if line.style.mono else 1)
    sizes: Counter[int] = Counter()
    for style, count in letters.items():
        sizes[round(style.size)] += count
    return max(letters, key=lambda style: (sizes[round(style.size)], letters[style]), default=Style(10))


def typography_of(flows: Sequence[Sequence[Line]], body: Style) -> Typography:
    steps: dict[float, Counter[float]] = defaultdict(Counter)
    for above, line in (pair for flow in flows for pair in pairwise(flow)):
        if line.text[0].islower() and above.style.size == line.style.size and len(above.words) > 4:
            steps[line.style.size][round(line.bottom - above.bottom, 1)] += 1
    leading = {size: min(seen.most_common(1)[0][0], 2.5 * size) for size, seen in steps.items()}
    markers = {cues.marker_of(line.text) for flow in flows for line in flow}
    return Typography(body, leading, {marker[0] for marker in markers if re.fullmatch(r"[A-Z]\.", marker)})


def paragraphs_of(lines: Sequence[Line], sheet: Sheet, column: Box, habits: Typography) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    for index, line in enumerate(lines):
        marker = _marker(line, habits)
        near = [other for other in lines[max(index - 6, 0) : index + 6] if _same_size(other, line, sheet)]
        edge = column if len(near) < 4 else bounds(near)
        carries_on = paragraphs and _carries_on(paragraphs[-1], line, marker, edge, habits)
        if carries_on and not _opens_hanging(paragraphs[-1], line, lines[index + 1 : index + 2]):
            paragraphs[-1].lines.append(line)
            continue
        space = (line.top - lines[index - 1].bottom) / line.style.size if index else 99
        paragraphs.append(Paragraph([line], sheet, column, marker, space))
    return paragraphs


def _body(line: Line) -> Line:
    """The line without its bullet, which often has a style of its own."""
    has_bullet = len(line.words) > 1 and cues.marker_of(line.text) == line.words[0].text
    return Line(line.words[1:]) if has_bullet else line


def _marker(line: Line, habits: Typography) -> str:
    marker = cues.marker_of(line.text)
    if re.fullmatch(r"[A-Z]\.", marker):  # a lone one is somebody's initial
        neighbours = {chr(ord(marker[0]) - 1), chr(ord(marker[0]) + 1)}
        return marker if neighbours & habits.letters or marker[0] in "IVX" else ""
    return marker if marker != line.text else ""


def _same_size(one: Line, other: Line, sheet: Sheet) -> bool:
    return abs(one.style.size - other.style.size) <= (0.25 if sheet.scanned else 0.06) * one.style.size


def _carries_on(paragraph: Paragraph, line: Line, marker: str, edge: Box, habits: Typography) -> bool:
    last, size = paragraph.lines[-1], line.style.size
    step = line.bottom - last.bottom
    mid_sentence = not cues.ends_sentence(last.text)
    lower = line.text[0].islower() and not marker
    if not _same_size(last, line, paragraph.sheet) and not (lower and last.words[-1].style.size == size):
        return False
    leading = max(habits.leading.get(size, 1.35 * size), 1.15 * size)
    if step > (max(2.1 * size, 1.1 * leading) if lower and mid_sentence else 1.16 * leading):
        return False
    if line.overlap_x(last) < 0 and not lower:
        return False
    wrapped = _is_full(last, line, edge)
    if marker:  # a number or a dash may open a wrapped line by chance
        by_chance = wrapped and mid_sentence and len(last.words) > 6 and marker[0] not in cues.BULLETS
        in_body = abs(line.left - _body(last).left) < 0.5 * size
        return by_chance and in_body and (cues.ends_open(last.text) or bool(re.fullmatch(r"\d{3,}\W", marker)))
    if line.words[0].raised or (line.style.mono and last.style.mono and not wrapped):
        return False
    if lower and mid_sentence and (wrapped or len(last.words) > 4 or cues.ends_open(last.text)):
        return not (_body(last).bold and not line.words[0].style.bold and not wrapped)
    if _changes_style(last, line) or _leaves_margin(paragraph, line):
        return False
    if cues.label_of(line.text) and (not mid_sentence or cues.label_of(paragraph.lines[0].text)):
        return False
    if cues.is_caption(line.text) and not mid_sentence:
        return False
    if cues.ends_open(last.text) or (paragraph.marker and wrapped):
        return True
    if size > 1.15 * habits.body.size or last.bold:  # a title breaks where its author likes
        centred = abs(last.centre - line.centre) < 2 and abs(last.left - line.left) > 2
        return mid_sentence and (centred or (wrapped and last.width > 0.5 * paragraph.column.width))
    return wrapped and (len(last.words) > 5 or lower or bool(_UNSPACED.search(last.text[-3:])))


def _is_full(last: Line, line: Line, edge: Box) -> bool:
    """Whether the next line's first word had no room on this one."""
    first = line.words[0]
    needed = first.style.size if _UNSPACED.match(first.text) else first.width
    centred = abs(last.centre - line.centre) < 2 and abs(last.left - line.left) > 2
    room = edge.width - last.width if centred else edge.right - last.right
    return room < needed + 1.5 * first.style.size


def _changes_style(last: Line, line: Line) -> bool:
    end, start = last.words[-1].style, line.words[0].style
    if _body(last).bold and not start.bold:
        return True
    if start.bold and not end.bold and (line.bold or cues.ends_sentence(last.text)):
        return True
    whole = all(word.style.colour == end.colour for word in _body(last).words)
    return whole and end.colour != line.style.colour and end.colour != start.colour


def _leaves_margin(paragraph: Paragraph, line: Line) -> bool:
    """Whether the line starts where no further line of this paragraph would."""
    last, size = paragraph.lines[-1], line.style.size
    shift = line.left - last.left
    if abs(last.centre - line.centre) < 2 and abs(last.right - line.right) > 2:
        return False
    if len(paragraph.lines) > 1:
        return abs(shift) > 0.7 * size
    if paragraph.marker:
        return shift < 0.3 * size and cues.ends_sentence(last.text) and cues.is_bullet(paragraph.marker)
    return abs(shift) > 6 * size


def _opens_hanging(paragraph: Paragraph, line: Line, following: Sequence[Line]) -> bool:
    """Whether the line starts an entry with a hanging indent, after an entry of one full line."""
    last = paragraph.lines[-1]
    if not following or len(paragraph.lines) > 1 or abs(last.left - line.left) > 1:
        return False
    indent = following[0].left - line.left
    return cues.ends_sentence(last.text) and indent > line.style.size and not cues.ends_sentence(line.text)
