"""The documents are a set, and like sets join."""

import pytest
from conftest import SAMPLES, codes, names
from pdfs import flow, heading, table

from doctally import Library
from doctally.workspace import findings
from doctally.workspace.workspace import Workspace

SHEETS = {
    "Harbour Wall": ("$100,000", "Green", "Yes"),
    "Old Mill": ("$20,000", "Amber", "No"),
    "East Bridge": ("$3,000", "Green", "Yes"),
    "Quay Park": ("$400", "Red", "No"),
    "Ferry Dock": ("$50", "Green", "Yes"),
}
SHEET_FILES = [f"sheet{number}.md" for number in range(len(SHEETS))]
REPORTS = ["status-a.pdf", "status-b.pdf"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("many")
    for file, (name, (budget, status, insured)) in zip(SHEET_FILES, SHEETS.items()):
        fields = f"Project: {name}\n\nBudget: {budget}\n\nStatus: {status}\n\nInsured: {insured}"
        (folder / file).write_text(f"# Fact sheet\n\n{fields}\n")
    for year, customer, amount in (
        (2024, "Orrell Dental", 600),
        (2025, "Maple School", 660),
        (2026, "Orrell Dental", 90),
    ):
        services = [["Service", "Amount"], ["Window cleaning", f"${amount}"], [f"Repair {year % 7}", "$40"]]
        fields = f"Invoice date: 15 May {year}", f"Customer: {customer}"
        flow(
            folder / f"bill{year % 10}.pdf",
            heading("Invoice"),
            *fields,
            table([*services, ["Total due", f"${amount + 40}"]]),
        )
    for file, quarter, rows in (
        (REPORTS[0], "Q1", [["Tunnel", "$10"], ["Depot", "$200"]]),
        (REPORTS[1], "Q2", [["Tunnel", "$15"], ["Depot", "$200"], ["Canal", "$3,000"]]),
    ):
        flow(
            folder / file,
            heading(f"{quarter} Report", 20),
            heading("Initiatives"),
            table([["Initiative", "Cost"], *rows]),
        )
    with Library(folder / "library") as library:
        for path in sorted(path for path in folder.iterdir() if path.is_file()):
            library.add(path)
        library.add(SAMPLES / "Project_Details.pdf")
        library.add(SAMPLES / "Board_Minutes.pdf")
    return folder


@pytest.fixture(scope="module")
def many(folder):
    with Workspace(folder / "library") as library:
        yield library


@pytest.mark.parametrize(
    ("question", "start", "expected"),
    [
        ("How many projects are there?", "5 projects", list(SHEETS)),
        ("What is the total budget of all projects?", "Total budget: $123,450\n", list(SHEETS)),
        ("Which projects are green?", "3 projects", ["Harbour Wall", "East Bridge", "Ferry Dock"]),
        ("Which projects are not insured?", "2 projects", ["Old Mill", "Quay Park"]),
        ("How many projects have a budget over $10k?", "2 projects", ["Harbour Wall", "Old Mill"]),
        ("Which project has the smallest budget?", "Smallest budget: Ferry Dock ($50)", ["Ferry Dock"]),
        ("How many projects per status?", "By status: Green: 3; Amber: 1; Red: 1", list(SHEETS)),
    ],
)
def test_sheets_about_one_thing_each_are_a_set(many, question, start, expected):
    answer = many.ask(question, SHEET_FILES)
    assert answer.text.startswith(start) and (names(answer), answer.warnings) == (expected, [])
    assert many.run(answer.plan).text == answer.text


def test_sheets_join_a_register_of_the_same_things(many):
    assert many.ask("How many projects are there?").count == 9
    assert many.ask("What is the total budget of all projects?").text.startswith("Total budget: $6,123,450\n")


@pytest.mark.parametrize(
    ("question", "count"),
    [
        ("How many documents are there?", 12),
        ("How many invoices are there?", 3),
        ("How many meetings are there?", 1),
        ("How many invoices are over $500?", 2),
        ("Which invoices are for Orrell Dental?", 2),
    ],
)
def test_files_are_counted_by_what_they_are(many, question, count):
    answer = many.ask(question)
    assert answer.count == count and set(names(answer)) <= {document.name for document in many.documents()}


@pytest.mark.parametrize(
    ("question", "start"),
    [
        ("How many initiatives are in the Q1 report?", "2 initiatives in status-a.pdf"),
        ("What is the total cost of the initiatives in the Q2 report?", "Total cost: $3,215"),
        ("How many services are on the 2025 invoice?", "2 services in bill5.pdf"),
    ],
)
def test_a_description_narrows_the_scope(many, question, start):
    answer = many.ask(question)
    assert answer.text.startswith(start) and "condition_not_applied" not in codes(answer)


def test_registers_of_invoices_are_no_invoices(library, tmp_path):
    for year in (2024, 2025):
        rows = "".join(f"\nCustomer {year}-{n},{100 * n}" for n in range(1, 4))
        (tmp_path / f"invoices-{year}.csv").write_text(f"Customer,Amount{rows}")
        library.add(tmp_path / f"invoices-{year}.csv")
    assert library.ask("How many invoices are there?").count == 6


def test_tables_under_like_titles_are_counted_together(library, tmp_path):
    titles = ["Bidders for lot 1", "Bidders", "Bidders"]
    tables = [
        f"# Lot {n}\n\n## {title}\n\n| Bidder | Price |\n|---|---|\n| Ash {n} | $1 |\n| Elm {n} | $2 |"
        for n, title in enumerate(titles, 1)
    ]
    (tmp_path / "tender.md").write_text("\n\n".join(tables))
    library.add(tmp_path / "tender.md")
    assert library.ask("How many bidders are there?").count == 6


def test_tax_and_shipping_are_fields_of_an_invoice_and_none_of_its_lines(library, tmp_path):
    for number, price in ((1, 100), (2, 200)):
        sums = [("Subtotal", price + 5), ("Tax", price // 10), ("Shipping", 15), ("Total due", price * 11 // 10 + 20)]
        lines = ["Item,Price,Quantity,Amount", f"Widget,{price},1,{price}", "Screws,5,1,5"]
        (tmp_path / f"invoice-{number}.csv").write_text("\n".join([*lines, *(f",,{a},{b}" for a, b in sums)]))
        library.add(tmp_path / f"invoice-{number}.csv")
    assert library.sets(["invoice-1.csv"])[0].examples == ["Widget", "Screws"]
    assert library.ask("What is the total tax of all invoices?").text.startswith("Total tax: 30\n")
    assert names(library.ask("Which invoice is the largest?")) == ["invoice-2.csv"]


def test_no_total_mixes_two_values_of_one_item(many):
    assert many.ask("How many initiatives are there?", REPORTS).count == 3
    answer = many.ask("What is the total cost of all initiatives?", REPORTS)
    assert "$210 in status-a.pdf" in answer.text and "$3,215 in status-b.pdf" in answer.text
    assert "conflicting_values" in codes(answer)


def test_lines_of_several_invoices_are_not_one_item(many):
    answer = many.ask("What is the total amount of all services?")
    assert answer.text.startswith("Total amount: $1,470\nOf 6 services")


@pytest.mark.parametrize(
    "question", ["Compare timelines of all projects", "How many deliverables are there?", "List the actions"]
)
def test_an_unrelated_file_changes_no_answer(many, question):
    alone = many.ask(question, ["Project_Details.pdf", "Board_Minutes.pdf"])
    among = many.ask(question, ["Project_Details.pdf", "Board_Minutes.pdf", "bill4.pdf", *REPORTS])
    assert alone.items and among.text == alone.text


@pytest.mark.parametrize("kind", ["projects", "people", "locations"])
def test_explore_agrees_with_the_chat(many, kind):
    with many.corpus() as corpus:
        explored = {item.name for item in findings.found(kind, corpus)}
    assert explored and explored == set(names(many.ask(f"List all {kind}")))
