"""A request for a table across documents: "Show the tenant, rent and end date of each lease"."""

import re
from typing import NamedTuple

from doctally.question.filler import without_filler
from doctally.question.grammar import AUXILIARY, WH, singular
from doctally.question.tallies import parse_tally
from doctally.text.files import FILE_KINDS, FILE_NOUNS
from doctally.text.lexicon import FILE_WORDS
from doctally.text.terms import is_plural, terms
from doctally.text.words import capitalised, keywords, singular_of


class GridQuestion(NamedTuple):
    noun: str  # for one of the documents: "lease"
    columns: list[str]  # each a label, or a question for one document
    is_plain: bool  # it can mean nothing else, if the documents are such things
    wants_rows: bool = True  # it says "each" or "table", unlike "What are the limits and fees in the policies?"


_SHOW = r"(?:show|list|give|get|find|extract|pull(?: out)?|tabulate|compare|what(?:['’]s| is| are| was| were))"
_A_TABLE = (
    r"(?:(?:make|build|create|draw up|show|give)(?: me| us)? )?(?:an? )?(?:table|spreadsheet) (?:of|with|showing)"
)
_OPENING = rf"(?:(?P<verb>{_A_TABLE}|{_SHOW})(?: me| us)? )?"
_THINGS = r"(?P<each>each|every|both|all|the|these|my|our)(?: of)?(?: the| these| my| our)?(?: \d+)? (?P<noun>\w+)"
_LISTINGS = [
    re.compile(rf"(?i){_OPENING}(?P<columns>.+?) (?:of|for|in|from|on|across) {_THINGS}(?: (?:in|as) a table)?"),
    re.compile(rf"(?i)(?:for|in|from) {_THINGS}[,:]? {_OPENING}(?P<columns>.+)"),
    re.compile(rf"(?i){_OPENING}{_THINGS}(?: with| and (?=their|its)|:|['’]s?) ?(?P<columns>.+)"),
]
_ASKS = re.compile(rf"(?i)(?:{WH}|{AUXILIARY})\b")
_NEXT_COLUMN = re.compile(r"(?i)[,;] (?:and )?| and ")
_NEXT_QUESTION = re.compile(rf"(?i)\? (?:and )?|[,;]? and (?=(?:{WH})\b)|[,;] (?=(?:{WH})\b)")
_NO_LABEL = re.compile(r"(?i)\b(?:how|which|that|who|what|all|every|each|summar\w+|overview|over|under|than)\b|\d")
_EACH = re.compile(r"(?i)\b(?:each|every|both)(?: of (?:the|these|my|our))?(?: \d+)? (\w+)\b")
_FOR_EACH = re.compile(r"(?i)^(?:for|in) the \w+[,:] *| (?:in|for) the (?:document|file|pdf)\b")
_NARROWING = re.compile(r"(?i) (?:in|with|from|for|that|which|whose|where|over|under) ")
_ACROSS = re.compile(
    r"(?i)(?:compare|contrast) (?P<what>.+?)"
    r"(?: (?:across|between|in|of) (?:the |these |all |both |two )*(?P<noun>\w+s))?"
    r"|how (?:does|do) (?P<how>.+?) (?:differ|compare)(?: (?:across|between) .+)?"
)


def parse_grid(text: str) -> GridQuestion | None:
    text = without_filler(text).rstrip("?.! ")
    return _listing(text) or _of_each(text) or _comparison(text)


def is_a_question(column: str) -> bool:
    return column.endswith("?") or bool(_ASKS.match(column) and " " in column)


def _listing(text: str) -> GridQuestion | None:
    for found in filter(None, (pattern.fullmatch(text) for pattern in _LISTINGS)):
        columns, verb = _labels_in(found["columns"]), (found["verb"] or "").lower()
        if not columns or not _is_a_document(found["noun"]):
            continue
        is_for_each = found["each"].lower() in ("each", "every", "both")
        wants_a_table = bool(re.search("table|tabulate|spreadsheet|compare", verb))
        has_several = is_plural(found["noun"]) and (wants_a_table or (len(columns) > 1 and verb))
        are_lists = all(is_plural(column.split()[-1]) for column in columns)  # "the risks in each report"
        is_a_condition = " with " in text and not re.search(r"(?i) with (?:their|its) ", text) and not wants_a_table
        if (is_for_each or has_several) and not is_a_condition and not (are_lists and verb == "list"):
            is_plain = (wants_a_table or not are_lists) and (is_for_each or not _computes(text))
            return GridQuestion(_one(found["noun"]), columns, is_plain, is_for_each or wants_a_table)
    return None


def _labels_in(listed: str) -> list[str]:
    """Return the column labels in a list, or none at all where one of them is more than a field's name."""
    parts = [re.sub(r"(?i)^(?:the|their|its|an?) ", "", part.strip()) for part in _NEXT_COLUMN.split(listed)]
    are_labels = all(
        0 < len(part.split()) <= 5 and not _NO_LABEL.search(part) and not _ASKS.match(part) for part in parts
    )
    has_a_field = any(not set(terms(part)) <= set(terms(f"name title list {FILE_WORDS}")) for part in parts)
    return list(dict.fromkeys(map(capitalised, parts))) if are_labels and has_a_field else []


def _of_each(text: str) -> GridQuestion | None:
    """Read "When does each contract end?" as a column "When does the contract end?"."""
    found = next((each for each in _EACH.finditer(text) if _is_a_document(each[1])), None)
    if not found or re.match(r"(?i)list|name|summari", text):
        return None
    noun = _one(found[1])
    single = _FOR_EACH.sub("", f"{text[: found.start()]}the {noun}{text[found.end() :]}")
    columns = [f"{capitalised(question)}?" for question in _NEXT_QUESTION.split(single) if question]
    tally = parse_tally(text)
    is_a_fact = not tally or bool(tally.aggregate and tally.aggregate.operation == "compare")
    is_plain = is_a_fact and bool(_ASKS.match(single)) and not _NARROWING.match(text, found.end())
    return GridQuestion(noun, list(dict.fromkeys(columns)), is_plain)


def _comparison(text: str) -> GridQuestion | None:
    if not (across := _ACROSS.fullmatch(text)):
        return None
    what = _FOR_EACH.sub("", across["what"] or across["how"])
    if set(keywords(what)) <= set(keywords(f"two {FILE_WORDS}")):
        return None
    noun = _one(across["noun"]) if across["noun"] and _is_a_document(across["noun"]) else "document"
    return GridQuestion(noun, [f"What is {singular(what)}?"], is_plain=False)


def _computes(text: str) -> bool:
    tally = parse_tally(text)
    return bool(tally and tally.aggregate and tally.aggregate.operation != "compare")


def _is_a_document(noun: str) -> bool:
    return "".join(terms(noun)) in FILE_KINDS | FILE_NOUNS


def _one(noun: str) -> str:
    return singular_of(noun.lower())
