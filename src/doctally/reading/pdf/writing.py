"""Lines -> a block's text, and the boxes that each stretch of it stands in."""

from collections.abc import Iterator, Sequence

from doctally.reading.blocks import Block, Kind, Span
from doctally.reading.pdf.geometry import Box, Line, Sheet, Word, commonest_style, text_of
from doctally.reading.pdf.repair import Vocabulary

CELL_SEPARATOR = " | "


def write_block(kind: Kind, cells: Sequence[Sequence[Line]], sheet: Sheet, vocabulary: Vocabulary) -> Block:
    """One block from groups of lines: a single group for a paragraph, one a cell for a row."""
    block = Block(kind, "", sheet.page, pictured=sheet.inset)
    for cell in cells:
        for index, line in enumerate(cell):
            if block.text:
                block.text = vocabulary.join(block.text, line.text) if index else block.text + CELL_SEPARATOR
            for position, words in enumerate(_stretches(line)):
                block.text += " " if position else ""
                start = len(block.text)
                block.text += text_of(words)
                box = Box(words[0].left, line.top, words[-1].right, line.bottom)
                block.spans.append(Span(start, len(block.text), *sheet.on_display(box)))
    block.text = block.text.replace("\xad", "-")
    lines = [line for cell in cells for line in cell]
    if lines:
        block.size = commonest_style([word for line in lines[:3] for word in line.words]).size
        block.bold = all(line.bold for line in lines)
    return block


def write_text(lines: Sequence[Line], vocabulary: Vocabulary) -> str:
    text = ""
    for line in lines:
        text = (vocabulary.join(text, line.text) if text else "") + line.text
    return text.replace("\xad", "-")


def _stretches(line: Line) -> Iterator[list[Word]]:
    """Cut where a sentence may end, so that a quote starts and ends with a box."""
    start = 0
    for index, word in enumerate(line.words):
        if index and not word.glued and line.words[index - 1].text.rstrip("\"'”’)")[-1:] in ".!?":
            yield line.words[start:index]
            start = index
    yield line.words[start:]
