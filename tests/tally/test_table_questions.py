"""A clean table is queried as surely as in a spreadsheet."""

import pytest
from conftest import library_of

SHIPMENTS = """Shipment,Carrier,Port,Goods,Shipped,Quantity,Freight
SH-01,Tern Lines,Hull,Kettles,3 January 2026,10,$100
SH-02,Tern Lines,Hull,Toasters,9 January 2026,4,$250
SH-03,Total,Dover,Kettles,20 January 2026,7,$900
SH-04,Skua Cargo,Hull,Kettles,2 February 2026,1,$50
SH-05,Tern Lines,Cork,Mixers,14 February 2026,30,$300
SH-06,Skua Cargo,Dover,Toasters,1 March 2026,2,$400
SH-07,Tern Lines,Hull,Kettles,8 March 2026,5,
"""
FEATURES = """Feature,Linux,Windows
Printing,Supported,Supported
Scanning,Partly supported,Supported
Faxing,Not supported,Supported
Sharing,Supported,Not supported
Signing,Not supported,Partly supported
Backup,Supported,Supported
"""
KIOSKS = """# Kiosk review

The chain was founded by Mara Quint in 1998. It employs 140 people, and its head office is in Tralee.

| Kiosk | Budget | Actual | Profit | Lease expiry |
|---|---|---|---|---|
| Quay | 400 | 450 | 90 | 12 May 2027 |
| Mill | 300 | 280 | (40) | 3 June 2026 |
| Park | 500 | 620 | 15 | 30 November 2026 |
| Gate | 200 | 150 | (75) | 1 February 2028 |
| Pier | 350 | 340 | 60 | 9 March 2027 |
"""
HOURS = "Timesheet,Client,Hours\n{0}-1,Oriel,{1}\n{0}-2,Pascoe,3\n{0}-3,Oriel,2\n"
FILES = {
    "shipments.csv": SHIPMENTS,
    "features.csv": FEATURES,
    "kiosks.md": KIOSKS,
    "week-a.csv": HOURS.format("TA", 5),
    "week-b.csv": HOURS.format("TB", 9),
}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    with library_of(FILES, tmp_path_factory.mktemp("tables")) as library:
        yield library


def first_line(answer):
    return answer.text.partition("\n")[0].removeprefix("Which do you mean? (a) ")


@pytest.mark.parametrize(
    ("question", "line"),
    [
        ("How many different carriers are there?", "3 carriers in shipments.csv"),
        ("Which carrier has the most shipments?", "Carrier with the most shipments: Tern Lines (4)"),
        ("Which goods have the most shipments?", "Goods with the most shipments: Kettles (4)"),
        ("Which port has the fewest shipments?", "Port with the fewest shipments: Cork (1)"),
        ("Which port has the highest total freight?", "Port with the largest total freight: Dover ($1,300)"),
        ("Which carrier has the lowest total freight?", "Carrier with the smallest total freight: Skua Cargo ($450)"),
        ("Sum the quantity for each port.", "Total quantity by port: Cork: 30; Hull: 20; Dover: 9"),
        (
            "What is the total freight per month?",
            "Total freight by month: January 2026: $1,250; February 2026: $350; March 2026: $400",
        ),
        ("What share of the freight is for Dover?", "Share of freight: 65% ($1,300 of $2,000)"),
        ("How many kettles were shipped?", "Total quantity: 23"),
        ("How many shipments went to Hull?", "4 shipments in shipments.csv"),
        ("Which kiosk made the biggest loss?", "Smallest profit: Gate (-75)"),
        ("What are the total hours per client?", "Total hours by client: Oriel: 18; Pascoe: 6"),
    ],
)
def test_the_first_line_holds_what_was_asked_for(tables, question, line):
    answer = tables.ask(question)
    assert first_line(answer) == line
    again = tables.run(answer.plan)
    assert (again.headline, again.items, again.table) == (answer.headline, answer.items, answer.table)


@pytest.mark.parametrize(
    ("question", "names"),
    [
        ("Which carriers shipped to Hull?", ["Tern Lines", "Skua Cargo"]),
        ("Which features are supported on Linux?", ["Printing", "Sharing", "Backup"]),
        ("Which features are not supported on Linux?", ["Faxing", "Signing"]),
        ("Which features are partly supported on Windows?", ["Signing"]),
        ("Which kiosks are over budget?", ["Quay", "Park"]),
        ("Which kiosks made a loss?", ["Mill", "Gate"]),
        ("Which leases expire in 2026?", ["Mill", "Park"]),
    ],
)
def test_the_items_are_those_of_the_column_that_is_meant(tables, question, names):
    assert [item.name for item in tables.ask(question).items] == names


def test_other_files_change_no_answer(tables):
    question = "Which port has the highest total freight?"
    assert tables.ask(question).plan == tables.ask(question, documents=["shipments.csv"]).plan


def test_another_reading_can_be_chosen(tables):
    question = "How many toasters were shipped?"
    first = tables.ask(question)
    other = tables.ask(question, reading=first.alternatives[0].id)
    assert other.counted == first.alternatives[0].counted != first.counted
    assert {first.headline.figure, other.headline.figure} == {"6", "2"}


def test_a_condition_that_the_table_lacks_is_never_dropped_silently(tables):
    answer = tables.ask("Which carrier has the most urgent shipments?", documents=["shipments.csv"])
    assert any("urgent" in warning.message for warning in answer.warnings)


def test_prose_beside_a_table_is_still_read(tables):
    answer = tables.ask("How many people does the chain employ?", documents=["kiosks.md"])
    assert "140" in first_line(answer)
    assert answer.plan is None


def test_what_a_table_lacks_is_declined(tables):
    assert tables.ask("What is the total insurance premium?", documents=["shipments.csv"]).status == "not_found"


def test_a_chosen_reading_holds_in_the_documents_next_version(library, tmp_path):
    path, question = tmp_path / "shipments.csv", "Which port had the most freight?"
    path.write_text(SHIPMENTS)
    library.add(path)
    other = library.ask(question).alternatives[0]
    assert library.ask(question, reading=other.id, remember=True).counted == other.counted
    path.write_text(SHIPMENTS + "SH-08,Skua Cargo,Cork,Mixers,9 March 2026,3,$70\n")
    library.add(path, replace=True)
    assert library.ask(question).counted == other.counted


def test_a_column_that_only_describes_the_things_does_not_name_them(library, tmp_path):
    risks = {"Late steel": "Supply", "Flood": "External", "Bad welds": "Technical", "Protests": "External"}
    rows = [f"{number},{risk},{category},{number % 2 + 4}" for number, (risk, category) in enumerate(risks.items(), 1)]
    (tmp_path / "register.csv").write_text("\n".join(["Risk ID,Description,Risk Category,Severity", *rows]))
    library.add(tmp_path / "register.csv")
    for question, expected in {
        "Which risks are in the External category?": ["Flood", "Protests"],
        "How many risks have a severity of 5?": ["Late steel", "Bad welds"],
        "List the risk categories": ["Supply", "External", "Technical"],
    }.items():
        assert [item.name for item in library.ask(question).items] == expected
