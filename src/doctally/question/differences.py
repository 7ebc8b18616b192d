"""A question about what changed between two versions or periods."""

import re
from dataclasses import dataclass
from typing import Literal, get_args

from doctally.question.references import DOCUMENT, points_back, telling_words, tidied

Direction = Literal["up", "down", "later", "earlier"]
_DIRECTIONS: tuple[Direction, ...] = get_args(Direction)


@dataclass(frozen=True)
class DifferenceQuestion:
    words: str  # that name the items, their columns and their conditions
    cue: str  # the first of the words that ask for a change
    changes: tuple[str, ...]  # as the column "Change" has them; none for any
    direction: Direction | None
    by: str  # "more than 10%"
    old_value: str  # "from amber to red"
    new_value: str
    figure: tuple[Literal["total", "average"], str] | None  # of the items, and the word for its column
    older: int | None  # the reference to a document that it says is the older: "since ‹0›", "from ‹0› to ‹1›"
    names_documents: bool
    is_general: bool  # it speaks of change itself. What was "added" or "rose" may as well be told in one document.
    only_compares: bool  # "compare" and "difference" also fit two things in one document
    is_denied: bool  # "Which did not go up?"
    is_of_names: bool
    is_of_the_total: bool  # "How did the total budget change?"
    asks_who: bool
    points_back: bool
    wants_the_most: bool
    wants_the_amount: bool

    @property
    def needs_a_column(self) -> bool:
        """Whether the cue means a change only of an amount: a fee that was "raised" went up, but a risk did not."""
        return self.cue in ("raised", "reduced", "lowered")

    @property
    def may_mean_down(self) -> bool:
        """Whether the cue may also mean a fall: a project that was "cut" is gone, but a budget is smaller."""
        return self.changes == ("Dropped",) and self.cue in ("dropped", "drop", "cut")


_GO = r"(?:go|goes|gone|went|going|moved?|(?:is|are)(?=[ ]\w+(?:$|[ ](?:by|since|on)\b)))"
_NOUN_FOLLOWS = r"(?=[ ](?:[a-z-]+[ ])?(?:[a-z-]+s|people|staff)\b)"
_SUBJECT = r"(?:(?<=they[ ])|(?<=we[ ])|(?<=›[ ]))"
_THAN_BEFORE = r"(?=.*(?:‹|than[ ]before|now))"
_BECAME = r"(?:got|gets?|became|become|now)"
_EDITED = "changed|updated|modified|amended|revised|altered|edited|reworded"
_AFTER = {
    name: "|".join(f"(?<={word}[ ])" for word in words.split())
    for name, words in (
        ("new", "many which what any list the all there show"),
        ("different", "is are 's ’s whats thing ›"),
    )
}
_PATTERNS = {
    "Unchanged": rf"""(?:did|has|have|was|were|does|do)(?:n['’]?t|\ not)\ (?:been\ )?(?:change|{_EDITED})
        | never\ (?:{_EDITED}) | (?:ha[sd]|have|with)\ no\ changes? | unchanged | untouched
        | (?:stay|remain)\w*\ (?:the\ same|as\ (?:is|before)) | (?:is|are|kept|keeps?|has|have)\ (?:still\ )?the\ same
        | (?:stay|remain)\w*\ unchanged""",
    "renamed": r"renamed | changed?\ (?:their\ |its\ )?(?:names?|titles?)",
    "later": r"slip(?:ped|s)? | postponed | pushed\ (?:back|out) | (?:moved|got|now)\ later",
    "earlier": r"(?:brought|moved|pulled)\ (?:forward|earlier)",
    "up": rf"""{_GO}\ up | increase[ds]? | rose | risen? | grew | grown? | raised
        | {_BECAME}\ (?:more\ expensive|dearer|bigger|larger|higher) | higher{_THAN_BEFORE}""",
    "down": rf"""{_GO}\ down | decrease[ds]? | fell(?!\ off) | fall(?:en)? | shr[aiu]nk | reduced | reductions?
        | lowered | {_BECAME}\ (?:cheaper|smaller|lower) | lower{_THAN_BEFORE}""",
    "Added": rf"""(?:newly\ )?(?:added|introduced|inserted) | additions | joined | {_SUBJECT}adds?(?!s?\ up\b)
        | new(?=$|\ (?:in|since|this|compared|to|on|and|or)\b|,|\ ‹) | (?:^|{_AFTER["new"]})new{_NOUN_FOLLOWS}""",
    "Dropped": rf"""dropped(?:\ o(?:ff|ut))? | removed | deleted | removals | deletions | gone | disappeared | vanished
        | cut | (?:taken|took|struck|left)\ out | fell\ off | (?<=who\ )left | {_SUBJECT}(?:drop|remove)s?
        | no\ longer(?:\ (?:there|\w+ed|appears?|present|exists?))?(?=$|\ (?:in|on)\b)
        | (?:not|\w+n['’]t)\ (?:there|listed|included)\ any\ ?more""",
    "Changed": rf"""changes? | {_EDITED} | amendments
        | modifications | edits | differs? | (?:{_AFTER["different"]})different | different(?=$|\ now|\ in\ ‹)
        | (?:have|has|got)\ an?\ (?:new|different) | happened(?=.*‹.*‹)""",
    "compare": r"compare | comparison | contrast | differences? | diff | redline | (?<=›\ )(?:versus|vs)\b\.?(?=\ ‹)",
}
_CUE = re.compile("(?ix)" + "|".join(rf"(?<!\w)(?P<{name}>{pattern})(?!\w)" for name, pattern in _PATTERNS.items()))
_VALUES = re.compile(
    r"""(?ix) \b(?: (?:went(?=\ from)|gone(?=\ from)|go(?=\ from)|moved?|changed?|switched)
    (?P<column>\ (?:their\ |its\ )?\w+)?? (?:\ from\ (?P<old>[^‹]+?))?\ to | turn(?:ed)? | became | become )
    \ (?P<new>[^‹]+?) (?=$|\ (?:in|since|between|from)\ )"""
)
_BY = re.compile(
    r"""(?ix) \bby\ ( (?:(?:more|less)\ than|at\ (?:least|most)|over|under)?\ ?[$€£]?\d[\d,.]*
    (?:\ ?(?:%|per\ ?cent|[km]\b|million|thousand|days?|weeks?|months?))? )"""
)
_NEW_STATE = re.compile(r"(?i)\b(?:were|was|been|got) (?P<column>)(?P<old>)(?P<new>\w+ed)(?= since ‹)")
_ARE_ALIKE = re.compile(r"(?i)^(?:are|is) (‹\d+›(?: and ‹\d+›)?) (?:the same|identical)$")
_FIGURE = re.compile(r"(?i)\b(?:the )?(?:(?P<sum>total|combined|overall)|average) (?P<of>\w+) of\b")
_OF_THE_TOTAL = re.compile(r"(?i)\b(?:total|combined|overall|net)\b")
_MOST = re.compile(r"(?i)\b(?:(?:by )?the most|most|biggest|largest|greatest|steepest)\b")
_BEFORE = re.compile(r"(?i)\b(?:than before|since (?:last time|then|before)|(?:in )?this time)\b")
_OLDER = re.compile(rf"(?i)\b(?:since {DOCUMENT}|from {DOCUMENT} to ‹)")
# "The revised budget" and "the increase in rent" are things that a document states.
_STATED = re.compile(r"(?i)\b(?:the|an?|last|of) $")
# One plan would follow only one of the two. A price that was "cut or reduced" simply went down.
_APART = [{"up", "down"}, {"later", "earlier"}, {"up", "Added"}, {"down", "Added"}, {"up", "Dropped"}]
_DENIAL = re.compile(r"(?i)(?: (?:not|never)|n['’]t)(?= (?:been |be |get )?$)")
# Changes that a document tells of are no differences between two documents.
_TOLD = r"(?:recommend|propos|suggest|request|announc|approv|agre|discuss|mention|describ|plann?|outlin)"
_ARE_TOLD_OF = re.compile(
    rf"""(?ix) \b{_TOLD}e?ed\ (?:changes|amendments|modifications|additions|reductions)\b
    | \b(?:changes|amendments|modifications|additions|reductions)\ (?:\w+\ )?
    (?: (?:do|does|did|has|have)\ .+\ | (?:is|are|was|were|been)\ )?
    {_TOLD}(?:e|e?ed)?(?=$|\ (?:in|by|for|to|at|on)\b)"""
)
# "Which projects changed?" leaves out the new ones, and "What changed?" and "What's new?" do not.
_PICKS = re.compile(
    r"(?i)(?!\w+(?: many)? (?:changes|differences|amendments|modifications|edits)\b)"
    r"(?:which|how many |what \w+s (?:have|were|are|changed|got))"
)
_ASKS_OF_A_VERB = re.compile(r"(?i)\b(?:did|does|do|has|have|any)\b")


def parse_difference(text: str) -> DifferenceQuestion | None:
    """Parse a question about changes, or return None. `text` has ‹0›, ‹1› … in place of documents."""
    if not (plain := _ARE_ALIKE.sub(r"what changed in \1", tidied(text) or "")):
        return None
    if _ARE_TOLD_OF.search(plain):
        return None
    if denial := _denial_in(plain):
        plain = plain[: denial.start()] + plain[denial.end() :]
    figure, by, older = _FIGURE.search(plain), _BY.search(plain), _OLDER.search(plain)
    rest = _FIGURE.sub("", plain)
    values = _VALUES.search(rest) or (None if _CUE.search(rest) else _NEW_STATE.search(rest))
    rest = rest.replace(values[0], values["column"] or "") if values else rest
    cues = {cue.lastgroup: cue for cue in reversed([*_CUE.finditer(rest)]) if _asks(cue, rest)}
    direction = next((one for one in _DIRECTIONS if one in cues), None)
    if (not cues and not values) or any(pair <= cues.keys() for pair in _APART) or re.search(r"(?i)\baverage\b", rest):
        return None
    first = min(cues.values(), key=re.Match.start)[0].lower() if cues else ""
    rest, totals = _OF_THE_TOTAL.subn("", _BEFORE.sub("", _CUE.sub(" ", rest)))
    if direction or first in ("dropped", "cut"):
        rest = _MOST.sub("", _BY.sub("", rest))
    words, asks_who, picks = telling_words(rest), bool(re.match(r"(?i)who\b", plain)), _PICKS.match(plain)
    changes = tuple(change for change in ("Added", "Dropped", "Changed", "Unchanged") if change in cues)
    is_any = not picks and (
        changes == ("Changed",) or (first == "new" and len(changes) == 1 and not (words or asks_who))
    )
    is_of_sides = all(name == "compare" or cue[0].lower() in ("differ", "differs") for name, cue in cues.items())
    return DifferenceQuestion(
        words=words,
        cue=first,
        changes=("Changed",) if direction or values else () if is_any else changes,
        direction=direction,
        by=by[1].strip() if by else "",
        old_value=(values["old"] or "") if values else "",
        new_value=values["new"] if values else "",
        figure=("total" if figure["sum"] else "average", figure["of"]) if figure else None,
        older=int(older[1] or older[2]) if older else None,
        names_documents="‹" in plain,
        is_general=is_any or bool({"Changed", "Unchanged", "compare"} & cues.keys()),
        only_compares=is_of_sides and not values and not picks,
        is_denied=bool(denial),
        is_of_names="renamed" in cues,
        is_of_the_total=bool(totals),
        asks_who=asks_who,
        points_back=points_back(plain),
        wants_the_most=bool(_MOST.search(plain)),
        wants_the_amount=bool(re.search(r"(?i)\bhow much\b", plain)),
    )


def _denial_in(text: str) -> re.Match[str] | None:
    """Find the "not" of "did not go up". That of "did not change" is part of its cue, and is passed over."""
    changes = [*_CUE.finditer(text), *_VALUES.finditer(text)]
    unchanged = {at for cue in changes if cue.lastgroup == "Unchanged" for at in range(*cue.span())}
    denials = (_DENIAL.search(text[: one.start()]) for one in changes if one.start() not in unchanged)
    return next(filter(None, denials), None)


def _asks(cue: re.Match[str], text: str) -> bool:
    """Whether the word asks for a change, and is no part of a name such as "the updated budget" or "climate change"."""
    word, before, after = cue[0].lower(), text[: cue.start()], text[cue.end() :]
    if word in ("change", "increase", "decrease", "rise", "fall", "grow", "slip", "reduction"):
        return bool(_MOST.search(before) or (_ASKS_OF_A_VERB.search(before) and not _STATED.search(before)))
    is_a_noun = word.endswith("s") or cue.lastgroup == "compare"
    return is_a_noun or not _STATED.search(before) or bool(re.match(rf"{_NOUN_FOLLOWS}| ones", after))
