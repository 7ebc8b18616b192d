"""Totals and extremes where the table or the list is one part of a document, and lacks the question's words."""

import pytest
from conftest import codes, library_of

PROSE = """We have traded by the harbour since 1998.

Orders are taken by telephone.

The largest party that we can seat is 40 guests.

Dogs are welcome outside.

We close on Mondays.

Ask about allergies.

Prices hold until the spring.
"""
FILES = {
    "hire.md": f"""# Quayside Hire

{PROSE}
## Boats

| | Weekly |
|---|---|
| Heron skiff | £210 |
| Tern dinghy | £340 |
| Skua canoe | £95 |

## Bicycles

| | Weekly |
|---|---|
| Roadster | £60 |
| Tandem | £120 |
| Folder | £45 |
""",
    "menu.md": f"# The Anchor\n\n{PROSE}\n- Leek soup – £6\n- Crab salad – £14\n- Baked hake – £19\n- Plum tart – £7\n",
    "plans.md": f"""# Hosting

{PROSE}
| | Starter | Team | Studio |
|---|---|---|---|
| Mailboxes | 5 | 80 | 40 |
| Domains | 1 | 3 | 9 |
""",
    "invoice.md": f"""# Invoice 77

{PROSE}
| Description | Qty | Price | Amount |
|---|---|---|---|
| Acme desk lamp | 2 | $20 | $40 |
| Acme floor lamp | 1 | $70 | $70 |
| Norco wall lamp | 3 | $30 | $90 |
| Subtotal | | | $200 |
| Tax | | | $16 |
| Total | | | $216 |
""",
    "results.md": """# Results

Figures in $000

| Line | 2024 | 2025 |
|---|---|---|
| Revenue | 4,100 | 4,900 |
| Staff costs | 1,200 | 1,350 |
| Headcount | 31 | 36 |
""",
    "orders.csv": "Order,Customer,Amount\n"
    + "".join(f"O-{at},{name},${at}5\n" for at, name in enumerate(["Oriel"] * 4 + ["Pascoe"] * 3 + ["Quill"], 11)),
    "roadmap.md": """# Roadmap

## Phase 1: Groundwork

- Import bank statements
- Sort the payments

## Phase 2: Habits

- Launch subscription reminders
- Set savings goals
""",
}


@pytest.fixture(scope="module")
def documents(tmp_path_factory):
    with library_of(FILES, tmp_path_factory.mktemp("figures")) as library:
        yield library


@pytest.mark.parametrize(
    ("name", "question", "value"),
    [
        ("hire.md", "What's the priciest thing?", "Tern dinghy (£340)"),
        ("hire.md", "cheapest boat?", "Skua canoe (£95)"),
        ("hire.md", "What do the bicycles add up to?", "£225"),
        ("hire.md", "What is the largest party that you can seat?", "40"),
        ("menu.md", "What's the most expensive dish on the menu?", "Baked hake"),
        ("plans.md", "Which plan has the most mailboxes?", "Team (80)"),
        ("invoice.md", "What do the Acme lamps come to?", "$110"),
        ("invoice.md", "what is the invoice total", "$216"),
        ("roadmap.md", "In which phase do subscription reminders launch?", "Phase 2"),
    ],
)
def test_the_first_line_holds_what_was_asked_for(documents, name, question, value):
    assert value in documents.ask(question, [name]).text.partition("\n")[0]


def test_a_measure_that_no_table_has_is_not_taken_for_its_money(documents):
    assert documents.ask("What is the total mileage?", ["hire.md"]).status == "not_found"


@pytest.mark.parametrize(
    ("question", "names"),
    [
        ("customers with more than 3 orders", ["Oriel"]),
        ("How many customers have at least 3 orders?", ["Oriel", "Pascoe"]),
    ],
)
def test_a_bound_may_be_on_the_number_of_rows(documents, question, names):
    answer = documents.ask(question, ["orders.csv"])
    assert [item.name for item in answer.items] == names
    assert "condition_not_applied" not in codes(answer)


@pytest.mark.parametrize(("line", "figure"), [("Staff costs", "$1,350,000"), ("Headcount", "36")])
def test_a_tables_scale_is_not_that_of_its_headcount(documents, line, figure):
    rows = next(one.id for one in documents.sets(["results.md"]) if one.title.startswith("rows"))
    plan = {"sets": [rows], "where": [{"column": "Line", "value": line}], "compute": {"op": "sum", "column": "2025"}}
    assert documents.run(plan).headline.figure == figure
