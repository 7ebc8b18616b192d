"""Parsing questions, amounts and dates, and merging names."""

from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from doctally.question import parse_tally
from doctally.records.merging import group_names
from doctally.text.amounts import Amount, amounts_in
from doctally.text.dates import Day, find_dates


def shown(comparison):
    return " ".join(filter(None, ["not" * comparison.negated, comparison.edge, comparison.op, *comparison.values]))


@given(st.integers(0, 10**11), st.sampled_from([",.", ".,", " ,", "'."]), st.sampled_from(["€{}", "{} €", "EUR {}"]))
def test_any_amount_reads_back_in_any_digit_grouping(cents, marks, form):
    text = f"{cents // 100:,}".replace(",", marks[0]) + f"{marks[1]}{cents % 100:02}"
    assert amounts_in(form.format(text)) == [Amount(Decimal(cents) / 100, "€")]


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
        ("number of grants over $1.5M", "grants", ["> $1,500,000"]),
        ("Which tasks don't start before March 2026?", "tasks", ["not start before March 2026"]),
        ("List the parts with a quantity of 5 or more", "parts", [">= 5"]),
        ("Which deadlines fall between January and March 2019?", "deadlines", ["end between January 2019 March 2019"]),
        ("Which milestones come after week 7?", "milestones", ["> 7"]),
        ("How many references date from 2005 or later?", "references", ["since 2005"]),
        ("List the figures on page 6", "figures", ["= 6"]),
        ("Which grants are between 2 and 5 million?", "grants", ["between 2,000,000 5,000,000"]),
        ("List the loans over 5m", "loans", ["> 5,000,000"]),
        ("Which permits end in Q1 2026?", "permits", ["end during January 2026 to March 2026"]),
        ('Which of the firms have "Ltd" in their name?', "firms", []),
        ("Give me the names of all speakers", "speakers", []),
    ],
)
def test_questions_are_taken_apart(question, noun, conditions):
    parsed = parse_tally(question)
    assert (parsed.noun, [*map(shown, parsed.comparisons)]) == (noun, conditions)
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


@pytest.mark.parametrize(
    "question", ["Who leads the traffic project?", "Which body maintains the index?", "What is the budget?"]
)
def test_a_look_up_is_no_tally(question):
    assert parse_tally(question) is None


PARTS = 'how many|list|which|projects|of|the|over|between|and|or|not|in|by|top|0|5|$1.2M|2026|May|30|total|each|"|(|?|%'


@given(st.lists(st.sampled_from(PARTS.split("|")), min_size=1, max_size=9))
def test_any_question_parses_or_is_passed_on(parts):
    parsed = parse_tally(" ".join(parts))
    assert parsed is None or (parsed.noun and all(map(shown, parsed.comparisons)))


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
