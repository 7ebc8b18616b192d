"""The words that change nothing in a question: "please", "in total", "anywhere in this PDF"."""

import re

from doctally.question.grammar import AUXILIARIES, PREPOSITIONS
from doctally.text.lexicon import REQUESTS
from doctally.text.words import keywords

_QUOTED = r"""(?P<quoted>["“][^"“”]*["”])"""
# No noun follows, as one does in "in total revenue" and "in the file format".
_ALONE = rf"(?=\s*(?:[,;?!]|\.?$|\. )| (?:{'|'.join(AUXILIARIES | PREPOSITIONS)}|that|which|who|and|please)\b)"
_FILE = r"(?:whole |entire )?(?:document|doc|file|pdf|text)s?\b(?!['’]|\.\w)"
_POLITE = re.compile(
    rf"""(?ix) ^(?:(?:{REQUESTS.replace(" ", "[ ]")}|kindly|do\ you\ know|tell\ me(?!\ (?:more\ )?about)
    | i(?:\ want|\ need|\ would\ like|['’]d\ like)\ to\ know)\b[,:]?\ )+
    | (?:,?\ please|(?:,|(?<=[?.]))\ thank(?:s|\ you))(?=\W*$)"""
)
_EVERYWHERE = re.compile(
    rf"""(?ix) {_QUOTED}
    | ^(?:according(?:\ to)?|based\ on|in|from)\ (?:the|this|these)\ {_FILE},?\ (?!\w+,)
    | ,?\ (?:anywhere\ )?(?:in\ here\b | (?:according(?:\ to)?|in|from|within|throughout)\ this\ {_FILE})
    | ,?\ (?:anywhere\ )?(?:according(?:\ to)?|in|within|throughout)\ (?:the|these)\ {_FILE}(?-x:{_ALONE})
    | (?:(?<=mentioned)|(?<=named)|(?<=listed)|(?<=there))\ anywhere(?=\W*$)"""
)
_ALTOGETHER = r"(?:in total|altogether|all together|in all|all told)"
_IN_TOTAL = re.compile(rf"(?i){_QUOTED}|^{_ALTOGETHER}, |,? {_ALTOGETHER}{_ALONE}")
# Here "in total" is what asks for a sum.
_OF_AN_AMOUNT = re.compile(
    r"(?i)\bhow (?!many|often)|^what(?:['’]s| is| was| did| does| do| will)\b(?!.*\b(?:number of|the total)\b)"
)
_BARE_VERB = re.compile(r"(?i)^((?:how many|what|which) (?!is|are).* (?:is|are))(?=\W*$)")


def without_filler(question: str) -> str:
    """Return the question without filler.

    Quotations stay whole, and so does a question that is nothing but filler, such as "What is in this document?".
    """
    asked = question.strip()
    plain = _POLITE.sub("", _EVERYWHERE.sub(r"\g<quoted>", _POLITE.sub("", asked)))
    if not _OF_AN_AMOUNT.search(plain):
        plain = _POLITE.sub("", _IN_TOTAL.sub(r"\g<quoted>", plain))
    if not keywords(plain):
        return _POLITE.sub("", asked)
    return plain if plain == asked else _BARE_VERB.sub(r"\1 there", plain)
