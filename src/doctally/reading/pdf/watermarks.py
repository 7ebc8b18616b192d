"""Large words printed across a page's text, level or upended. Slanted ones are set apart by their direction."""

from dataclasses import replace
from statistics import median

from doctally.reading.pdf.geometry import Box, Line, Sheet, Word, turned
from doctally.reading.pdf.lines import split_at_gaps

MIN_SIZE = 24.0  # points
MIN_RATIO = 2.5  # to the size of the page's text
PALE = range(0x90, 0xF5)  # the darkest of a colour's red, green and blue; white is for titles on a dark ground


def take_watermarks(sheet: Sheet, main: Sheet) -> Sheet | None:
    """Move the sheet's watermarks to a new sheet, and return that. `main` holds the text that they lie across."""
    large = [word for word in sheet.words if word.style.size >= MIN_SIZE]
    if not large or not main.words or sheet.slanted or sheet.scanned:
        return None
    limit = MIN_RATIO * median(word.style.size for word in main.words)
    text = [word for word in main.words if word.style.size < min(limit, MIN_SIZE)]
    marks = [
        word
        for line in split_at_gaps(word for word in large if word.style.size >= limit)
        if _lies_across(line, turned(_ink(line), sheet.turns - main.turns, sheet.width, sheet.height), text, main.rules)
        for word in line.words
    ]
    taken = set(map(id, marks))
    sheet.words = [word for word in sheet.words if id(word) not in taken]
    return replace(sheet, words=marks, rules=[], slanted=True) if marks else None


def _ink(line: Line) -> Box:
    """A line's box reaches above its letters and below them, where a tightly set neighbour may stand."""
    return Box(line.left, line.top + 0.2 * line.height, line.right, line.bottom - 0.2 * line.height)


def _lies_across(line: Line, box: Box, text: list[Word], rules: list[Box]) -> bool:
    if sum(map(str.isalpha, line.text)) < 3:
        return False  # a drop capital, or a figure in a chart
    covered = sum(box.holds(word) for word in text)
    crossed = sum(box.overlap_x(rule) >= 0 and rule.top < box.bottom and box.top < rule.bottom for rule in rules)
    beside = sum(box.top < word.middle < box.bottom for word in text)
    is_pale = min(line.style.colour.to_bytes(3, "big")) in PALE
    return covered >= 2 or (beside >= 2 and (crossed >= 2 or is_pale or covered > 0))
