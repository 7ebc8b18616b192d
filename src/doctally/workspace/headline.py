"""The parts of an answer's text, and of its warnings, that the page sets off."""

import re

from doctally.answer import Answer, Headline
from doctally.tally import plan_from, title_of_groups

GROUPS_IN_A_HEADLINE = 3


def headline_of(answer: Answer) -> Headline:
    plan = plan_from(answer.plan) if answer.plan else None
    are_many = answer.table is not None and len(answer.table.rows) > GROUPS_IN_A_HEADLINE
    if answer.headline and plan and plan.group_by and not plan.limit and are_many:
        return Headline(title_of_groups(plan), rest=answer.headline.rest)  # the table has the figures
    if answer.headline:
        return answer.headline
    lead, _, rest = answer.summary.partition("\n")
    is_extract_with_context = rest and "extract" in answer.trace and not answer.written_by
    if answer.counted or answer.table or is_extract_with_context:
        return Headline(lead, rest=rest.strip())
    return Headline(rest=answer.summary)


def gist_of(message: str) -> tuple[str, str]:
    """Split a message after its first sentence, or before a list or a quote that the sentence leads into."""
    found = re.match(r"(?:“[^”]*”|\([^)]*\)|[^“(])+?(?:(?<!\bp)\.”?(?= [A-Z“\d])|:(?= ))", message)
    return (found[0], message[found.end() :]) if found else (message, "")
