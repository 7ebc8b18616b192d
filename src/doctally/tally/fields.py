"""A member's amounts and dates. The label "" stands for all of its text."""

import re

from doctally.dates import Day
from doctally.tally.members import Member
from doctally.tally.values import Amount, Period, amounts_in, days_in, period_of

MAX_TEXT = 1500  # characters; in more than this, a figure need not be the member's own
_START = re.compile(r"(?i)\b(?:start|begin|commence|from|launch)")
_END = re.compile(r"(?i)\b(?:end|finish|complet|due|until|expir|deadline)|^to$")
_SPAN = re.compile(r"(?i)timeline|duration|period|schedule|dates?\b|term|when")


def amounts_of(member: Member, label: str) -> list[Amount]:
    if not label:
        text = member.text[:MAX_TEXT].removeprefix(member.tree.blocks[member.block].marker)
        return amounts_in(text, comma_decimal=member.tree.comma_decimal)
    value = member.fields.get(label, "")[:MAX_TEXT]
    currency = next((text for name, text in member.fields.items() if "currency" in name.lower()), "")
    amounts = amounts_in(value, f"{label} {currency}", member.tree.comma_decimal)
    if currency:  # one that is not known by name is still not the same as another
        amounts = [amount._replace(unit=amount.unit or currency) for amount in amounts]
    priced = [amount for amount in amounts if amount.unit]
    return priced or (amounts if len(re.findall(r"[^\W\d]{2,}", value)) <= 3 else [])


def days_of(member: Member, label: str) -> list[Day]:
    text = member.fields.get(label, "") if label else member.text
    days = days_in(text[:MAX_TEXT], bool(member.tree.day_first))
    return days or ([] if label else days_in(" ".join(member.tree.titles_over(member.block)[:1])))


def period_of_member(member: Member) -> Period | None:
    """From a start and an end field, or one field that holds both, or the two dates of a short text."""
    dated = {label: days for label in member.fields if (days := days_of(member, label))}
    start = next((days for label, days in dated.items() if _START.search(label)), [])
    end = next((days for label, days in reversed(dated.items()) if _END.search(label)), [])
    if start or end:
        return period_of([*start[:1], *end[-1:]]) if start and end else None
    spans = sorted(dated, key=lambda label: (len(dated[label]) < 2, not _SPAN.search(label)))
    days = dated[spans[0]] if spans else days_of(member, "")
    return period_of(days) if len(days) <= 4 else None
