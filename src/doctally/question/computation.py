"""What a question asks to be computed over a set: a total, an average, an extreme, groups or a comparison."""

import re
from typing import Literal, NamedTuple

from doctally.text.amounts import NUMBER_WORDS
from doctally.text.terms import is_plural, near, terms
from doctally.text.words import plural_of

Operation = Literal["total", "average", "largest", "smallest", "group", "compare"]


class Aggregate(NamedTuple):
    operation: Operation
    subject: str  # the words that name the field
    limit: int = 1  # of "top 3"
    group: str = ""  # the words that name the field to group by


_IDENTIFIED = "phone telephone mobile fax serial account invoice order policy reference registration id room version"
_PLURAL = r"(?:(?!(?:to|for|from|of|in|on|at|by|with|that|which) )[\w-]+ ){0,3}(?:\w+[^\Wsui]s|people|staff|children)\b"
# "The number of the invoice" and "the phone number of Acme" are no counts.
NUMBER_OF = (
    "".join(rf"(?<!\b{noun} )" for noun in _IDENTIFIED.split())
    + rf"number(?= of\b)(?! of (?:the|this|that|an?|my|our) (?!{_PLURAL}))"
)
COUNT = re.compile(rf"(?i)\bhow many\b|\b(?:total )?(?:{NUMBER_OF}|count|no\.) of\b|^count\b(?: up)?")
ADDS_UP = r"(?:adds?|added|sums?) up|(?:comes?|came|amounts?) to(?=\W*$| (?:in|altogether|for|overall)\b)"
_OF_EACH = r"(?:of|for|across|in) (?:all|each|every|the)(?: of)?(?: the)?"
SUPERLATIVES: dict[str, tuple[Operation, str]] = {
    **dict.fromkeys(["largest", "biggest", "highest", "greatest", "maximum", "most", "top"], ("largest", "")),
    **dict.fromkeys(["smallest", "lowest", "minimum", "least", "fewest", "bottom"], ("smallest", "")),
    **dict.fromkeys(["most expensive", "costliest", "priciest", "dearest"], ("largest", "cost")),
    **dict.fromkeys(["costs the most", "cost the most", "costs most", "cost most"], ("largest", "cost")),
    **dict.fromkeys(["least expensive", "cheapest", "costs the least", "cost the least"], ("smallest", "cost")),
    **dict.fromkeys(["latest", "last", "newest", "most recent", "most recently"], ("largest", "date")),
    **dict.fromkeys(["earliest", "first", "oldest", "soonest"], ("smallest", "date")),
    "heaviest": ("largest", "weight"),
    "lightest": ("smallest", "weight"),
    "longest": ("largest", "duration"),
    "shortest": ("smallest", "duration"),
}
SMALL_NUMBER = rf"\d{{1,3}}|{'|'.join(NUMBER_WORDS)}"
_SUPERLATIVE = re.compile(
    rf"(?i)(?<!at )\b(?:(?P<before>{SMALL_NUMBER}) )?(?P<word>{'|'.join(sorted(SUPERLATIVES, key=len, reverse=True))})"
    rf"\b(?!-| level)(?: (?P<after>{SMALL_NUMBER})\b)?"
)
_GROUP = re.compile(
    r"(?i),? \b(?:(?:grouped |broken down )?by|per|(?:in|for|at|under) each|does each|has each)\b ([\w -]+?)"
    r"(?: have| has)?\W*$"
)
_SUM = re.compile(
    r"(?i)^(?:what(?: is|'s| was| are)|give(?: me)?|show(?: me)?|calculate|compute)? ?(?:the )?"
    r"(?P<operation>total|combined|overall|sum of|add up|sum up|average|mean)(?: all)?(?: the)? (?:"
    r"(?P<many>number of )|of )?"
    r"(?P<subject>[\w -]+?)(?: (?:(?:of|for|across|in|per) (?:all |each |every )?(?:of )?(?:the )?)(?P<set>.+?))?\W*$"
)
_HOW_MUCH = re.compile(
    r"(?i)^how much (?:do|did|will|would) (?P<set>.+?) (?P<subject>cost)s?(?P<rest>.*?)(?: in total| altogether"
    r"| together| combined| on average)\W*$"
)
_ADD_UP_TO = re.compile(
    r"(?i)^(?:what|how much) (?:do|does|did|will|would) (?:(?:all|of|the|these|those) )*(?P<set>\w.*?) (?:all )?"
    r"(?:add up to|come to|total|sum to)(?: in total| altogether| together| overall)?\W*$"
)
_COMPARE = re.compile(
    rf"(?i)^(?:compare|(?:list|show|give)(?: me)?|what (?:is|are))? ?(?:the )?(?P<subject>[\w ,-]+?) {_OF_EACH} "
    r"(?P<set>.+?)\W*$"
    r"|^compare (?:all )?(?:the )?(?P<set2>.+?)(?:(?: by| on|['’]s?) (?P<subject2>[\w ,-]+?))?\W*$"
    r"|^(?:list|show)(?: me)? (?P<set3>.+?) (?:with|and) their (?P<subject3>[\w ,-]+?)\W*$"
    r"|^(?P<wh>when|where|who) (?:does|do|is|will|(?P<verb>\w+s)) (?:each|every) (?P<set4>\w+) ?"
    r"(?P<subject4>[\w ]*?)\W*$"
)


def whole_number(text: str) -> int:
    return int(text) if text.isdigit() else NUMBER_WORDS[text.lower()]


def take_aggregate(text: str) -> tuple[str, Aggregate | None]:
    """Return the question reworded as a plain list of the things, and what is to be computed from them."""
    group = _GROUP.search(text)
    grouped = group and group[1].islower() and (COUNT.search(text) or _SUM.match(text)) and len(group[1].split()) < 3
    ungrouped, by = (text[: group.start()], group[1]) if group and grouped else (text, "")
    if summed := _HOW_MUCH.match(text):
        return f"list {summed['set']}{summed['rest']}", Aggregate("average" if "average" in text else "total", "cost")
    if summed := _ADD_UP_TO.match(text):
        return _sum_of(summed["set"])
    summed = _SUM.match(ungrouped)
    if summed and not (summed["many"] and not re.search(r"(?i)across|\ball\b", text)):
        mean = summed["operation"].lower() in ("average", "mean")
        things = summed["set"] or ""
        if mean or by or not things or any(map(is_plural, re.findall(r"\w+", things)[:4])) or "all" in text.split():
            return f"list {things or 'items'}", Aggregate("average" if mean else "total", summed["subject"], group=by)
    if by:
        return ungrouped, Aggregate("group", "", group=by)
    if (best := _SUPERLATIVE.search(text)) and not COUNT.match(text) and (ranked := _ranking(text, best)):
        return ranked
    return _field_of_each(text) or (text, None)


def _field_of_each(text: str) -> tuple[str, Aggregate] | None:
    """Read a request for one field of all the things, such as "Who leads each project?"."""
    if not (compared := _COMPARE.match(text)) or COUNT.search(text):
        return None
    part = {name.rstrip("234"): value for name, value in compared.groupdict().items() if value}
    implied = {"when": "date", "where": "location", "who": "lead"}.get(part.get("wh", "").lower(), "")
    subject = " ".join(filter(None, [part.get("subject"), part.get("verb")])) or implied
    each = re.search(r"(?i)\b(?:each|every|all|their)\b|^compare", text)
    many = re.search(r"(?i)\b(?:each|every)\b", text) or any(map(is_plural, part["set"].split()[:3]))
    is_no_field = re.fullmatch(
        r"(?i)(?:all )?(?:the )?(?:names?|titles?|list|all|designators)|.*\b(?:all|every|what|which)\b.*", subject
    )
    return (f"list {part['set']}", Aggregate("compare", subject)) if each and many and not is_no_field else None


def _sum_of(things: str) -> tuple[str, Aggregate]:
    """Read what is to be added up: "the milestone budgets" name a field, and "the invoices" mean their money."""
    *kind, last = things.split()
    if kind and near("cost").intersection(terms(last)):
        return f"list {plural_of(' '.join(kind))}", Aggregate("total", last)
    return f"list {things}", Aggregate("total", "amount")


def _ranking(text: str, best: re.Match[str]) -> tuple[str, Aggregate] | None:
    word, number = best["word"].lower(), best["before"] or best["after"]
    operation, implied = SUPERLATIVES[word]
    before, after = text[: best.start()], text[best.end() :].strip(" ?.")
    limit = whole_number(number) if number else 1
    has_condition = word in ("maximum", "minimum") and re.search(r"\d", after)
    if (word in ("top", "bottom") and not number) or (word in ("first", "last") and after) or has_condition:
        return None
    if asked := re.match(
        rf"(?i)(?:which|what|list|name|show)(?: of)?(?: the)?(?: ({SMALL_NUMBER}))? (?!is\b|are\b|was\b|were\b"
        r"|the\b)(\w.*?) ?(?:\b(?:has|have|had|with|is|are|was|takes?|runs?|lasts?|pays?|owes?)\b ?)?(?:the )?$",
        before,
    ):
        verb = re.search(r"(?i) (start|begin|end|finish|due)\w*$", asked[2])
        things = asked[2][: verb.start()] if verb else asked[2]
        subject, _, more = re.sub(r"(?i)\b(in|among|of the|at)\b", r"|\1", after, count=1).partition("|")
        return f"list {things} {more}", Aggregate(
            operation,
            f"{verb[1] if verb else ''} {subject} {implied}".strip(),
            whole_number(asked[1]) if asked[1] else limit,
        )
    if by := re.fullmatch(r"(?i)(.+?) by (.+)", after):
        return f"list {by[1]}", Aggregate(operation, by[2], limit)
    if among := re.fullmatch(r"(?i)(.+?) (?:among|of all|of any|across|of the(?= \w+s$)) (.+)", after):
        return f"list {among[2]}", Aggregate(operation, f"{among[1]} {implied}".strip(), limit)
    things = re.split(r"(?i) (?:on|in) (?:the|this) ", after)[0] if implied else after  # "dish on the menu"
    is_bare = re.match(r"(?i)(?:(?:what|which|list|show)(?:['’]s| is| are| was| me)? )?(?:the )?$", before)
    if things and len(things.split()) <= 3 and is_bare:
        return f"list {after}", Aggregate(operation, f"{things} {implied}".strip(), limit)
    return None
