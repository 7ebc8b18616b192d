"""Whether typed lines run on, or each is an entry of its own."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from doctally.reading import cues
from doctally.text.words import UNSPACED

WRAPPED_WIDTH = 50  # a shorter line was ended on purpose
MANY_LINES = 4  # running text of this length has a line that starts or ends in mid-phrase
_UNSPACED = re.compile(f"[{UNSPACED}，、]")
_BULLET = re.compile(r"^[•◦▪*–-] (?=\D)")


def unwrapped(lines: Sequence[str], wraps: Callable[[str, str], bool]) -> list[str]:
    """Join the lines of running text, where `wraps(above, line)`. A roll of names or records stays one to a line."""
    paragraphs: list[list[str]] = []
    for stretch in _stretches(lines):
        is_roll = _is_roll([line.strip() for line in stretch])
        paragraphs.append(stretch[:1])
        for above, line in pairwise(stretch):
            if is_roll or not wraps(above, line):
                paragraphs.append([line])
            else:
                paragraphs[-1].append(line.strip() if _UNSPACED.match(line.strip()) else f" {line.strip()}")
    return ["".join(paragraph) for paragraph in paragraphs]


def joined_entries(lines: Sequence[str]) -> str:
    """The lines of a table's cell as one text, with "; " between separate entries and without their bullets."""
    lines = [entry for line in lines for entry in (re.split(r" (?=• )", line) if line.startswith("•") else [line])]
    pieces = [_BULLET.sub("", line) for line in lines[:1]]
    for above, line in pairwise(lines):
        if cues.marker_of(line) or not _continues(above, line):
            pieces[-1] = pieces[-1].rstrip(",;")
            pieces.append(" " if above.endswith((":", "：")) else "; ")
        else:
            pieces.append(" ")
        pieces.append(_BULLET.sub("", line))
    return "".join(pieces)


def _stretches(lines: Sequence[str]) -> Iterator[list[str]]:
    """Split the lines before each list marker and label, as those never continue the line above."""
    opens = [bool(cues.marker_of(line.strip()) or cues.label_of(line.strip())) for line in lines]
    starts = [index for index in range(len(lines)) if opens[index] or not index]
    return (list(lines[start:end]) for start, end in pairwise([*starts, len(lines)]))


def _is_roll(lines: Sequence[str]) -> bool:
    """Whether the lines are separate entries, such as a list of names, and not wrapped text."""
    running = sum(_breaks_phrase(above, line) for above, line in pairwise(lines))
    if len(lines) < MANY_LINES:
        return not running and all(len(line) <= WRAPPED_WIDTH for line in lines)
    has_phrases = any(cues.ends_open(line) or re.search(r"[.!?。](?:\s|$)", line) for line in lines)
    return running <= len(lines) // 10 or not (has_phrases or cues.marker_of(lines[0]))


def _breaks_phrase(above: str, line: str) -> bool:
    full_of_unspaced = len(above) > WRAPPED_WIDTH / 2 and bool(_UNSPACED.match(above[-1]))  # its letters are wide
    return line[0].islower() or cues.ends_open(above) or full_of_unspaced


def _continues(above: str, line: str) -> bool:
    """Whether a cell's line goes on with the entry above it, as a unit, a year or a remark in brackets does."""
    one_amount = cues.is_number(f"{above} {line}") and not (cues.is_number(above) and cues.is_number(line))
    year = re.fullmatch(r"(?:19|20)\d\d", line) and above[-1].isalpha()
    in_lower_case = line[0].islower() and not above[0].islower() and "@" not in line
    return bool(one_amount or year or in_lower_case or line[0] == "(" or cues.ends_open(above))
