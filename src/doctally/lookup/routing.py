"""What kind of question this is: how widely and by which weights to search, and what form the answer takes."""

import re
from typing import Literal, NamedTuple

from doctally.lookup.hybrid import Weights
from doctally.question import QUESTION, SMALL_NUMBER, parse_tally, whole_number
from doctally.settings import Settings
from doctally.text.words import is_english, keywords

Intent = Literal["FACT", "CONCEPT", "COMPARISON"]
Form = Literal["fact", "yes or no", "explanation", "overview", "summary"]
WEIGHTS: dict[Intent, Weights] = {
    "FACT": Weights(0.8, 0.2),
    "CONCEPT": Weights(0.4, 0.6),
    "COMPARISON": Weights(0.5, 0.5),
}
_POLITE = re.compile(r"(?i)^(?:(?:please|can you|could you|would you|do you know|tell me(?! (?:more )?about))\b,? )+")
_THE_DOCUMENT = re.compile(
    r"(?i)^(?:according(?: to)?|based on|in|from) (?:the|this) (?:document|file|pdf|text)\b,? "
    r"|,? (?:according(?: to)?|in) (?:the|this) (?:document|file|pdf|text)(?=\W*$)"
)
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
_YES_OR_NO = re.compile(
    r"(?i)(?:is|are|was|were|do|does|did|has|have|had|can|could|will|would|should|must|may)(?:n't)? "
)
_PAGE = re.compile(
    rf"(?i),? ?\b(?:(?:on|in|of|at|from) )?"
    rf"(?:(?:page|slide|p\.) ?(\d{{1,4}}|{SMALL_NUMBER})\b|the (?:cover|title|first|front) page)"
)
_NO_TOPIC = set(
    keywords("""document file pdf report paper text content everything briefly whole say show cover explain compare two
        each every difference between""")
)


class Route(NamedTuple):
    intent: Intent
    form: Form
    k: int
    weights: Weights
    question: str  # without politeness, instructions and the page
    topic: str  # also without "tell me about"
    page: int | None  # that the question names


def route(asked: str, settings: Settings, compares: bool = False) -> Route:
    """`compares` where the question is one side of a comparison."""
    page = _PAGE.search(asked)
    question = _tidied(_PAGE.sub("", asked, count=1))
    topic = " ".join(_OVERVIEW.sub(" ", question).split()).strip("?. ")
    form = _form(question, topic, bool(page))
    intent: Intent = "FACT" if form in ("fact", "yes or no") else "CONCEPT"
    intent = "COMPARISON" if compares or _COMPARISON.search(question) else intent
    k = settings.specific_k if form in ("fact", "yes or no") else settings.general_k
    k, weights = (k, WEIGHTS[intent]) if settings.intent_routing else (settings.specific_k, Weights(0.5, 0.5))
    return Route(intent, form, k, weights, question, topic, whole_number(page[1] or "1") if page else None)


def is_open(question: str) -> bool:
    """The rules know English questions, and take whatever they do not know for one of fact."""
    if not is_english(question):
        return True
    cues = _OVERVIEW, _COMPARISON, _EXPLANATION, _PAGE
    is_known = QUESTION.match(_tidied(question)) or any(cue.search(question) for cue in cues) or parse_tally(question)
    return not is_known and len(question.split()) > 3


def reclassified(chosen: Route, kind: str, settings: Settings) -> Route:
    """With a language model's word for what is asked."""
    if kind not in ("explanation", "comparison", "summary") or not settings.intent_routing:
        return chosen
    intent: Intent = "COMPARISON" if kind == "comparison" else "CONCEPT"
    form: Form = "summary" if kind == "summary" else "explanation"
    return chosen._replace(intent=intent, form=form, k=settings.general_k, weights=WEIGHTS[intent])


def _tidied(asked: str) -> str:
    question = _THE_DOCUMENT.sub("", _POLITE.sub("", _INSTRUCTION.sub("", asked))).strip(" ,") or asked
    return question.lower() if question.isupper() and " " in question else question


def _form(question: str, topic: str, names_page: bool) -> Form:
    is_general = _OVERVIEW.search(question)
    if set(keywords(topic)) <= _NO_TOPIC and (
        is_general or names_page or re.search(r"(?i)\b(?:this|about|compare|difference)\b", question)
    ):
        return "summary" if not re.match(r"(?i)wh(?:o|en|ere|y)\b", question) else "fact"
    if is_general or re.match(r"(?i)compare|contrast|what.* differences? between", question):
        return "overview"
    if _EXPLANATION.search(question):
        return "explanation"
    return "yes or no" if _YES_OR_NO.match(question) and " or " not in question else "fact"
