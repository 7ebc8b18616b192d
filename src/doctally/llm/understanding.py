"""The model's help in understanding a question. A function returns None where the rules have to do without it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from doctally.answer import Answer
from doctally.events import Event
from doctally.llm import prompts, replies
from doctally.llm.assistant import Assistant
from doctally.llm.budget import batches, shortened
from doctally.llm.marks import text_among
from doctally.llm.sources import as_passages, source_of
from doctally.lookup import Passage
from doctally.question import MAX_PARTS, WH, Form, Question, parse
from doctally.store.corpus import Corpus
from doctally.text.words import FOREIGN_WORDS, first_few, is_english, keywords, plural, stem

TURNS_SEEN = 3
TURN_TOKENS = 150  # of an earlier question, and of its answer
_ASKING = re.compile(rf"(?i)(?:^|\band |\? )(?:{WH})\b")
_POINTING = {
    *keywords("one first second third last former latter same other else ok okay no meant mean"),
    *map(stem, FOREIGN_WORDS),
}


def understood(question: str, history: Sequence[Answer], corpus: Corpus, assistant: Assistant) -> list[Question] | None:
    """Split a question into parts that each stand alone. Only this prompt holds any of the chat's history."""
    assistant.on_event(Event("Understanding the question"))
    turns = [
        (shortened(turn.question, TURN_TOKENS), shortened(text_among(turn, []), TURN_TOKENS))
        for turn in history[-TURNS_SEEN:]
    ]
    names = [shortened(document.name, 30) for document in corpus.documents.values()]
    documents = f"{plural(len(names), 'document')}: {first_few(names)}"
    while turns and assistant.model.room_beside(prompts.understand(question, turns, documents)) < 0:
        turns = turns[1:]
    reply = assistant.model.decide(prompts.understand(question, turns, documents), replies.Understood)
    if not reply or not 0 < len(reply.parts) <= MAX_PARTS:
        return None
    if len(reply.parts) == 1 and not history:
        return [_question_of(reply.parts[0], question)]
    texts = list(dict.fromkeys(" ".join(part.question.split()) for part in reply.parts))
    known = " ".join([question, *names, *(text for turn in turns for text in turn)])
    if len(texts) < len(reply.parts) or not _is_faithful(texts, question, known):
        return None
    return [_question_of(part, text) for part, text in zip(reply.parts, texts)]


def _is_faithful(texts: Sequence[str], question: str, known: str) -> bool:
    """Whether the rewritten parts keep the question's words, and bring in no name that the conversation lacks."""
    asked, theirs = set(keywords(question)) - _POINTING, set(keywords(" ".join(texts)))
    keeps_the_question = _particulars(question) - _POINTING <= theirs and len(asked & theirs) >= len(asked) / 2
    new = set[str]().union(*map(_particulars, texts)) - set(keywords(known))
    invents = any(not term.isdigit() for term in new)  # a year may be worked out
    asks_more = any(len(_ASKING.findall(text)) > max(len(_ASKING.findall(question)), 1) for text in texts)
    return all(map(keywords, texts)) and keeps_the_question and not invents and not asks_more


def _question_of(part: replies.Part, text: str) -> Question:
    """Add the model's reading to the rules' own parse, which the built-in steps still need."""
    by_rules = parse(text)
    form: Form = by_rules.form
    if part.kind == "summary" and (by_rules.is_unfamiliar or form == "overview"):
        form = "summary"
    elif part.kind in ("explanation", "comparison") and by_rules.is_unfamiliar:
        form = "explanation"
    things = part.things if part.things and part.things.noun.strip() and part.things.description.strip() else None
    return replace(
        by_rules,
        form=form,
        is_comparison=by_rules.is_comparison or part.kind == "comparison",
        kind=part.kind,
        things=things and things.model_copy(update={"noun": " ".join(things.noun.split())[:60]}),
        english=None if is_english(text) else part.english,
    )


def better_search(question: str, corpus: Corpus, assistant: Assistant) -> str | None:
    """Have the model reword a search that found nothing. A few lines of the documents show it their language."""
    openings = [" ".join(block.text for block in corpus.blocks(n)[:8]) for n in list(corpus.documents)[:3]]
    sample = "\n".join(shortened(opening, 60) for opening in openings)
    reply = assistant.model.decide(prompts.better_search(question, sample), replies.Reworded)
    is_new = reply and set(keywords(reply.question)) - set(keywords(question))
    return " ".join(reply.question.split()) if reply and is_new else None


def relevant(question: str, passages: Sequence[Passage], corpus: Corpus, assistant: Assistant) -> list[Passage] | None:
    assistant.on_event(Event("Grading the passages"))
    numbered = enumerate(as_passages(source_of(passage.chunk, corpus) for passage in passages), 1)
    kept: list[Passage] = []
    for batch in batches(numbered, lambda pair: pair[1], assistant.model.room_beside(prompts.grade(question, []))):
        reply = assistant.model.decide(prompts.grade(question, [text for _, text in batch]), replies.Relevant)
        if not reply:
            return None
        kept += [passages[number - 1] for number, _ in batch if number in reply.relevant]
    return kept


def _particulars(question: str) -> set[str]:
    """Return the terms of a question's figures and, if it is in English, of its names."""
    names = re.findall(r"(?<=[\w,] )[A-Z]\w+", question) if is_english(question) else []
    return set(keywords(" ".join([*names, *re.findall(r"\d[\d,.]*", question)])))
