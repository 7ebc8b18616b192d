"""The part of an answer's text that the page sets off."""

from doctally.answer import Answer, Headline


def headline_of(answer: Answer) -> Headline:
    if answer.headline:
        return answer.headline
    lead, _, rest = answer.summary.partition("\n")
    is_extract_with_context = rest and "extract" in answer.trace and not answer.written_by
    if answer.counted or answer.table or is_extract_with_context:
        return Headline(lead, rest=rest.strip())
    return Headline(rest=answer.summary)
