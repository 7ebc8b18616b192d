"""Take a question with several parts, or a comparison, apart."""

import re
from typing import NamedTuple

from doctally.errors import DoctallyError
from doctally.lookup import KeywordSearch
from doctally.models.loading import Models
from doctally.question import (
    AUXILIARY,
    MAX_PARTS,
    QUESTION,
    WH,
    Question,
    comparison_in,
    is_attribute,
    parse,
    parse_change,
    with_new_part,
)
from doctally.reading.blocks import ROWS
from doctally.store.corpus import Corpus
from doctally.text.lexicon import YEAR
from doctally.text.words import keywords

_NEXT_QUESTION = re.compile(
    rf"(?i)(?<=\?) *(?:and )?(?:(?:also |please )*tell me )?(?=\w)|[,;]? and (?=(?:{WH})\b)|; (?=(?:{WH})\b)"
)
_RELATIVE_CLAUSES = re.compile(r"(?i)\w (?:whose|that) .* and whose ")  # two conditions, and no second question
_ASKS_FOR_NAMES = re.compile(r"(?i)(?:what|who|which) (?:are|were) they\W*|which(?: ones)?\W*")
_TWO_WH = re.compile(rf"(?i)({WH}) and ({WH})(?: \w+)?? (?=(?:{AUXILIARY}) )")
_AND = re.compile(r",? and |, ")
_ATTRIBUTES = re.compile(
    r"(?i)(?P<lead>wh(?:at|o) (?:is|are|was|were)) (?P<list>(?:[\w -]+, )*[\w -]+,? and [\w -]+?)"
    r"(?P<of>(?: (?:of|for|in) .+)?)"
)
_OWNERS = re.compile(r"(?i)(?P<first>(?:wh|how).+?)(?P<others>(?:, [^,]{1,40})*,? and [^,]{1,50})")
_PAGES = re.compile(r"(?i)\bpages (\d{1,4})( ?[-–] ?| to | and )(\d{1,4})\b")
_GREETING = re.compile(r"(?i)^(?:(?:hi|hello|hey|thanks|thank you|can you help(?: me)?)[,.!?] *)+")
_TOGETHER = re.compile(r"(?i)\b(?:between|both|together|combined|altogether|collectively|jointly|sum)\b")


class Split(NamedTuple):
    parts: list[Question]  # one, where the question stays whole
    sides: tuple[str, ...] = ()  # what a comparison is between


def split(question: Question, corpus: Corpus, models: Models) -> Split:
    text = _GREETING.sub("", question.text) or question.text
    if len(corpus.documents) == 1 and (last := next(iter(corpus.documents.values())).pages):
        text = re.sub(r"(?i)\bthe (?:last|final) page\b", f"page {last}", text)
    whole = question if text == question.text else parse(text)
    parts, sides = _parts(whole, corpus, models)
    if len(parts) > MAX_PARTS:
        raise DoctallyError(f"The question has {len(parts)} parts or pages. Ask for up to {MAX_PARTS} at a time.")
    return Split([*map(parse, parts)], tuple(sides)) if len(parts) > 1 else Split([whole])


def _parts(question: Question, corpus: Corpus, models: Models) -> tuple[list[str], list[str]]:
    """Return the question's parts, and also its sides where it is a comparison."""
    text, tally = question.text.rstrip("?. "), question.tally
    if len(clauses := _clauses(question.text)) > 1:
        return clauses, []
    is_of_a_set = tally and tally.aggregate and re.search(r"(?i)\b(?:all|each|every)\b| by .+ and ", text)
    if not is_of_a_set and (comparison := comparison_in(text, models)):
        return comparison.questions, comparison.sides
    parts = _pages(text) if not tally or tally.cue == "open" else []
    if not tally or (tally.cue == "which" and not tally.aggregate and is_attribute(tally.noun)):
        parts = parts or _attributes(text, corpus) or _owners(text, corpus, models)
    return parts, []


def _clauses(question: str) -> list[str]:
    if both := _TWO_WH.match(question):
        rest = question[both.end(2) :]
        return [f"{both[1]} {question[both.end() :]}", f"{both[2].capitalize()}{rest}"]
    if _RELATIVE_CLAUSES.search(question):
        return []
    clauses = [clause.rstrip("?,;. ") for clause in _NEXT_QUESTION.split(question)]
    # "Answer in millions" is no question, and "which ones?" is what a count answers anyway.
    asking = [
        c for c in clauses[1:] if re.match(rf"(?i)(?:{WH}|{AUXILIARY})\b", c) and not _ASKS_FOR_NAMES.fullmatch(c)
    ]
    is_whole = not QUESTION.match(clauses[0]) or not keywords(clauses[0]) or re.search(r"(?i)\bbetween\b", clauses[0])
    of_each = (clause for clause in asking if not (change := parse_change(clause)) or change.step == "show")
    is_of_each = re.search(r"(?i)\b(?:they|them|their|each)\b", " ".join(of_each)) and parse(clauses[0]).tally
    return [] if is_whole or is_of_each else [f"{clause[0].upper()}{clause[1:]}?" for clause in (clauses[0], *asking)]


def _pages(text: str) -> list[str]:
    found = _PAGES.search(text)
    if not found:
        return []
    first, last = int(found[1]), int(found[3])
    pages = (first, last) if found[2].strip() == "and" else range(first, last + 1)
    return [f"{text.replace(found[0], f'page {page}')}:" for page in pages]


def _attributes(text: str, corpus: Corpus) -> list[str]:
    """Split "What are the budget and the deadline of X?", but not "the terms and conditions of X"."""
    found = _ATTRIBUTES.fullmatch(text)
    names = [re.sub("^the ", "", name) for name in _AND.split(found["list"])] if found else []
    if not found or not any(map(is_attribute, names)) or re.search(" (?:of|for|in) ", found["list"]):
        return []
    if not all(map(is_attribute, names)) and _stand_together(names[-2], names[-1], corpus, adjacent=True):
        return []
    lead = found["lead"].replace(" are", " is").replace(" were", " was")
    return [f"{lead} the {name}{found['of']}?" for name in names]


def _owners(text: str, corpus: Corpus, models: Models) -> list[str]:
    """Split "What is the limit in Paris and Berlin?", unless one sentence speaks of both."""
    found = _OWNERS.fullmatch(text)
    if not found or _TOGETHER.search(text) or len(found["first"].split()) < 3:
        return []
    first, others = f"{found['first']}?", _AND.split(found["others"])[1:]
    is_named = all(re.fullmatch(r"(?:(?:in|for|of|at) )?(?:the [\w -]+|(?:[A-Z\d]\S* ?)+)", other) for other in others)
    if not is_named:
        return []
    first_owner = found["first"].split()[-1]
    if all(re.fullmatch(YEAR, word) for word in (first_owner, *others)):
        return [first, *(f"{first[:-5]}{year}?" for year in others)]
    if _stand_together(first_owner, others[0], corpus, adjacent=False):
        return []
    lead = re.sub(r"(?i)^(what) are (the [\w -]+?)s\b", r"\1 is \2", first)
    return [lead, *(with_new_part(lead, other, models) for other in others)]


def _stand_together(one: str, other: str, corpus: Corpus, adjacent: bool) -> bool:
    """Whether the documents use the two as one phrase, or else name both in a sentence."""
    pair, index = keywords(one)[-1:] + keywords(other)[:1], KeywordSearch(corpus)
    for chunk in corpus.chunks(index.holding_all(pair or [""])).values():
        blocks = corpus.blocks(chunk.document)
        for sentence in chunk.sentences:
            terms, is_row = keywords(sentence.text), blocks[sentence.block].kind in ROWS
            joined = f" {' '.join(pair)} " in f" {' '.join(terms)} " and re.search(r"\band\b|&", sentence.text)
            if joined or (not adjacent and not is_row and {*pair, *keywords(other)} <= set(terms)):
                return True
    return False
