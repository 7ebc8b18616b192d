"""A question as it is put to a table: its words, and the cues to what it wants computed."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from doctally.question.comparisons import Comparison, take_comparisons
from doctally.question.computation import ADDS_UP, NUMBER_OF, SMALL_NUMBER, whole_number
from doctally.text.terms import STATE_TERMS, is_plural, terms
from doctally.text.words import STOP_WORDS, words

# A cue only allows a kind of plan. Whether it is meant depends on the table, where "Total" may be a header.
_CUES = {
    "count": rf"how many|(?:{NUMBER_OF}|count|amount) of|^count|how often|(?:what|total) number",
    "total": rf"totals?|sum|combined|altogether|overall|together|in all|across all|how much|{ADDS_UP}",
    "average": r"average|mean|avg|median",
    "distinct": r"different|distinct|unique|separate|(?:kinds|types|sorts) of",
    "share": r"(?:percentage|percent|per cent|share|proportion|fraction|portion)"
    r"(?= of| is| are| was| were| comes?| d| by| per)",
    "rate": r"(?<=\w )rates?",
    "difference": r"difference|(?<=how many )(?:more|fewer|less)|(?<=how much )(?:more|less|\w+er)|range|gap",
    "most": r"(?<!at )most|largest|biggest|greatest|maximum|max|longest|tallest|heaviest|latest|commonest|busiest"
    r"|costliest|priciest|dearest|widest|deepest|(?:more|larger|bigger|greater|longer|taller|later)(?=.* or )",
    "least": r"(?<!at )least|fewest|smallest|minimum|min|shortest|lightest|earliest|rarest|cheapest|soonest"
    r"|(?:less|fewer|smaller|shorter|earlier|cheaper)(?=.* or )",
    "extreme": r"highest|lowest|top|bottom|best|worst|oldest|youngest|newest|fastest|slowest|quickest|first|last"
    r"|(?:higher|lower|better|older|younger|faster)(?=.* or )",
    "group": r"per|by|each|every|monthly|quarterly|yearly|annual|breakdown",
    "period": r"month(?:ly|s)?|quarter(?:ly|s)?|year(?:ly|s)?|annual",
    "not": r"not|no|non|t|never|neither|without|except|excluding"
    r"|other than|besides|outside|aside|apart from|zero|missing",
    "above": r"(?:more|higher|greater|larger|bigger|better|later|longer)(?=.* than)|over|above|exceed\w*|after",
    "below": r"(?:less|fewer|lower|smaller|worse|earlier|shorter)(?=.* than)|under|below|before|prior|within",
    "same": r"same|equal\w*",
    "negative": r"negative|loss|losses|deficit|lost money|lose money|unprofitable|overdrawn",
    "positive": r"positive|profitable|(?<=made a )profit|(?<=make a )profit|surplus",
    "beyond plans": r"(?:second|third|fourth|fifth|\d+ (?:nd|rd|th)|next) (?:most|least|best|worst|\w+est)"
    r"|consecutive\w*|in a row|streak|(?<!the )(?:this|last|next) (?:week|month|quarter|year)|ytd|year to date"
    r"|cumulative|running total|(?:per|by|each) (?:week|day)|weekly|daily|growth|standard deviation",
    "list": r"^(?:list|name|show|give|tell|find)|which|what|who|whose|when|where",
}
_CUE_PATTERNS = {cue: re.compile(rf"\b(?:{pattern})\b") for cue, pattern in _CUES.items()}
_COMPUTING = {"count", "total", "average", "share", "rate", "difference", "most", "least", "extreme"}
SUPERLATIVE_CUES = ("most", "least", "extreme")
_MONEY_TERMS = frozenset(terms("cost price money funding budget expense spend pay fee dollar euro"))
_MAY_BE_HEADERS = ("period", "negative", "rate", "beyond plans")  # cues whose words count as content too
_OPENING = re.compile(
    rf"\b(?:how (?:many|much|long|often)|which|whose|who|when|where)\b|\b(?:{NUMBER_OF}|count) of\b"
    rf"|(?:\bwhat|^(?:list|name|show|count|give|tell|find))\b(?!.* (?:{NUMBER_OF}|count) of)"
)
_FOR_THE_READER = re.compile(
    r"(?i)\W*(?:why|how (?!many|much|long|often)|explain|describe|compare|tell me about|is|are|was|were|do|does|did"
    r"|has|have|can|could|will|should)\b(?! you\b)"
)
_FILLERS = """table chart list listed shown there number time times amount only name named all one ones according total
    other row rows entry entries appear appears this s t didn doesn don isn aren wasn weren hasn haven get got up out
    made make went among thing things line gets go goes bring brings brought take takes took whole entire everything
    counting overall"""
_IDLE = STOP_WORDS | set(_FILLERS.split())
_BEFORE_CONDITIONS = ("is", "are", "was", "were", "in", "at", "for", "from", "to", "with", "by")
_LIMIT = re.compile(
    rf"\b(?:top|bottom|first|last|which|(?:list|name|show|are) the) ({SMALL_NUMBER})\b"
    rf"|\b({SMALL_NUMBER}) (?:most|least|best|worst|\w+est)\b"
)
# The headers that a word stands for, though it is no form of them.
_IMPLIED = {
    word: header
    for header, implying in {
        "cost": "expensive costly costliest priciest dearest cheapest cheap priced",
        "profit": "loss losses",
        "weight": "heaviest lightest",
        "duration": "longest shortest",
    }.items()
    for word in implying.split()
}
_IRREGULAR = {"won": "win", "winner": "win", "victori": "win", "lost": "loss", "lose": "loss", "spent": "spend"}
_IRREGULAR |= {"sell": "sold", "paid": "pay", "drew": "draw", "drawn": "draw", "qty": "quantiti"}


class Bound(NamedTuple):
    """A comparison, and the positions of its words."""

    comparison: Comparison
    span: frozenset[int]


@dataclass
class TableQuestion:
    text: str
    words: list[str]
    terms: list[str]  # one for each word
    cues: dict[str, list[int]]  # where the words of each stand
    opening: str  # "how many", "which"
    noun: list[int]  # the words that say what is asked for
    bounds: list[Bound]
    limit: int  # of "the top 3"

    @cached_property
    def content(self) -> list[int]:
        """The words that a table has to account for."""
        cued = {at for cue, places in self.cues.items() if cue not in _MAY_BE_HEADERS for at in places}
        return [at for at, word in enumerate(self.words) if word not in _IDLE and at not in cued]

    @cached_property
    def names(self) -> list[int]:
        """The words that are typed with a capital, unless the question capitalises everything. "RFPs" is no name."""
        typed = set(words(" ".join(re.findall(r"(?<![.?!] )(?<=\W)(?![A-Z]{2,}s\b)[A-Z]\w+", self.text))))
        found = [at for at in self.content if at and self.words[at] in typed]
        return found if re.search(r"\b[a-z]", self.text) else []

    @property
    def computes(self) -> bool:
        return not _COMPUTING.isdisjoint(self.cues)

    @property
    def asks_for_an_extreme(self) -> bool:
        return not self.cues.keys().isdisjoint(SUPERLATIVE_CUES)

    @property
    def asks_for_a_figure(self) -> bool:
        """Whether it asks for an extreme, a total or an average, which any set of amounts can give."""
        return self.asks_for_an_extreme or not self.cues.keys().isdisjoint(("total", "average"))

    @cached_property
    def implied(self) -> dict[int, str]:
        """The term of the header that a word stands for: "cost" for "cheapest"."""
        return {at: term_of(_IMPLIED[word]) for at, word in enumerate(self.words) if word in _IMPLIED}

    @cached_property
    def of_money(self) -> list[int]:
        """The words that ask for money, whatever its column is called."""
        return [at for at, term in enumerate(self.terms) if self.implied.get(at, term) in _MONEY_TERMS]

    @property
    def is_a_fragment(self) -> bool:
        """Whether it is only a phrase such as "online revenue", which may as well be a search."""
        return not (self.opening or self.computes or "group" in self.cues)

    @cached_property
    def grouped_by(self) -> list[int]:
        """The words after "per" or "by", and those that an "and" joins to them."""
        first = self.after("group")
        joined = [at + 2 for at in first if self.words[at + 1 : at + 2] == ["and"]]
        return first + [at for start in joined for at in _noun_from(self.words, start)]

    @property
    def wants_several(self) -> bool:
        return any(is_plural(self.words[at]) for at in self.noun) or self.opening == "list"

    @cached_property
    def conditions(self) -> list[int]:
        """The words that stand where a condition would: "from Leeds", "are urgent"."""

        def lead(at: int) -> str:
            return next((word for word in reversed(self.words[:at]) if word not in ("the", "a", "an", "not")), "")

        later = [at for at in self.content if at > max(self.noun, default=0) and not self.words[at].endswith("ed")]
        return [at for at in later if lead(at) in _BEFORE_CONDITIONS]

    def may_narrow(self, at: int) -> bool:
        """Whether the word reads as a condition, a state, or a kind of the things that follow it."""
        is_a_kind = any(map(is_plural, self.words[at + 1 : at + 2])) and at + 1 in self.content
        return at in self.conditions or self.terms[at] in STATE_TERMS or is_a_kind

    def after(self, *cues: str) -> list[int]:
        """The noun that follows each of these cues."""
        return [at for cue in cues for place in self.cues.get(cue, []) for at in _noun_from(self.words, place + 1)]

    def indexed(self, at: int) -> list[str]:
        """The word as a document's index has it."""
        return terms(self.typed([at]))

    def typed(self, positions: list[int]) -> str:
        """Return these words as they were typed."""
        phrase = " ".join(self.words[at] for at in positions)
        found = re.search(r"(?i)\b" + r"\W*".join(map(re.escape, phrase.split())), self.text)
        return found[0] if found else phrase


def parse_table_question(text: str) -> TableQuestion | None:
    """None where no table can be the answer: it asks why, how, or whether."""
    if _FOR_THE_READER.match(text):
        return None
    asked = words(re.sub(r"(?i)(^|what )% of\b", r"\1percent of", text))
    acronyms = {f"{name}s": name for name in words(" ".join(re.findall(r"\b([A-Z]{2,})s\b", text)))}
    line, its_terms = " ".join(asked), [term_of(acronyms.get(word, word)) for word in asked]
    bounds = [Bound(one, _span_of(one.text, its_terms)) for one in (*take_comparisons(text)[1], *_ranges_in(text))]
    compared = {at for bound in bounds for at in bound.span if not bound.comparison.text.startswith("top")}
    cues = {}
    for cue, pattern in _CUE_PATTERNS.items():
        taken = set() if cue in ("above", "below") else compared  # "over 2024 budget" may name a column
        if places := [at for found in pattern.finditer(line) for at in _positions(found) if at not in taken]:
            cues[cue] = places
    opening, limit = _OPENING.search(line), _LIMIT.search(line)
    noun = _noun_from(asked, _positions(opening)[-1] + 1 if opening else 0)
    is_of_one = opening and opening[0] in ("which", "who") and noun and not is_plural(asked[noun[-1]])
    return TableQuestion(
        text,
        asked,
        its_terms,
        cues,
        opening[0] if opening else "",
        noun,
        bounds,
        max(whole_number(limit[1] or limit[2]), 1) if limit and not is_of_one else 1,
    )


@lru_cache(maxsize=100_000)
def term_of(word: str) -> str:
    """Return the word's term. Unlike `terms`, it keeps the commonest words, which may be all that a cell says."""
    (term, *_) = terms(word) or [word]
    return _IRREGULAR.get(term, term)


def _positions(found: re.Match[str]) -> range:
    first = found.string.count(" ", 0, found.start())
    return range(first, first + found[0].count(" ") + 1)


def _span_of(phrase: str, among: list[str]) -> frozenset[int]:
    wanted = [*map(term_of, words(phrase))]
    start = next((at for at in range(len(among)) if among[at : at + len(wanted)] == wanted), None)
    return frozenset(() if start is None else range(start, start + len(wanted)))


def _noun_from(asked: list[str], start: int) -> list[int]:
    """Return the positions of the noun phrase: up to three words, of which only the last may be a plural."""
    found: list[int] = []
    for at in range(start, min(start + 7, len(asked))):
        word = asked[at]
        if word in _IDLE - {"times", "name", "amount"} or word in ("different", "distinct", "unique", "most", "least"):
            if found:
                break
        elif len(found) < 3 and not (term_of(word).isdigit() and len(term_of(word)) < 3):
            found.append(at)
            if is_plural(word):
                break
    return found


def _ranges_in(text: str) -> list[Comparison]:
    """Find the comparisons that only tables know: decades, years before 1900, and "in the top 10"."""
    years = [
        Comparison("amount", ">" if found[1] == "after" else "<", (found[2],), text=found[0])
        for found in re.finditer(r"\b(after|before) (1[0-8]\d\d)\b", text.lower())
    ]
    decades = [
        Comparison("date", "between", (f"{found[1]}0", f"{found[1]}9"), text=found[0])
        for found in re.finditer(r"\b((?:1[6-9][1-9]|20\d))0['’]?s\b", text)
    ]
    tops = [
        Comparison("amount", "<=", (str(whole_number(found[1])),), text=found[0])
        for found in re.finditer(rf"\btop ({SMALL_NUMBER})\b", text.lower())
    ]
    return years + decades + tops
