"""Have the model write an answer from passages, show it as it comes, and check it."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from doctally.answer import Answer, Caveat
from doctally.events import Event, OnEvent
from doctally.llm import claims, marks, prompts
from doctally.llm.assistant import Assistant
from doctally.llm.budget import batches, most_tokens
from doctally.llm.client import LanguageModel
from doctally.llm.prompts import NOT_FOUND, Prompt
from doctally.llm.sources import Source, as_passages
from doctally.text.words import is_english, keywords
from doctally.trace import Signal

CHECKED = 0.7  # confidences; neither is fitted
DOUBTED = 0.3
UNRELATED = 0.25  # a sentence with fewer of its words in its passages does not come from them
UNFOUNDED = "no passage bears out what it wrote"
_LACKS = re.compile(
    r"(?i)\b(?:passages?|documents?|text|context|sources?|information)(?: \w+)? (?:do|does|did)(?: not|n['’]t)"
    r" (?:\w+ly )?(?:mention|contain|say|state|specify|provide|include|give|address|hold|answer|indicate|list|name)\b"
    r"|\bno (?:information|mention)\b|\bnot (?:\w+ed|given) in the (?:\w+ )?(?:passages?|documents?)\b"
    r"|\bI (?:cannot|can['’]t|do not|don['’]t) |^not found\b"
)
_WEIGHS = re.compile(r"(?i)\b(?:above|over|below|under|than|exceeds?|within|not)\b")
_DECLINES = re.compile(rf"^\W*{NOT_FOUND}|(?:\n|[.!\]] )\W*{NOT_FOUND}\W*$")


def answer_from(question: str, sources: Sequence[Source], assistant: Assistant) -> Answer | None:
    """Have the model answer from the sources. Return None if it failed, and `not_found` if it found no answer."""
    room = assistant.model.room_beside(prompts.answer(question, []))
    passages = next(batches(as_passages(sources), str, room))
    answer = written(question, prompts.answer(question, passages), sources[: len(passages)], assistant)
    if answer and len(passages) < len(sources):
        size = sum(map(most_tokens, as_passages(sources)))
        message = f"Only {len(passages)} of {len(sources)} passages fit the language model's context."
        answer.warnings.append(Caveat("context_cut", f"{message} Raise DOCTALLY_LLM_CONTEXT by {2 * (size - room):,}."))
    return answer


def written(
    question: str, prompt: Prompt, sources: Sequence[Source], assistant: Assistant, amend: Callable[[str], str] = str
) -> Answer | None:
    """Stream the model's reply, and check it against the sources. `amend` may add to it before the check."""
    assistant.on_event(Event("Writing the answer"))
    show = _draft(assistant)
    reply = assistant.model.write(prompt, lambda so_far: show(_presentable(so_far, sources)))
    answer = _checked(question, amend(reply), prompt, sources, assistant) if reply else None
    show(answer.text if answer and answer.status == "answered" else "")
    return answer


def take_back(answer: Answer, on_event: OnEvent) -> None:
    """Discard the draft of an answer that goes unused, as the next draft would otherwise be joined to it."""
    if answer.written_by:
        on_event(Event("", kind="discard"))


def signals_of(answer: Answer | None, model: LanguageModel | None) -> list[Signal]:
    """Return the trace's signals for the answer that `written` has just returned."""
    if answer:
        has_strayed = any(warning.code in ("unsupported_claim", "invented_citation") for warning in answer.warnings)
    else:
        has_strayed = model is not None and any(failure.cause == UNFOUNDED for _, failure in model.failures[-1:])
    return ["D1_instruction"] if has_strayed else []


def _draft(assistant: Assistant) -> Callable[[str], None]:
    """Return a function that sends the events which make the listener's draft equal to a text."""
    shown = ""

    def show(text: str) -> None:
        nonlocal shown
        if not text.startswith(shown):
            assistant.on_event(Event("", kind="discard"))
            shown = ""
        if text != shown:
            assistant.on_event(Event(text[len(shown) :], kind="text"))
        shown = text

    return show


def _presentable(so_far: str, sources: Sequence[Source]) -> str:
    may_decline = NOT_FOUND.startswith(so_far.strip("*`\"' ")[: len(NOT_FOUND)])
    return "" if may_decline else marks.resolved(marks.settled(so_far), sources).text


def _checked(
    question: str, reply: str, prompt: Prompt, sources: Sequence[Source], assistant: Assistant
) -> Answer | None:
    cited = marks.resolved(reply.replace(NOT_FOUND, "not found"), sources)
    invented = cited.invented
    if _DECLINES.search(reply) or any(_LACKS.search(first.text) for first in cited.claims[:1]):
        return Answer("not_found", "")
    if not cited.citations:
        cited = marks.resolved(marks.with_marks_found(reply, sources), sources)
    if not cited.citations or not re.search(r"\w", "".join(claim.text for claim in cited.claims)):
        assistant.model.reject(prompt, UNFOUNDED)
        return None
    answer = Answer("answered", cited.text, citations=cited.citations, written_by=assistant.model.endpoint.name)
    if missing := list(dict.fromkeys(_unsupported(question, cited, assistant))):
        listed = ", ".join(f"“{text}”" for text in missing[:5]) + (" and more" if len(missing) > 5 else "")
        message = f"The cited passages do not hold {listed}. The language model may have made that up or worked it out."
        answer.warnings.append(Caveat("unsupported_claim", f"{message} Check the sources."))
    if invented:
        message = "The language model cited a passage that does not exist, and that mark was removed."
        answer.warnings.append(Caveat("invented_citation", f"{message} Check the sources."))
    answer.confidence = DOUBTED if answer.warnings else CHECKED
    return answer


def _unsupported(question: str, cited: marks.Cited, assistant: Assistant) -> Iterator[str]:
    """Yield what the cited passages do not hold. A sentence without a mark may rest on any of those passages."""
    every = list(dict.fromkeys(chain.from_iterable(claim.sources for claim in cited.claims)))
    english = claims.is_comparable(question, cited.text)
    for claim in (claim for claim in cited.claims if not _LACKS.search(claim.text) or claims.has_figure(claim.text)):
        sources = claim.sources or every
        evidence = "\n".join(source.whole for source in sources)
        missing = claims.unsupported(claim.text, evidence, assistant.models, english)
        # "No, €200 is over the limit of €190" may repeat the user's own figure beside the document's.
        is_weighed = len(missing) == 1 and len(re.findall(r"\d[\d.,]*", claim.text)) > 1 and _WEIGHS.search(claim.text)
        if missing and not (is_weighed and claims.has_figure(missing[0]) and missing[0] in question):
            yield from missing
        # The first words may be a bare "Yes, it is allowed".
        elif english and is_english(evidence) and len(keywords(claim.text)) > (3 if claim is cited.claims[0] else 0):
            is_unrelated = sum(source.share_of(claim.text) for source in sources) < UNRELATED
            if is_unrelated and not claim.text.endswith(":"):
                yield textwrap.shorten(claim.text, 80, placeholder="…")
