"""The part of an answer's text that the page sets off.

It is found by the wording of `tally/report.py` and `tally/aggregates.py`, as a saved answer has only its text.
"""

import re
from typing import NamedTuple

from doctally.answer import Answer

_GROUPED = re.compile(r"(?P<grouping>(?:(?:Total|Average) [^:]* by|By) [^:]+): .*\nOf (?P<count>(?s:.+))")
_FIGURE = re.compile(
    r"(?P<before>(?:At least |(?:Total|Average)[^:]*: )?)(?P<figure>[^\s\w]{0,3}\d[\d,.]*%?)(?P<after>(?: .*)?)"
)


class Headline(NamedTuple):
    """Its line is `before + figure + after`."""

    before: str = ""
    figure: str = ""
    after: str = ""
    rest: str = ""  # the lines under it


def headline_of(answer: Answer) -> Headline:
    lead, _, rest = answer.summary.partition("\n")
    if answer.counted:
        if grouped := _GROUPED.match(answer.summary):  # the chart and the table have the groups, so the count leads
            count = grouped["count"]
            lead, rest = count[0].upper() + count[1:], grouped["grouping"]
        if parts := _FIGURE.fullmatch(lead):
            return Headline(**parts.groupdict(), rest=rest)
    is_extract_with_context = rest and "extract" in answer.trace and not answer.written_by
    if answer.counted or answer.table or is_extract_with_context:
        return Headline(lead, rest=rest.strip())
    return Headline(rest=answer.summary)
