"""A member's amounts and dates. The label "" stands for all of its text."""

import re
from decimal import Decimal

from doctally.tally.conditions import Condition
from doctally.tally.members import Member
from doctally.tally.values import Amount, Period, amounts_in, days_in, period_of
from doctally.text.dates import Day

PERIOD = "*"  # in place of a label: the member's period, wherever its start and end are written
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
    if days or label:
        return days
    above = [*member.tree.titles_over(member.block)[:2], member.introduction[:60]]
    return next(filter(None, map(days_in, above)), [])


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


def verdict_on(member: Member, label: str, condition: Condition) -> bool | None:
    """None where the member has no value to compare."""
    if condition.about == "spelling":
        return condition.accepts_name(member.name)
    if condition.about == "page":
        return member.tree.blocks[member.block].page == condition.bounds[0][1]
    if condition.about == "number":
        number = re.search(r"\d+(?:\.\d+)?", member.text[:40])
        return condition.accepts_amount(Amount(Decimal(number[0]), "")) if number else None
    if label == PERIOD:
        period = period_of_member(member)
        if not period or (condition.time_unit and period.start == period.end):
            return None
        return condition.accepts_length(period) if condition.time_unit else condition.accepts_period(period)
    if condition.about == "date":
        days = days_of(member, label)
        periods = [period_of(days)] if label or len(days) == 2 else [period_of([day]) for day in days]
        return any(condition.accepts_period(period) for period in periods if period) if days else None
    amounts = [amount for amount in amounts_of(member, label) if label or amount.unit or not condition.unit]
    verdicts = [verdict for amount in amounts if (verdict := condition.accepts_amount(amount)) is not None]
    return any(verdicts) if verdicts else None
