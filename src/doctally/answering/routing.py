"""What kind of question this is, and so how widely and by which weights to search."""

import re
from typing import Literal, NamedTuple

from doctally.language import keywords
from doctally.retrieval.hybrid import Weights
from doctally.settings import Settings

Intent = Literal["FACT", "CONCEPT", "COMPARISON"]
WEIGHTS: dict[Intent, Weights] = {
    "FACT": Weights(0.8, 0.2),
    "CONCEPT": Weights(0.4, 0.6),
    "COMPARISON": Weights(0.5, 0.5),
}
_COMPARISON = re.compile(r"(?i)^(?:compare|contrast)\b|\b(?:difference between|differ from|versus|vs)\b")
_OVERVIEW = re.compile(
    r"(?i)^(?:(?:please|can you|could you)\s+)*(?:tell (?:me|us)(?: more)? about|describe|explain|summari[sz]e"
    r"|(?:give (?:me )?|what is )?(?:an? )?(?:overview|summary)(?: of)?|what do you know about)\b"
    r"|^what(?:'s| is| are) (?=.* about\W*$)|\babout\W*$"
)
_DOCUMENT_WORDS = set(keywords("document file pdf report paper text content everything briefly"))
_CONCEPT = re.compile(r"(?i)^(?:why|how (?:do|does|did|is|are|can|should|to))\b")


class Route(NamedTuple):
    intent: Intent
    k: int
    overview: bool  # several passages answer it, and no single fact does
    topic: str  # the question without "tell me about"

    @property
    def about_everything(self) -> bool:
        return self.overview and set(keywords(self.topic)) <= _DOCUMENT_WORDS


def route(question: str, settings: Settings) -> Route:
    topic = " ".join(_OVERVIEW.sub(" ", question).split()).strip("?. ")
    if _COMPARISON.search(question):
        return Route("COMPARISON", settings.general_k, True, topic)
    if _OVERVIEW.search(question):
        return Route("CONCEPT", settings.general_k, True, topic)
    if _CONCEPT.search(question):
        return Route("CONCEPT", settings.general_k, False, topic)
    return Route("FACT", settings.specific_k, False, topic)
