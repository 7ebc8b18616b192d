"""Read a comparison as its sides, and one question about each."""

import re
from typing import NamedTuple

from doctally.models.loading import Models
from doctally.question.ellipsis import with_new_part
from doctally.question.grammar import CHANGE, WH, singular
from doctally.text.lexicon import YEAR

_MEASURES = {
    adjective: measure
    for measure, adjectives in {
        "cost": "cheaper|dearer|more expensive|less expensive",
        "weight": "heavier|lighter",
        "height": "taller",
        "length": "longer|shorter",
        "speed": "faster|slower",
    }.items()
    for adjective in adjectives.split("|")
}
_ONE, _OTHER = "(?P<one>.+?)", "(?P<other>.+?)"
_SIDES = rf"{_ONE},? (?:and|with|to|against|from|versus|vs\.?|or) {_OTHER}"
_BY = r"(?: (?:by|in terms of|on) (?-i:(?P<by>[a-z ]+)))?"
_MORE, _ADJECTIVE = r"(?:\w+er|more|less)", f"(?P<adjective>{'|'.join(_MEASURES)})"
_YEARS = rf"(?:from|between) (?P<one>{YEAR}) (?:to|and) (?P<other>{YEAR})"
_PATTERNS = [
    re.compile(f"(?i){pattern}")
    for pattern in (
        rf"(?:by )?how much did (?P<changed>.+?) (?:{CHANGE}) {_YEARS}",
        rf"what (?:is|was) the (?:{CHANGE}) (?:in|of) (?P<changed>.+?) {_YEARS}",
        rf"(?:compare|contrast|what(?:'s| is| are) the differences? between) {_SIDES}{_BY}",
        rf"what(?:'s| is| are) the differences? in (?P<by>.+?) between {_SIDES}",
        rf"how (?:does|do|did) {_ONE} (?:differ from|compare (?:to|with)) {_OTHER}{_BY}",
        rf"how (?:does|do|did) {_SIDES} (?:differ|compare){_BY}",
        rf"(?:by )?how much {_MORE}(?: \w+)? (?:is|was|are|were) {_ONE} (?:than|compared (?:to|with)) {_OTHER}",
        rf"(?:which|who)(?: \w+)? (?:has|had|gets|got) (?:more|fewer) (?P<many>[\w ]+s)[,:] {_ONE} or {_OTHER}",
        rf"(?:does|did) {_ONE} have (?:more|fewer) (?P<many>[\w ]+?) than {_OTHER}",
        rf"(?:which|who)(?: \w+)? (?:has|had|gets|got) (?:the |an? )?{_MORE} (?P<by>[\w ]+)[,:] {_ONE} or {_OTHER}",
        rf"which(?: \w+)? (?:(?P<by>cost)s (?:more|less)|is {_ADJECTIVE})[,:]? {_ONE} or {_OTHER}",
        rf"which(?: \w+)? was (?P<event>\w+) (?:first|last|earlier|later)[,:]? {_ONE} or {_OTHER}",
        rf"is {_ONE} (?:{_ADJECTIVE}|higher|lower|larger|smaller|greater) than {_OTHER}",
        rf"(?!{WH}){_ONE} (?:versus|vs\.?) {_OTHER}",
    )
]
_QUESTIONS = {
    "by": "What is the {what} of {side}?",
    "changed": "What was {what} in {side}?",
    "many": "How many {what} does {side} have?",
    "event": "When was {side} {what}?",
}
_OF = re.compile(r"(?P<what>(?:the )?[\w'’ -]+?)(?P<of> (?:of|for|in|at|on) )(?P<side>.+)")


class Sides(NamedTuple):
    """The things that a question compares, and one question about each."""

    sides: list[str]
    questions: list[str]


def comparison_in(text: str, models: Models) -> Sides | None:
    found = next(filter(None, (pattern.fullmatch(text) for pattern in _PATTERNS)), None)
    if not found:
        return None
    part = {name: value for name, value in found.groupdict().items() if value}
    part |= {"by": _MEASURES[part["adjective"].lower()]} if "adjective" in part else {}
    sides = [*re.split(r"(?<!\b\d)(?<!\b\d\d), ", part["one"]), part["other"]]  # not at "May 3, 2020"
    for kind in _QUESTIONS.keys() & part.keys():
        what = singular(part[kind]) if kind == "by" else part[kind]
        return Sides(sides, [_QUESTIONS[kind].format(what=what, side=side) for side in sides])
    is_amount = re.match(r"(?i)is |(?:by )?how much", text)
    owned = _OF.fullmatch(sides[0])
    if owned and (is_amount or re.split("['’]s ", owned["what"])[-1].islower()):
        return _of_one_thing(owned, sides[1:], models)
    return Sides(sides, [("What is {}?" if is_amount else "Tell me about {}").format(side) for side in sides])


def _of_one_thing(owned: re.Match[str], others: list[str], models: Models) -> Sides:
    """Read "the price of A and B", or "the price of A and that of B in 2020"."""
    repeated = rf"(?i)^(?:(?:that|those|{re.escape(owned['what'])}) )?(?:of|for|in|at|on) "
    sides, shared = [owned["side"], *(re.sub(repeated, "", other) for other in others)], ""
    lead = f"What is {singular(owned['what'])}{owned['of']}"
    if _OF.fullmatch(sides[0]):  # "the score of A on B" with "C", which may replace either
        first = f"{lead}{sides[0]}?"
        return Sides(sides, [first, *(with_new_part(first, side, models) for side in sides[1:])])
    if last := _OF.fullmatch(sides[-1]):
        sides[-1], shared = last["what"], last["of"] + last["side"]
    return Sides(sides, [f"{lead}{side}{shared}?" for side in sides])
