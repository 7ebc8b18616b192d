"""Parsing questions, amounts and dates, and merging names."""

from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from doctally.tally.merging import group_names
from doctally.tally.question import parse_tally
from doctally.tally.values import Amount, amounts_in, days_in
from doctally.text.dates import Day, find_dates


@given(st.integers(0, 10**11), st.sampled_from([",.", ".,", " ,", "'."]), st.sampled_from(["€{}", "{} €", "EUR {}"]))
def test_any_amount_reads_back_in_any_digit_grouping(cents, marks, form):
    text = f"{cents // 100:,}".replace(",", marks[0]) + f"{marks[1]}{cents % 100:02}"
    assert amounts_in(form.format(text)) == [Amount(Decimal(cents) / 100, "€")]


@pytest.mark.parametrize(
    ("text", "header", "value", "unit"),
    [
        ("$1.2M", "", 1_200_000, "$"),
        ("£3 billion", "", 3 * 10**9, "£"),
        ("₹12,34,567", "", 1_234_567, "₹"),
        ("(8,460)", "", -8460, ""),
        ("12.5%", "", 12.5, "%"),
        ("40 m", "", 40, ""),
        ("2.5", "Cost ($ million)", 2_500_000, "$"),
        ("due 3 May 2026, $70", "", 70, "$"),
    ],
)
def test_units_and_scales(text, header, value, unit):
    assert amounts_in(text, header) == [Amount(Decimal(str(value)), unit)]


@given(
    st.dates(date(1970, 1, 1), date(2069, 1, 1)),
    st.sampled_from(["%d %B %Y", "%b %d, %Y", "%Y-%m-%d", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y"]),
)
def test_any_date_reads_back(day, form):
    assert [found.day for found in find_dates(f"Due {day.strftime(form)}.")] == [Day(day.year, day.month, day.day)]


@pytest.mark.parametrize(
    ("question", "noun", "conditions"),
    [
        ("How many past performance projects are listed?", "past performance projects", []),
        ("number of grants over $1.5M", "grants", ["above $1,500,000"]),
        ("Which tasks don't start before March 2026?", "tasks", ["not starting before March 2026"]),
        ("List the parts with a quantity of 5 or more", "parts", ["at least 5"]),
        ("Which deadlines fall between January and March 2019?", "deadlines", ["from January 2019 and by March 2019"]),
        ("Which milestones come after week 7?", "milestones", ["after 7"]),
        ("How many references date from 2005 or later?", "references", ["from 2005"]),
        ("List the figures on page 6", "figures", ["on page 6"]),
        ("Which grants are between 2 and 5 million?", "grants", ["at least 2,000,000 and at most 5,000,000"]),
        ("List the loans over 5m", "loans", ["above 5,000,000"]),
        ('Which of the firms have "Ltd" in their name?', "firms", []),
        ("Give me the names of all speakers", "speakers", []),
    ],
)
def test_questions_are_taken_apart(question, noun, conditions):
    parsed = parse_tally(question)
    assert (parsed.noun, [str(condition) for condition in parsed.conditions]) == (noun, conditions)
    assert not parsed.aggregate


@pytest.mark.parametrize(
    ("question", "roles"),
    [
        ("How many open risks are listed under Operations?", "open:modifier risks:head Operations:section"),
        ("Which projects involve hydroponics?", "projects:head hydroponics:content"),
        ("how many stages does the rollout have", "stages:head rollout:owner"),
        ("What are the firm's past projects in IT?", "firm's:owner past:modifier projects:head IT:value"),
        ("How many tasks in this report are done?", "tasks:head done:state"),
        ("List the honours projects on the shortlist", "honours:modifier projects:head shortlist:place"),
        ("What kinds of grants went to Leeds?", "grants:head went:verb Leeds:value"),
    ],
)
def test_each_word_has_a_role(question, roles):
    assert [f"{word.text}:{word.role}" for word in parse_tally(question).words if not word.idle] == roles.split()


@pytest.mark.parametrize(("cell", "day"), [("9/17", Day(0, 9, 17)), ("Tue 17/9", Day(0, 9, 17)), ("2/3", Day(0, 2, 3))])
def test_a_cell_may_hold_a_date_without_its_year(cell, day):
    assert days_in(cell) == [day]
    assert not days_in(f"a share of {cell}")


@pytest.mark.parametrize(
    "question", ["Who leads the traffic project?", "Which body maintains the index?", "What is the budget?"]
)
def test_a_look_up_is_no_tally(question):
    assert parse_tally(question) is None


PARTS = 'how many|list|which|projects|of|the|over|between|and|or|not|in|by|top|0|5|$1.2M|2026|May|30|total|each|"|(|?|%'


@given(st.lists(st.sampled_from(PARTS.split("|")), min_size=1, max_size=9))
def test_any_question_parses_or_is_passed_on(parts):
    parsed = parse_tally(" ".join(parts))
    assert parsed is None or (parsed.noun and all(str(condition) for condition in parsed.conditions))


@pytest.mark.parametrize(
    ("kind", "names", "count"),
    [
        ("people", ["Ashley Williams", "Williams", "A. Williams", "Williamson"], 2),
        ("people", ["Ashley Williams", "Robin Williams", "Williams"], 3),
        ("organizations", ["Acme Ltd", "ACME", "World Health Organization", "WHO"], 2),
        ("locations", ["York", "New York", "U.S.", "United States"], 3),
        ("projects", ["Harbour Wall", "Harbour Wall East", "harbour wall"], 2),
    ],
)
def test_aliases_merge_and_lookalikes_do_not(kind, names, count):
    assert len(set(group_names(names, kind).values())) == count
