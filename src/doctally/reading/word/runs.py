"""The text of a paragraph, with its symbols, equations, form fields and note marks."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from doctally.reading import cues
from doctally.reading.word.equations import linear
from doctally.reading.word.markup import Element, inside, is_on, tag, value_of
from doctally.reading.word.styles import Formatting, Styles
from doctally.reading.word.symbols import in_unicode, symbol

NoteNumbers = Mapping[tuple[str, str], int]  # by the tag and the id of a note's mark

_CHARACTERS = {tag("w:tab"): "\t", tag("w:ptab"): "\t", tag("w:br"): "\n", tag("w:cr"): "\n"}
_CHARACTERS[tag("w:noBreakHyphen")] = "-"
# A form's drop-down list has no placeholder, so authors make its first entry one.
_PROMPT = re.compile(r"(?i)\W*(?:(?:please )?(?:select|choose)(?: (?:one|an?|from)\b.*)?)?\W*")
_TAB_IN_FIGURES = re.compile(r"(?<=\d) *\t[ \t]*(?=\d{3}\b)")


class Run(NamedTuple):
    text: str
    formatting: Formatting


class _Field(NamedTuple):
    value: str  # of a form's check box or drop-down list, which shows in place of a result
    at_result: bool  # past its instructions, which do not show


def runs_of(paragraph: Element, styles: Styles, notes: NoteNumbers) -> list[Run]:
    runs = []
    fields: list[_Field] = []  # those that are open, outermost first
    for element in inside(paragraph, "w:r", "m:oMath", "m:oMathPara"):
        formatting = styles.formatting_of(element, paragraph)
        text = (
            "".join(_pieces(element, formatting.font, notes, fields)) if element.tag == tag("w:r") else linear(element)
        )
        runs.append(Run(text, formatting))
    return runs


def lines_of(runs: list[Run]) -> list[str]:
    text = ""
    for run in runs:
        text += cues.lowered(run.text, text[-8:]) if run.formatting.raised else run.text
    text = re.sub("[☐☒]", r" \g<0> ", re.sub("[\xad\u200b\ufeff]", "", text).replace("☑", "☒"))
    text = _TAB_IN_FIGURES.sub(" | ", text)  # with a space, 12 and 450 would read as the one number "12 450"
    return [" ".join(line.split()) for line in text.split("\n") if line.strip()]


def _pieces(run: Element, font: str, notes: NoteNumbers, fields: list[_Field]) -> Iterator[str]:
    for child in run:
        if child.tag == tag("w:fldChar"):
            yield _follow_field(child, fields)
        elif any(field.value or not field.at_result for field in fields):
            continue
        elif child.tag == tag("w:t"):
            yield in_unicode(child.text or "", font)
        elif child.tag == tag("w:sym"):
            yield symbol(int(child.get(tag("w:char"), "20"), 16), child.get(tag("w:font"), font))
        elif child.tag == tag("w:ruby"):  # letters with a guide to their sound above them
            yield from (text.text or "" for text in child.iterfind(tag("w:rubyBase/w:r/w:t")))
        elif number := notes.get((child.tag, child.get(tag("w:id")))):
            yield f" [{number}]"
        else:
            yield _CHARACTERS.get(child.tag, "")


def _follow_field(mark: Element, fields: list[_Field]) -> str:
    """Update the open fields, and return what the mark itself shows."""
    step = mark.get(tag("w:fldCharType"))
    if step == "begin":
        fields.append(_Field(_form_value(mark), at_result=False))
        return fields[-1].value
    if fields and step == "separate":
        fields[-1] = fields[-1]._replace(at_result=True)
    elif fields:
        fields.pop()
    return ""


def _form_value(mark: Element) -> str:
    if (box := mark.find(tag("w:ffData/w:checkBox"))) is not None:
        return "☒" if is_on(value_of(box, "w:checked") or value_of(box, "w:default")) else "☐"
    if (choices := mark.find(tag("w:ffData/w:ddList"))) is not None:
        chosen = int(value_of(choices, "w:result") or value_of(choices, "w:default") or 0)
        entries = [entry.get(tag("w:val"), "") for entry in choices.iter(tag("w:listEntry"))]
        shown = entries[chosen] if 0 <= chosen < len(entries) else ""
        return " " if not chosen and _PROMPT.fullmatch(shown) else shown
    return ""
