"""A question as evidence is matched against it: its weighted words, its names, and the type of its answer."""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass
from itertools import pairwise

from doctally.lookup.keyword import KeywordSearch
from doctally.models.loading import Models
from doctally.question import Form
from doctally.text.dates import MONTHS, find_dates
from doctally.text.lexicon import CURRENCY_SIGN, YEAR
from doctally.text.terms import DOCUMENT_NOUNS, has_kin, terms
from doctally.text.words import STOP_WORDS, keywords

AKIN_SHARE = 0.7  # of a word's weight, where only a synonym or a cognate is found
_IDLE = set(terms("use used get gets got name called kind type sort go need say according document per fy exactly"))
_MONTH = "|".join(month[:3] for month in MONTHS)
_NUMBER = r"\d|(?i:\b(?:no|none|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|single|half)\b"
_NUMBER += r"|teen\b|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|dozen|hundred|thousand|illion|\bfree\b)"
_NAME = re.compile(r"(?<= )[A-Z]\w+(?:[ -][A-Z]\w+)*")
_HAS_OTHER_FORMS = re.compile(rf"(?i)\w+(?:day|ian|ican|ean|ish|ese|ench)s?|{'|'.join(MONTHS)}")  # "Mon", "France"
_CODE = re.compile(r"(?<!\S)(?=\S*\d)(?=\S*[A-Za-z])\S+|\b[A-Za-z]+ #?\d{1,3}\b(?![,.]\d)")
_THE_DOCUMENT = DOCUMENT_NOUNS | set(terms("document file slides letter memo notice proposal course list this dated"))
_FRONT_MATTER = set(terms("date dated author wrote written title published issued prepared lecturer presenter version"))
# For each type of answer: how it is asked for, and what it looks like.
_TYPES = {
    "address": (
        r"\b(?:e-?mail(?: address| id)?|url|website|link)\b(?=\W*$| (?:of|for|to)\b)",
        r"@|www|://|\w\.[a-z]{2,3}\b",
    ),
    "phone": (r"\b(?:tele)?phone\b|\bfax\b|\bmobile number", r"\d{3}\W{0,3}\d{2}|\d\d \d\d"),
    "time": (r"\bwhat time\b", r"\d[:.h]\d\d|\d ?(?i:[ap]\.?m)|noon|midnight"),
    "date": (
        r"^(?:\w+ )?when\b|\b(?:what|which) (?:year|date|day|month|century)\b"
        r"|^what.{0,12} (?:(?:start|end|completion|due|expiry) )?(?:date|deadline)\b",
        rf"\d|(?i:\b(?:{_MONTH})|day\b|week|month|year|spring|summer|autumn|fall|winter|after|before)",
    ),
    "quantity": (
        r"\bhow (?:many|much|long|big|large|old|far|high|soon|heavy)\b|^what\b(?:\W+\w+){0,4}\W+(?:price|cost|budget"
        r"|fee|total|amount|rate|percentage|share|number|salary|score|value|size|limit|quantity|expense|income|profit"
        r"|revenue|sales|accuracy|speed|weight)\b|^(?:max|min)(?:imum)?\b",
        _NUMBER,
    ),
    "name": (r"^(?:\w+ )?(?:who|whom|where)\b", r"[A-Z]"),
}
_WHOLE = {"address": r"[\w.+-]+@[\w.-]+\w|(?:https?://|www\.)\S+[\w/]", "phone": r"\+?\(?\d[\d() .-]{6,}\d"}


@dataclass(frozen=True)
class Query:
    text: str
    form: Form
    weights: dict[str, float]  # of its terms, summing to 1
    pairs: set[tuple[str, str]]  # of neighbouring terms
    names: set[str]  # the terms that a neighbour's value would not share: capitalised, or in a code
    numbers: set[str]
    vital: set[str]  # names and years that a document must mention, if it is to answer
    full_names: list[set[str]]  # the terms of each run of capitalised words
    codes: set[tuple[str, str]]  # neighbouring terms that only mean something together: "week 12", "AR-03"
    is_about_the_document: bool  # its date, author or title, which the first lines give without a label
    wanted: str  # the type of the answer, or ""

    def share_in(self, found: Set[str]) -> float:
        return sum(weight * match(term, found) for term, weight in self.weights.items())

    def missing_from(self, found: Set[str], among: Iterable[str]) -> set[str]:
        return {term for term in among if not match(term, found)}

    def could_be(self, text: str) -> bool:
        """Whether the text holds something of the wanted type, besides the question's own numbers."""
        fresh = re.sub(r"\b\d{4}\b", lambda number: "" if number[0] in self.numbers else number[0], text)
        return not self.wanted or bool(re.search(_TYPES[self.wanted][1], fresh))

    def typed_in(self, text: str) -> str:
        """The one date, address or telephone number of a text, where such a thing is wanted."""
        found = [text[date.start : date.end] for date in find_dates(text)] if self.wanted == "date" else []
        found += re.findall(_WHOLE[self.wanted], text) if self.wanted in _WHOLE else []
        new = {value for value in found if not self.repeats(value)}
        return new.pop() if len(new) == 1 else ""

    def repeats(self, text: str) -> bool:
        """Whether the text says nothing that the question did not."""
        return set(terms(text)) <= set(terms(self.text)) and bool(terms(text) or not re.search(r"\w", text))


def match(term: str, found: Set[str]) -> float:
    if term in found:
        return 1
    return AKIN_SHARE if not term[0].isdigit() and has_kin(term, found) else 0


def is_about_the_document(question: str) -> bool:
    asked = set(terms(question)) - _IDLE
    # "The course code" may be there, but "When does the contract end?" asks for another date than the document's.
    other_words_allowed = 0 if question.startswith("When") else 1
    is_brief = len(asked - _THE_DOCUMENT - _FRONT_MATTER) <= other_words_allowed
    return is_brief and bool(asked & (_THE_DOCUMENT | _FRONT_MATTER) or re.search(r"(?i)\bthis\W*$", question))


def parse_query(question: str, form: Form, index: KeywordSearch, models: Models) -> Query:
    text = question[0].upper() + question[1:].rstrip("?. ") + "?"  # the reader is cased, and knows tidy questions
    # The amount in "Do I need a receipt for €30?" is an example, which no rule repeats.
    general = re.sub(rf"{CURRENCY_SIGN}[\d,.]+", "", text) if form == "yes or no" else text
    ordered = [term for term in terms(general) if term not in _IDLE] or terms(text)
    # A word that no passage holds is mostly a paraphrase, so it weighs less than the rarest word that one does.
    weights = {term: 0.5 + index.idf(term) * (1 if index.holders(term) else 0.5) for term in ordered}
    tokens = [token for token in re.findall(r"\w+", text)[1:] if token.lower() not in STOP_WORDS]
    marked = {term for token in tokens if not token.islower() or not token.isalpha() for term in keywords(token)}
    common, proper = models.common_words, models.proper_words
    vital = {term for token in tokens if _is_vital(token, common, proper) for term in terms(token)} & set(ordered)
    marked = (marked | vital) & set(ordered)
    return Query(
        text,
        form,
        {term: weight / sum(weights.values()) for term, weight in weights.items()},
        set(pairwise(ordered)),
        {term for term in marked if not term[0].isdigit()},
        {term for term in marked if term[0].isdigit()},
        vital,
        [set(keywords(name)) & marked for name in _NAME.findall(text) if set(keywords(name)) & marked],
        {pair for code in _CODE.findall(general) for pair in pairwise(terms(code)) if not set(pair) & _IDLE},
        is_about_the_document(text),
        next((kind for kind, (asking, _) in _TYPES.items() if re.search(f"(?i){asking}", text)), ""),
    )


def _is_vital(token: str, common: Set[str], proper: Set[str]) -> bool:
    if _HAS_OTHER_FORMS.fullmatch(token) or len(token) < 4:
        return False
    is_name = token.istitle() and token.isalpha() and token.lower() not in common
    return is_name or token in proper or bool(re.fullmatch(YEAR, token))
