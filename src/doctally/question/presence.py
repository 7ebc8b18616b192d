"""A question about which documents have an item: "in both", "only in …", "who attended every meeting?"."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from doctally.question.computation import SMALL_NUMBER, whole_number
from doctally.question.references import DOCUMENT, telling_words, tidied

Bound = Literal["=", ">", ">=", "<", "<="]


@dataclass(frozen=True)
class PresenceQuestion:
    words: str = ""  # that name the items and their conditions
    times: tuple[Bound, int] | None = None  # in how many documents an item must be
    is_of_absence: bool = False  # `times` and `rank` go by the documents that lack it
    rank: Literal["most", "fewest", "each"] | None = None
    within: tuple[int, ...] = ()  # the references to documents that must have it
    without: tuple[int, ...] = ()
    expected: int | None = None  # "all five", "both"
    is_of_attendance: bool = False
    is_of_one: bool = False  # "How many meetings did Ann attend?"
    asks_who: bool = False


_ATTENDING = r"""attend(?:ed|s|ing|ance)?(?:\ record)? | (?:present|(?:was|were|been|be)\ there)(?:\ at|\ for|\ in)?
    | (?:came|come|comes|went|go|made\ it|make\ it)(?:\ to)? | (?:show|turn)(?:ed|s)?\ up(?:\ (?:to|at|for))?
    | took\ part(?:\ in)? | participated(?:\ in)? | (?:was|were|been)\ at"""
_MISSING = r"""miss(?:ed|es)? | skip(?:ped)? | absent(?:\ (?:from|at|for))? | absences
    | (?:sent|gave)\ apologies(?:\ for)?"""
_VERB = re.compile(rf"(?ix)\b(?P<never>(?:never|not|\w+n['’]t)\ )?(?:(?P<missing>{_MISSING})|{_ATTENDING})\b")
_MEETINGS = r"(?:(?:board |committee |council )?(?:meetings?|sessions?)|times?)"
_FILES = r"(?:documents?|files?|pdfs?|reports?|versions?|quarters?|lists?|years?|months?|minutes)"
_OF_ALL = (
    rf"(?: (?:of )?(?:the |these |those |our )?(?:(?P<all>{SMALL_NUMBER}) )?(?:{_MEETINGS}|{_FILES}|them|{DOCUMENT})|$)"
)
_BOUNDS: dict[str, Bound] = {"at least": ">=", "more than": ">", "at most": "<=", "fewer than": "<", "less than": "<"}
_EVERY = re.compile(
    rf"(?i)\b(?:(?P<both>both) ‹\d+› and (?:in )?‹\d+›|always|perfect|full(?= attendance)"
    rf"|(?P<word>every(?: single| one)?|all|each|both)(?: (?P<number>{SMALL_NUMBER}))?{_OF_ALL})"
)
_RANK = re.compile(
    r"(?i)(?<!at )\b(?:the )?(?:(?P<most>most|best|highest)|fewest|least|worst|lowest)"
    rf"(?: often| frequently| regularly|{_OF_ALL}|(?= attendance| absences))"
)
_TIMES = re.compile(
    rf"(?i)\b(?:(?P<bound>{'|'.join(_BOUNDS)}|only|just|exactly) )?"
    rf"(?:(?P<once>once|twice)|(?P<number>{SMALL_NUMBER}|an?|any|several|multiple)(?P<more> or more)?{_OF_ALL})"
)
_OF_ONE = re.compile(rf"(?i)^(?:(?:how many|which|what) {_MEETINGS}|how often) (?:did|has|have|was|were) ")
_THERE = r"(?:in|on|at|from|to)"
_BUT_NOT = re.compile(
    rf"""(?ix) (?:{_THERE}\ )? {DOCUMENT},?\ (?:(?:but|and|that|which|who)\ )? (?:(?:is|are|was|were|do|does|did)\ ?)?
    (?:not|n['’]t|no\ longer|missing|absent|missed) (?:\ (?:appear|listed|there|attend|present))?
    (?:\ {_THERE})?\ {DOCUMENT}"""
)
_HAS_WHAT_LACKS = re.compile(
    rf"(?i){DOCUMENT} (?:have|include|contain|list) (?:that|which) {DOCUMENT} (?:does|did)(?:n['’]t| not)$"
)
_ONLY = re.compile(
    rf"""(?ix) \b(?:only(?:\ \w+)?\ (?:in|on|at) | unique\ to | exclusive\ to)\ {DOCUMENT}
    | \b(?:in|on|at)\ (?:only\ {DOCUMENT} | {DOCUMENT}\ (?:only|alone))"""
)
_NOT_IN = re.compile(rf"(?i)(?:\bmissing (?:from|in)|(?:\bnot|n['’]t) (?:in|on)) {DOCUMENT}")
_SHARED = re.compile(
    r"(?i)\b(?:in common|(?:common to|shared by|shared between)(?: both| all)?|overlaps?"
    rf"|carr(?:ied|y) (?:over|forward)|still (?:there|listed|in(?= ‹)))\b{_OF_ALL}?"
)
_STANDING = re.compile(
    r"(?i)\b(?:appear(?:s|ed)?|occurs?|features?|listed|mentioned|named|included|found|exists?|shows? up|present)\b"
)
# Before "in both" or "in all", these ask for each document's own answer, or for everything.
_OF_EACH = re.compile(
    r"(?i)^wh(?:at|o)(?:['’]s| is| are| was| were) (?:the|all)\b|\bthere\b|^(?:compare|summari|describe|does|do|is)"
)
_DENIED = re.compile(rf"(?i)(?:\bnot|\b\w+n['’]t)(?: {_STANDING.pattern.removeprefix('(?i)')})? (?:in |on )?$")
_OF_ANY = re.compile(r"(?i)(?:mentioned|listed|named|included) \w+ $")


def parse_presence(text: str) -> PresenceQuestion | None:
    """Parse a question about presence, or return None. `text` has ‹0›, ‹1› … in place of documents."""
    if not (plain := tidied(text)) or re.search(r"(?i)\b(?:total|average)\b", plain):
        return None
    asks_who, verb = bool(re.match(r"(?i)who\b|(?:did|has|was) any(?:one|body)", plain)), _VERB.search(plain)
    is_of_meetings = re.search(r"(?i)\b(?:meetings?|sessions?|attend\w*|absen\w+|apologies)\b", plain)
    if verb and (asks_who or is_of_meetings) and not re.search(r"(?i)\b(?:came|comes?) up\b", plain):
        found = _by_documents(plain) or _of_attendance(plain, verb)
        return found and replace(
            found, words=telling_words(_VERB.sub(" ", found.words)), is_of_attendance=True, asks_who=asks_who
        )
    found = _by_documents(plain) or _by_number(plain)
    return found and replace(found, words=telling_words(_STANDING.sub(" ", found.words)), asks_who=asks_who)


def _without(found: re.Match[str]) -> str:
    return re.sub(rf"(?i)\b{_THERE} $", "", found.string[: found.start()]) + " " + found.string[found.end() :]


def _by_documents(text: str) -> PresenceQuestion | None:
    if found := _BUT_NOT.search(text) or _HAS_WHAT_LACKS.search(text):
        return PresenceQuestion(_without(found), within=(int(found[1]),), without=(int(found[2]),))
    if found := _ONLY.search(text):
        return PresenceQuestion(_without(found), ("=", 1), within=(int(found[1] or found[2] or found[3]),))
    if found := _NOT_IN.search(text):
        others = tuple(int(number) for number in re.findall(DOCUMENT, text) if number != found[1])
        return PresenceQuestion(_without(found), within=others, without=(int(found[1]),))
    return None


def _by_number(text: str) -> PresenceQuestion | None:
    """Read in how many documents an item must be.

    "Which are in all reports?" asks that, while "How many risks are there in all reports?" simply asks for every risk.
    """
    if found := _SHARED.search(text):
        if _DENIED.search(text[: found.start()]):
            return None
        expected = None if "all" in found[0] else 2
        return PresenceQuestion(_without(found), ("=", 0), is_of_absence=True, expected=expected)
    found = _EVERY.search(text) or _RANK.search(text) or _TIMES.search(text)
    if not found or not re.search(r"(?i)\b(?:in|on) $", before := text[: found.start()]) or _OF_EACH.search(before):
        return None
    word = found[0].split()[0].lower()
    if found.re is _EVERY and word != "both":
        picks = re.match(r"(?i)wh(?:ich|at|o)\b", text) or re.search(r"(?i)\b(?:appear|occur)", before)
        is_of_any = word == "all" and not (found["number"] or found["all"]) and _OF_ANY.search(before)
        if not picks or word == "each" or is_of_any:
            return None
    if found.re is _TIMES and not (found["bound"] or found["more"] or word in ("several", "multiple")):
        return None
    question = _counted(found, PresenceQuestion(_without(found)))
    if denied := _DENIED.search(before):  # "not in both" asks for those that are missing from at least one
        words = text[: denied.start()] + text[found.end() :]
        return replace(question, words=words, times=(">=", 1)) if found.re is _EVERY else None
    return question


def _of_attendance(text: str, verb: re.Match[str]) -> PresenceQuestion | None:
    question = PresenceQuestion(is_of_absence=bool(verb["missing"]))
    if found := _OF_ONE.match(text):
        rest, of_each = re.subn(r"(?i)\b(?:each|every)(?:one|body| person| member)?\b", "", text[found.end() :])
        return replace(question, words=rest, rank="each" if of_each else None, is_of_one=not of_each)
    found = _EVERY.search(text) or _TIMES.search(text) or _RANK.search(text)
    if not found:
        return replace(question, words=text, times=("=", 0)) if (verb["never"] or "").lower() == "never " else None
    question = replace(question, words=re.sub(r"(?i)\b(?:only|just)\b", "", _without(found)))
    if not verb["never"]:
        return _counted(found, question)
    if found.re is _EVERY:  # "did not attend every meeting"
        return replace(question, times=(">=", 1), is_of_absence=not question.is_of_absence)
    return replace(question, times=("=", 0)) if found.re is _TIMES else None


def _counted(found: re.Match[str], question: PresenceQuestion) -> PresenceQuestion:
    part = {name: (value or "").lower() for name, value in found.groupdict().items()}
    if found.re is _EVERY:
        number = part["number"] or part["all"]
        expected = 2 if "both" in (part["word"], part["both"]) else whole_number(number) if number else None
        return replace(question, times=("=", 0), is_of_absence=not question.is_of_absence, expected=expected)
    question = replace(question, expected=whole_number(part["all"]) if part["all"] else None)
    if found.re is _RANK:
        return replace(question, rank="most" if part["most"] else "fewest")
    vague = {"a": 1, "an": 1, "any": 1, "several": 2, "multiple": 2}
    times = {"once": 1, "twice": 2}.get(part["once"]) or vague.get(part["number"]) or whole_number(part["number"])
    is_a_minimum = part["more"] or (part["number"] in vague and not part["bound"])
    return replace(question, times=(_BOUNDS.get(part["bound"], ">=" if is_a_minimum else "="), times))
