"""Plans that a user or a program writes, over the sets that the library lists."""

import json
import shutil
import sqlite3
from contextlib import closing
from decimal import Decimal

import pytest
from conftest import codes, names
from hypothesis import given, settings
from hypothesis import strategies as st

from doctally import DoctallyError, Library
from doctally.ingest import preparing
from doctally.store.vectors import Vectors
from doctally.text.words import very_words

ORDERS = [
    ("Lamps", "Total", "North", "Supported", "$100.10", "3", "15 Jan 26"),
    ("Lamps", "Acme", "North", "Not supported", "$20.20", "5", "20 Jan 26"),
    ("Chairs", "Acme", "South", "Supported", "$3,000", "1", "02 Feb 26"),
    ("Desks", "Birch; Acme", "South", "Partly supported", "", "2", "30 Dec 25"),
    ("Rugs", "Cedar", "West", "Supported", "$400", "9", "01 Apr 26"),
]
HEADER = ("Product", "Supplier", "Region", "Status", "Amount", "Quantity", "Date")


def markdown(title, header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return f"# {title}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plans")
    doubtful = [("Harbour", "1.234", "01/02/2026"), ("Mill", "2.871", "03/01/2026")]
    loose = [("Harbour", "$100"), ("Mill", "$5 grand"), ("Quay", "$1–2M"), ("Dock", "$20")]
    merged = (
        "<tr><td>Harbour</td><td rowspan=2>$1,000</td></tr><tr><td>Mill</td></tr><tr><td>Quay</td><td>$500</td></tr>"
    )
    files = {
        "orders.md": markdown("Orders", HEADER, ORDERS),
        "orders.csv": "\n".join(";".join(f'"{cell}"' for cell in row) for row in (HEADER, *ORDERS)),
        "sites.md": markdown("Sites", ("Site", "Visitors", "Opening"), doubtful),
        "loose.md": markdown("Projects", ("Project", "Budget"), loose),
        "merged.html": f"<h1>Projects</h1><table><tr><th>Project</th><th>Budget</th></tr>{merged}</table>",
        "form.md": "# Covers\n\n- [x] Fire\n- [ ] Flood\n- [x] Theft\n\n# Terms\n\nPayment: ☐ Monthly ☒ Quarterly\n",
        "people.md": "# Visit\n\nJohn Baker met Mary Smith.\n\n"
        + "\n\n".join(f"# Part {n}\n\nIt rained." for n in "ABC"),
    }
    with Library(folder / "library") as library:
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
            library.add(folder / name)
    return folder


@pytest.fixture(scope="module")
def library(folder):
    with Library(folder / "library") as library:
        yield library


def rows_in(library, document):
    return next(one.id for one in library.sets([document]) if one.title.startswith("rows of the table"))


def test_a_set_says_what_it_holds(library):
    found = library.sets(["orders.md"])[0]
    assert (found.document, found.title) == ("orders.md", "rows of the table under “Orders”")
    assert (found.count, found.columns, found.examples) == (5, list(HEADER), ["Lamps", "Lamps", "Chairs"])


def where(column, op, value, **more):
    return {"where": [{"column": column, "op": op, "value": value, **more}]}


SUM = {"compute": {"op": "sum", "column": "Amount"}}


@pytest.mark.parametrize("document", ["orders.md", "orders.csv"])
@pytest.mark.parametrize(
    ("steps", "line"),
    [
        (SUM, "Total amount: $3,520.30"),
        (where("Status", "is", "supported") | SUM, "Total amount: $3,500.10"),
        (where("Date", "during", "2026") | {"compute": {"op": "average", "column": "Quantity"}}, "quantity: 4.5"),
        (where("Quantity", "between", [2, 5]), "3 items"),
        (where("Supplier", "is", "Acme", negated=True), "2 items"),
        ({"name": "Supplier", "distinct": True, "noun": "suppliers"}, "4 suppliers"),
        ({"group_by": "Date", "per": "month"} | SUM, "January 2026: $120.30; February 2026: $3,000"),
        ({"group_by": "Region", "descending": True, "limit": 1} | SUM, "South ($3,000)"),
        ({"order_by": "Date", "limit": 1}, "Desks (30 Dec 25)"),
        (where("Region", "is", "North") | {"compute": {"op": "share"}}, "40%"),
    ],
)
def test_a_plan_gives_the_same_on_a_table_and_on_a_spreadsheet(library, document, steps, line):
    assert line in library.run({"sets": [rows_in(library, document)], **steps}).text.partition("\n")[0]


@settings(max_examples=25)
@given(st.sampled_from([">", ">=", "<", "<=", "="]), st.integers(0, 10), st.sampled_from(["North", "South", "West"]))
def test_conditions_and_totals_agree_with_plain_arithmetic(library, op, bound, region):
    def meets(order):
        gap = int(order[5]) - bound
        return {">": gap > 0, ">=": gap >= 0, "<": gap < 0, "<=": gap <= 0, "=": gap == 0}[op] or order[2] == region

    either = [{"column": "Quantity", "op": op, "value": bound}, {"column": "Region", "value": region}]
    answer = library.run({"sets": [rows_in(library, "orders.md")], "where": [{"any": either}], **SUM})
    expected = [order for order in ORDERS if meets(order)]
    assert names(answer) == [order[0] for order in expected]
    total = sum(Decimal(order[4].strip("$").replace(",", "") or 0) for order in expected)
    assert Decimal(answer.headline.figure.strip("$").replace(",", "")) == total


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"sets": ["nothing"]}, 'no set "nothing"'),
        ({"sets": []}, "at sets"),
        ({"group_by": "region"}, 'Did you mean "Region"'),
        ({"filter": []}, "at filter: there is no such key"),
        (where("Amount", "like", "5"), r"at where\.0\.op"),
        (where("Amount", ">", "plenty"), "needs an amount"),
        (where("Amount", ">", []), "the list is empty"),
        (where("Date", "after", "lunch"), "needs a date"),
        ({"compute": {"op": "sum"}}, "needs a column"),
    ],
)
def test_a_bad_plan_gets_its_cause(library, change, cause):
    with pytest.raises(DoctallyError, match=cause):
        library.run({"sets": [rows_in(library, "orders.md")]} | change)


@pytest.mark.parametrize(
    "question",
    [
        "How many orders are there?",
        "Which orders are in the North?",
        "What is the total amount of all orders?",
        "How many orders per region?",
        "How often is Acme mentioned?",
        "List all people",
    ],
)
def test_running_an_answers_plan_gives_that_answer(library, question):
    asked = library.ask(question, ["orders.md", "people.md"])
    ran = library.run(json.dumps(asked.plan))
    assert asked.items and (ran.text, ran.items, ran.table, ran.plan) == (
        asked.text,
        asked.items,
        asked.table,
        asked.plan,
    )


def test_a_look_up_has_no_plan(library):
    assert library.ask("Whom did John Baker meet?", ["people.md"]).to_dict()["plan"] is None


def test_the_command_line_lists_sets_and_runs_a_plan(run, folder, tmp_path):
    home = folder / "library"
    assert "5 rows of the table under “Orders”: Lamps" in run("sets", "--doc", "orders.md", "--home", home)[1]
    first = json.loads(run("sets", "--doc", "orders.md", "--json", "--home", home)[1])[0]
    (tmp_path / "plan.json").write_text(plan := json.dumps({"sets": [first["id"]], **SUM}), encoding="utf-8-sig")
    for given_as in (plan, tmp_path / "plan.json"):
        assert run("run", given_as, "--home", home)[1].startswith("Total amount: $3,520.30")
    assert "not valid" in run("run", "{oops", "--home", home)[2]


def test_what_is_not_wholly_understood_enters_no_total(library):
    answer = library.ask("What is the total budget of all projects?", ["loose.md"])
    assert answer.text.startswith("Total budget: $120\n") and "Mill (“$5 grand”); Quay" in answer.warnings[-1].message


def test_an_amount_that_is_merged_over_rows_counts_once(library):
    assert library.ask("What is the total budget of all projects?", ["merged.html"]).text.startswith(
        "Total budget: $1,500\n"
    )


def test_a_doubtful_column_gives_both_results_where_they_differ(library):
    sites = {"sets": [rows_in(library, "sites.md")]}
    total = library.run(sites | {"compute": {"op": "sum", "column": "Visitors"}})
    assert "4.105" in total.text and codes(total) == ["ambiguous_amounts"] and "4,105" in total.warnings[0].message
    january = library.run(sites | where("Opening", "during", "January 2026"))
    assert (names(january), codes(january)) == (["Harbour"], ["ambiguous_dates"]) and "Mill" in january.warnings[
        0
    ].message
    assert not library.run(sites | where("Opening", "during", "2026")).warnings


def test_a_condition_that_can_decide_nothing_passes_no_row(library):
    answer = library.run({"sets": [rows_in(library, "orders.md")], **where("Status", "during", "2026")})
    assert (answer.count, codes(answer)) == (0, ["missing_values"])


def test_rows_that_lack_the_tested_value_are_named(library):
    plan = {"sets": [rows_in(library, "orders.md")], **where("Amount", "is", "$400")}
    answer = library.run(plan)
    assert (names(answer), [one.message for one in answer.warnings]) == (
        ["Rugs"],
        ["1 had nothing under “Amount”, and was left out: Desks."],
    )
    plan["where"] += where("Region", "is", "West")["where"]  # which rules the desks out anyway
    assert not library.run(plan).warnings


def test_a_number_is_not_found_inside_another():
    text = "Level 1. See 2.4.1, 1.2 and 1,500, or 1, or 21."
    assert [start for start, _ in very_words("1", text)] == [6, 38]


@pytest.mark.parametrize(("asked", "expected"), [("ticked", ["Fire", "Theft"]), ("unchecked", ["Flood"])])
def test_a_check_box_is_a_value(library, asked, expected):
    assert names(library.ask(f"Which covers are {asked}?", ["form.md"])) == expected


def test_of_several_boxes_the_ticked_one_is_the_answer(library):
    assert library.ask("What is the payment?", ["form.md"]).text.startswith("Quarterly\n")


def test_chromas_filter_selects_what_a_scan_for_people_reads(library, monkeypatch):
    answer = library.ask("List all people", ["people.md"])
    assert (answer.count, answer.method) == (2, "exhaustive scan of 1 passage tagged contains_people")
    monkeypatch.setattr(Vectors, "tagged", lambda *_: [])
    assert library.run(answer.plan).count == 0


def test_records_are_found_again_under_the_same_ids_without_reading_or_embedding(folder, home, monkeypatch):
    with Library(shutil.copytree(folder / "library", home)) as library:
        before = library.sets()
        library.reindex("orders.md")
        with closing(sqlite3.connect(home / "library.sqlite3")) as db, db:
            db.execute("UPDATE overviews SET version = 0")
            db.execute("DELETE FROM record_sets")
        monkeypatch.delattr(preparing, "chunk_blocks")
        assert library.sets() == before


def test_a_value_of_several_rows_shows_the_fields_of_none(library):
    lamps, chairs, *_ = library.run(
        {"sets": [rows_in(library, "orders.md")], "name": "Product", "distinct": True}
    ).items
    assert (lamps.fields, chairs.fields["Supplier"]) == ({}, "Acme")


def test_the_records_of_one_value_do_not_contradict_each_other(tmp_path):
    with Library(tmp_path / "library") as shop:
        for name, rows in (("may.md", ORDERS[:2]), ("june.md", ORDERS[2:])):
            (tmp_path / name).write_text(markdown("Orders", HEADER, rows), encoding="utf-8")
            shop.add(tmp_path / name)
        sets = [rows_in(shop, name) for name in ("may.md", "june.md")]
        answer = shop.run({"sets": sets, "name": "Supplier", "distinct": True})
    assert (names(answer), codes(answer)) == (["Total", "Acme", "Birch", "Cedar"], [])
