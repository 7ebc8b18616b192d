"""Take a question with several parts, or a comparison, apart."""

import re
from typing import Literal, NamedTuple

from doctally.answering.ellipsis import with_new_part
from doctally.answering.grammar import AUXILIARIES, QUESTION, WH, is_attribute
from doctally.language import keywords
from doctally.models.loading import Models
from doctally.reading.blocks import ROWS
from doctally.retrieval.keyword import keyword_search
from doctally.store.corpus import Corpus
from doctally.tally.question import parse_tally

MAX_PARTS = 6
_AUX = "|".join(AUXILIARIES)
_NEXT_QUESTION = re.compile(rf"(?i)(?<=\?) *(?:and )?(?=\w)|[,;]? and (?=(?:{WH})\b)|; (?=(?:{WH})\b)")
_ASKS_FOR_NAMES = re.compile(r"(?i)(?:what|who|which) (?:are|were) they\W*|which(?: ones)?\W*")
_TWO_WH = re.compile(rf"(?i)({WH}) and ({WH})(?: \w+)?? (?=(?:{_AUX}) )")
_AND = re.compile(r",? and |, ")
_ATTRIBUTES = re.compile(
    r"(?i)(?P<lead>wh(?:at|o) (?:is|are|was|were)) (?P<list>(?:[\w -]+, )*[\w -]+,? and [\w -]+?)(?P<of> (?:of|for) .+)"
)
_OWNERS = re.compile(r"(?i)(?P<first>(?:wh|how).+?)(?P<others>(?:, [^,]{1,40})*,? and [^,]{1,50})")
_TOGETHER = re.compile(r"(?i)\b(?:between|both|together|combined|altogether|collectively|jointly|sum)\b")
_ONE, _OTHER = "(?P<one>.+?)", "(?P<other>.+?)"
_SIDES = rf"{_ONE},? (?:and|with|to|against|from|versus|vs\.?|or) {_OTHER}"
_BY = r"(?: (?:by|in terms of|on) (?-i:(?P<by>[a-z ]+)))?"
_MORE, _PRICIER = r"(?:\w+er|more|less)", "cheaper|(?:more|less) expensive"
_COMPARISONS = [
    re.compile(f"(?i){pattern}")
    for pattern in (
        rf"(?:compare|contrast|what(?:'s| is| are) the differences? between) {_SIDES}{_BY}",
        rf"what(?:'s| is| are) the differences? in (?P<by>.+?) between {_SIDES}",
        rf"how (?:does|do|did) {_ONE} (?:differ from|compare (?:to|with)) {_OTHER}{_BY}",
        rf"how (?:does|do|did) {_SIDES} (?:differ|compare){_BY}",
        rf"(?:by )?how much {_MORE}(?: \w+)? (?:is|was|are|were) {_ONE} (?:than|compared (?:to|with)) {_OTHER}",
        rf"(?:which|who)(?: \w+)? (?:has|had|gets|got) (?:the |an? )?{_MORE} (?P<by>[\w ]+)[,:] {_ONE} or {_OTHER}",
        rf"which(?: \w+)? (?P<cost>costs (?:more|less)|is (?:{_PRICIER}))[,:]? {_ONE} or {_OTHER}",
        rf"is {_ONE} (?:(?P<cost>{_PRICIER})|higher|lower|larger|smaller|greater) than {_OTHER}",
        rf"(?!{WH}){_ONE} (?:versus|vs\.?) {_OTHER}",
    )
]
_OF = re.compile(r"(?P<what>(?:the )?[\w -]+?)(?P<of> (?:of|for|in|at|on) )(?P<side>.+)")
_EACH = re.compile(
    r"(?i)\b(?:each|every|both)(?: of (?:the|these|my))? (document|file|pdf|report|contract|agreement|invoice|lease"
    r"|policy|paper|letter|cv|tender|statement)s?\b"
)
_FOR_EACH = re.compile(r"(?i)^(?:for|in) the \w+[,:] *| (?:in|for) the (?:document|file|pdf)\b")
_ACROSS = re.compile(
    r"(?i)(?:compare|contrast) (?P<what>.+?)(?: (?:across|between|in|of) (?:the |these |all |both |two )*(?:\w+s))?"
    r"|how (?:does|do) (?P<how>.+?) (?:differ|compare)(?: (?:across|between) .+)?"
)


class Split(NamedTuple):
    kind: Literal["whole", "parts", "comparison"]
    parts: list[str]
    sides: tuple[str, ...] = ()  # what a comparison is between


def split(question: str, corpus: Corpus, models: Models) -> Split:
    text = question.rstrip("?. ")
    if len(clauses := _clauses(question)) > 1:
        return Split("parts", clauses[:MAX_PARTS])
    tally = parse_tally(question)
    is_of_a_set = tally and tally.aggregate and re.search(r"(?i)\b(?:all|each|every)\b|\b(?:of|by) .+ and \w+s$", text)
    if not is_of_a_set and (comparison := _comparison(text, models)):
        return comparison
    if not tally or (tally.cue == "which" and not tally.aggregate and is_attribute(tally.noun)):
        parts = _attributes(text, corpus) or _owners(text, corpus, models)
        return Split("parts", parts) if 1 < len(parts) <= MAX_PARTS else Split("whole", [question])
    return Split("whole", [question])


def for_one_document(question: str) -> str | None:
    """ "When does the contract end?" for "When does each contract end?"; None for any other question."""
    single, found = _EACH.subn(r"the \1", question, count=1)
    if across := _ACROSS.fullmatch(question.rstrip("?. ")):
        what = _FOR_EACH.sub("", across["what"] or across["how"])
        is_whole = set(keywords(what)) <= set(keywords("two document file pdf"))
        return None if is_whole else f"What is {_singular(what)}?"
    return _FOR_EACH.sub("", single) if found and not re.match(r"(?i)list|name|summari", question) else None


def _clauses(question: str) -> list[str]:
    if both := _TWO_WH.match(question):
        rest = question[both.end(2) :]
        return [f"{both[1]} {question[both.end() :]}", f"{both[2].capitalize()}{rest}"]
    clauses = [clause.rstrip("?,; ") for clause in _NEXT_QUESTION.split(question)]
    # "Answer in millions" is no question, and "which ones?" is what a count answers anyway.
    asking = [c for c in clauses[1:] if re.match(rf"(?i)(?:{WH}|{_AUX})\b", c) and not _ASKS_FOR_NAMES.fullmatch(c)]
    is_whole = not QUESTION.match(clauses[0]) or not keywords(clauses[0]) or re.search(r"(?i)\bbetween\b", clauses[0])
    is_of_each = parse_tally(clauses[0]) and re.search(r"(?i)\b(?:they|them|their|each)\b", " ".join(asking))
    return [] if is_whole or is_of_each else [f"{clause[0].upper()}{clause[1:]}?" for clause in (clauses[0], *asking)]


def _comparison(text: str, models: Models) -> Split | None:
    found = next(filter(None, (pattern.fullmatch(text) for pattern in _COMPARISONS)), None)
    if not found:
        return None
    part = found.groupdict()
    one, other, by = part["one"], part["other"], "cost" if part.get("cost") else part.get("by")
    if by:
        return Split("comparison", [f"What is the {_singular(by)} of {side}?" for side in (one, other)], (one, other))
    is_amount = re.match(r"(?i)is |(?:by )?how much", text)
    if (owned := _OF.fullmatch(one)) and (is_amount or owned["what"].islower()):
        first = f"What is {_singular(owned['what'])}{owned['of']}{owned['side']}?"
        other = re.sub(rf"(?i)^(?:that|those|{re.escape(owned['what'])}) (?=\w+ )", "", other)
        sides = owned["side"], re.sub(r"^(?:of|for|in|at|on) ", "", other)
        is_simple = not _OF.fullmatch(sides[0])
        if is_simple and (shared := _OF.fullmatch(sides[1])):  # "of A and B in 2020"
            first, sides = f"{first[:-1]}{shared['of']}{shared['side']}?", (sides[0], shared["what"])
        second = first.replace(*sides) if is_simple else with_new_part(first, sides[1], models)
        return Split("comparison", [first, second], sides)
    asking = "What is {}?" if is_amount else "Tell me about {}"
    return Split("comparison", [asking.format(side) for side in (one, other)], (one, other))


def _attributes(text: str, corpus: Corpus) -> list[str]:
    """ "What are the budget and the deadline of X?", but not "the terms and conditions of X"."""
    found = _ATTRIBUTES.fullmatch(text)
    names = [re.sub("^the ", "", name) for name in _AND.split(found["list"])] if found else []
    if not found or not any(map(is_attribute, names)):
        return []
    if not all(map(is_attribute, names)) and _stand_together(names[-2], names[-1], corpus, adjacent=True):
        return []
    lead = found["lead"].replace(" are", " is").replace(" were", " was")
    return [f"{lead} the {name}{found['of']}?" for name in names]


def _owners(text: str, corpus: Corpus, models: Models) -> list[str]:
    """ "What is the limit in Paris and Berlin?", unless one sentence speaks of both."""
    found = _OWNERS.fullmatch(text)
    if not found or _TOGETHER.search(text) or len(found["first"].split()) < 3:
        return []
    first, others = f"{found['first']}?", _AND.split(found["others"])[1:]
    is_named = all(re.fullmatch(r"(?:(?:in|for|of|at) )?(?:the [\w -]+|(?:[A-Z\d]\S* ?)+)", other) for other in others)
    if not is_named or _stand_together(found["first"].split()[-1], others[0], corpus, adjacent=False):
        return []
    lead = re.sub(r"(?i)^(what) are (the [\w -]+?)s\b", r"\1 is \2", first)
    return [lead, *(with_new_part(lead, other, models) for other in others)]


def _stand_together(one: str, other: str, corpus: Corpus, adjacent: bool) -> bool:
    """Whether the documents use the two as one phrase, or else name both in a sentence."""
    pair, index = keywords(one)[-1:] + keywords(other)[:1], keyword_search(corpus)
    for chunk in corpus.chunks(set.intersection(*map(index.holding, pair or [""]))).values():
        blocks = corpus.blocks(chunk.document)
        for sentence in chunk.sentences:
            terms, is_row = keywords(sentence.text), blocks[sentence.block].kind in ROWS
            joined = f" {' '.join(pair)} " in f" {' '.join(terms)} " and re.search(r"\band\b|&", sentence.text)
            if joined or (not adjacent and not is_row and {*pair, *keywords(other)} <= set(terms)):
                return True
    return False


def _singular(phrase: str) -> str:
    """Only where it is plainly a plural, and not a name for one amount like "net sales"."""
    return phrase.removesuffix("s") if is_attribute(phrase) and not phrase.endswith(("ss", "us", "ies")) else phrase
