"""A whole document as one set: its sections, its numbered clauses and the rows of its tables. No text is left out."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median

from doctally.reading.blocks import FURNITURE, ROWS, Block, ancestors
from doctally.records import Place, Record, RecordSet, name_of, row_fields
from doctally.store.catalogue import Catalogue
from doctally.tally.comparing.matching import code_in
from doctally.text.values import Style, style_of
from doctally.text.words import sentence_ranges, shortened

CLAUSE = 100  # characters; a numbered list of shorter items is only a part of its section
MAX_NAME = 70
OPENING = "Opening"  # the text before the first heading
_NUMBER = re.compile(r"\d{1,3}(?:(?:\.\d{1,3})+\.?|[.)])(?= +[A-Z“\"(])")


def parts_of(catalogue: Catalogue) -> RecordSet:
    blocks = catalogue.blocks(range(catalogue.overview.block_count))
    tables = [one for one in catalogue.sets(catalogue.overview.sets_of_shape.get("rows", [])) if one.shape == "rows"]
    sections = _sections(blocks)
    rows = _rows(blocks, {record.block: record.name for table in tables for record in table.records})
    records = sorted([*sections, *_without_recaps(rows, sections)], key=lambda record: record.block)
    known = {label: style for table in tables for label, style in table.columns.items()}
    return RecordSet("records", "sections and table rows", records, _styles(records, known, catalogue))


def _sections(blocks: Sequence[Block]) -> list[Record]:
    """Return a record for each section or clause, with a place for every run of blocks that no table interrupts."""
    found: list[Record] = []
    clauses, is_interrupted = _clauses(blocks), False
    for at, block in enumerate(blocks):
        if block.kind in FURNITURE:
            continue
        if block.kind in (*ROWS, "table"):
            is_interrupted = True
            continue
        place = Place(
            at,
            0,
            next((end for _, end in sentence_ranges(block.text) if end > 25), len(block.text)),
            at + 1,
            block.page,
        )
        if block.kind == "heading" or at in clauses or not found:
            found.append(Record(_name(block, at in clauses), [place], sections=_titles_over(blocks, block)))
        elif is_interrupted:
            found[-1].places.append(place)
        else:
            found[-1].places[-1] = found[-1].places[-1]._replace(until=at + 1)
        is_interrupted = False
    for record in found:
        record.fields = _fields([block for place in record.places for block in blocks[place.block : place.until]])
    return found


def _clauses(blocks: Sequence[Block]) -> set[int]:
    """Return the blocks that open a numbered clause. A list is judged as a whole, so that rewording changes nothing."""
    lists = defaultdict(list)
    for at, block in enumerate(blocks):
        if block.kind in ("item", "paragraph", "field") and not block.continues and _NUMBER.match(block.text):
            lists[block.parent].append(at)
    return {
        at
        for numbered in lists.values()
        if re.match(r"\d+\.\d", blocks[numbered[0]].text) or median(len(blocks[at].text) for at in numbered) > CLAUSE
        for at in numbered
    }


def _name(block: Block, is_a_clause: bool) -> str:
    if is_a_clause:
        return f"{block.marker} {block.label}" if block.marker and block.label else shortened(block.text, MAX_NAME)
    return name_of(block, shorten=False) if block.kind == "heading" else OPENING


def _titles_over(blocks: Sequence[Block], block: Block) -> list[str]:
    titles = (
        name_of(one, shorten=False) if one.kind in ("heading", "group") else "" for one in ancestors(blocks, block)
    )
    return [*filter(None, titles), *filter(None, [block.part if not block.part.startswith("slide ") else ""])]


def _fields(blocks: Sequence[Block]) -> dict[str, str]:
    """The "Label: value" lines whose label the section has once."""
    uses = Counter(block.label for block in blocks)
    fields, label = dict[str, str](), ""
    for block in (block for block in blocks if block.kind not in FURNITURE):
        if block.continues and label:
            fields[label] += f" {block.text}"
            continue
        label = block.label if block.kind == "field" and block.value and uses[block.label] == 1 else ""
        fields |= {label: block.value} if label else {}
    return fields


def _rows(blocks: Sequence[Block], names: dict[int, str]) -> list[Record]:
    found: list[Record] = []
    for at, block in enumerate(blocks):
        if block.kind not in ROWS or not (fields := row_fields(blocks, block)):
            continue
        place = Place(at, 0, len(block.text), at + 1, block.page)
        if block.continues and found:
            cut = found[-1]
            cut.fields |= {label: f"{cut.fields.get(label, '')} {cell}".strip() for label, cell in fields.items()}
            cut.places.append(place)
            continue
        worded = next((cell for cell in fields.values() if re.search(r"[^\W\d]{3}", cell)), block.text)
        name, first = names.get(at) or shortened(worded, MAX_NAME), next(iter(fields.values()))
        is_coded = code_in(fields) == first and first not in name
        found.append(Record(f"{first} {name}" if is_coded else name, [place], fields, _titles_over(blocks, block)))
    return found


def _without_recaps(rows: Sequence[Record], sections: Sequence[Record]) -> list[Record]:
    """A row that sums up a section is no second thing. It gives the section its cells."""
    uses = Counter(record.key for record in (*rows, *sections))
    by_name = {section.key: section for section in sections if uses[section.key] == 2}
    kept = []
    for row in rows:
        section = by_name.get(row.key)
        cells = {label: cell for label, cell in row.fields.items() if cell != row.name}
        if not section:
            kept.append(row)
            continue
        section.places += row.places
        for label, cell in cells.items():
            section.fields[label if section.fields.get(label, cell) == cell else f"{label} in the table"] = cell
    return kept


def _styles(records: Sequence[Record], known: dict[str, Style], catalogue: Catalogue) -> dict[str, Style]:
    cells = defaultdict(list)
    for record in records:
        for label, cell in record.fields.items():
            cells[label].append(cell)
    convention = catalogue.overview.convention
    return {label: known.get(label) or style_of(label, values, convention) for label, values in cells.items()}
