"""A follow-up that changes the last tally: its conditions, or what is computed from its items."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from doctally.question.computation import SMALL_NUMBER, SUPERLATIVES, whole_number
from doctally.question.grammar import AUXILIARY, PREPOSITIONS, WH
from doctally.question.tallies import TallyQuestion, parse_conditions
from doctally.text.lexicon import OPENERS, REQUESTS
from doctally.text.terms import terms

Step = Literal["count", "list", "show", "total", "average", "share", "rank", "sort"]
Stance = Literal[
    "within",  # "which of those are red?", "only the red ones": of the last answer's items
    "again",  # "which are red?": of the same set, in place of what was asked of that column
    "instead",  # "what about red?": the last question, with a value or a column in place of its own
    "meant",  # "no, I meant red": the same, and there must be something to replace
    "alone",  # "What is the total budget?": it may as well be a new question
]


@dataclass(frozen=True)
class Change:
    stance: Stance = "again"
    step: Step | None = None  # None leaves it as it was
    subject: str = ""  # the words that name the step's column
    superlative: str = ""  # of a ranking, as typed
    limit: int | None = None
    descending: bool = False
    group: str = ""  # the words that name the column to group by
    conditions: TallyQuestion | None = None
    wants_the_others: bool = False


_THEM = r"(?:them|those|these|that|this|it|the (?:list|results?|ones))"
_THOSE = r"(?:them|those|these)(?! (?:documents|files|pdfs)\b)"
_ASK = r"(?:what(?:['’]?s| is| are| was| were)|(?:show|give|list)(?: me)?|calculate)"
_SUBJECT = r"(?P<subject>[^?]+?)"
_VERBS = r"(?:start|begin|end|finish|cost|mention|contain|involve|include|use|run|last|take|need|exceed|belong)"
_PREPOSITION = rf"(?:{'|'.join(sorted(PREPOSITIONS - {'of'}))}|over|above|below|before|after|since|between)"
# After "which" or "how many", these show that the noun is left out.
_PREDICATE = (
    rf"(?:(?:{AUXILIARY})(?:n['’]t)?\b(?! (?:the|there|all|you|we|I)\b)|not\b|{_PREPOSITION}\b"
    rf"|(?:{_VERBS}s?|\w+ed)(?=$| (?:{_PREPOSITION}|the|an?|more|less|longer|(?-i:[A-Z\d\W])\S*)(?!\S))|mention\b)"
)
_OPENER = re.compile(rf"(?i)(?:(?:{REQUESTS}|{OPENERS}|now|but|thanks|tell me)\b[ ,.]*)*")
_MEANT = re.compile(r"(?i)(?:(?:no|sorry|actually)\b[ ,.–-]*)*(?:I meant?|make (?:it|that)) |(?:no|sorry|actually), ")
_INSTEAD = re.compile(r"(?i)^(?:what|how) about |^(?:the )?same (?:thing )?(?=for |in )| instead$")
_REFERENCE = re.compile(rf"(?i)\b(?:{_THOSE}|they|their)\b|^(?:only|just|break|split|group|sort|order|rank)\b")
_SECOND_QUESTION = re.compile(rf"(?i)(?:\?|;|\band) +(?:{WH})\b")
_GROUP = re.compile(
    rf"""(?ix) ^(?:(?:{_ASK}\ )?(?:an?\ |the\ )?breakdown | (?:break|split|group)(?:ed)?(?:\ down)?(?:\ {_THEM})?
    (?:\ down|\ up)? | broken\ down | (?:show|list)\ {_THEM})? \ ?(?:by|per|for\ each)\ (?P<whole>[^?]+)$
    | ,?\ (?:(?:grouped|broken\ down)\ by | (?<!\w\wed\ )(?<!led\ )(?<!run\ )(?<!due\ )(?<!end\ )by | per
    | (?:are\ |are\ there\ )?(?:in|for)\ each) \ (?P<tail>(?-i:[a-z]+(?:\ [a-z]+)?))$"""
)
_SORT = re.compile(
    rf"""(?ix) (?:(?:sort|order|rank|arrange)(?:ed)?(?:\ {_THEM})? | (?:list|show)\ {_THEM}\ (?:sorted|ordered))
    \ (?:alphabetically | by\ {_SUBJECT})
    (?:,?\ (?:in\ )?(?:(?P<down>desc(?:ending)?|reverse|(?:larg|bigg|high|lat|new)est|high(?=\ to))
    | asc(?:ending)? | \w+est(?=\ first|\ to) | low(?=\ to)) (?:\ order|\ first|\ to\ \w+)?)?"""
)
_RANK = re.compile(
    rf"""(?ix) (?:(?:which|who)(?:\ ones?|\ (?P<many>{SMALL_NUMBER}))?(?:\ of\ {_THOSE})?
    \ (?:(?:is|are|was|were|has|have|had)\ )?(?:(?P<verb>due|{_VERBS}(?!s?\ the\ (?:most|least))\w*)\ )? | {_ASK}\ )?
    (?:(?:only|just)\ )? (?:the\ )? (?:(?P<before>{SMALL_NUMBER})\ )?
    (?P<word>{"|".join(map(re.escape, sorted(SUPERLATIVES, key=len, reverse=True)))})
    (?:\ (?P<after>{SMALL_NUMBER}))? (?:\ ones?)? (?:\ of\ {_THOSE})? (?:\ only)? (?:(?:\ by)?\ {_SUBJECT})?"""
)
_IN_TOTAL = r"(?:in total|altogether|combined|added up)"
_WHAT_DO_THEY = rf"(?:what|how much) (?:do|did|will|would) (?:all (?:of )?)?(?:they|{_THOSE})(?: all| both)?"
_OF_WHAT = (
    rf"(?: (?!of |for |in ){_SUBJECT})??"
    rf"(?: (?:(?:of|for|across)(?: all(?: of)?)? {_THEM}(?: (?P<rest>.+))?|(?P<some>(?:of|for|in|across) .+)))?"
)
_STEPS: list[tuple[Step | None, str]] = [
    ("count", rf"how many(?: of {_THOSE})?(?: (?:is|was) that| (?:are|were) there)?(?: {_IN_TOTAL})?|count {_THEM}"),
    ("list", rf"(?:wh(?:at|o|ich) (?:are|were) (?:they|those)|which(?: ones)?|(?:{_ASK} )?their names)"),
    ("share", r"(?:what (?:share|percentage|proportion) is that|as a (?:share|percentage))(?: of the total)?"),
    ("total", rf"(?:add|sum|total)(?: up)? (?:{_THEM}|(?:their|the) {_SUBJECT})(?: all)?(?: up| together)?"),
    ("total", rf"{_WHAT_DO_THEY} (?P<subject>cost)(?: us| me)? {_IN_TOTAL}"),
    ("total", rf"{_WHAT_DO_THEY} (?:come to|add up to|amount to|total)(?: {_IN_TOTAL})?"),
    ("total", rf"(?:how much(?: is that| is it| are they| do they (?P<subject>cost))? )?{_IN_TOTAL}"),
    ("total", rf"(?:{_ASK} )?(?:the |their )?(?:total|sum|combined)(?: of their)?{_OF_WHAT}"),
    ("total", rf"(?:{_ASK} )?their {_SUBJECT} {_IN_TOTAL}"),
    ("average", rf"(?:{_ASK} |on )?(?:the |their )?(?:average|mean){_OF_WHAT}"),
    ("show", rf"(?:{_ASK} |(?:(?:list|show) {_THEM} )?with |include |add |compare )?their {_SUBJECT}(?: too)?"),
    ("show", rf"{_ASK} the {_SUBJECT} (?:of|for) (?:each(?: one| of {_THOSE})?|{_THOSE})"),
    ("show", rf"who (?P<subject>\w+s) (?:each of )?{_THOSE}"),
    ("show", r"(?:when|how much) (?:do|did|will|are) they (?P<subject>\w+)"),
    ("list", rf"(?:list|name|show)(?: me)?(?: all(?: of)?)? (?:{_THOSE}|the ones)(?: all)?(?: (?P<rest>.+))?"),
    ("count", rf"how many (?:of {_THOSE} |(?:are there )?(?={_PREDICATE}))(?P<rest>.+)"),
    ("list", rf"(?:which|what|who|(?:are|were|do|did) any) of {_THOSE} (?P<rest>.+)"),
    ("list", rf"which (?:ones? |(?={_PREDICATE}))(?P<rest>.+)"),
    ("list", r"(?:which|what) (?:are|were) the (?P<rest>.+) ones"),
    (None, rf"(?:(?:show|keep|count|list) )?(?:only|just) (?:{_THOSE} )?(?P<rest>.+)"),
    (None, rf"(?:{_THOSE} |the ones |(?=.+ ones$))(?!{WH})(?P<rest>.+)"),
    (None, r"(?P<rest>(?:exclud(?:e|ing)|without|except|leave out|not counting) .+)"),
]
_THE_OTHERS = re.compile(r"(?i)the (?:rest|others|other ones)")
_ELIDED = re.compile(rf"(?i)^(how many|which)(?: ones)? (?={_PREDICATE})")


def parse_change(text: str) -> Change | None:
    """None where the text cannot be read as a change to a tally."""
    stance, rest = _without_opener(text)
    if not rest or _SECOND_QUESTION.search(rest):
        return None
    if _THE_OTHERS.fullmatch(rest):
        return Change(wants_the_others=True)
    change = _order_in(rest) or _step_in(rest)
    if not change and (stance != "again" or re.match(r"(?i)and\b", text) or re.match(rf"(?i){_PREPOSITION} ", rest)):
        is_fragment = not re.search(rf"(?i)\b(?:{WH})\b|^(?:{AUXILIARY}|list|name|show) ", rest)
        change = Change("instead", conditions=parse_conditions(rest)) if is_fragment else None
    if not change:
        return None
    if stance != "again":
        return replace(change, stance=stance)
    if _REFERENCE.search(rest):
        return replace(change, stance="within")
    if re.match(rf"(?i){_ASK} the |(?:total|average) ", text) and not re.search(r"(?i) ones?\b", text):
        if change.conditions:
            return None
        return replace(change, stance="alone") if change.subject or not change.group else change
    return change


def naming_the_items(text: str, items: str) -> str | None:
    """Put `items`, such as "the red projects", into a follow-up that points back to them or leaves them out."""
    _, rest = _without_opener(text)
    ending = "?" if re.match(rf"(?i)(?:{WH}|{AUXILIARY})\b", rest) else ""
    has_their_noun = not set(terms(rest)).isdisjoint(terms(items)[:1])
    if (found := _ELIDED.match(rest)) and not has_their_noun:
        return f"{found[1]} of {items} {rest[found.end() :]}?"
    if found := re.search(rf"(?i)(?:(?<=\bof )|(?<=^list )){_THOSE}\b", rest):
        noun, _, after_noun = (after := rest[found.end() :]).lstrip().partition(" ")
        after = f" {after_noun}".rstrip() if noun.endswith("s") and noun in items.split() else after  # "those projects"
        return f"{rest[: found.start()]}{items}{after}{ending}"
    if found := re.fullmatch(rf"(?i)(?:{_ASK} )?their ([^?]+)", rest):
        return f"What {'are' if found[1].endswith('s') else 'is'} the {found[1]} of {items}?"
    return None


def _without_opener(text: str) -> tuple[Stance, str]:
    """Return how the follow-up relates to the last question, and its text without "and" or "what about"."""
    rest = _OPENER.sub("", text, count=1).rstrip("?.! ").removesuffix(" please").rstrip(",")
    if meant := _MEANT.match(rest):
        return "meant", _INSTEAD.sub("", rest[meant.end() :].partition(", not ")[0])
    return ("instead" if _INSTEAD.search(rest) else "again"), _INSTEAD.sub("", rest)


def _order_in(text: str) -> Change | None:
    if found := _SORT.fullmatch(text):
        descending = bool(found["down"]) or (text.lower().startswith("rank") and found.end("subject") == len(text))
        return Change(step="sort", subject=found["subject"] or "name", descending=descending)
    if not (found := _RANK.fullmatch(text)):
        return None
    word, number = found["word"].lower(), found["before"] or found["after"] or found["many"]
    operation, implied = SUPERLATIVES[word]
    if word in ("first", "last") and not found["verb"]:
        if not number:
            return None  # "the last one" is one item of the list
        implied = ""
    subject = " ".join(filter(None, [found["verb"], found["subject"], implied]))
    limit = whole_number(number) if number else 1
    return Change("again", "rank", subject, word, limit, operation == "largest") if limit else None


def _step_in(text: str) -> Change | None:
    group = _GROUP.search(text)
    if group and group["whole"]:
        return Change(group=group["whole"])
    rest = text[: group.start()] if group else text
    for step, pattern in _STEPS:
        if found := re.fullmatch(f"(?i){pattern}", rest):
            part = found.groupdict(default="")
            narrowing = re.sub(r"(?i) ones?\b", "", part.get("rest") or part.get("some") or "")
            change = Change(step=step, subject=part.get("subject", ""), group=group["tail"] if group else "")
            return replace(change, conditions=parse_conditions(narrowing)) if narrowing else change
    return None
