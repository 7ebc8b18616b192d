"""Whether a question asks for a count or a list, of what, and on which condition."""

import re
from typing import NamedTuple

from doctally.indexing.mentions import EntityKind
from doctally.language import STOP_WORDS

_CUE = re.compile(
    r"(?i)\b(?:how many|count|number of|total|enumerate|list|(?:what|which|who) are all|timelines? of all"
    r"|(?:name|show|give|find)(?: me)? (?:all|every)|what are the|^(?:all|which|what)(?= \w+s\b| people))"
)
_NOUNS: dict[EntityKind, str] = {
    "projects": r"projects?",
    "people": r"people|persons?|individuals|everyone|everybody|names(?! of)",
    "dates": r"dates?",
    "locations": r"locations?|places?|cities|city|countries|country|towns?",
    "organizations": r"organi[sz]ations?|companies|company|institutions?|firms",
}
_FILLER = STOP_WORDS | set(
    """different distinct unique every each total altogether overall mentioned named listed described discussed
    covered included appear appears found document documents pdf pdfs file files text library report across
    name names them mention mentions contain contains describe up""".split()  # noqa: SIM905
)


class TallyQuestion(NamedTuple):
    kind: EntityKind | None  # None for any other noun
    condition: str  # what the question says besides
    asks_number: bool


def parse_tally(question: str) -> TallyQuestion | None:
    cue = _CUE.search(question)
    if not cue:
        return None
    asks_number = bool(re.search(r"(?i)how many|number of|total", question))
    rest = _CUE.sub(" ", question)
    for kind, nouns in _NOUNS.items():
        # The noun must be what is counted: "how many staff work on the project" counts no projects.
        if re.match(
            rf"(?i)\W*(?:(?:{'|'.join(_FILLER)})\s+)*(?:[\w-]+ )?(?:{nouns})\b(?! \w+s\b(?<!does)(?<!is))", rest
        ):
            others = re.findall(r"[\w$€£%'’-]+", re.sub(rf"(?i)\b(?:{nouns})\b", " ", rest))
            return TallyQuestion(kind, " ".join(w for w in others if w.lower() not in _FILLER), asks_number)
    return TallyQuestion(None, "", asks_number) if not re.match(r"(?i)what|which|total", cue[0]) else None
