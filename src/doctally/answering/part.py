"""The graph that answers one part of a question. The steps in brackets need a language model.

route -> scan -> [count] -> second_opinion -----------+-> validate
  |  `-> summarise -> [write_summary] ----------------+
  `----> search -> grade -> read -> [write] ----------+
  ^----- repair <----+---------+-------+-> decline ---+
"""

from doctally.answer import Answer
from doctally.answering import lookup_steps, model_steps, repair_steps, tally_steps, topics, validation
from doctally.answering.state import Request, State
from doctally.answering.wiring import END, Graph
from doctally.lookup import WARNED_BELOW, Repairs, routing
from doctally.question import Question
from doctally.store.corpus import Corpus
from doctally.tally import of_like_documents
from doctally.trace import Signal, completed, merged


def ask_part(question: Question, corpus: Corpus, request: Request, compares: bool = False) -> Answer:
    start: State = {
        "parsed": question,
        "compares": compares,
        "corpus": corpus,
        "repairs": Repairs(question, corpus, request.models),
        "relaxed": None,
        "found": [],
        "context": [],
        "nearest": [],
        "model_has_counted": False,
        "trace": completed(),
    }
    state = _GRAPH.run(start, request)
    answer: Answer = state["answer"]
    answer.question, answer.trace = question.text, merged(state["trace"], answer.trace)
    answer.trace["is_tally"] = _is_tally(state) or bool(question.occurrences)
    answer.trace["queries"] = list(dict.fromkeys(state["queries"]))
    return answer


def route(state: State, request: Request) -> State:
    question = state["parsed"]
    chosen = topics.as_meant(routing.route(question, request.settings, state["compares"]), state["corpus"])
    tally = question.tally if chosen.form != "summary" else None
    if tally and question.kind not in (None, "tally") and tally.cue not in ("count", "list"):
        tally = None  # the language model knows better what "which" and "who" ask for
    corpus = state["corpus"]
    if chosen.form == "fact" and (restated := of_like_documents(question.text, corpus)):
        tally, corpus = restated
    signals: list[Signal] = ["D5_information"] if repair_steps.is_misspelt(state, request) else []
    return {
        "question": question.text,
        "route": chosen,
        "tally": tally,
        "corpus": corpus,
        "trace": {"intent": chosen.intent, "k": None, "signals": signals},
    }


def _after_route(state: State, request: Request) -> str:
    if repair_steps.is_misspelt(state, request):
        return "repair"
    return "summarise" if state["route"].form == "summary" else "scan"


def _after_scan(state: State, request: Request) -> str:
    question, answer = state["parsed"], state["answer"]
    if answer and answer.trace.get("uses_cells"):  # which the user may have checked, and no second reading knows
        return "validate"
    is_plainly_a_tally = (answer and not answer.warnings) or (state["tally"] and state["tally"].cue == "list")
    if _model_may_count(state, request) and (question.kind == "tally" or is_plainly_a_tally):
        return "count"
    if not answer:
        return "decline" if state["model_has_counted"] and state["found"] else "search"
    if answer.trace.get("is_by_model"):
        return "validate"
    is_taken_for_a_fact = question.kind not in (None, "tally") and state["choices"]
    return "second_opinion" if is_taken_for_a_fact or tally_steps.is_doubtful(state, request) else "validate"


def _model_may_count(state: State, request: Request) -> bool:
    question = state["parsed"]
    is_open = not (state["model_has_counted"] or request.reading or question.occurrences)
    return request.has_model and question.things is not None and is_open


def _after_second_opinion(state: State, request: Request) -> str:
    return "write" if request.has_model and state["context"] and not state["model_has_counted"] else "validate"


def _after_summarise(state: State, request: Request) -> str:
    if not state["answer"]:
        return "decline"
    return "write_summary" if request.has_model and state["answer"].status == "answered" else "validate"


def _after_grade(state: State, request: Request) -> str:
    return "read" if state["context"] else _after_failure(state, request)


def _after_read(state: State, request: Request) -> str:
    if state["is_cut_short"] and state["answer"] and state["answer"].confidence < WARNED_BELOW:
        return "search"  # which now ranks the rest
    is_whole_list = state["answer"] and state["answer"].trace.get("lists_a_set")  # a few passages would lose items
    return "write" if request.has_model and not is_whole_list else _after_write(state, request)


def _after_write(state: State, request: Request) -> str:
    return "validate" if state["answer"] else _after_failure(state, request)


def _after_failure(state: State, request: Request) -> str:
    if _model_may_count(state, request):  # no passage states it, so it has to be worked out
        return "count"
    return "repair" if repair_steps.can_repair(state, request) else "decline"


def _is_tally(state: State) -> bool:
    return state["parsed"].kind == "tally" or (state["tally"] is not None and state["tally"].cue != "open")


_GRAPH = Graph(
    State,
    {
        route: _after_route,
        tally_steps.scan: _after_scan,
        model_steps.count: _after_scan,
        tally_steps.second_opinion: _after_second_opinion,
        lookup_steps.summarise: _after_summarise,
        model_steps.write_summary: "validate",
        lookup_steps.search: "grade",
        lookup_steps.grade: _after_grade,
        lookup_steps.read: _after_read,
        model_steps.write: _after_write,
        repair_steps.repair: "route",
        lookup_steps.decline: "validate",
        validation.validate: END,
    },
)
