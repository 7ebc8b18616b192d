"""Reviews that are named after seasons, and agreements that open with a wide form."""

import pytest
from pdfs import flow, heading, item, para, table

from doctally import Library
from doctally.tally.describing import column_name
from doctally.text.values import Style, value_of
from doctally.workspace.sheets import of_items

SPRING, AUTUMN = REVIEWS = ["Loans_Spring_2026.pdf", "Loans_Autumn_2026.pdf"]
AGREEMENTS = [f"{name}_agreement.pdf" for name in ("Ash", "Birch", "Cedar")]


def review(path, season, statuses, risks, reserves):
    loans = zip(["Mill Roof", "Quay Wall", "Tram Shed", "Town Hall"], ["East", "West"] * 2, statuses)
    rows = [[*loan, f"£{10 * at + len(risks)},000"] for at, loan in enumerate(loans, 1)]
    flow(
        path,
        heading("Loan Book", 20),
        para(f"{season} review."),
        heading("Live loans"),
        table([["Loan", "Area", "Status", "Amount"], *rows]),
        heading("Principal risks"),
        *map(item, risks),
        heading("Reserves"),
        para(f"Free reserves stand at £{reserves} million."),
    )


def agreement(path, supplier, manager, fee, notice):
    form = [
        ["Supplier", supplier, "Contract manager", manager],
        ["Start date", "1 April 2026", "Notice period", notice],
        ["Annual fee", fee, "Expiry date", "31 March 2028"],
    ]
    flow(path, heading("Service Agreement", 20), table(form, header_rows=0), para("The website uses a database."))


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    folder, risks = tmp_path_factory.mktemp("periods"), ["Late builders.", "Falling income."]
    review(folder / SPRING, "Spring", ["At risk", "At risk", "On track", "On track"], risks, 2)
    review(folder / AUTUMN, "Autumn", ["On track", "At risk", "At risk", "At risk"], [*risks, "Winter floods."], 3)
    agreement(folder / AGREEMENTS[0], "Ash Ltd", "Dana Reed", "£1,000", "Six months")
    agreement(folder / AGREEMENTS[1], "Birch Ltd", "Dana Reed", "£2,500", "90 days")
    agreement(folder / AGREEMENTS[2], "Cedar Ltd", "Tom Lane", "£7,000", "two weeks")
    with Library(folder / "library") as library:
        for name in (AUTUMN, SPRING, *AGREEMENTS):
            library.add(folder / name)
        yield library


def test_seasons_name_and_order_the_documents_to_compare(shelf):
    answer = shelf.ask("What changed between the spring and autumn reviews?")
    assert (answer.trace["compared"], answer.warnings) == (REVIEWS, [])


def test_a_season_chooses_the_document_and_is_no_condition(shelf):
    spring = shelf.ask("How many loans were at risk in spring?")
    assert (spring.headline.line, spring.warnings) == (f"2 loans in {SPRING}", [])
    assert shelf.ask("and in autumn?", history=[spring]).headline.line == f"3 loans in {AUTUMN}"
    for documents in (None, [AUTUMN]):
        answer = shelf.ask("Total amount by area in the autumn review", documents)
        assert (answer.headline.after, answer.warnings) == ("West: £66,000; East: £46,000", [])


@pytest.mark.parametrize("question", ["Which loans end in spring?", "Which suppliers have a notice period in spring?"])
def test_a_season_that_is_said_of_something_else_chooses_no_document(shelf, question):
    assert len(shelf.ask(question).trace["filter"]) == 5


def test_the_headline_leaves_out_documents_that_a_condition_rules_out(shelf):
    plan = shelf.ask("How many loans are there?", REVIEWS).plan
    answer = shelf.run(plan | {"where": [{"column": "@document", "value": SPRING}]})
    assert answer.headline.line == f"4 loans in {SPRING}"


def test_a_list_that_the_noun_titles_beats_the_word_in_a_cell(shelf):
    assert [one.name for one in shelf.ask("Which risks were added?", REVIEWS).items] == ["Winter floods"]
    answer = shelf.ask("List the risks", [SPRING])
    assert (answer.count, answer.warnings) == (2, [])
    assert not any("“risks” in Status" in other.counted for other in answer.alternatives)


def test_a_comparison_is_worded_plainly(shelf):
    assert shelf.ask("How much did the total amount change?", REVIEWS).headline.rest == "Of 4 items that differ"
    assert shelf.ask("How did free reserves change?", REVIEWS).counted.endswith("“free”, mentioning “reserves”")


def test_a_form_four_columns_wide_gives_fields_and_lengths_in_words_are_ranked(shelf):
    assert {"Supplier", "Contract manager", "Annual fee", "Expiry date"} <= set(shelf.tables.suggest())
    answer = shelf.ask("Which supplier has the longest notice period?", AGREEMENTS)
    assert (answer.headline.line, answer.warnings) == ("Longest notice period: Ash Ltd (Six months)", [])


@pytest.mark.parametrize(
    ("text", "amount"),
    [("forty-five (45) days", "45 days"), ("one calendar month's notice", "1 months"), ("One day workshop", "None")],
)
def test_lengths_of_time_in_words(text, amount):
    assert str(value_of(text, Style()).amount) == amount


def test_a_column_that_asks_for_something_goes_by_its_name():
    assert column_name("What is the notice period?") == "Notice period"
    assert column_name("What is the fee for?") == "What is the fee for?"


def test_what_those_cost_is_the_total_of_their_money_column(shelf):
    managed = shelf.ask("Which contracts does Dana Reed manage?", AGREEMENTS)
    assert "Document" not in of_items(managed.items).columns
    assert shelf.ask("What do those cost in total?", AGREEMENTS, [managed]).headline.line == "Total annual fee: £3,500"


def test_a_question_with_a_subject_of_its_own_takes_none_from_the_last(shelf):
    before, question = shelf.ask("What database does the website use?", [SPRING]), "How much is the membership fee?"
    assert shelf.ask(question, [SPRING], [before]).question == question
