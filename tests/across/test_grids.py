"""Collections, and tables with a row for each document."""

import csv
import io
import json
import shutil
import threading

import pytest
from conftest import SAMPLES, codes
from pdfs import flow, heading, table
from scripted import Reply

from doctally import DoctallyError, Library, Settings
from doctally.answer import Grid
from doctally.answering.cells import _is_a_header
from doctally.events import Event, ignore
from doctally.question import parse_grid
from doctally.reading.blocks import Block
from doctally.rebuilding import rebuild
from doctally.store import database
from doctally.text.labels import labels_meant
from doctally.workspace import exports
from doctally.workspace.chats import Chats
from doctally.workspace.filling import Filler
from doctally.workspace.grids import question_about, sheets_of, with_sorted_rows
from doctally.workspace.workspace import Workspace

LEASES = {
    "a.md": ("Ash Ltd", "Leeds", "£1,000", "End date: 30 June 2027\n\nDeposit: £90"),
    "b.md": ("=Birch Ltd", "Leeds", "£200", "Expiry date: 1 May 2026\n\nDeposit: £10"),
    "c.md": (
        "Cedar Ltd",
        "York",
        "£30",
        "The rent-free period ends on 1 March 2025. The lease ends on 2 July 2028. We write 21 days before it expires.",
    ),
}
COLUMNS = ["Tenant", "City", "Rent", "End date", "Deposit"]


def lease(folder, name, tenant, city, rent, more=""):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"# Lease\n\nTenant: {tenant}\n\nCity: {city}\n\nAnnual rent: {rent}\n\n{more}\n")
    return folder / name


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leases")
    (folder / "menu.md").write_text("# Menu\n\nSoup is served from noon.")
    with Library(folder / "library") as library:
        for path in [*(lease(folder, name, *terms) for name, terms in LEASES.items()), folder / "menu.md"]:
            library.add(path)
        library.collections.add("Shops", list(LEASES))
    return folder / "library"


@pytest.fixture
def library(prepared, home):
    with Library(shutil.copytree(prepared, home)) as library:
        yield library


@pytest.fixture
def tables(library):
    library.tables.create("Rents", COLUMNS, "Shops")
    library.tables.get("Rents")
    return library.tables


def texts(grid, column):
    return [row[column].text for row in grid.rows.values()]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Show the tenant, rent and end date of each lease", ["Tenant", "Rent", "End date"]),
        ("for each invoice, give me the date and total", ["Date", "Total"]),
        ("list the leases with their rent and deposit", ["Rent", "Deposit"]),
        ("make a table of the premium for all policies", ["Premium"]),
        ("When does each policy expire, and who is insured?", ["When does the policy expire?", "Who is insured?"]),
        ("What is the total rent of all leases?", None),
        ("List the leases with no deposit", None),
        ("List the risks in each report", None),
        ("Show the lead and budget of each project", None),
    ],
)
def test_a_request_for_a_table_is_told_from_a_tally(text, columns):
    assert (found.columns if (found := parse_grid(text)) else None) == columns


@pytest.mark.parametrize(
    ("words", "meant"),
    [("rent", ["Annual rent"]), ("end date", ["Date of expiry"]), ("total", []), ("order number", []), ("date", [])],
)
def test_a_label_is_meant_only_if_it_is_about_that(words, meant):
    labels = ["Rent review date", "Annual rent", "Date of expiry", "Total vehicles in household", "Order date"]
    assert labels_meant(words, labels) == meant


def test_the_chat_gives_a_row_for_each_lease_and_guesses_nothing(library):
    answer = library.ask("Show the tenant, end date and deposit of each lease")
    assert answer.table.rows == [
        ["a.md", "Ash Ltd", "30 June 2027", "£90"],
        ["b.md", "=Birch Ltd", "1 May 2026", "£10"],
        ["c.md", "Cedar Ltd", "2 July 2028", None],
    ]
    row = answer.grid.rows["c.md"]
    assert (row["End date"].date, row["Deposit"].state) == ("2028-07-02", "not_found")
    assert row["End date"].evidence.quote == "The lease ends on 2 July 2028."
    assert json.loads(json.dumps(answer.to_dict()))["grid"]["kind"] == "lease"
    chosen = library.ask("When does each lease expire?", ["c.md", "menu.md"])
    assert [row[:2] for row in chosen.table.rows] == [["c.md", "2 July 2028"], ["menu.md", None]]


def test_a_header_is_no_value():
    row = Block("row", "Windscreen/glass | Repair | £30", cells=["Windscreen/glass", "Repair", "£30"])
    assert [_is_a_header(text, "Windscreen cover", row) for text in ("glass", "Repair", "£30")] == [True, False, False]


def test_a_follow_up_computes_on_the_rows(library):
    table = library.ask("Show the tenant and deposit of each lease")
    assert library.ask("add up the deposits", history=[table]).headline.figure == "£100"
    assert [item.name for item in library.ask("which of them are in York?", history=[table]).items] == ["c.md"]


def test_a_follow_up_keeps_a_row_whose_document_was_renamed(library, home):
    with Workspace(home) as workspace:
        chats, chat = Chats(workspace), None
        for question, names in [
            ("Show the tenant and deposit of each lease", ("a.md", "ash.md")),
            ("add up the deposits", ()),
        ]:
            chat = chats.ask(chat, question, None)
            for job in chats.running().values():
                job.wait()
            if names:
                workspace.rename(*names)
        assert chats.turns(chat)[-1].answer.headline.figure == "£100"


def test_stopping_the_filling_also_stops_the_one_that_waits_behind_it(library, home, monkeypatch):
    started, stopped = threading.Event(), threading.Event()

    def slowly(name, scan, on_event):
        started.set()
        stopped.wait()
        on_event(Event("Reading the next document"))
        return Grid([], {})

    library.tables.create("Rents", COLUMNS, "Shops")
    with Workspace(home) as workspace:
        monkeypatch.setattr(workspace.tables, "get", slowly)
        filler = Filler(workspace)
        filler.start()
        first = filler.job
        started.wait()
        filler.start()
        filler.stop()
        stopped.set()
        assert (first.wait().state, filler.job.wait().state, filler.outcomes) == ("cancelled", "cancelled", {})


def test_a_filling_goes_on_under_the_new_settings_only(library, home, monkeypatch):
    started, changed, read_under = threading.Event(), threading.Event(), []

    def slowly(name, scan, on_event):
        settings = workspace.settings
        started.set()
        changed.wait()
        on_event(Event("Reading the next document"))
        read_under.append(settings)
        return Grid([], {})

    library.tables.create("Rents", COLUMNS, "Shops")
    with Workspace(home) as workspace:
        monkeypatch.setattr(workspace.tables, "get", slowly)
        filler, newer = Filler(workspace), workspace.settings.model_copy(update={"max_pages": 9})
        filler.start()
        first = filler.job
        started.wait()
        workspace.use(newer)
        filler.restart()
        changed.set()
        assert (first.wait().state, filler.job.wait().is_busy, read_under) == ("cancelled", False, [newer])


def test_an_empty_table_gives_way_where_no_row_for_each_was_asked_for(library):
    assert library.ask("What are the floor and parking of the leases?").grid is None
    assert len(library.ask("Show the floor and parking of each lease").grid.rows) == 3


def test_an_end_date_is_not_doubted_for_a_clause_on_ending(library):
    library.add(SAMPLES / "Leases" / "Lease_Mill_Street.pdf")
    answer = library.ask("When does the Fernhill Bakery lease end?")
    assert (answer.extract, answer.warnings) == ("28 February 2029", [])


def test_a_length_of_time_is_no_expiry_date(library, tmp_path):
    library.add(lease(tmp_path, "d.md", "Elm", "Hull", "£4", "The lease expires 21 days after we send a notice."))
    assert library.ask("When does each lease expire?", ["a.md", "d.md"]).grid.cells[1].state == "not_found"


def test_totals_follow_the_corrected_cells(library, tables):
    assert library.ask("total rent by city").text.startswith(
        "Total rent by city: Leeds: £1,200; York: £30\nOf 3 leases"
    )
    assert library.ask("Which lease ends last?").items[0].evidence[0].quote == "The lease ends on 2 July 2028."
    tables.correct("Rents", "c.md", "rent", "35")
    tables.correct("Rents", "b.md", "Deposit", "")
    for question in ("What is the total rent?", "What is the total annual rent of all leases?"):
        answer = library.ask(question)
        assert answer.headline.figure == "£1,235"
        assert [one.message for one in answer.corrections] == ["Set “Rent” to “£35” in c.md"]
    deposits = library.ask("total deposit of all leases")
    assert (deposits.headline.figure, codes(deposits)) == ("£90", ["missing_values"])
    assert texts(library.ask("Show the annual rent of each lease").grid, "Annual rent")[2] == "£35"
    plan = tables.get("Rents").plan | {
        "compute": {"op": "max", "column": "Rent"},
        "where": [{"column": "City", "value": "York"}],
    }
    assert library.run(plan).headline.figure == "£35"
    tables.restore("Rents", "c.md", "Rent")
    assert library.ask("What is the total rent?").headline.figure == "£1,230"


def test_new_documents_fill_in_and_a_monthly_rent_is_not_added_to_yearly_ones(library, tables, tmp_path):
    tables.correct("Rents", "a.md", "Tenant", "Ash Trees")
    library.add(lease(tmp_path, "d.md", "Elm", "Hull", "£4"))
    (tmp_path / "e.md").write_text("# Lease\n\nTenant: Fir\n\nMonthly rent: £5")
    library.add(tmp_path / "e.md")
    library.collections.add("shops", ["d.md"])
    listed = library.ask("Show the tenant and city of each lease")
    assert library.ask("add up the annual rent", history=[listed]).headline.figure == "£1,234"
    assert library.ask("sort them by rent", ["a.md", "e.md"], [listed]).items[0].name == "a.md"
    assert tables.get("Rents", fill=False).rows["d.md"]["Rent"].state == "waiting"
    assert library.ask("total rent", [*LEASES, "d.md"]).headline.figure == "£1,234"
    tables.change("Rents", ["Tenant", "Rent"], kind="lease")
    assert texts(tables.get("Rents"), "Tenant") == ["Ash Trees", "=Birch Ltd", "Cedar Ltd", "Elm", "Fir"]
    assert library.ask("total rent").headline.figure == "£1,234 and £5 per month"


def test_what_the_user_made_follows_its_document(library, tables, home, tmp_path):
    for column in ("Tenant", "City"):
        tables.check("Rents", "a.md", column)
    tables.correct("Rents", "a.md", "Rent", "£999")
    tables.correct("Rents", "a.md", "Deposit", "£91 in cash")
    library.rename("a.md", "ash.md")
    library.reindex("ash.md")
    assert [cell.status for cell in tables.get("Rents").rows["ash.md"].values()] == [
        *["checked"] * 2,
        "corrected",
        "",
        "corrected",
    ]
    library.add(lease(tmp_path, "ash.md", "Ash Ltd", "Hull", "£1,100", LEASES["a.md"][3]), replace=True)
    row = tables.get("Rents").rows["ash.md"]
    assert [(row[column].text, row[column].status) for column in ("Tenant", "City", "Rent", "Deposit")] == [
        ("Ash Ltd", "checked"),
        ("Hull", ""),
        ("£1,100", ""),
        ("£91 in cash", "corrected"),
    ]
    library.remove("ash.md")
    assert library.collections.get("Shops").documents == list(tables.get("Rents").rows) == ["b.md", "c.md"]
    library.close()
    assert not any(b"Ash Ltd" in path.read_bytes() for path in home.glob("library.sqlite3*"))


def test_a_line_that_goes_on_in_the_new_version_is_filled_anew(library, tables, tmp_path):
    tables.check("Rents", "a.md", "Tenant")
    tables.correct("Rents", "a.md", "Rent", "£999")
    library.add(lease(tmp_path, "a.md", "Ash Ltd and Elm Ltd", "Leeds", "£1,000,000"), replace=True)
    row = tables.get("Rents").rows["a.md"]
    assert (row["Tenant"].text, row["Rent"].text) == ("Ash Ltd and Elm Ltd", "£1,000,000")


def test_a_rebuild_keeps_tables_and_collections(library, tables, home, monkeypatch):
    def damaged(folder):
        raise database.lost(folder, "damaged")

    tables.check("Rents", "a.md", "Rent")
    library.close()
    monkeypatch.setattr(database, "check", damaged)
    list(rebuild(Settings(home=home), ignore))
    with Library(home) as rebuilt:
        grid = rebuilt.tables.get("Rents")
    assert (grid.collection, list(grid.rows), grid.rows["a.md"]["Rent"].is_checked) == ("Shops", list(LEASES), True)


def test_a_table_sorts_by_value_and_exports_with_its_sources(tables):
    grid = tables.get("Rents")
    assert tables.suggest("Shops") == ["Tenant", "City", "Annual rent", "End date", "Deposit"]
    assert list(with_sorted_rows(grid, "Rent", False).rows) == ["c.md", "b.md", "a.md"]
    assert list(with_sorted_rows(grid, "Deposit", True).rows) == ["a.md", "b.md", "c.md"]
    _, birch, cedar = csv.DictReader(io.StringIO(exports.as_csv(sheets_of(grid)["Table"]).decode("utf-8-sig")))
    assert (birch["Tenant"], birch["Rent (£)"], birch["End date"]) == ("'=Birch Ltd", "200", "2026-05-01")
    assert (birch["Source of “Rent”"], cedar["Source of “Deposit”"]) == ("“Annual rent: £200”", "not found")


def test_the_suggested_table_is_one_that_the_labels_fill(library):
    with library._opened(list(LEASES), ignore) as corpus:
        assert question_about(corpus) == "Show the tenant and annual rent of each lease"


def test_a_bound_on_a_field_that_they_lack_is_not_put_to_another(library):
    assert "Annual rent" not in (library.ask("Which leases have a floor area over 500?").counted or "")


def test_bad_requests_name_their_cause(library, tables):
    for attempt, cause in [
        (lambda: tables.create("rents", ["Rent"]), "already is a table"),
        (lambda: tables.create("Other", []), "from 1 to 30 columns"),
        (lambda: tables.create("Other", ["@page"]), "neither the name"),
        (lambda: tables.create("Other", ["Rent"], "Shop"), 'Did you mean "Shops"'),
        (lambda: tables.correct("Rents", "menu.md", "Rent", "1"), "no row named"),
        (lambda: tables.check("Rents", "a.md", "Floor"), "no column"),
        (lambda: library.collections.remove("Shops"), 'The table "Rents"'),
        (lambda: library.collections.create(" SHOPS "), "already is a collection"),
        (lambda: library.collections.add("More", ["z.md"]), "no document named"),
        (lambda: library.ask("Who?", library.collections.create("Empty").documents), "No document is selected"),
    ]:
        with pytest.raises(DoctallyError, match=cause):
            attempt()


def test_the_model_fills_what_has_no_label_and_only_with_what_is_on_the_page(library, home, server):
    def fill(call):
        if "21 days" not in call.data:
            return {"values": [{"id": 1, "block": 1, "text": "99 days"}]}
        return {"values": [{"id": 1, "block": call.block_of("21 days"), "text": "21 days"}]}

    server.script["fill"] = fill
    library.tables.create("Notice", ["Tenant", "Warning time"], "Shops")
    with Library(home, server.settings(llm_scan_limit=2)) as assisted:
        assert "3 requests" in assisted.tables.get("Notice").offers[0].message and not server.calls
        assisted.tables.check("Notice", "a.md", "Warning time")
        cells = [row["Warning time"] for row in assisted.tables.get("Notice", scan=True).rows.values()]
        assert [(one.text, one.found_by) for one in cells] == [("", "reader"), ("", "model"), ("21 days", "model")]
        assert [list(call.tagged("column").values()) for call in server.calls] == [["Warning time"]] * 2
        server.script["fill"] = Reply("no JSON")
        answer = assisted.ask("Show the tenant and floor of each lease", ["a.md", "b.md"])
        assert (texts(answer.grid, "Floor"), codes(answer)) == (["", ""], ["model_failed"])


def test_a_folder_becomes_a_collection_on_the_command_line(run, home, tmp_path):
    for name in ("a.md", "b.md"):
        lease(tmp_path / "Shops", name, *LEASES[name])
    assert run("add", tmp_path / "Shops", "--home", home)[1].endswith("Collection: Shops (2 documents)\n")
    run("add", lease(tmp_path, "c.md", *LEASES["c.md"]), "--home", home)
    assert run("collections", "--home", home)[1] == "Shops (2 documents)\n  a.md\n  b.md\n"
    assert "£1,200" in run("ask", "total rent", "--collection", "shops", "--home", home)[1]
    made = run("table", "Rents", "--column", "Rent", "--collection", "Shops", "--home", home)[1]
    assert made == "Document  Rent\na.md      £1,000\nb.md      £200\n"


@pytest.fixture(scope="module")
def forms(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    policies = [("Ada Wu", "Yes", 600, 3, "£9,000"), ("Bo Li", "No", 840, 1, "£500"), ("Cy Ng", "Yes", 120, 2, "£70")]
    bills = [("Oak & Co", "Elm School", "3 May 2026", 70), ("Yew Ltd", "Oak & Co", "9 June 2026", 5)]
    with Library(folder / "library") as library:
        for number, (name, owns, cost, cars, value) in enumerate(policies):
            rows = [
                *([["Details", "Option"]] if number else []),  # or else its first row looks like a header
                ["Policyholder", name],
                ["Homeowner", owns],
                ["Costs of insurance", f"£{cost} per year or £{cost // 12} per month"],
                ["Declared value", value],
                ["Total vehicles in household", str(cars)],
            ]
            cities = [["City", "Branches"], ["Leeds", "4"], ["York", "2"], ["Hull", "1"]]
            story = heading("Car policy"), table(rows), heading("Branches", 12), table(cities)
            library.add(flow(folder / f"policy{number}.pdf", *story))
        for number, (issuer, customer, day, charges) in enumerate(bills):
            lines = f"# {issuer}", f"Bill to: {customer}", f"Invoice date: {day}", f"Charges: ${charges}", "Boxes: 900"
            (folder / f"invoice{number}.md").write_text("\n\n".join(lines))
            library.add(folder / f"invoice{number}.md")
        yield library


def test_the_rows_of_a_form_are_fields_and_those_of_a_list_are_not(forms):
    (itself,) = [one for one in forms.sets(["policy0.pdf"]) if one.title == "the document itself"]
    assert {"Policyholder", "Declared value"} <= set(itself.columns) and "Leeds" not in itself.columns


@pytest.mark.parametrize(
    ("question", "shown", "names"),
    [
        ("What is the total cost of insurance across all the policies?", "£1,560 per year", None),
        ("What is the total declared value of all policies?", "£9,570", None),
        ("Which policy is the most expensive?", "£840", ["policy1.pdf"]),
        ("Which policyholders are homeowners?", "2", ["Ada Wu", "Cy Ng"]),
        ("What do these invoices add up to?", "$75", None),
        ("Which invoices were sent by Oak & Co?", "1", ["invoice0.md"]),
        ("How many different companies issued these invoices?", "2", ["Oak & Co", "Yew Ltd"]),
        ("Which customer was billed most recently?", "9 June 2026", ["Oak & Co"]),
    ],
)
def test_like_documents_are_computed_on_the_field_that_is_meant(forms, question, shown, names):
    answer = forms.ask(question)
    assert shown in answer.headline.line and not answer.warnings
    assert names is None or [item.name for item in answer.items] == names


def test_a_field_that_they_lack_is_not_replaced_by_another(forms):
    assert "household" not in forms.ask("What is the total excess of all policies?").text.partition("\n")[0]
