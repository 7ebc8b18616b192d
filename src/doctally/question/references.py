"""What the questions across documents share. In their text, ‹0›, ‹1› … stand for the documents that they speak of."""

import re

from doctally.question.filler import without_filler
from doctally.question.grammar import AUXILIARIES
from doctally.text.lexicon import OPENERS

DOCUMENT = r"‹(\d+)›"
_LEAD_IN = r"\b(?:between|from|to|in|into|of|on|at|for|since|across|with|and|than|against|versus|vs\.?|compared) "
_REFERENCE = re.compile(rf"(?i)(?:{_LEAD_IN})*{DOCUMENT}(?:['’]s)?")
_SAYING_NOTHING = re.compile(
    rf"""(?ix) \b(?: how(?:\ many|\ much|\ often)? | (?:the\ )?number\ of | wh(?:at|o)(?:['’]?s)? | which | whose
    | list | show | give | tell | count | find | highlight | summari[sz]e | summary | overview | rundown | describe
    | explain | me | (?-i:us) | we | {"|".join(sorted(AUXILIARIES - {"may"}))} | been | got | gets? | made | there
    | any(?:thing|one|body)? | everything | all | both | else | exactly | main | key | major | different | distinct
    | ever | now | their | its | (?:of\ )?(?:them|those|these) | ones? )\b(?!['’])"""
)
_SMALL_WORD = r"(?:the|an?|of|and|or|but|to|about|for|in|on|at|by|from|with|that|,)"
_LOOSE_ENDS = re.compile(
    rf"(?i)^(?:(?:the|an?|of|and|or|to|about|for|in|on|that|,)(?: |$))+|(?:(?:^| ){_SMALL_WORD})+$"
)
_OPENER = re.compile(rf"(?i)^(?:(?:{OPENERS}|now|but|what about|how about)\b[ ,]*)+")
# A question of these kinds is about what a document says, whatever other words it has.
_OF_ANOTHER_KIND = re.compile(
    r"(?i)^(?:when|why|where|how (?:do I|to|long))\b|(?:\band|[?,;]) (?:who|when|why|where|how)\b"
    r"|\b(?:can|could|should|must|(?-i:may)|will|would|if)\b"
)


def tidied(text: str) -> str | None:
    """Return the text without filler, or None where it cannot be a question across documents."""
    plain = _OPENER.sub("", without_filler(text)).strip(" ?.!")
    return None if _OF_ANOTHER_KIND.search(plain) else plain


def telling_words(text: str) -> str:
    """Return only the words that name the items and their conditions."""
    return _LOOSE_ENDS.sub("", " ".join(_SAYING_NOTHING.sub(" ", _REFERENCE.sub(" ", text)).split())).strip(" ,:")


def points_back(text: str) -> bool:
    return bool(re.search(r"(?i)\bof (?:them|those|these)\b|^(?:only|just)\b", text))
