"""A finding in words: the answer first, then the sentences, the row or the steps that bear it out."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from doctally.indexing.chunks import Sentence, row_text
from doctally.lookup.cells import Cell, with_unit
from doctally.lookup.findings import Finding
from doctally.lookup.rows import row_in_brief
from doctally.question import AUXILIARY, CHANGE
from doctally.reading.blocks import FURNITURE, ROWS, Block, table_of
from doctally.text.terms import terms
from doctally.text.ticks import chosen, options_in
from doctally.text.words import sentence_ranges

TRUSTED_MARGIN = -5.0  # below it the reader's extract is no better than its sentence
SURE_MARGIN = 3.0
MAX_SUPPORT = 600  # characters of one sentence
MAX_STEPS = 12
SHORT_LINE = 70
_WHICH = re.compile(rf"(?i)(?:\w+ )?which (?:(\w+ \w+)(?= (?:{AUXILIARY})\b)|(\w+))")
_DESCRIBES = re.compile(r"(?i)summary|description|overview|abstract|synopsis|objective|goal|aim|purpose")
_LEANS_BACK = re.compile(r"(?:This|That|These|Those|It|They|He|She|Therefore|Thus|Hence|So|As a result|However)\b")


class Worded(NamedTuple):
    lead: str  # "" where the support is the answer
    support: list[Sentence]
    title: str = ""  # of the section, where the support does not say what it belongs to

    @property
    def text(self) -> str:
        support, under = self.quoted, f" (under “{self.title}”)" if self.title else ""
        if not self.lead or (len(self.lead) > 0.75 * len(support) and self.lead in support):
            return support + under
        lead = self.lead[0].upper() + self.lead[1:] if re.match(r"[a-z]+ [a-z]+ ", self.lead) else self.lead
        return f"{lead}\n\n“{support}”{under}"

    @property
    def claim(self) -> str:
        return self.lead or self.quoted

    @property
    def quoted(self) -> str:
        lines: dict[int, list[str]] = {}
        for sentence in self.support:
            lines.setdefault(sentence.block, []).append(_cut_around_lead(" ".join(sentence.text.split()), self.lead))
        text = "\n".join(" ".join(line) for line in lines.values())
        return text if len(lines) > 1 else text.removeprefix("•").strip()


def worded(finding: Finding) -> Worded:
    if finding.query.form == "explanation":
        return Worded("", _explanation(finding))
    lead = lead_of(finding)
    support = [_in_brief(finding, lead), *_continuation(finding)]
    is_bare = len(support) == 1 and finding.block.kind in ("field", "item") and len(finding.block.text) < 2 * SHORT_LINE
    may_be_meant = re.match(r"(?i)(?:\w+ )?which\b", finding.query.text) and finding.block.kind != "heading"
    shows_title = (is_bare or may_be_meant) and len(finding.section) < 2 * SHORT_LINE
    return Worded(lead, support, finding.section if shows_title else "")


def _in_brief(finding: Finding, lead: str) -> Sentence:
    """Shorten a row to the cells that matter. Without a lead it stays whole, as any cell may be the answer."""
    row, sentence = finding.block, finding.sentence
    if not lead or row.kind not in ROWS or row.continues or sentence.text != row_text(finding.blocks, row):
        return sentence
    brief = row_in_brief(table_of(finding.blocks, row).cells, row.cells, finding.query.text, lead)
    return sentence._replace(text=brief) if "…" in brief else sentence


def lead_of(finding: Finding) -> str:
    """The words that answer. Of several check boxes, those are the ticked ones."""
    lead, block = _words_asked_for(finding), finding.block
    boxes = next((text for text in block.cells or [block.text] if lead and lead in text and "☐" in text), "")
    return "; ".join(chosen(boxes)) or lead if len(options_in(boxes)) > 1 else lead


def _words_asked_for(finding: Finding) -> str:
    query, block, cell, extract = finding.query, finding.block, finding.cell, finding.extract
    if query.form != "fact":
        return ""
    if _is_answered_by_its_title(finding):
        return finding.section
    if cell and (cell.is_tied or _is_only_a_level(finding, cell)):
        return ""
    is_trusted = finding.margin > TRUSTED_MARGIN and query.could_be(extract) and not query.repeats(extract)
    if cell and not any(extract in value or value in extract for value in block.cells if value):
        is_trusted = False  # it is from a header
    elif cell and is_trusted and finding.margin > SURE_MARGIN and _is_in_another_cell(finding, cell):
        return extract
    if cell and query.could_be(cell.value) and (cell.is_clear or extract in cell.value or cell.value in extract):
        # A cell may be a paragraph, of which the reader knows the part.
        is_part = is_trusted and extract in cell.value and len(cell.value) > SHORT_LINE
        return extract if is_part else with_unit(cell.column, finding.blocks, finding.sentence.block)
    is_asked = block.kind == "field" and not query.missing_from(query.weights.keys(), terms(block.label))
    if is_asked and len(block.value) <= SHORT_LINE and query.could_be(block.value) and not query.repeats(block.value):
        return block.value
    typed = query.typed_in(finding.sentence.text)
    return extract if is_trusted and not (len(extract) < len(typed) and extract in typed) else typed


def _is_answered_by_its_title(finding: Finding) -> bool:
    """ "In which phase?" is answered by the "Phase 2" over a line, and "which course?" by the name over its summary."""
    asked, title = _WHICH.match(finding.query.text), finding.section
    noun = set(terms(asked[1] or asked[2])[-1:]) if asked else set()
    if not noun or noun & finding.sentence_terms or finding.block.kind in ("heading", *ROWS):
        return False
    if not 0 < len(title) <= SHORT_LINE or finding.query.share_in(set(terms(title)) - noun):
        return False
    is_numbered = re.match(r"(\w+) (?:\d+|[A-Z]|[IVX]+)\b", title)
    is_described = finding.block.kind == "field" and bool(_DESCRIBES.fullmatch(finding.block.label))
    return is_described or bool(is_numbered and noun == set(terms(is_numbered[1])))


def _is_in_another_cell(finding: Finding, cell: Cell) -> bool:
    """The cell that names a row may hold the answer too, where no header is asked for: "Dinner at the Bell"."""
    return not (cell.header_fit or finding.implied.intersection(terms(finding.label))) and any(
        finding.extract in value != finding.extract for value in finding.block.cells if value != cell.value
    )


def _is_only_a_level(finding: Finding, cell: Cell) -> bool:
    """Whether a change is asked for and the cell gives none: the sales of 2023 do not say how much they grew."""
    header = table_of(finding.blocks, finding.block).cells[cell.column]
    context = " ".join([header, finding.block.text, *finding.titles[:2]])
    return bool(re.search(rf"\b(?:{CHANGE})\b", finding.query.text)) and not re.search(f"(?i){CHANGE}|%| vs", context)


def _continuation(finding: Finding) -> list[Sentence]:
    """What a heading, a label or a colon leads into."""
    block, sentence = finding.block, finding.sentence
    if sentence.end < len(block.text.rstrip()):
        is_open = sentence.text.endswith((":", "?")) or finding.query.repeats(sentence.text)
        later = [s for s in _sentences(finding.blocks, sentence.block) if s.start >= sentence.end]
        return later[:1] if is_open else []
    says_nothing = not lead_of(finding) and len(block.text) < SHORT_LINE and block.kind not in ROWS
    if not (block.text.endswith((":", "?")) or says_nothing):
        return []
    following = _following(finding.blocks, sentence.block)
    items = list(takewhile(lambda at: finding.blocks[at].kind == "item", following))
    return [s for at in items or following[:1] for s in _sentences(finding.blocks, at)[: 1 if items else 2]]


def _explanation(finding: Finding) -> list[Sentence]:
    """The steps that the finding leads into or is one of, or else its sentence with its neighbours."""
    blocks, position = finding.blocks, finding.sentence.block
    if finding.block.kind in ROWS:
        return [finding.sentence]
    if not finding.query.text.startswith("Why") and (steps := _steps_around(blocks, position)):
        return [sentence for at in steps for sentence in _sentences(blocks, at)[:2]]
    sentences = _sentences(blocks, position)
    at = next((i for i, sentence in enumerate(sentences) if sentence.end > finding.sentence.start), 0)
    start = at - 1 if at and _LEANS_BACK.match(sentences[at].text) else at
    shown = sentences[start : start + 3]
    if shown[-1] != sentences[-1] or not (finding.block.kind == "heading" or sentences[-1].text.endswith((":", "?"))):
        return shown
    following = _following(blocks, position)
    opening = [sentence for first in following[:1] for sentence in _sentences(blocks, first)[:3]]
    items = takewhile(lambda at: blocks[at].kind == "item", following[1:])
    return shown + opening + [sentence for item in items for sentence in _sentences(blocks, item)[:2]]


def _steps_around(blocks: Sequence[Block], position: int) -> list[int]:
    """Return all steps of the short numbered list that the block is in, as one step alone is a fragment."""
    block = blocks[position]
    if block.kind != "item" or not re.fullmatch(r"(?i)(?:step )?\d+[.):]?", block.marker):
        return []

    def is_step(at: int) -> bool:
        return blocks[at].kind == "item"

    first = min(takewhile(is_step, range(position, -1, -1)))
    steps = [at for at in takewhile(is_step, range(first, len(blocks))) if blocks[at].level == block.level]
    return steps if len(steps) <= MAX_STEPS and max(len(blocks[at].text) for at in steps) < 200 else []


def _following(blocks: Sequence[Block], position: int) -> list[int]:
    after = range(position + 1, min(position + 1 + MAX_STEPS, len(blocks)))
    return [at for at in after if blocks[at].kind not in (*FURNITURE, "table") and blocks[at].text]


def _sentences(blocks: Sequence[Block], position: int) -> list[Sentence]:
    block = blocks[position]
    if block.kind in ROWS:
        return [Sentence(position, 0, len(block.text), row_text(blocks, block))]
    return [Sentence(position, start, end, block.text[start:end]) for start, end in sentence_ranges(block.text)]


def _cut_around_lead(text: str, lead: str) -> str:
    if len(text) <= MAX_SUPPORT:
        return text
    start = max(text.find(lead) - MAX_SUPPORT // 2, 0)
    shown = text[start : start + MAX_SUPPORT] + "…"
    return "…" + re.sub(r"^\S* ", "", shown) if start else shown
