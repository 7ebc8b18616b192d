"""The last look at an answer: the doubts that its reader should hear of."""

from collections.abc import Sequence

from doctally.answer import Answer, Caveat
from doctally.answering import lookup_steps, tally_steps
from doctally.answering.gaps import warn_of_missing_vectors, warn_of_stamps, warn_of_unread_parts
from doctally.answering.state import Request, State
from doctally.errors import DoctallyError
from doctally.lookup import Passage
from doctally.store.corpus import Corpus

ENOUGH_PASSAGES = 3
CLEAR_ANSWER = 0.7  # the confidence from which one passage is enough


def validate(state: State, request: Request) -> State:
    answer = state["answer"]
    assert answer
    if request.reading and answer.counted is None:
        raise DoctallyError(f'This question has no reading "{request.reading}".')
    if tally_steps.is_stray(answer, state):
        answer = lookup_steps.decline(state | {"nearest": answer.citations}, request)["answer"]
        assert answer
    if answer.status == "not_found" and not state["model_has_counted"]:
        answer.alternatives = tally_steps.sets_passed_over(state)
    _warn_of_gaps(answer, state["corpus"], state["context"], state.get("uncounted", False))
    for caveat in state["caveats"][-1:]:
        is_moot = caveat.code == "context_cut" and answer.items  # that look-up gave way to a scan of everything
        if not is_moot and caveat not in answer.warnings:
            answer.warnings.append(caveat)
    answer.offers = state["offers"][-1:]
    tried = state["relaxed"] or state["question"]
    answer.searched_for = tried if tried != state["repairs"].original.text else None
    return {"answer": answer}


def _warn_of_gaps(answer: Answer, corpus: Corpus, context: Sequence[Passage], uncounted: bool) -> None:
    warn_of_unread_parts(answer, corpus.documents.values())
    warn_of_missing_vectors(answer, corpus.documents.values())
    warn_of_stamps(answer, corpus)
    if answer.mode != "exhaustive" and answer.status == "answered":
        thin = 0 < len(context) < ENOUGH_PASSAGES <= corpus.extent.chunks
        if thin and answer.confidence < CLEAR_ANSWER and not answer.warnings:
            answer.warnings.append(Caveat("limited_context", "Few passages bear on this. Check the source."))
        if uncounted and not answer.table:
            answer.warnings.append(
                Caveat("not_counted", "This was looked up and not counted, so it may be incomplete.")
            )
