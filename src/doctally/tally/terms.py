"""Text as a tally compares it: stems in a row, and the stems that mean nearly the same."""

import re
from collections import defaultdict

from doctally.indexing.mentions import EntityKind
from doctally.language import STOP_WORDS, keywords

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
_STATE = re.compile("(?i)" + "|".join(rf"\b(?P<{state}>{others})\b" for state, others in _STATES.items()))
STATE_TERMS = frozenset(keywords(" ".join(_STATES) + " planned proposed approved pending active open closed")) - {
    "present"
}

_NEAR = """
project initiative programme program proposal challenge
company organisation firm vendor supplier contractor business partner agency institution employer manufacturer
reference bibliography citation publication literature work
cost price budget amount value fee funding spend expense worth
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
question faq
author wrote written
recommendation recommend
exercise problem kata
timeline schedule duration period date
category type kind class group
figure fig
"""
_NEIGHBOURS: dict[str, set[str]] = defaultdict(set)
for _line in _NEAR.strip().splitlines():
    for _term in keywords(_line):
        _NEIGHBOURS[_term].update(keywords(_line))

_KIND_NOUNS: dict[EntityKind, str] = {
    "projects": "project",
    "people": """people person individual everyone everybody name director attendee speaker author staff member
        contact organizer officer attorney trustee councillor councilor participant presenter lead manager employee""",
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


DOCUMENT_NOUNS = set(
    keywords("""report paper article book manual sheet cv plan agenda programme program invoice contract
        agreement release catalog catalogue syllabus bylaws minutes lecture deck""")
)
_IRREGULAR = {"people", "staff", "children", "criteria", "everyone", "everybody", "personnel", "media", "men", "women"}


def is_plural(word: str) -> bool:
    return word.lower() in _IRREGULAR or (bool(re.search(r"[^sui'’]s$", word)) and word.lower() not in STOP_WORDS)


def terms(text: str) -> list[str]:
    text = re.sub(r"(?<=\w )A\b(?! [a-z])", "aa", text)  # in "Annex A" it is a name, and no article
    return keywords(_STATE.sub(lambda found: found.lastgroup or "", text))


def line_of(text: str) -> str:
    """The terms with a space on either side, so that `in` finds whole phrases."""
    return f" {' '.join(terms(text))} "


def near(term: str) -> set[str]:
    """The term and those of nearly the same meaning."""
    return _NEIGHBOURS.get(term) or {term}


def kind_of(noun: str) -> EntityKind | None:
    return _KINDS.get(noun)
