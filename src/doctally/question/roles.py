"""The words of a question, each with the part that it plays."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from doctally.indexing.places import is_place
from doctally.text.terms import DOCUMENT_NOUNS, STATE_TERMS, is_plural, terms
from doctally.text.words import STOP_WORDS

Role = Literal[
    "head",  # how many open RISKS
    "modifier",  # how many OPEN risks
    "verb",  # which risks THREATEN the launch
    "state",  # which risks are OPEN
    "content",  # which risks mention FLOODS
    "section",  # which risks are under OPERATIONS
    "place",  # which risks are in the REGISTER
    "value",  # which risks are in LEEDS
    "owner",  # how many risks does the BOARD see
    "document",  # how many risks are in this REPORT
    "light",  # how many risks are LISTED
]
PREDICATES = ("content", "state", "verb", "value")  # words in these roles are likely meant as a condition
Form = Literal["quoted", "name", "status", "plain"]


class Word(NamedTuple):
    text: str
    term: str
    role: Role
    form: Form
    negated: bool
    joint: str  # "and" or "or" where one stands before it; "" inside a phrase; otherwise " "

    @property
    def exact(self) -> bool:
        """Whether the word is a name, a status or a quotation, which a condition must match exactly."""
        return self.form != "plain"

    @property
    def idle(self) -> bool:
        """Whether the word asks for nothing, though it may happen to name a column or a title."""
        return self.role in ("light", "document")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_CONTENT_MARKS = _set("""mention mentions mentioning contain contains containing involve involves involving include
    includes about regarding concerning concern cover covers covering use uses using with have has having tagged
    marked flagged rated labelled labeled called titled related relate refer refers deal deals discuss address
    whose""")
_LIGHT = _CONTENT_MARKS | _set("""listed mentioned named described featured included shown given defined identified
    covered documented recorded logged found filed presented provided offered appear appears total altogether overall
    combined together both different distinct unique separate main major principal numbered lettered every each
    already still currently exactly individual get got come comes fall falls make makes made up out word words
    everything anything document documents pdf pdfs files text library under within across during according either
    only just name names title titles full complete whole entire describe identify show say list lists set sets
    kinds types sorts kind type sort must may shall need needs whether used based""")
_AUXILIARIES = _set("does do did can could will would should must may")
_BE = _set("is are was were be been")
_PREPOSITIONS = _set("in on at for of from by to within during across into as")
_DETERMINERS = _set("the his her their its our my your")
_NEGATION = _set("not no without except excluding non never outside besides n't")
_TOKEN = re.compile(
    r"""["“]([^"“”]+)["”]|n['’]t\b|[^\W_]+?(?=n['’]t\b)|N/A|[^\W_]+(?:\.\d+)*(?:['’]s?\B|['’]s)?|[,;(?]"""
)
_NEGATING = re.compile(
    r"(?i)\b(?:not counting|not including|leave out|leaving out|other than|apart from|aside from|excluded?)\b"
)
_UNTICKED = re.compile(r"(?i)\bun(ticked|checked|selected)\b")
_STATE = re.compile(r"(?i)\b(in progress|on hold|under way|behind schedule|called off)\b")
_NOUN_ENDING = re.compile(r"(?i)(?:al|plan|[^s]s)$")  # "proposal" has the stem of "proposed", and is no status
_POSSESSIVE = re.compile(r"['’]s?$")


class _Token(NamedTuple):
    text: str
    quoted: bool
    start: int
    end: int

    @property
    def key(self) -> str:
        """The word in lower case, to look it up among function words. It is "" for a name, such as "IT" or "Main"."""
        lower = self.text.lower().replace("’", "'")
        is_stop_word = self.text.istitle() and lower in STOP_WORDS - {"a"}
        return lower if not self.quoted and (is_stop_word or not self.text[0].isupper()) else ""

    @property
    def is_functional(self) -> bool:
        return self.key in STOP_WORDS or self.key in _NEGATION or self.text in ",;(?"


def read_words(text: str) -> tuple[str, list[Word]]:
    """The noun phrase that the text opens with, as typed, and all of its words."""
    text = text.lower() if text.isupper() else text
    text = _STATE.sub(r'"\1"', _NEGATING.sub("not", _UNTICKED.sub(r"not \1", text)))
    tokens = [_Token(found[1] or found[0], bool(found[1]), *found.span()) for found in _TOKEN.finditer(text)]
    noun = _noun_phrase(tokens)
    typed = text[tokens[noun[0]].start : tokens[noun[-1]].end] if noun else ""
    return typed, list(_words(_with_plain_alternatives(tokens), _roles(tokens, noun)))


def alternatives_at(words: Sequence[Word], index: int) -> list[range]:
    """The phrases that "or" joins, where this word is in one of them."""
    starts = [at for at, word in enumerate(words) if not at or word.joint or word.role != words[at - 1].role]
    groups: list[list[range]] = []
    for phrase in map(range, starts, [*starts[1:], len(words)]):
        if groups and words[phrase.start].joint == "or":
            groups[-1].append(phrase)
        else:
            groups.append([phrase])
    return next((group for group in groups if group[1:] and group[0].start <= index < group[-1].stop), [])


def _with_plain_alternatives(tokens: Sequence[_Token]) -> list[_Token]:
    """Rewrite "Leeds, York or Hull" as "Leeds or York or Hull". Between places, "and" means "or" too."""
    shape, plain = "".join(map(_shape_of, tokens)), list(tokens)
    for found in re.finditer(r"N+(?:,N+)*,?([&|])N+", shape):
        names = [tokens[slice(*name.span())] for name in re.compile("N+").finditer(shape, *found.span())]
        are_places = all(is_place(" ".join(token.text for token in name)) for name in names)
        if found[1] == "|" or (are_places and all(token.key != "both" for token in tokens)):
            for at in (at for at in range(*found.span()) if shape[at] != "N"):
                plain[at] = tokens[at]._replace(text="or")
    return plain


def _shape_of(token: _Token) -> str:
    """Return "N" for a word of a name, a status or a quotation, and a sign for any other."""
    if token.is_functional:
        return {",": ",", "and": "&", "or": "|"}.get(token.key, ".")
    return "." if _form(token, "".join(terms(token.text))) == "plain" else "N"


def _noun_phrase(tokens: Sequence[_Token]) -> range:
    """Return the opening noun phrase, up to its plural: "past projects" of "the firm's past projects use steel"."""
    start = 0
    while start < len(tokens) and _is_lead_in(tokens, start):
        start += 1
    end = start
    while end < len(tokens):
        token = tokens[end]
        if _POSSESSIVE.search(token.text) and not token.quoted:
            start = end = end + 1
            continue
        if token.key in ("and", "or") and end > start:
            if is_plural(tokens[end - 1].text) and not _plural_follows(tokens, end + 1, 1):
                break
        elif token.is_functional and token.key != "non":
            break
        elif end > start and is_plural(tokens[end - 1].text):
            reach = 2 if tokens[end - 1].text[0].isupper() else 1
            if token.key in _LIGHT or not _plural_follows(tokens, end, reach):
                break
        elif end > start and (token.key in _LIGHT or token.key.endswith("ed")) and not _plural_follows(tokens, end, 3):
            break
        end += 1
    return range(start, end - (end > start and tokens[end - 1].key in ("and", "or")))


def _is_lead_in(tokens: Sequence[_Token], index: int) -> bool:
    """Whether the token only leads up to the noun, as in "all of the", "kinds of" and "the names of"."""
    key, following = tokens[index].key, "".join(token.key for token in tokens[index + 1 : index + 2])
    if key in _AUXILIARIES | _BE or key in ("have", "has", "what", "in", "on", "for"):
        return False  # the noun is left out: "how many have signed"
    opener = key in ("every", "each", "different", "distinct", "unique", "separate", "individual", "total")
    return key in STOP_WORDS or opener or (key in _LIGHT and following == "of")


def _plural_follows(tokens: Sequence[_Token], index: int, reach: int) -> bool:
    for token in tokens[index : index + reach]:
        if token.is_functional:
            return False
        if is_plural(token.text):
            return True
    return False


def _roles(tokens: Sequence[_Token], noun: range) -> list[Role]:
    roles: list[Role] = []
    coming: Role = "owner"
    for index, token in enumerate(tokens):
        key, following = token.key, tokens[index + 1] if index + 1 < len(tokens) else None
        ends_phrase = following is None or following.is_functional
        role = coming
        if index in noun:
            is_head = index == noun[-1] or (ends_phrase and is_plural(token.text))
            role, coming = "head" if is_head else "light" if key in _LIGHT else "modifier", "verb"
        elif key in _LIGHT or token.is_functional:
            inverted = key in ("has", "have") and index == noun.stop and following and following.key == "the"
            role, coming = "light", "owner" if inverted or index < noun.start else _role_after(key, coming)
        elif coming == "verb" or (key and [coming] == roles[-1:] == ["owner"] and _ends_clause(following)):
            role, coming = "verb" if key else "value", "value"
        elif coming in ("place", "owner") and key and set(terms(key)) & DOCUMENT_NOUNS:
            is_last = ends_phrase or (coming == "owner" and following and following.key in _LIGHT)
            role = "document" if is_last else role
        roles.append(role)
    return roles


def _ends_clause(following: _Token | None) -> bool:
    """The last word of "does the board see" is its verb, and that of "does the town board have" is none."""
    return following is None or (following.is_functional and following.key not in ("have", "do", "be"))


def _role_after(key: str, current: Role) -> Role:
    """What a function word makes of the words after it."""
    if key in ("this", "these"):
        return "document"
    if key in _DETERMINERS:
        return "place" if current == "value" else current
    if key in _CONTENT_MARKS:
        return "content"
    if key in _AUXILIARIES:
        return "owner"
    if key in _BE:
        return "state"
    if key in ("i", "we", "you", "he", "she", "they", "it", "that", "which", "who"):
        return "verb"
    if key == "under":
        return "section"
    return "value" if key in _PREPOSITIONS or (key in _NEGATION and current == "verb") else current


def _words(tokens: Sequence[_Token], roles: Sequence[Role]) -> Iterator[Word]:
    negated, joint = False, " "
    for token, role in zip(tokens, roles):
        its_terms = [] if token.is_functional else terms(f"x {token.text}")[1:]  # after a word, "A" is a name
        if token.key in _NEGATION:
            negated, joint = True, joint or " "
        elif not its_terms:
            inside_phrase = token.key in ("of", "the")
            joint = token.key if token.key in ("and", "or") else joint or ("" if inside_phrase else " ")
            negated = negated and token.key not in ("and", "but", ",", "that", "which")
        for term in its_terms:
            yield Word(token.text, term, role, _form(token, term), negated, joint)
            joint = joint or " " if role == "light" else ""
        negated = negated and role != "modifier"  # "non-profit partners" are partners


def _form(token: _Token, term: str) -> Form:
    if term in STATE_TERMS and not _NOUN_ENDING.search(token.text):
        return "status"
    return "quoted" if token.quoted else "plain" if token.text.islower() and token.text[0].isalpha() else "name"
