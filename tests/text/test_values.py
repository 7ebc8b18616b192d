"""Amounts and dates, however they were typed."""

from datetime import date
from decimal import Decimal

import pytest
from babel.dates import format_date
from babel.numbers import format_currency
from hypothesis import example, given
from hypothesis import strategies as st

from doctally.reading.cues import amount_of
from doctally.text.amounts import amounts_in, number_of
from doctally.text.ticks import options_in
from doctally.text.values import convention_of, scale_in, style_of, value_of

GERMAN = "Die Kosten sind in der Tabelle und werden von der Stadt bezahlt."
LOCALES = ["en_US", "en_IN", "en_ZA", "de_DE", "de_CH", "fr_FR", "es_ES", "it_IT", "nl_NL", "pt_BR", "pl_PL"]


def column(header, *cells, document=""):
    style = style_of(header, cells, convention_of(document))
    return style, [value_of(cell, style) for cell in cells]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Budget", {"125.000 €": "€125,000", "75.500 €": "€75,500"}),
        ("Budget", {"125.000": "125,000", "9.750": "9,750", "950": "950"}),
        ("Budget", {"1.25m": "1,250,000", "480k": "480,000"}),
        ("Budget", {"$1.25 mil": "$1,250,000", "US$ 3bn": "$3,000,000,000", "40": "$40"}),
        ("Budget", {"Rs 12.5 lacs": "Rs 1,250,000", "Rs. 1,25,000/-": "Rs 125,000", "Rs 2 Cr": "Rs 20,000,000"}),
        ("Budget", {"1,25 Mio. €": "€1,250,000", "480 Tsd. €": "€480,000", "1.200,– €": "€1,200"}),
        ("Budget", {"480 mil €": "€480,000", "1,2 millones de euros": "€1,200,000"}),
        ("Budget", {"R1 250 000": "ZAR 1,250,000", "RM75": "MYR 75", "CHF 1'200.50": "CHF 1,200.50"}),
        ("Budget", {"$1,200 (est.)": "$1,200", "$7 [1]": "$7", "about $10 per month": "$10"}),
        ("Profit", {"–18,200": "-18,200", "9,100-": "-9,100", "(3,600)": "-3,600", "− 4": "-4", "5": "5"}),
        ("Profit", {"($5)": "-$5", "$(7)": "-$7", "-$8": "-$8", "$-9": "-$9"}),
        ("Cost (£'000)", {"1,200": "£1,200,000", "£2m": "£2,000,000"}),
        ("Umsatz TEUR", {"35": "€35,000"}),
        ("Length", {"5 m": "5 m", "1.5 km": "1.5 km"}),
        ("Price", {"$1.859": "$1.859", "$2.15": "$2.15"}),
    ],
)
def test_an_amount_is_read_as_its_column_writes_it(header, cells):
    style, values = column(header, *cells)
    assert ({value.text: str(value.amount) for value in values}, style.kind, style.doubt) == (cells, "amount", "")


@pytest.mark.parametrize("cell", ["$5 grand", "$1–2M", "up to $5", "$5+", "$3 or $4", "1,200 CR", "1.2.3", "R7", "TBD"])
def test_what_is_not_wholly_understood_is_no_amount(cell):
    assert column("Budget", "$100", "$200", cell)[1][2].amount is None


@pytest.mark.parametrize(
    "cell",
    [
        "15 Mar 26",
        "15.03.26",
        "20260315",
        "15-Mar-2026",
        "Mar 15, 26",
        "15. März 2026",
        "15 de marzo de 2026",
        "3/15/26",
    ],
)
def test_a_day_is_read_in_each_of_its_forms(cell):
    assert str(column("End", cell)[1][0].period) == "15 March 2026"


@pytest.mark.parametrize(
    ("cell", "period"),
    [
        *((cell, "March 2026") for cell in ("Mar-26", "Mar '26", "03/2026", "2026-03", "mars 2026")),
        ("Q3 2026", "July 2026 to September 2026"),
        ("2026-H1", "January 2026 to June 2026"),
        ("Mar 26", "26 March"),
        ("2008-09", "2008"),
    ],
)
def test_a_date_is_as_exact_as_it_is_written(cell, period):
    assert str(column("End", cell)[1][0].period) == period


@pytest.mark.parametrize(
    ("header", "cells", "settling", "readings"),
    [
        ("Visitors", ["1.234", "2.871"], f"{GERMAN} Es sind 12,50 €.", ("1.234", "1,234")),
        ("End", ["01/02/2026", "03/04/2026"], "Signed on 25/12/2025.", ("2 January 2026", "1 February 2026")),
    ],
)
def test_what_neither_column_nor_document_settles_has_two_readings(header, cells, settling, readings):
    def first(style):
        value = value_of(cells[0], style)
        return str(value.period if style.kind == "date" else value.amount)

    style, _ = column(header, *cells)
    assert style.doubt and (first(style), first(style.other_way())) == readings
    style, _ = column(header, *cells, document=settling)
    assert not style.doubt and first(style) == readings[1]


@given(st.sampled_from(LOCALES), st.sampled_from(["EUR", "USD", "GBP", "INR"]), st.integers(-(10**11), 10**11))
def test_money_is_read_back_from_any_locale(locale, currency, cents):
    number = Decimal(cents) / 100
    amount = column("Sum", format_currency(number, currency, locale=locale))[1][0].amount
    assert amount.value == number and amount.is_money


@given(
    st.sampled_from(LOCALES), st.sampled_from(["short", "medium", "long"]), st.dates(date(1990, 1, 1), date(2060, 1, 1))
)
def test_a_day_is_read_back_from_any_locale(locale, width, day):
    cells = [format_date(own, width, locale) for own in (day, date(2026, 11, 25))]
    assert column("End", *cells)[1][0].period.start.first() == day


@given(st.text("0123456789.,-–()$€% kmMRQ/'a", max_size=14))
def test_no_cell_crashes(cell):
    assert column("Cost", cell, "5")[1][0].text == cell


def test_figures_in_a_sentence_keep_their_units_and_dates_and_codes_are_none():
    found = amounts_in("From 3 May 2026 it costs $5 million (2,000 euros a day) for AB12, COVID-19 and 10 - 20%.")
    assert list(map(str, found)) == ["$5,000,000", "€2,000", "10", "20%"]


def test_boxes_stand_before_their_words_or_behind_them():
    expected = [("Monthly", False), ("Quarterly", True)]
    assert options_in("Paid: ☐ Monthly ☒ Quarterly") == options_in("Paid: Monthly ☐ Quarterly ☒") == expected
    assert [value.tick for value in column("Insured", "☐ Yes ☒ No", "✓", "maybe")[1]] == [False, True, None]


@given(st.text() | st.text("0123456789.,' ’-–()$%kM\u202f٣²", max_size=12))
@example("19, 20")
@example(".")
def test_any_text_is_an_amount_or_none(text):
    for found in (number_of(text), number_of(text, comma_decimal=True), amount_of(text)):
        assert found is None or found.is_finite()
    assert column("Cost", text)[1][0].text == text


def test_two_numbers_are_no_amount():
    assert amount_of("19, 20") is None


@pytest.mark.parametrize(
    ("line", "header", "expected"),
    [
        ("Figures in £000", "Budget", "£35,000"),
        ("(in millions of euros, except per share data)", "2025", "€35,000,000"),
        ("$ in thousands", "Staff costs", "$35,000"),
        ("Results (USD m)", "Q1", "$35,000,000"),
        ("Figures in £000", "Headcount", "35"),
        ("Figures in £000", "Cost per unit", "35"),
        ("Figures in £000", "Growth (%)", "35%"),
        ("Figures in £000", "Assets (£m)", "£35,000,000"),
        ("We work in thousands of homes.", "Budget", "35"),
        ("Grants in 2000", "Budget", "35"),
    ],
)
def test_a_line_above_a_table_gives_the_scale_of_its_money(line, header, expected):
    style = style_of(header, ["35", "120"], convention_of(line), scale_in(line))
    assert str(value_of("35", style).amount) == expected


@pytest.mark.parametrize(("cells", "kind"), [(["Road 1", "Road 2", "Pier"], "text"), (["Rs 10", "About 20"], "amount")])
def test_numbered_names_are_no_amounts(cells, kind):
    assert style_of("Site", cells, convention_of("")).kind == kind
