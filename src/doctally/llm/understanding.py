"""The model's help in understanding a question. Each function gives None where the rules have to do."""

import re
from collections.abc import Sequence

from doctally.answer import Answer
from doctally.events import Event
from doctally.llm import prompts
from doctally.llm.assistant import Assistant
from doctally.llm.budget import batches, shortened
from doctally.llm.marks import text_among
from doctally.llm.sources import as_passages, source_of
from doctally.lookup import Passage
from doctally.question import MAX_PARTS, WH, Question
from doctally.store.corpus import Corpus
from doctally.text.words import FOREIGN_WORDS, is_english, keywords, stem, words

TURNS_SEEN = 3
TURN_TOKENS = 150  # of an earlier question, and of its answer
_JOINS = re.compile(r"(?i)\b(?:and|also|plus|as well as|und|et|y|e|en)\b|[;?？]\s*\w")
_ASKING = re.compile(rf"(?i)(?:^|\band |\? )(?:{WH})\b")
_POINTING = {*keywords("one first second third last former latter same other else ok okay"), *map(stem, FOREIGN_WORDS)}


def standalone(question: str, history: Sequence[Answer], assistant: Assistant) -> str | None:
    """The only prompt that holds any of the chat's history."""
    assistant.on_event(Event("Understanding the question"))
    turns = [
        (shortened(turn.question, TURN_TOKENS), shortened(text_among(turn, []), TURN_TOKENS))
        for turn in history[-TURNS_SEEN:]
    ]
    reply = assistant.model.decide(prompts.follow_up(question, turns), prompts.Question)
    if not reply or not re.search(r"\w", reply.question):
        return None
    asked, new = set(keywords(question)) - _POINTING, set(keywords(reply.question))
    known = set(keywords(" ".join([question, *(text for turn in turns for text in turn)])))
    keeps_the_question = _particulars(question) - _POINTING <= new and len(asked & new) >= len(asked) / 2
    invents = any(not term.isdigit() for term in _particulars(reply.question) - known)  # a year may be worked out
    asks_more = len(_ASKING.findall(reply.question)) > max(len(_ASKING.findall(question)), 1)
    lists_the_set = sum(item.name in reply.question for item in history[-1].items) > 2  # they would become filters
    if not keeps_the_question or invents or asks_more or lists_the_set:
        return None
    return " ".join(reply.question.split())


def parts_of(parsed: Question, assistant: Assistant) -> list[str] | None:
    question, tally = parsed.text, parsed.tally
    if not _JOINS.search(question) or len(words(question)) < 7 or (tally and tally.cue != "open"):
        return None
    reply = assistant.model.decide(prompts.split(question), prompts.Parts)
    parts = list(dict.fromkeys(" ".join(part.split()) for part in reply.questions)) if reply else []
    asked, theirs = set(keywords(question)), [set(keywords(part)) for part in parts]
    are_its_own = all(terms and not asked <= terms and len(terms - asked) <= 1 for terms in theirs)
    is_all = _particulars(question) <= set().union(*theirs) and len(asked.difference(*theirs)) <= 2
    return parts if 1 < len(parts) <= MAX_PARTS and are_its_own and is_all else None


def intent_of(question: str, assistant: Assistant) -> prompts.Intent | None:
    return assistant.model.decide(prompts.intent(question), prompts.Intent)


def better_search(question: str, corpus: Corpus, assistant: Assistant) -> str | None:
    """A few lines of the documents show it their language."""
    openings = [" ".join(block.text for block in corpus.blocks(n)[:8]) for n in list(corpus.documents)[:3]]
    sample = "\n".join(shortened(opening, 60) for opening in openings)
    reply = assistant.model.decide(prompts.better_search(question, sample), prompts.Question)
    is_new = reply and set(keywords(reply.question)) - set(keywords(question))
    return " ".join(reply.question.split()) if reply and is_new else None


def relevant(question: str, passages: Sequence[Passage], corpus: Corpus, assistant: Assistant) -> list[Passage] | None:
    assistant.on_event(Event("Grading the passages"))
    numbered = enumerate(as_passages(source_of(passage.chunk, corpus) for passage in passages), 1)
    kept: list[Passage] = []
    for batch in batches(numbered, lambda pair: pair[1], assistant.model.room_beside(prompts.grade(question, []))):
        reply = assistant.model.decide(prompts.grade(question, [text for _, text in batch]), prompts.Relevant)
        if not reply:
            return None
        kept += [passages[number - 1] for number, _ in batch if number in reply.relevant]
    return kept


def _particulars(question: str) -> set[str]:
    """The terms of its figures and, in English, of its names."""
    names = re.findall(r"(?<=[\w,] )[A-Z]\w+", question) if is_english(question) else []
    return set(keywords(" ".join([*names, *re.findall(r"\d[\d,.]*", question)])))
