"""Make a follow-up stand alone by rules, from the last turn alone."""

import re
from typing import TYPE_CHECKING, NamedTuple

from doctally.answer import Answer
from doctally.lookup import KeywordSearch, section_of
from doctally.models.loading import Models
from doctally.question import (
    PERSONAL,
    PREPOSITIONS,
    PRONOUNS,
    QUESTION,
    WH,
    asked_noun,
    asking_instead,
    is_attribute,
    naming_the_items,
    parse,
    subject_of,
    with_new_part,
)
from doctally.store.corpus import Corpus
from doctally.text.lexicon import FILE_WORDS, OPENERS, ORDINALS, YEAR
from doctally.text.terms import DOCUMENT_NOUNS, edge_of, is_plural
from doctally.text.words import capitalised, is_english, keywords, words

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

MAX_REFERENT_WORDS = 8  # a longer answer is no name for anything
MAX_NEW_WORDS = 4  # a question with more has a topic of its own
_OPENER = re.compile(rf"(?i)^(?:(?:{OPENERS})\b[ ,]*)*(?:(?:(?:what|how) about|(?:(?:no|sorry)\W+)*i meant?)\s+)?")
_BARE = re.compile(rf"(?i)(?:\w+ )??(?:{WH})(?: (?:much|many|long|often|one|time|year|date|not|exactly))?")
_PLACES = {"former": 0, "latter": -1, "last": -1} | {word: place for place, word in enumerate(ORDINALS)}
_ORDINAL = re.compile(rf"(?i)\bthe ({'|'.join(_PLACES)})\b(?: (\w+))?")
_RELATIVE_YEAR = re.compile(
    r"\b((?:in|for|of|during) )?"
    r"(?:(?:that|the (?:same|previous|prior|next|following)) year|the year (?:before|after))\b"
)
_NEXT = re.compile(r"(?<!\bis)(?<!\bthe) (?:next|afterwards|after that)\W*$")
_DUMMY_IT = re.compile(r"(?i)\bit (?:takes?|costs?) to \w|\b(?:is|was) it \w+ (?:to|that) \w+ \w|\bit possible\b")
_THE_FILE = DOCUMENT_NOUNS | set(keywords(f"{FILE_WORDS} text page year month week study work"))


class Earlier(NamedTuple):
    """All that is taken from the last turn."""

    question: "Doc"
    subject: str
    answer: str  # where it is short
    items: list[str]  # where it is a list
    things: str  # what they are: "the projects whose status is Red"


def standalone(question: str, before: str, previous: Answer, things: str, corpus: Corpus, models: Models) -> str:
    """Rewrite a follow-up so that it needs no context. A question that needs none comes back unchanged.

    `before` is the previous question, and `things` says in words what its plan took, where it had one.
    """
    question = _with_year(question, f"{before} {previous.extract}")
    rest = _OPENER.sub("", question)
    is_continued, part = rest != question, rest.rstrip("?. ")
    if not part or not is_english(question):
        return question if part else before  # "and in b.pdf?" changes only the file
    earlier = _earlier(models.nlp(before), previous, things)
    if earlier.things and (named := naming_the_items(question, earlier.things)):
        return capitalised(named)
    if _BARE.fullmatch(part):
        return asking_instead(part.capitalize().removesuffix(" one"), earlier.question, earlier.answer)
    if len(earlier.items) == 2 and re.fullmatch(r"(?i)which(?: one)? (?:is|has|costs) (?:\w+ ){0,2}\w+", part):
        return f"{part}, {' or '.join(earlier.items)}?"
    is_question = bool(QUESTION.match(rest) or re.search(rf"(?i)\b(?:{WH})\b", rest))
    if (item := _nth_item(part, earlier)) and not is_question and re.fullmatch(_ORDINAL, part):
        return f"Tell me about {item[1]}" if earlier.items else with_new_part(before, item[1], models)
    resolved = rest.replace(*item, 1) if item else _resolved(models.nlp(rest), earlier)
    if resolved:
        return resolved if is_question else f"What is {resolved.rstrip('?. ')}?"
    if not is_question and (is_continued or part.split()[0].lower() in PREPOSITIONS):
        return with_new_part(before, part, models)
    may_lean = earlier.subject and "parts" not in previous.trace and re.match(rf"(?i)(?:{WH})\b", rest)
    if may_lean and _leans_on(earlier.subject, rest, is_continued, corpus):
        return f"{part} for {earlier.subject}?"
    return question


def _with_year(question: str, before: str) -> str:
    """Replace "that year" and "the year before" with the years that they mean."""
    years = re.findall(rf"\b{YEAR}\b", before)

    def year(found: re.Match[str]) -> str:
        shift = 0
        if re.search("previous|prior|before", found[0]):
            shift = -1
        elif re.search("next|following|after", found[0]):
            shift = 1
        return f"{found[1] or 'in '}{int(years[0]) + shift}"

    return _RELATIVE_YEAR.sub(year, question) if years and not re.search(YEAR, question) else question


def _earlier(question: "Doc", previous: Answer, things: str) -> Earlier:
    extract = previous.extract
    listed = [name.strip() for name in re.split(r"[,;](?: and)? | and ", extract)]
    items = [item.name for item in previous.items] or previous.trace.get("sides") or (listed if len(listed) > 1 else [])
    short = extract if len(extract.split()) <= MAX_REFERENT_WORDS else ""
    answer = items[0] if len(items) == 1 else re.split(r";| \(", short)[0].strip('."“”')
    subject = subject_of(question)
    if not things and (items or previous.trace.get("lists_a_set")) and (tally := parse(question.text).tally):
        things = f"the {tally.noun}" if not tally.telling and not tally.comparisons else ""
    return Earlier(question, subject, answer, items, things or subject * bool(previous.trace.get("lists_a_set")))


def _nth_item(question: str, earlier: Earlier) -> tuple[str, str] | None:
    """Return a phrase such as "the second one", and the item that it means."""
    found = _ORDINAL.search(question)
    if not found:
        return None
    place, noun = _PLACES[found[1].lower()], keywords(found[2] or "")
    is_item = set(noun) <= {*keywords("one kind item"), *keywords(earlier.question.text)}
    phrase = found[0] if noun and is_item else question[found.start() : found.end(1)]
    if is_item or found[1].lower() in ("former", "latter"):
        return (phrase, earlier.items[place]) if max(place, 0) < len(earlier.items) else None
    return None


def _resolved(question: "Doc", earlier: Earlier) -> str | None:
    """Return the question with its pronoun, or a phrase such as "that talk", replaced by what it stands for."""
    if pronoun := _loose_pronoun(question):
        referent = _referent(pronoun.lower_, earlier)
        return _replaced(pronoun, referent) if referent and not _means_anyone(pronoun, referent, earlier) else None
    if (later := _NEXT.search(question.text)) and earlier.subject:
        return f"{question.text[: later.start()]} after {earlier.subject}?"
    for token in question[:-1] if question[-1].is_punct else question:
        noun = next((after for after in question[token.i + 1 : token.i + 2] if after.pos_ in ("NOUN", "NUM")), None)
        if token.lower_ == "those" and noun and not {"NNS", "CD"} & {one.tag_ for one in question[noun.i :][:3]}:
            noun = None  # the verb of "what do those cost?"
        if _points_back(token, noun, earlier):
            alone = "those" if token.lower_ == "those" else "that"
            is_named = noun and set(keywords(noun.text)) & set(keywords(earlier.subject))
            referent = earlier.subject if is_named else _referent(noun.lower_ if noun else alone, earlier)
            start, last = token.nbor(-1) if token.lower_ == "same" else token, noun or token
            return question.text[: start.idx] + referent + question.text[last.idx + len(last) :] if referent else None
    return None


def _means_anyone(pronoun: "Token", referent: str, earlier: Earlier) -> bool:
    """The "they" of "Why do they prefer fixed prices?" are the authors, whatever was asked before."""
    if pronoun.lower_ != "they" or referent in (earlier.things, earlier.answer):
        return False
    is_one_thing = referent.islower() and not is_plural(referent)
    asked = set(keywords(pronoun.doc.text)) - set(keywords(earlier.question.text))
    return len(asked) > MAX_NEW_WORDS or (is_one_thing and (is_attribute(referent) or len(asked) > 2))


def _points_back(token: "Token", noun: "Token | None", earlier: Earlier) -> bool:
    """Whether the word points to the last turn, unlike those in "the risk that it rains" and "what is this about"."""
    before = token.nbor(-1) if token.i else token
    terms = set(keywords(noun.text)) if noun else set()
    was_named = bool(terms) and terms <= {"one", *keywords(earlier.question.text)}
    if token.lower_ in ("this", "these") or (before.lower_, token.lower_) == ("the", "same"):
        return was_named and not terms <= _THE_FILE
    is_relative = token.tag_ in ("IN", "WDT") or (before is not token and before.pos_ in ("NOUN", "PROPN"))
    return token.lower_ in ("that", "those") and not is_relative


def _referent(word: str, earlier: Earlier) -> str:
    """A pronoun stands for the answer where the last question asked for such a thing, and else for its subject."""
    wh = next((token.lower_ for token in earlier.question if re.fullmatch(WH, token.lower_)), "")
    noun = asked_noun(earlier.question)
    is_name = bool(re.search(r"[A-Z]", earlier.answer)) and not re.search(r"\d{4}|\d:", earlier.answer)
    if word in PERSONAL:
        was_named = re.fullmatch(r"(?i)who (?:is|was) (?-i:(?:[A-Z]\S* ?)+)", earlier.question.text)
        if wh == "who" and is_name and not was_named:
            return earlier.answer
        people = [entity.text for entity in earlier.question.ents if entity.label_ == "PERSON"]
        if people:
            return re.sub(r"['’]s$", "", people[0])
        return earlier.subject if wh == "who" else ""
    is_picked = wh in ("which", "what") and bool(noun) and noun not in ("time", "year", "date", "day", "kind", "type")
    is_answer = (
        is_picked or (wh == "who" and word.startswith("the") and word != "there") or (wh, word) == ("where", "there")
    )
    # After "What language is it for?", "it" is still what it was, and no language.
    is_as_before = word in ("it", "its") and any(
        token.lower_ in ("it", "its", "that") and token.dep_.startswith("nsubj") and token.tag_ != "WDT"
        for token in earlier.question
    )
    if is_answer and is_name and not is_as_before:
        return earlier.answer
    if word in ("they", "them", "their", "those") and earlier.things:
        return earlier.things
    phrases = (phrase for phrase in earlier.question.noun_chunks if phrase.root.tag_ == "NNS")
    plurals = [re.sub(r"(?i)^(?:how many|which|what)\b", "the", phrase.text) for phrase in phrases]
    if word in ("they", "them", "their") and plurals and not earlier.subject.endswith("s"):
        return plurals[-1]
    return earlier.subject or (earlier.answer if is_name and word in ("it", "that") and not is_as_before else "")


def _loose_pronoun(question: "Doc") -> "Token | None":
    """A pronoun with nothing before it in the question that it could stand for."""
    for token in question:
        if token.lower_ in {*PRONOUNS, "there"} and token.text != "IT":
            earlier = [t for t in question[: token.i] if t.pos_ in ("NOUN", "PROPN") and t.dep_.startswith("nsubj")]
            named = [t for t in earlier if t.pos_ == "PROPN" or any(child.lower_ == "the" for child in t.children)]
            if token.lower_ == "there":
                if not re.search(r"(?i)\b(?:is|are|was|were|be|been|will) there\b", question.text):
                    return token
                continue
            dummy = token.lower_ == "it" and _DUMMY_IT.search(question.text) and " due to " not in question.text
            is_object = token.i > 0 and token.nbor(-1).lower_ in PREPOSITIONS  # "what does the knob do in it"
            return None if dummy or (named and not is_object) else token
    return None


def _replaced(pronoun: "Token", referent: str) -> str:
    doc = pronoun.doc
    before = doc.text[: pronoun.idx]
    if pronoun.tag_ != "PRP$":
        referent = f"at {referent}" if pronoun.lower_ == "there" else referent
        return before + referent + doc.text[pronoun.idx + len(pronoun) :]
    end = pronoun.head.i + 1 if pronoun.head.i > pronoun.i else min(pronoun.i + 2, len(doc))
    owned = doc[pronoun.i + 1 : end]
    return f"{before}the {owned.text} of {referent}{doc.text[owned.end_char :]}"


def _leans_on(subject: str, question: str, is_continued: bool, corpus: Corpus) -> bool:
    """Whether "Who is the speaker?" still means the last subject: it names nothing, and could mean several things."""
    asked, about = set(keywords(question)), set(keywords(subject))
    if re.search(r"(?<=.)[A-Z\d]", question.replace(" I ", " ")) or asked & _THE_FILE or len(asked) > 3:
        return False
    if len(asked) <= 1 and (is_continued or is_attribute(question.lower())):
        return True
    if parse(question).tally or not asked or 2 * len(asked & about) >= len(about):
        return False
    index = KeywordSearch(corpus)
    held = {term for term in asked if index.holders(term)}
    if not held:
        # Anything may have a "start date", while "the membership fee" says what it is the fee of.
        return all(is_attribute(word) or edge_of(word) for word in words(question) if keywords(word))
    holders = [
        {
            *keywords(corpus.blocks(chunk.document)[sentence.block].text),
            *keywords(section_of(corpus.blocks(chunk.document), sentence.block)),
        }
        for chunk in corpus.chunks(index.holding_all(held)).values()
        for sentence in chunk.sentences
        if held <= set(keywords(sentence.text))
    ]
    # The subject has such a thing, in a block or section of its own, and so has something else.
    return len({2 * len(about & around) > len(about) for around in holders}) == 2 and not is_attribute(subject)
