"""The steps that led to an answer, in plain words."""

from doctally.answer import Answer
from doctally.text.words import first_few
from doctally.ui.text import show_facts

DOCUMENTS_NAMED = 30
_SIGNALS = {
    "D0_none": "Nothing went wrong",
    "D5_information": "A search found nothing relevant",
    "D3_flow": "A retry brought nothing new",
    "D1_instruction": "A possible answer was not borne out by its passage",
    "R2_rewrite_query": "The search was reworded",
    "RE3_auto": "It was tried again",
}


def show_trace(answer: Answer) -> None:
    trace = answer.trace
    calls = trace["llm"]["calls"] if "llm" in trace else []
    grades = (f"keywords {grade['keywords']:.0%}, reranker {grade['reranker']:.1f}" for grade in trace["grades"][:5])
    show_facts(
        {
            "Understood as": "\n".join(trace.get("parts") or [answer.question]),
            "Documents": first_few(trace["filter"], DOCUMENTS_NAMED),
            "Method": answer.method,
            "Kind of question": trace["intent"].lower(),
            "Counted": answer.counted,
            "Searched for": "\n".join(dict.fromkeys(trace["queries"])),
            "Passage grades": "\n".join(grades),
            "What happened": "\n".join(f"{_SIGNALS[signal]} ({signal})" for signal in trace["signals"]),
            "Language model": "\n".join(
                f"Asked to {call['task']}: {call['seconds']:.1f} s{'' if call['ok'] else ', failed'}"
                for call in calls[:20]
            ),
            "Confidence": f"{answer.confidence:.0%}" if answer.status == "answered" else None,
            "Seconds": ", ".join(f"{step.replace('_', ' ')} {took:.2f}" for step, took in trace["seconds"].items()),
        }
    )
