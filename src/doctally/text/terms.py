"""Text as a tally compares it: stems in a row, and the stems that mean nearly the same."""

import re
from collections import defaultdict
from collections.abc import Set
from functools import lru_cache
from typing import Literal

from doctally.text.amounts import NUMBER_WORDS
from doctally.text.kinds import EntityKind
from doctally.text.words import STOP_WORDS, keywords, singular_of, stem, words

# Words of one state are one term, so that "finished" finds "Completed".
_STATES = {
    "completed": "finished|done|complete|concluded",
    "ongoing": "in progress|underway|under way|in-progress",
    "cancelled": "canceled|terminated|abandoned|scrapped|called off",
    "delayed": "overdue|behind schedule",
    "paused": "on hold|suspended",
    "rejected": "refused|denied|declined",
    "present": "attended|in attendance",
}
_STATE = re.compile(rf"(?i)\b(?:{'|'.join(f'(?P<{state}>{others})' for state, others in _STATES.items())})\b")
STATE_TERMS = frozenset(keywords(" ".join(_STATES) + " planned proposed approved pending active open closed")) - {
    "present"
}

_NO_STOP_WORD = re.compile(r"\b(?:IT|US|N/A)\b|(?<=\w )A\b(?! [a-z])")  # in "Annex A" it is a name, and no article
_PLURAL_OF_CAPITALS = re.compile(r"s(?<=[A-Z]{2}s)\b")  # "FAQs"
_SPELLINGS = """programme:program licence:license defence:defense centre:center catalogue:catalog appendices:appendix
    annexure:annex criteria:criterion indices:index children:child councilor:councillor judgement:judgment
    acknowledgement:acknowledgment analyses:analysis theses:thesis
    won:win lost:lose sold:sell paid:pay bought:buy"""
_SAME = {stem(other): stem(usual) for other, usual in (pair.split(":") for pair in _SPELLINGS.split())}
_SAME |= {stem(word): str(value) for word, value in NUMBER_WORDS.items()}

_NEAR = """
project initiative programme program proposal challenge
company organisation firm vendor supplier contractor business partner agency institution employer manufacturer
reference bibliography citation literature
cost price budget amount value fee funding spend expense worth
salary wage earn pay
start begin commence launch from
end finish due deadline until completion expire
lead leader led manager owner head responsible
location city place site town venue based
region area district
status state outcome
phase stage step milestone
goal objective aim outcome
task activity action deliverable
deliverable deliver
topic subject theme
term definition glossary
product item description part article
quantity qty count units
employee staff worker headcount
speaker presenter panellist panelist
session class meeting lecture
version release v
present attendee attendance
absent apologies excused missed
issue finding problem
requirement qualification criterion
duty responsibility
customer client
student pupil
degree education
job position experience role post
grant award funding
argument parameter option flag
rule term condition guideline
day date
question faq
author wrote written
recommendation recommend
exercise problem kata
timeline schedule duration period date
category type kind class group
figure fig
ticked checked selected
"""
_NEIGHBOURS: dict[str, set[str]] = defaultdict(set)
SYNONYMS: dict[str, list[str]] = defaultdict(list)  # the words themselves
for _line in _NEAR.strip().splitlines():
    for _term in keywords(_line):
        _NEIGHBOURS[_term].update(keywords(_line))
        SYNONYMS[_term] += _line.split()

_KIND_NOUNS: dict[EntityKind, str] = {
    "projects": "project",
    "people": """people person individual everyone everybody name director attendee speaker author staff member
        contact organizer officer attorney trustee councillor councilor participant presenter lead manager employee
        supervisor mentor inspector instructor teacher chair panellist panelist moderator investigator judge founder
        guest volunteer advisor adviser commissioner reviewer contributor researcher""",
    "dates": "date deadline",
    "locations": "location place city town country nation state county",
    "organizations": "organisation company institution firm agency university vendor supplier partner party",
}
_KINDS = {term: kind for kind, nouns in _KIND_NOUNS.items() for term in keywords(nouns)}
# The nouns that mean every entity of their kind. A director is a person, but not the other way round.
GENERAL_NOUNS = frozenset(
    keywords("project people person individual everyone everybody name date location place city country")
    + keywords("organisation company")
)


# Nouns that can stand for the members of almost any list, so that a document need not use them.
VAGUE_NOUNS = frozenset(
    keywords("""item entry thing point line part piece component element section category group kind type sort class
        area topic theme subject way step stage phase option rule condition criterion requirement feature property
        characteristic reason ground case situation example task activity action measure product service resource
        column row heading title field factor aspect detail level tier pillar principle""")
)
# "How many" of these asks for a figure, unless the document sets them out one by one.
MEASURES = frozenset(
    keywords("""hour day week month year minute second percent dollar pound euro rupee cent mile metre meter km feet
        inch acre litre gallon kg gram ton tonne volt watt amp kwh mb gb byte calorie""")
)
DOCUMENT_NOUNS = set(
    keywords("""report paper article book manual sheet cv plan agenda programme program invoice contract
        agreement release catalog catalogue syllabus bylaws minutes lecture deck""")
)
EDGE_WORDS = {
    "start": "start begin began commence launch kick effective",
    "end": "end finish completion due until expire expiry expiration deadline close",
}
_ROOTS = {edge: re.sub(r"(?<=\w{4})e\b", "", "|".join(map(stem, own.split()))) for edge, own in EDGE_WORDS.items()}
# After a noun, these still head the things themselves: "Project name", unlike "Project dates".
NAMING_TERMS = frozenset(keywords("name title description summary id number no code"))
_START = re.compile(rf"(?i)\b(?:{_ROOTS['start']}|from\b)")
_END = re.compile(rf"(?i)\b(?:{_ROOTS['end']})|^to$")
_PLURAL_WITHOUT_S = re.compile(
    r"(?i)\b(?:people|staff|children|criteria|everyone|everybody|personnel|media|men|women)$"
)


def is_plural(word: str) -> bool:
    return bool(_PLURAL_WITHOUT_S.search(word) or (re.search(r"[^sui'’]s$", word) and word.lower() not in STOP_WORDS))


def terms(text: str) -> list[str]:
    return list(_terms(text))


@lru_cache(maxsize=2000)  # one question asks for those of the same sentences and titles again and again
def _terms(text: str) -> tuple[str, ...]:
    text = _NO_STOP_WORD.sub(lambda found: f"{found[0].replace('/', '')}x", text)
    text = _PLURAL_OF_CAPITALS.sub("", text)
    text = _STATE.sub(lambda found: found.lastgroup or "", text)
    return tuple(map(_respelled, keywords(text)))


@lru_cache(maxsize=200_000)
def _respelled(term: str) -> str:
    """Give British and American spellings, and irregular plurals, the same term."""
    return _SAME.get(term) or re.sub(r"(?<=\w{3})our(?=$|it|abl)", "or", term)


@lru_cache(maxsize=50_000)
def line_of(text: str) -> str:
    """Join a text's terms with a space on either side, so that `in` finds whole phrases."""
    return f" {' '.join(terms(text))} "


def near(term: str) -> set[str]:
    """Return the term and those of nearly the same meaning."""
    return _NEIGHBOURS.get(term) or {term}


@lru_cache(maxsize=200_000)
def are_akin(term: str, other: str) -> bool:
    """Whether two terms are near in meaning, or have a root that the stemmer misses, as "weigh" and "weight" do."""
    short, long = sorted((term, other), key=len)
    return other in near(term) or (len(short) > 3 and long.startswith(short if len(short) < 7 else short[:6]))


def has_kin(term: str, others: Set[str]) -> bool:
    """Whether any of the others is akin to the term. A shared root needs the same first four letters."""
    start = term[:4]
    return not near(term).isdisjoint(others) or any(are_akin(term, one) for one in others if one[:4] == start)


def edge_of(words: str) -> Literal["start", "end"] | None:
    """Tell which end of a period a label or a verb speaks of."""
    return "end" if _END.search(words) else "start" if _START.search(words) else None


def kind_of_term(term: str) -> EntityKind | None:
    """Return the kind of entity that a stem may stand for. Where the word itself is known, `kind_of_noun` is surer."""
    return _KINDS.get(term)


def kind_of_noun(noun: str) -> EntityKind | None:
    """Return the kind of entity that a noun names. It is not stemmed, as "offices" has the stem of "officers"."""
    last = singular_of("".join(words(noun)[-1:])).replace("iz", "is")
    return next((kind for kind, nouns in _KIND_NOUNS.items() if last in nouns.replace("iz", "is").split()), None)
