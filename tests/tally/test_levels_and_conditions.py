"""The right set, and each condition on the right column."""

from conftest import codes


def add(library, tmp_path, name, *parts):
    (tmp_path / name).write_text("\n\n".join(parts))
    library.add(tmp_path / name)


def names(answer):
    return [item.name for item in answer.items]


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
