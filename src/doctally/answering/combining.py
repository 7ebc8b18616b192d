"""Make one answer of several: to a question's parts, or to the sides of a comparison."""

import re
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from doctally.answer import Answer, Caveat, Cell, Citation, Table
from doctally.llm import text_among
from doctally.text.amounts import Amount, amounts_in
from doctally.text.dates import find_dates
from doctally.text.lexicon import YEAR


def of_parts(answers: Sequence[Answer]) -> Answer:
    """Make one answer that has each part's answer under its question."""
    texts = (f"{answer.question} {text_among(answer, _citations(answers))}" for answer in answers)
    text = "\n\n".join(text.replace("\n\n", "\n") for text in texts)
    return _warned(_together(text, {answer.question: answer for answer in answers}), answers)


def of_sides(sides: Sequence[str], answers: Sequence[Answer]) -> Answer:
    by_side = {side[0].upper() + side[1:]: answer for side, answer in zip(sides, answers)}
    if not any(answer.extract for answer in answers):
        text = "\n\n".join(f"{side}\n{text_among(answer, _citations(answers))}" for side, answer in by_side.items())
        return _warned(_together(text, by_side), answers)
    lead = "; ".join(f"{side}: {_short(answer)}" for side, answer in by_side.items())
    return _warned(_together(lead + _difference(by_side), by_side, _table(by_side)), answers)


def _together(text: str, answers: Mapping[str, Answer], table: Table | None = None) -> Answer:
    found = [answer for answer in answers.values() if answer.status == "answered"]
    repairs = [answer.searched_for for answer in answers.values() if answer.searched_for]
    return Answer(
        "answered" if found else "not_found",
        text,
        table=table,
        citations=_citations(list(answers.values()), 1 if table else None),
        warnings=[
            Caveat(warning.code, f"{name.rstrip('?:')}: {warning.message}")
            for name, answer in answers.items()
            for warning in answer.warnings
        ],
        confidence=min((answer.confidence for answer in found), default=0.0),
        searched_for=" ".join(dict.fromkeys(repairs)) or None,
        written_by=next((answer.written_by for answer in found if answer.written_by), None),
        corrections=list(
            {correction.id: correction for answer in answers.values() for correction in answer.corrections}.values()
        ),
        offers=[offer for answer in answers.values() for offer in answer.offers],
    )


def _citations(answers: Sequence[Answer], limit: int | None = None) -> list[Citation]:
    """Take the answers' citations in turn, the best first, and up to `limit` of each."""
    found = [answer for answer in answers if answer.status == "answered"]
    turns = zip_longest(*(answer.citations[:limit] for answer in found or answers))
    return list(
        {(cited.place, cited.quote, str(cited.boxes)): cited for turn in turns for cited in turn if cited}.values()
    )


def _warned(whole: Answer, parts: Sequence[Answer]) -> Answer:
    missing = [part.question for part in parts if part.status != whole.status]
    whole.warnings += [Caveat("part_not_found", f"No answer was found to this part: {part}") for part in missing]
    return whole


def _table(answers: Mapping[str, Answer]) -> Table:
    rows: list[list[Cell]] = [
        [name, _short(answer), answer.citations[0].page, answer.citations[0].quote]
        if answer.status == "answered" and answer.citations
        else [name, None, None, None]
        for name, answer in answers.items()
    ]
    return Table(["Of", "Answer", "Page", "Quote"], rows)


def _short(answer: Answer) -> str:
    if answer.status != "answered":
        return "not found"
    is_single = answer.extract and not any(w.code == "conflicting_values" for w in answer.warnings)
    return answer.extract if is_single else " ".join(text_among(answer, []).split())


def _difference(by_side: Mapping[str, Answer]) -> str:
    """Say which of two values is higher, and by how much. They must be written alike, unlike "3 days" and "2 weeks"."""
    values = [_short(answer) for answer in by_side.values()]
    amounts = [amounts_in(value) for value in values]
    around = {re.sub(r"\d[\d,.]*| ?(?:[mb]illion|thousand)\b", "", value).strip(". ") for value in values}
    is_date = any(re.fullmatch(rf"{YEAR}|.*\d[:/–-]\d.*", value) or any(find_dates(value)) for value in values)
    if [len(found) for found in amounts] != [1, 1] or len(around) > 1 or is_date:
        return ""
    (one,), (other,) = amounts
    if one.value == other.value:
        return ". They are equal."
    first, second = by_side
    higher, gap = first if one.value > other.value else second, abs(one.value - other.value)
    rest = "" if one.unit and "(" not in values[0] else around.pop().removeprefix(one.unit).strip()
    figure = str(Amount(gap, one.unit)) if one.unit else f"{gap.normalize():,f}"
    by = f"{gap.normalize():,f} percentage points" if one.unit == "%" else f"{figure} {rest}".strip()
    return f". {higher} is higher by {by}."
