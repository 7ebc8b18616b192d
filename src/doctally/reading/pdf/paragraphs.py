"""Lines of one flow -> paragraphs, by spacing, indent, style and wording."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from string import ascii_uppercase

from doctally.reading import cues
from doctally.reading.pdf.geometry import Box, Line, Sheet, Style, Word, bounds, commonest_style, text_of
from doctally.text.words import UNSPACED

_TERM = re.compile(
    r"[^\W\d][\w/&()'’-]*(?: [\w/&()'’-]+){0,3} ?[:：](?:\s|$)"  # "term: meaning"
    r"|[A-Z\d]\w+(?: [A-Z]\w*){0,3} [–—-] [A-Z]"  # "4100 – Rent"
)
_UNSPACED = re.compile(f"[{UNSPACED}]")


@dataclass(eq=False)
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

    @property
    def body(self) -> str:
        return self.text.removeprefix(self.marker).strip()

    @cached_property
    def style(self) -> Style:
        style = commonest_style([word for line in self.lines[:3] for word in line.words])
        small_capitals = self.text.isupper() and any(word.glued for word in self.lines[0].words)
        size = max(word.style.size for word in self.lines[0].words) if small_capitals else style.size
        return style._replace(size=size, bold=all(_body(line).bold for line in self.lines))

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
    """How a document is usually set."""

    body: Style
    leading: dict[float, float] = field(default_factory=dict)  # font size -> distance between baselines
    letters: set[str] = field(default_factory=set)  # those of "A." to "Z." that letter a list


def body_style(lines: Iterable[Line]) -> Style:
    letters: Counter[Style] = Counter()
    for line in lines:
        letters[line.style] += len(line.text) // (4 if line.style.mono else 1)
    sizes: Counter[int] = Counter()
    for style, count in letters.items():
        sizes[round(style.size)] += count
    # Bold is the body's weight only where there is hardly any other.
    return max(letters, key=lambda s: (sizes[round(s.size)], letters[s] / (5 if s.bold else 1)), default=Style(10))


def typography_of(flows: Sequence[Sequence[Line]], body: Style) -> Typography:
    steps: dict[float, Counter[float]] = defaultdict(Counter)
    for above, line in (pair for flow in flows for pair in pairwise(flow)):
        if line.text[0].islower() and above.style.size == line.style.size and len(above.words) > 4:
            steps[line.style.size][round(line.bottom - above.bottom, 1)] += 1
    leading = {size: min(seen.most_common(1)[0][0], 2.5 * size) for size, seen in steps.items()}
    return Typography(body, leading, _list_letters(line for flow in flows for line in flow))


def _list_letters(lines: Iterable[Line]) -> set[str]:
    """The letters that open lines in the order of the alphabet, as people's initials do not."""
    opening = "".join(line.text[0] for line in lines if re.match(r"[A-Z]\.(?:\s|$)", line.text))
    letters: set[str] = set()
    for index, letter in enumerate(opening):
        previous = chr(ord(letter) - 1)
        if previous in letters or (previous == "A" and "A" in opening[:index]):
            letters |= {previous, letter}
        elif len(three := opening[index : index + 3]) == 3 and three in ascii_uppercase:
            letters.add(letter)
    return letters


def paragraphs_of(lines: Sequence[Line], sheet: Sheet, column: Box, typography: Typography) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    listed = _listed_names(lines, typography.body)
    for index, line in enumerate(lines):
        marker = _marker(line, typography)
        near = [other for other in lines[max(index - 6, 0) : index + 6] if _same_size(other, line, sheet)]
        carries_on = (
            paragraphs and id(line) not in listed and _carries_on(paragraphs[-1], line, marker, near, typography)
        )
        if carries_on and not _opens_hanging(paragraphs[-1], line, lines[index + 1 : index + 2]):
            paragraphs[-1].lines.append(line)
            continue
        space = (line.top - lines[index - 1].bottom) / line.style.size if index else 99
        paragraphs.append(Paragraph([line], sheet, column, marker, space))
    _mark_bare_numbers(paragraphs)
    return paragraphs


def _listed_names(lines: Sequence[Line], body: Style) -> set[int]:
    """The `id` of each line that opens an entry in a list of names, whose longest lines would look wrapped."""
    stacks: list[list[Line]] = [[]]
    for line in lines:
        named = cues.is_title_case(line.text) and not re.search(r"(?:[a-z]{4}|\))\. ", line.text)
        if not named or line.style.size > 1.15 * body.size or cues.marker_of(line.text):
            stacks.append([])
        elif stacks[-1] and _is_stacked(stacks[-1][-1], line):
            stacks[-1].append(line)
        else:
            stacks.append([line])
    listed: set[int] = set()
    for stack in (stack for stack in stacks if len(stack) > 2):
        edge = bounds(stack)
        breaks = [(last, line) for last, line in pairwise(stack) if not _is_cut_short(last, line)]
        if sum(not _is_full(last, line, edge) for last, line in breaks) >= len(breaks) / 3:
            listed.update(id(line) for _, line in breaks)
    return listed


def _is_stacked(last: Line, line: Line) -> bool:
    alike = last.style.size == line.style.size and last.bold == line.bold and line.text[0].isupper()
    return alike and abs(last.left - line.left) < 1 and line.top - last.bottom < 0.8 * line.style.size


def _is_cut_short(last: Line, line: Line) -> bool:
    return cues.ends_open(last.text) or last.text.count("(") > last.text.count(")") or len(line.words) < 2


def _mark_bare_numbers(paragraphs: list[Paragraph]) -> None:
    """A number without a dot is a marker where three paragraphs count up."""
    numbers = [int(found[1]) if (found := re.match(r"(\d{1,3}) [^\Wa-z\d]", p.text)) else -9 for p in paragraphs]
    for index in range(len(paragraphs) - 2):
        if numbers[index] + 2 == numbers[index + 1] + 1 == numbers[index + 2]:
            for paragraph in paragraphs:
                found = re.match(r"(\d{1,3}(?:–\d{1,3})?) [^\Wa-z\d]", paragraph.text)
                paragraph.marker = found[1] if found else paragraph.marker
            return


def _body(line: Line) -> Line:
    """The line without its bullet, which often has a style of its own."""
    has_bullet = len(line.words) > 1 and cues.marker_of(line.text) == line.words[0].text
    return Line(line.words[1:]) if has_bullet else line


def _marker(line: Line, typography: Typography) -> str:
    marker = cues.marker_of(line.text)
    if re.fullmatch(r"[A-Z]\.", marker):
        return marker if marker[0] in typography.letters or marker[0] in "IVX" else ""
    return marker if marker != line.text else ""


def _same_size(one: Line, other: Line, sheet: Sheet) -> bool:
    return abs(one.style.size - other.style.size) <= (0.25 if sheet.scanned else 0.06) * one.style.size


def _carries_on(paragraph: Paragraph, line: Line, marker: str, near: list[Line], typography: Typography) -> bool:
    """Whether the line belongs to the paragraph. `near` are the lines of the same size around it."""
    last = paragraph.lines[-1]
    wrapped = _is_full(last, line, paragraph.column if len(near) < 4 else bounds(near))
    mid_sentence = not cues.ends_sentence(last.text)
    if _body(last).bold and not line.bold and re.match(r"https?:|www\.", line.text):
        return False  # an address under a title
    cut = _is_unspaced(last, line) or (last.text[-1].islower() and cues.ends_open(last.text))
    runs_on = mid_sentence and not marker and (line.text[0].islower() or (wrapped and cut))
    if not _is_next_line(paragraph, line, runs_on, typography):
        return False
    if marker:
        return wrapped and mid_sentence and _is_chance_marker(paragraph, line, marker)
    if line.words[0].raised or (line.style.mono and last.style.mono and not wrapped):
        return False
    if _TERM.match(line.text) and _TERM.match(paragraph.lines[0].text) and not (wrapped and cues.ends_open(last.text)):
        return False
    if runs_on and (wrapped or len(last.words) > 4 or cues.ends_open(last.text)):
        return not (_body(last).bold and not line.words[0].style.bold and not wrapped)
    if _changes_style(last, line, wrapped) or _leaves_margin(paragraph, line):
        return False
    if cues.ends_open(last.text):
        return True
    if (cues.label_of(line.text) or cues.is_caption(line.text)) and not (mid_sentence and wrapped):
        return False
    if paragraph.marker and (wrapped or (mid_sentence and _hangs(paragraph, line))):
        return True
    if line.style.size > 1.15 * typography.body.size or last.bold:  # a title breaks where its author likes
        return mid_sentence and (_are_centred(last, line) or (wrapped and last.width > 0.5 * paragraph.column.width))
    # One line of a list of names is always the longest, and looks full.
    in_prose = len(near) < 3 or any(
        other.text[0].islower() or cues.ends_sentence(other.text) or ". " in other.text for other in near
    )
    return wrapped and in_prose and (len(last.words) > 5 or line.text[0].islower() or _is_unspaced(last, line))


def _is_next_line(paragraph: Paragraph, line: Line, runs_on: bool, typography: Typography) -> bool:
    """Whether size and spacing allow the line to follow. A sentence that plainly runs on is given more room."""
    last, size = paragraph.lines[-1], line.style.size
    if not _same_size(last, line, paragraph.sheet) and not (runs_on and last.words[-1].style.size == size):
        return False
    leading = max(typography.leading.get(size, 1.35 * size), 1.15 * size) * (1.12 if paragraph.sheet.scanned else 1)
    reach = max(2.1 * size, 1.1 * leading) if runs_on else 1.16 * leading
    return line.bottom - last.bottom <= reach and (runs_on or line.overlap_x(last) >= 0)


def _is_chance_marker(paragraph: Paragraph, line: Line, marker: str) -> bool:
    """A number, a dash or a citation may open a wrapped line without opening an item."""
    last = paragraph.lines[-1]
    if len(last.words) <= 6 or marker[0] in cues.BULLETS or abs(line.left - _body(last).left) > 0.5 * line.style.size:
        return False
    in_prose = len(paragraph.lines) > 1 or cues.ends_open(last.text)
    could_start_list = marker.strip("([.)]") in ("1", "a", "A", "i", "I", "-", "–", "*")
    return _hangs(paragraph, line) if paragraph.marker else in_prose and not (could_start_list and line.bold)


def _hangs(item: Paragraph, line: Line) -> bool:
    first = item.lines[0]
    return _body(first).left > first.left and abs(line.left - _body(first).left) < 1.5


def _is_unspaced(last: Line, line: Line) -> bool:
    return bool(_UNSPACED.search(last.text[-3:]) and _UNSPACED.search(line.text[:3]))


def _are_centred(last: Line, line: Line) -> bool:
    return abs(last.centre - line.centre) < 2 and abs(last.left - line.left) > 2


def _is_full(last: Line, line: Line, edge: Box) -> bool:
    """Whether the next line's first word had no room on this one."""
    first = line.words[0]
    needed = first.style.size if _UNSPACED.match(first.text) else first.width
    room = edge.width - last.width if _are_centred(last, line) else edge.right - last.right
    return room < needed + 1.5 * first.style.size


def _changes_style(last: Line, line: Line, wrapped: bool) -> bool:
    end, start = last.words[-1].style, line.words[0].style
    if _body(last).bold and not start.bold:
        return not (wrapped and last.text.endswith(":") and len(last.words) > 4)  # a label that fills its line
    if start.bold and not end.bold and (line.bold or cues.ends_sentence(last.text)):
        return True
    whole = all(word.style.colour == end.colour for word in _body(last).words)
    return whole and end.colour != line.style.colour and end.colour != start.colour


def _leaves_margin(paragraph: Paragraph, line: Line) -> bool:
    """Whether the line starts where no further line of this paragraph would."""
    last, size = paragraph.lines[-1], line.style.size
    shift = line.left - last.left
    if _are_centred(last, line):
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
