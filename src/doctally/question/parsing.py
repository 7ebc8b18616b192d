"""The one parse of a question, which every later step is handed."""

import re
from dataclasses import dataclass
from typing import Literal

from doctally.question.computation import SMALL_NUMBER, whole_number
from doctally.question.filler import without_filler
from doctally.question.grammar import AUXILIARY, QUESTION
from doctally.question.occurrences import OccurrenceQuestion, parse_occurrences
from doctally.question.tallies import TallyQuestion, parse_tally
from doctally.question.things import Kind, Things
from doctally.text.files import FILE_KINDS
from doctally.text.lexicon import FILE_WORDS
from doctally.text.terms import terms
from doctally.text.words import is_english

Form = Literal["fact", "yes or no", "explanation", "overview", "summary"]
# "Answer in millions." would be searched for like any other words.
_INSTRUCTION = re.compile(r"(?i)(?<=[?.]) ?(?:answer|round|write|give me an?|please|thanks?|in one)\b[^?]*$")
_COMPARISON = re.compile(r"(?i)^(?:compare|contrast)\b|\b(?:differences? between|differs? from|versus|vs)\b")
_EXPLANATION = re.compile(
    r"(?i)^(?:[^,]*, )?(?:why|explain|how (?:come|do|does|did|is|are|was|were|can|could|should|would|will|to))\b"
    r"|^what(?:'s| is| was) the (?:reason|process|procedure) (?:for|to|why)\b|^what(?:'s| is| are) .* about\W*$"
)
_OVERVIEW = re.compile(
    r"(?i)^(?:tell (?:me|us)(?: more)? about|describe|summari[sz]e|sum up|what do you know about|tl;?dr"
    r"|(?:(?:give|write)(?: me)? |what(?:'s| is| are) )?(?:an? |the )?(?:short |brief |quick )?"
    r"(?:overview|summary|gist|(?:main|key) (?:points|takeaways))(?: of|(?=\W*$)))\b"
)
_YES_OR_NO = re.compile(rf"(?i)(?:{AUXILIARY})(?:n't)? ")
_PAGE = re.compile(
    rf"(?i),? ?\b(?:(?:on|in|of|at|from) )?"
    rf"(?:(?:page|slide|p\.) ?(\d{{1,4}}|{SMALL_NUMBER})\b|the (?:cover|title|first|front) page)"
)
_NO_TOPIC = set(
    terms(f"""{FILE_WORDS} report paper text content everything briefly whole say show cover explain compare two
        each every difference between""")
)


@dataclass(frozen=True)
class Question:
    text: str  # as it was asked
    plain: str  # without filler, instructions and the page
    topic: str  # also without "tell me about"
    page: int | None  # that it names
    form: Form  # of its answer, where that is looked up
    is_comparison: bool
    is_unfamiliar: bool  # no rule knows its wording or its language, so it is only taken for one of fact
    tally: TallyQuestion | None  # where it may ask for a count, a list or a computation
    occurrences: OccurrenceQuestion | None  # where it asks how often, or where, some words are used
    # Only a language model gives these.
    kind: Kind | None = None
    things: Things | None = None  # of a tally, and of a fact that may have to be worked out
    english: str | None = None  # a translation, to search by


def parse(text: str) -> Question:
    page, tally = _PAGE.search(text), parse_tally(text)
    plain = _tidied(_PAGE.sub("", text, count=1))
    topic = " ".join(_OVERVIEW.sub(" ", plain).split()).strip("?. ")
    has_a_cue = page or tally or any(cue.search(text) for cue in (_OVERVIEW, _COMPARISON, _EXPLANATION))
    return Question(
        text=text,
        plain=plain,
        topic=topic,
        page=whole_number(page[1] or "1") if page else None,
        form=_form(plain, topic, bool(page)),
        is_comparison=bool(_COMPARISON.search(plain)),
        is_unfamiliar=not is_english(text) or (not has_a_cue and not QUESTION.match(plain) and len(text.split()) > 3),
        tally=tally,
        occurrences=parse_occurrences(without_filler(text)),
    )


def _tidied(asked: str) -> str:
    question = without_filler(_INSTRUCTION.sub("", asked)).strip(" ,") or asked
    return question.lower() if question.isupper() and " " in question else question


def _form(question: str, topic: str, names_page: bool) -> Form:
    is_general = _OVERVIEW.search(question)
    is_broad = is_general or re.search(r"(?i)\b(?:about|say|cover)\W*$", question)  # unlike "What is this invoice?"
    this_kind = FILE_KINDS.intersection(terms(" ".join(re.findall(r"(?i)\bthis (\w+)", topic)))) if is_broad else ()
    if set(terms(topic)) <= _NO_TOPIC.union(this_kind) and (
        is_general or names_page or re.search(r"(?i)\b(?:this|about|compare|difference)\b", question)
    ):
        return "summary" if not re.match(r"(?i)wh(?:o|en|ere|y)\b", question) else "fact"
    if is_general or re.match(r"(?i)compare|contrast|what.* differences? between", question):
        return "overview"
    if _EXPLANATION.search(question):
        return "explanation"
    return "yes or no" if _YES_OR_NO.match(question) and " or " not in question else "fact"
