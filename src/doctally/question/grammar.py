"""Just enough grammar to take an English question apart, and to put it together again."""

import re
from typing import TYPE_CHECKING

from doctally.text.dates import find_dates
from doctally.text.words import keywords

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

MAX_PARTS = 10  # into which one question is taken
WH = r"wh(?:at|o|om|ose|en|ere|ich|y)|how"
BE = {"is", "are", "was", "were", "'s", "’s"}
AUXILIARIES = BE | {"do", "does", "did", "has", "have", "had", "can", "could", "will", "would", "should", "must", "may"}
AUXILIARY = "|".join(sorted(AUXILIARIES))  # for patterns
PREPOSITIONS = {"of", "for", "in", "on", "at", "to", "from", "with", "by", "during", "under", "about", "behind"}
CHANGE = "grow|growth|increase|decrease|rise|fall|drop|decline|change"
PERSONAL = {"he", "she", "him", "his", "her"}
PRONOUNS = {"it", "its", "they", "them", "their", *PERSONAL}
QUESTION = re.compile(
    rf"(?i)(?:(?:{'|'.join(PREPOSITIONS)}) )?(?:{WH})\b|(?:{'|'.join(AUXILIARIES - {'may'})}|list|name|tell|give|show"
    r"|count|describe|explain|compare|summari[sz]e) "
)
# What one asks of a thing, rather than the thing.
_ATTRIBUTES = set(
    keywords("""budget cost price fee rate total amount value deadline date time timeline duration location venue
        address email phone number website status owner lead leader objective goal purpose title name role size
        speaker author month day year birthday salary range limit
        period allowance weight height sales income revenue profit score""")
)
_ANYTHING = re.compile(r"(.*?) (?:(?:any|some)(?:one|body|thing)(?P<else> else)?(?P<after>.*)|any(?P<what> .+))")
_OF_SOMETHING = re.compile(r"(?i)^(?:the|an?) (?:[\w/-]+ ){1,3}?(?:of|for|at|in|on) (?=\S)")


def is_attribute(phrase: str) -> bool:
    return phrase.islower() and bool(_ATTRIBUTES.intersection(keywords(phrase)[-1:]))


def singular(phrase: str) -> str:
    """Return "budget" for "budgets". Anything but an attribute's plain plural, such as "net sales", is kept."""
    return (
        phrase.removesuffix("s")
        if is_attribute(phrase) and not phrase.endswith(("ss", "us", "ies", "sales"))
        else phrase
    )


def after_wh(question: "Doc") -> int:
    """The position of the token after "who", "which old port" or "how many days"; 0 where there is no such phrase."""
    start = next((token.i for token in question[:2] if re.fullmatch(WH, token.lower_)), None)
    if start is None:
        return 0
    if question[start].lower_ not in ("what", "which", "whose", "how"):
        return start + 1
    following = question[start + 1 :]
    verbs = (t.i for t in following if t.lower_ in AUXILIARIES or t.tag_ in ("VBZ", "VBD", "VBP") or t.is_punct)
    return next(verbs, min(start + 2, len(question)))


def asked_noun(question: "Doc") -> str:
    """Return the noun that is asked for: "port" for "Which old port is closed?"."""
    phrase = question[: after_wh(question)]
    return phrase[-1].lower_ if len(phrase) > 1 and phrase[-2].lower_ not in ("how", *PREPOSITIONS) else ""


def subject_of(question: "Doc") -> str:
    """What the question is about: "the bridge" of "What is the cost of the bridge?" or "Who built the bridge?"."""
    tokens = [token for token in question[after_wh(question) :] if token.text not in ("?", ".")]
    opening = tokens[0].lower_ if tokens else ""
    if opening in AUXILIARIES - BE and (verb := _main_verb(tokens[1:])):
        doer, deed = tokens[1 : tokens.index(verb)], tokens[tokens.index(verb) + 1 :]
        # In "When did Alex work at Sweco?" the news is at the end.
        is_placed = len(doer) == 1 and len(deed) > 1 and deed[0].lower_ in ("on", "at") and not deed[-1].like_num
        tokens = deed if doer[0].pos_ == "PRON" or is_placed else doer
    elif opening not in AUXILIARIES:
        tokens = tokens[1:]  # the verb of "who built"
    elif not after_wh(question):
        tokens = list(next(question.noun_chunks, tokens))
    while tokens and _is_filler(tokens[0], tokens[1:2]):
        tokens = tokens[1:]
    while len(tokens) > 1 and (tokens[-1].lower_ in PREPOSITIONS or _is_predicate(tokens[-1])):
        tokens = tokens[:-1]
    if not tokens or tokens[0].lower_ in PRONOUNS or tokens[0].pos_ == "PRON":
        return ""
    subject = _without_date(question[tokens[0].i : tokens[-1].i + 1].text)
    if (owned := re.fullmatch(r"(.+?)['’]s? (.+)", subject)) and is_attribute(owned[2]):
        return owned[1]
    return _OF_SOMETHING.sub("", subject) if opening in BE and question[0].lower_ in ("what", "who") else subject


def asking_instead(wh: str, question: "Doc", answer: str) -> str:
    """Ask the last question again with another question word.

    After "Who founded it?" was answered with "Ada", "when" gives "When did Ada found it?".
    """
    rest = question[after_wh(question) :]
    if not len(rest):
        return f"{wh}?"
    verb, others = rest[0], rest.text[len(rest[0]) :].rstrip("?. ")
    if re.match("Wh(?:o|at|ich)$", wh) and (anything := _ANYTHING.fullmatch(others)):
        return f"{wh}{anything['what'] or anything['else'] or ''} {verb.lower_}{anything[1]}{anything['after'] or ''}?"
    if verb.lower_ in AUXILIARIES or not after_wh(question):
        return f"{wh} {verb.lower_}{others}?"
    if not answer and verb.lower_.endswith("ed") and question[0].lower_ == "who":
        return f"{wh} was{others} {verb.lower_}?"
    doer = answer if answer and question[0].lower_ != "what" else "it"
    return f"{wh} {'did' if verb.tag_ == 'VBD' else 'does'} {doer} {verb.lemma_}{others}?"


def _main_verb(tokens: "list[Token]") -> "Token | None":
    """Return the verb. The tagger takes "cost" and "start" for nouns, so the last word stands in where it has none."""
    plain = [token for token in tokens[1:] if token.is_lower and token.lower_ not in PREPOSITIONS]
    return next((token for token in plain if token.tag_ in ("VB", "VBP")), plain[-1] if plain else None)


def _is_filler(token: "Token", following: "list[Token]") -> bool:
    leads_on = bool(following) and following[0].lower_ in PREPOSITIONS | {"the", "a", "an"}
    is_predicate = token.is_lower and token.pos_ in ("VERB", "ADJ", "ADV") and leads_on
    return token.lower_ in AUXILIARIES | PREPOSITIONS | {"me", "there"} or is_predicate


def _is_predicate(token: "Token") -> bool:
    return token.is_lower and (token.tag_ in ("VBN", "VBD", "JJ", "RB") or token.lower_ in ("being", "due"))


def _without_date(subject: str) -> str:
    found = re.search(r" (?:in|on|at|for|as of) ([^,]+)$", subject)
    is_date = found and (any(find_dates(found[1])) or re.fullmatch(r"(?:FY ?)?\d{4}", found[1]))
    return subject[: found.start()] if found and is_date else subject
