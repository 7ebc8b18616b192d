"""Paragraphs and tables -> blocks, each of its kind."""

import re
from collections.abc import Iterator, Sequence

from doctally.reading import cues
from doctally.reading.blocks import Block
from doctally.reading.pdf.geometry import Style
from doctally.reading.pdf.headings import Heading, Outline, headings_of
from doctally.reading.pdf.layout import Aside, Element, Page, PlacedGrid, lay_out
from doctally.reading.pdf.levels import ranks_of
from doctally.reading.pdf.lists import Nesting, unmarked_items
from doctally.reading.pdf.numbering import sequences_of
from doctally.reading.pdf.paragraphs import Paragraph, body_style
from doctally.reading.pdf.repair import Vocabulary
from doctally.reading.pdf.tables import Table
from doctally.reading.pdf.titles import join_broken_titles, split_run_in
from doctally.reading.pdf.writing import write_block
from doctally.text.words import words

_NOTE_MARK = re.compile(r"\d{1,3}\s|[*†‡§]")
_CONTINUED = re.compile(r"(?i)\W\s*(?:continued|cont['’]?d|cont\.)\W*$|^\W*continued")


def blocks_of(pages: Sequence[Page], outline: Outline) -> list[Block]:
    elements, typography = lay_out(pages)
    vocabulary = Vocabulary(
        line for page in pages for line in [*page.lines, *(li for grid in page.grids for li in grid.lines())]
    )
    notes = _footnotes(elements, typography.body)
    parts = list(join_broken_titles(_joined(elements, notes, vocabulary), typography.body))
    flow = [p if isinstance(p, Paragraph) else None for p in parts if not isinstance(p, Aside) and id(p) not in notes]
    sequences = sequences_of(paragraph for paragraph in flow if paragraph and not paragraph.continues)
    headings = headings_of(flow, sequences, _body_styles(pages, typography.body), outline)
    repeats = _repeats(headings)
    ranks = ranks_of([heading for heading in headings if heading.paragraph not in repeats], sequences)
    nesting, unmarked = Nesting(flow, sequences, ranks), unmarked_items(flow, ranks)
    blocks: list[Block] = []
    above: Block | None = None
    for part in parts:
        if isinstance(part, Aside):
            blocks.append(write_block(part.kind, [[part.line]], part.sheet, vocabulary))
        elif isinstance(part, Table):
            level = nesting.text_level(None)
            for block in part.blocks(vocabulary):
                block.level = level if block.kind == "table" else block.level
                blocks.append(block)
        elif id(part) in notes or part in repeats:
            blocks.append(
                write_block("margin" if part in repeats else "footnote", [part.lines], part.sheet, vocabulary)
            )
        else:
            block = write_block("paragraph", [part.lines], part.sheet, vocabulary)
            block.marker = part.marker
            if part.continues and above:
                block.kind, block.level, block.continues = above.kind, above.level, True
            elif part in ranks:
                block.kind, (block.level, model) = "heading", ranks[part]
                block.size, block.bold = model.style.size, model.style.bold
                nesting.close()
            else:
                _describe_text(block, part, nesting, is_item=bool(part.marker) or part in unmarked)
            blocks.append(above := block)
    return blocks


def _repeats(headings: Sequence[Heading]) -> set[Paragraph]:
    """The headings that only say that an earlier one goes on: "Assets (continued)"."""
    seen: set[str] = set()
    repeats = set()
    for paragraph, _, _ in headings:
        title = " ".join(words(_CONTINUED.sub("", paragraph.text)))
        if title in seen and _CONTINUED.search(paragraph.text):
            repeats.add(paragraph)
        seen.add(title)
    return repeats


def _describe_text(block: Block, paragraph: Paragraph, nesting: Nesting, is_item: bool) -> None:
    lead = paragraph.lead_text if block.body.startswith(paragraph.lead_text) else ""
    introduces = lead.endswith(":") or block.body[len(lead) :].startswith(":")
    block.label = cues.label_of(block.body) or (lead.rstrip(" :.–—-") if introduces or block.marker else "")
    if is_item:
        block.kind, block.level = "item", nesting.item_level(paragraph)
        return
    block.level = nesting.text_level(paragraph)
    if cues.is_caption(block.text.title() if paragraph.lines[0].words[0].style.bold else block.text):
        block.kind, block.label = "caption", ""
    elif block.label and block.value:
        block.kind = "field"
    else:
        block.label = lead.rstrip(" ,:.–—-") if len(lead.split()) <= 8 else ""


def _body_styles(pages: Sequence[Page], body: Style) -> dict[int, Style]:
    """What counts as plain text on each page: a slide or an annex may be set larger than the rest."""
    styles = {}
    for page in reversed(pages):
        style = body_style(page.lines)
        plenty = sum(len(line.text) for line in page.lines if line.style.size == style.size) > 250
        styles[page.sheet.page] = style if plenty and not style.bold and style.size > body.size else body
    return styles


def _footnotes(elements: Sequence[Element], body: Style) -> set[int]:
    """The `id` of each paragraph that opens with a mark, in small type, at the foot of its column."""
    notes: set[int] = set()
    at_foot: list[Paragraph] = []
    column = None
    for element in reversed(elements):
        if not isinstance(element, Paragraph):
            continue
        if element.column is not column:
            column, at_foot, blocked = element.column, [], False
        raised = element.lines[0].words[0].raised
        small = element.style.size < 0.95 * body.size or (raised and element.style.size <= body.size)
        blocked = blocked or not small or element.lines[0].top < 0.5 * element.sheet.height
        at_foot.append(element)
        if not blocked and (raised or (_NOTE_MARK.match(element.text) and len(element.text.split()) > 1)):
            notes.update(map(id, at_foot))
    return notes


def _joined(
    elements: Sequence[Element], notes: set[int], vocabulary: Vocabulary
) -> Iterator[Paragraph | Table | Aside]:
    """Join the paragraphs and tables that the end of a column or page cut in two."""
    parts: list[Paragraph | Table | Aside] = []
    last: Paragraph | Table | None = None
    for element in elements:
        if isinstance(element, Aside) or id(element) in notes:
            parts.append(element)  # type: ignore[arg-type]
        elif isinstance(element, PlacedGrid):
            if isinstance(last, Paragraph) and (table := _table_across(last, parts, element, vocabulary)):
                parts.remove(last)
                last = table
            elif not (isinstance(last, Table) and last.takes(element.grid, element.sheet, vocabulary)):
                parts.append(last := Table([(element.grid, element.sheet)]))
        elif isinstance(last, Table) and len(element.lines) == 1 and _CONTINUED.search(element.text):
            parts.append(Aside("margin", element.lines[0], element.sheet))
        elif isinstance(last, Paragraph) and _is_rest_of(last, element) and last.sheet is element.sheet:
            last.lines += element.lines
            last.column = element.column
        else:
            element.continues = isinstance(last, Paragraph) and _is_rest_of(last, element)
            parts.append(last := element)
    for part in parts:
        is_text = isinstance(part, Paragraph) and id(part) not in notes
        yield from split_run_in(part) if is_text else [part]  # type: ignore[arg-type]


def _table_across(
    last: Paragraph, parts: Sequence[Paragraph | Table | Aside], placed: PlacedGrid, vocabulary: Vocabulary
) -> Table | None:
    """Let the table before the last paragraph take that as a row and go on with the grid. Returns it if it did."""
    table = next((part for part in reversed(parts) if part is not last and not isinstance(part, Aside)), None)
    if not isinstance(table, Table) or len(last.lines) > 1:
        return None
    return table if table.takes_across(last.lines[0], last.sheet, placed.grid, placed.sheet, vocabulary) else None


def _is_rest_of(last: Paragraph, paragraph: Paragraph) -> bool:
    end, start = last.lines[-1], paragraph.lines[0]
    if last.column is paragraph.column or paragraph.marker or cues.ends_sentence(end.text):
        return False
    alike = abs(end.style.size - start.style.size) < 0.1 * start.style.size and end.bold == start.bold
    runs_on = start.text[0].islower() or cues.ends_open(end.text) or _hangs_on(last, paragraph)
    return alike and len(end.words) > 3 and runs_on


def _hangs_on(last: Paragraph, paragraph: Paragraph) -> bool:
    """Whether it starts where the next line of a hanging entry would, and that entry's last line is full."""
    first, end, size = last.lines[0], last.lines[-1], last.style.size
    hang = first.words[1].left if last.marker and len(last.lines) == 1 and first.words[1:] else end.left
    full = last.column.right - end.right < paragraph.lines[0].words[0].width + size
    return full and hang - first.left > 0.7 * size and abs(paragraph.lines[0].left - hang) < 1.5
