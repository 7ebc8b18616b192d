"""The right set, and each condition on the right column."""

import pytest
from conftest import codes, names
from registers import CODED_LAYOUTS, write_register

from doctally.question import parse_tally
from doctally.reading.blocks import Block
from doctally.reading.tree import build_tree
from doctally.records.discovery import find_series
from doctally.records.tree import Tree


def add(library, tmp_path, name, *parts):
    (tmp_path / name).write_text("\n\n".join(parts))
    library.add(tmp_path / name)


def test_a_table_under_each_heading_gives_its_fields(library, tmp_path):
    findings = {"Weak passwords": ("High", 900), "Open ports": ("Low", 200), "Old backups": ("High", 50)}
    cards = [
        f"## {name}\n\n| Field | Value |\n|---|---|\n| Severity | {severity} |\n| Cost | ${cost} |"
        for name, (severity, cost) in findings.items()
    ]
    add(library, tmp_path, "audit.md", "# Findings", *cards)
    answer = library.ask("Which findings have a high severity?")
    assert names(answer) == ["Weak passwords", "Old backups"]
    assert answer.items[0].fields == {"Severity": "High", "Cost": "$900"}


def test_two_sorts_joined_by_and_are_both_counted(library, tmp_path):
    theory = [f"### Theory Project {n}: Proof of lemma {n}\n\nWrite it up." for n in range(1, 5)]
    applied = [f"## Applied Project {n}: Robot {n}\n\nBuild it." for n in (1, 2)]
    add(library, tmp_path, "course.md", "# Course Work", "## Theory Projects", *theory, *applied)
    assert library.ask("How many theory and applied projects are there?").count == 6


def test_a_rule_in_a_bibliography_stands_for_the_authors_before(library, tmp_path):
    entries = ["[1] D. Marsh, “Tides,” 1987.", "[2] ——, “Dunes,” 2005.", "[3] E. Reed, “Cliffs,” 2012."]
    add(library, tmp_path, "paper.md", "# Coasts", "The sea moves sand.", "## References", *entries)
    assert library.ask("How many references are by D. Marsh?").count == 2


def test_the_cell_that_names_a_row_is_one_name(library, tmp_path):
    rows = "| Title | Tags |\n|---|---|\n| Late coming; Log Analysis | web; data |\n| Seat Allocation | web |"
    add(library, tmp_path, "ideas.md", rows)
    plan = {"sets": [next(one.id for one in library.sets() if one.title.startswith("rows"))], "distinct": True}
    assert names(library.run(plan | {"name": "Title"})) == ["Late coming; Log Analysis", "Seat Allocation"]
    assert names(library.run(plan | {"name": "Tags"})) == ["web", "data"]


def test_documents_are_narrowed_by_a_name_and_never_named_by_their_customer(library, tmp_path):
    for number, work in enumerate(["Roof repair", "Sterling Boiler service", "Painting"]):
        add(library, tmp_path, f"invoice-{number}.md", "# Invoice", "Invoice for: Acme", f"Thank you for the {work}.")
    assert library.ask("How many invoices are there?").count == 3
    assert names(library.ask("In which invoices did the Sterling Boiler come up?")) == ["invoice-1.md"]


def test_a_figure_that_is_in_no_field_is_compared_with_a_warning(library, tmp_path):
    sections = [f"## Project {name}\n\nRead chapter {n} first." for n, name in enumerate(["Elm", "Oak", "Ash"], 1)]
    add(library, tmp_path, "course.md", "# Projects", *sections)
    answer = library.ask("Which projects have exactly two papers?")
    assert answer.status == "not_found" or codes(answer)


@pytest.mark.parametrize("layout", CODED_LAYOUTS)
def test_things_that_only_their_codes_hold_together_are_counted(library, tmp_path, layout):
    noun, things = write_register(tmp_path / "register.pdf", layout, seed=0, count=11)
    library.add(tmp_path / "register.pdf")
    assert library.ask(f"How many {noun}s are there?").count == 11
    dear = library.ask(f"Which {noun}s have a budget above $1.2M?")
    assert [name.partition(" ")[2] for name in names(dear)] == [one.name for one in things if one.budget > 1_200_000]


def test_numbered_titles_that_start_again_in_each_section_are_one_set():
    def titled(*names):
        return [Block("caption", f"{n}. {name}", marker=f"{n}.", bold=True) for n, name in enumerate(names, 1)]

    parts = [Block("heading", "Health", level=1), *titled("Clinics", "Nurses")]
    parts += [Block("heading", "Roads", level=1), *titled("Bridges", "Signs")]
    found = [[member.name for member in series.members] for series in find_series(Tree(build_tree(parts)))]
    assert ["Clinics", "Nurses", "Bridges", "Signs"] in found


def test_the_people_of_one_section_are_counted_with_the_lines_under_their_names(library, tmp_path):
    news = "Mayor Helen Brooks and Daniel Okafor opened the new bridge on Monday."
    contacts = ["Maria Gonzalez", "Press Officer", "Harbour Trust", "Peter Novak", "Senior Manager", "Roads Agency"]
    add(library, tmp_path, "release.md", "# Bridge opens", news, "## Media contacts", *contacts)
    assert names(library.ask("Who are the media contacts?")) == ["Maria Gonzalez", "Peter Novak"]
    assert names(library.ask("Which media contacts are from the Roads Agency?")) == ["Peter Novak"]


def test_a_word_of_one_entry_says_nothing_of_the_others_in_its_sentence(library, tmp_path):
    line = "Contributors: Anne Levine (FCC), Robin Page (IRS), Arun Shah (CPSC) and Brian Raub (IRS)."
    add(library, tmp_path, "report.md", "# Data Report", "It lists the data that each agency holds.", line)
    assert names(library.ask("Which contributors are from the IRS?")) == ["Robin Page (IRS)", "Brian Raub (IRS)"]
    assert library.ask("Of the contributors, how many are from the IRS?").count == 2


def test_presentations_and_offices_are_no_people():
    kinds = [parse_tally(f"List the {noun}").kind for noun in ("presentations", "offices", "presenters", "organizers")]
    assert kinds == [None, None, "people", "people"]


def test_a_negated_word_that_no_item_has_is_warned_of(library, tmp_path):
    rows = ["A-101,Leeds,Rush,40", "A-102,York,Normal,200", "A-103,Leeds,Normal,90", "A-104,Hull,Rush,60"]
    add(library, tmp_path, "export.csv", "\n".join(["Order,City,Speed,Cost", *rows]))
    expected = {
        "How many orders are not urgent?": (4, ["no_match"]),
        "How many orders in Leeds aren't urgent?": (2, ["no_match"]),
        "What is the total cost excluding gifts?": (4, ["no_match"]),
        "How many orders are not rush?": (2, []),
        "How many orders are not located in Leeds?": (2, []),
        "How many orders are not in York or Tokyo?": (3, []),
    }
    answers = {question: library.ask(question) for question in expected}
    assert {question: (answer.count, codes(answer)) for question, answer in answers.items()} == expected
    follow_up = library.ask("How many of those are not urgent?", history=[library.ask("List the orders")])
    assert codes(follow_up) == ["no_match"]
