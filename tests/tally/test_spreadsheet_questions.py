"""What an analyst asks of a clean table: rates, groups in a period, like headers, and what no plan can do."""

import pytest
from conftest import codes
from pdfs import flow, heading, table

from doctally import DoctallyError, Library

BIDS = """RFP ID,Client,Region,Owner,Submitted,Value,Outcome
RFP-1,Alder,EMEA,Nadia,2024-12-05,$100,Won
RFP-2,Birch,EMEA,Omar,2025-01-10,$900,Lost
RFP-3,Alder,APAC,Nadia,2025-01-20,$600,Won
RFP-4,Cedar,APAC,Omar,2025-02-02,$200,Won
RFP-5,Alder,EMEA,Nadia,2025-02-14,$500,Lost
RFP-6,Cedar,Americas,Omar,2025-02-15,$700,Lost
RFP-7,Dogwood,EMEA,Petra,2025-03-01,$50,Pending
RFP-8,Cedar,APAC,Petra,2024-11-11,$150,Won
"""
SAFETY = """airline,incidents_85_99,fatalities_85_99,incidents_00_14,fatalities_00_14
Aerolux,9,100,1,7
Borealis,2,30,8,20
Condora,5,0,3,400
Dunair,1,12,6,0
"""
COSTS = [
    ["Cost centre", "Headcount", "Budget", "Actual"],
    ["Fleet", "12", "350", "400"],
    ["Legal", "4", "620", "600"],
    ["Estates", "9", "130", "150"],
]


@pytest.fixture(scope="module")
def sheets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheets")
    with Library(folder / "library") as library:
        for name, text in (("bids.csv", BIDS), ("safety.csv", SAFETY)):
            (folder / name).write_text(text, encoding="utf-8")
            library.add(folder / name)
        library.add(flow(folder / "costs.pdf", heading("Review"), "Figures in £000", table(COSTS)))
        yield library


@pytest.mark.parametrize(
    ("question", "line"),
    [
        ("What percentage of RFPs were won?", "Share: 50% (4 of 8)"),
        ("What percentage of EMEA RFPs were won?", "Share: 25% (1 of 4)"),
        ("What is the win rate in EMEA?", "Share: 25% (1 of 4)"),
        ("win rate by region", "Share by region: APAC: 100%; EMEA: 25%; Americas: 0%"),
        ("Which region has the lowest win rate?", "Region with the smallest share: Americas (0%)"),
        ("How many RFPs per month in 2025?", "By month: January 2025: 2; February 2025: 3; March 2025: 1"),
        ("top 2 clients by value", "Clients with the largest total value: Alder ($1,200); Cedar ($1,050)"),
        ("What is the median value?", "Median value: $350"),
        ("max value by owner", "Largest value by owner: Omar: $900; Nadia: $600; Petra: $150"),
        ("What was the value in February 2025?", "Total value: $1,400"),
        ("total fatalities 2000-2014", "Total fatalities_00_14: 427"),
        ("top 2 airlines by incidents 2000-2014", "Largest incidents_00_14: Borealis (8); Dunair (6)"),
        ("What is the total budget?", "Total budget: £1,100,000 (1,100 thousand)"),
        ("What is the total headcount?", "Total headcount: 25"),
        ("Which cost centre has the largest budget?", "Largest budget: Legal (620 = £620,000)"),
    ],
)
def test_the_first_line_holds_what_was_asked_for(sheets, question, line):
    answer = sheets.ask(question)
    assert answer.headline.line == line
    assert answer.text.partition("\n")[0].endswith(line)
    again = sheets.run(answer.plan)
    assert (again.headline, again.items, again.table) == (answer.headline, answer.items, answer.table)


@pytest.mark.parametrize("question", ["top 3 airlines by incidents", "total fatalities"])
def test_a_column_that_fits_as_well_is_named(sheets, question):
    answer = sheets.ask(question, ["safety.csv"])
    doubt = next(warning.message for warning in answer.warnings if warning.code == "uncertain_column")
    assert "_85_99" in doubt and "_00_14" in doubt


@pytest.mark.parametrize(
    ("question", "document"),
    [
        ("What is the second largest value?", "bids.csv"),
        ("total value by region and owner", "bids.csv"),
        ("How many different clients does each owner have?", "bids.csv"),
        ("total profit by region", "bids.csv"),
        ("Which cost centre is most over budget?", "costs.pdf"),
    ],
)
def test_what_no_plan_expresses_is_never_answered_in_silence(sheets, question, document):
    answer = sheets.ask(question, [document])
    assert answer.status == "not_found" or {"condition_not_applied", "uncertain_choice"} & set(codes(answer))


def test_a_bound_may_be_on_the_rows_that_an_id_names(sheets):
    answer = sheets.ask("Which clients have more than 2 RFPs?", ["bids.csv"])
    assert ([item.name for item in answer.items], answer.warnings) == (["Alder", "Cedar"], [])


def test_rows_of_one_name_are_counted_once_or_the_answer_says_so(sheets):
    answer = sheets.ask("How many clients have a value over $150?", ["bids.csv"])
    assert answer.count == 3 or any("3 different values" in warning.message for warning in answer.warnings)


@pytest.mark.parametrize(
    ("then", "line"),
    [
        ("what about APAC?", "Share: 100% (3 of 3)"),
        ("no, I meant lost", "Share: 50% (2 of 4)"),
        ("break that down by owner", "Share by owner: Nadia: 50%; Omar: 0%; Petra: 0%"),
    ],
)
def test_a_rate_keeps_its_whole_in_a_follow_up(sheets, then, line):
    first = sheets.ask("What percentage of EMEA RFPs were won?")
    assert sheets.ask(then, history=[first]).headline.line == line


def test_a_share_without_a_part_is_of_the_whole_set(sheets):
    plan = sheets.ask("What percentage of EMEA RFPs were won?").plan
    assert sheets.run(plan | {"compute": {"op": "share"}}).headline.line == "Share: 12.5% (1 of 8)"
    with pytest.raises(DoctallyError, match='no column "Result"'):
        sheets.run(plan | {"compute": {"op": "share", "part": ["Result"]}})
