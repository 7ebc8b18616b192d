"""Counts, conditions and aggregates, on generated documents."""

import pytest
from conftest import codes, names
from pdfs import PROSE, flow, heading, item, table
from registers import LAYOUTS, questions_on, write_register
from reportlab.platypus import PageBreak

from doctally import DoctallyError, Library
from doctally.store import records

WORKS = [
    ["Project", "Lead", "Budget", "Start", "End", "Insured"],
    ["Harbour Wall", "Ann Lee", "$1.2M", "5 Jan 2026", "30 Jun 2026", "Yes"],
    ["Old Mill", "Ann Lee", "$300,000", "1 Mar 2026", "28 Feb 2027", "No"],
    ["East Bridge", "Tom Reed", "€450.000,50", "1 Feb 2025", "1 Apr 2025", "Yes"],
    ["West Bridge", "Tom Reed", "to be agreed", "1 Sep 2026", "1 Dec 2026", "No"],
]


@pytest.fixture(scope="module")
def works(tmp_path_factory):
    folder = tmp_path_factory.mktemp("works")
    with Library(folder / "library") as library:
        library.add(flow(folder / "works.pdf", heading("Capital Works"), PROSE, table(WORKS, [85, 65, 85, 80, 80, 55])))
        yield library


@pytest.mark.parametrize(
    ("layout", "seed", "count"),
    [
        *((layout, seed, count) for layout in LAYOUTS for seed, count in enumerate([3, 17])),
        ("numbered", 2, 150),  # its numbers reach three digits
        ("borderless", 2, 150),  # it runs over pages
    ],
)
def test_every_count_condition_and_total_is_exact(library, tmp_path, layout, seed, count):
    noun, things = write_register(tmp_path / "register.pdf", layout, seed, count)
    library.add(tmp_path / "register.pdf")
    for question, expected in questions_on(noun, things).items():
        answer = library.ask(question)
        assert answer.count == len(expected), (question, answer.counted)
        assert all(thing.name in name for thing, name in zip(expected, names(answer))), question
        assert all(thing.name in item.evidence[0].quote for thing, item in zip(expected, answer.items)), question
    total = library.ask(f"What is the total budget of all {noun}s?")
    assert total.text.startswith(f"Total budget: ${sum(thing.budget for thing in things):,}\n")


def test_a_thousand_items_among_other_documents(library, tmp_path):
    noun, things = write_register(tmp_path / "register.pdf", "ruled", 5, 1000)
    library.add(tmp_path / "register.pdf")
    for number in range(12):
        (tmp_path / f"{number}.md").write_text(f"# Memo {number}\n\n{PROSE}\n\n## Guests\n\n- Ann\n- Bo {number}\n")
        library.add(tmp_path / f"{number}.md")
    for question, expected in questions_on(noun, things).items():
        assert names(library.ask(question)) == [thing.name for thing in expected], question


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Which projects end in 2026?", "Harbour Wall, West Bridge"),
        ("Which projects start before March 2026?", "Harbour Wall, East Bridge"),
        ("Which projects are led by Tom Reed?", "East Bridge, West Bridge"),
        ("list the projects that are not insured", "Old Mill, West Bridge"),
        ("Which projects cost between $200k and $1M?", "Old Mill"),
        ("Which projects last longer than 6 months?", "Old Mill"),
        ("Which projects start with W?", "West Bridge"),
        ("Which project is the longest?", "Old Mill"),
        ("Which project starts first?", "East Bridge"),
    ],
)
def test_conditions_and_extremes(works, question, expected):
    assert names(works.ask(question)) == expected.split(", ")


def test_currencies_are_never_added_and_missing_values_are_named(works):
    answer = works.ask("What is the total budget of all projects?")
    assert answer.text.startswith("Total budget: $1,500,000 and €450,000.50\n")
    assert {"missing_values", "mixed_units"} <= set(codes(answer))
    assert "West Bridge" in " ".join(warning.message for warning in answer.warnings)
    assert [row[0] for row in answer.table.rows] == names(answer)
    assert [row[1] for row in answer.table.rows if row[0] == "West Bridge"] == [None]


def test_a_count_per_group(works):
    assert works.ask("How many projects per lead?").table.rows == [["Ann Lee", 2], ["Tom Reed", 2]]


def test_a_topic_that_the_document_never_names_is_not_ignored_in_silence(samples):
    answer = samples.ask("Which projects are about education?", ["Project_Details.pdf"])
    assert "“education” played no part" in answer.warnings[-1].message


@pytest.mark.parametrize("condition", ["have more than 40% local labour", "end this year"])
def test_a_condition_that_cannot_be_applied_is_named(works, condition):
    answer = works.ask(f"How many projects {condition}?")
    assert answer.status == "not_found" or "condition_not_applied" in codes(answer)


@pytest.mark.parametrize(
    ("question", "start"),
    [
        ("What is the average budget of the projects?", "Average budget: $1,500,000\n"),
        ("Which project has the largest budget?", "Largest budget: Smart Healthcare Management System ($2,500,000)\n"),
        ("Top 2 projects by budget", "Largest budget: Smart Healthcare Management System ($2,500,000); AI-Powered"),
        ("What is the total budget?", "Total budget: $6,000,000\n"),
        ("How many deliverables does the traffic project have?", "3 deliverables in"),
        ("How many people were present?", "5 people in Board_Minutes.pdf"),
        ("How many times is Helen Zhou mentioned?", "3 mentions of “Helen Zhou”"),
        ("Which documents mention Leeds?", "1 document with “Leeds”\nBoard_Minutes.pdf"),
        ("How many actions are there?", "3 actions in Board_Minutes.pdf"),
    ],
)
def test_questions_on_the_samples(samples, question, start):
    assert samples.ask(question).text.removeprefix("Which do you mean? (a) ").startswith(start)


def test_timelines_are_compared(samples):
    answer = samples.ask("Compare timelines of all projects")
    assert answer.table.columns == ["Name", "Start", "End", "Duration"]
    assert answer.table.rows[1] == ["Smart Healthcare Management System", "March 2026", "February 2027", "12 months"]


@pytest.mark.parametrize(
    "before", ["Which projects have a budget above $1M?", "List every project with a budget above $1M."]
)
def test_a_question_on_the_previous_result_runs_against_the_documents(samples, before):
    first = samples.ask(before)
    answer = samples.ask("Which of those end in 2026?", history=[first])
    assert names(answer) == ["Smart City Traffic Monitoring System", "AI-Powered Document Intelligence Platform"]


@pytest.mark.parametrize("question", ["How many patents are there?", "How many patents have the projects filed?"])
def test_an_unrelated_list_is_never_counted(samples, question):
    assert samples.ask(question).status == "not_found"


def test_across_documents_each_item_counts_once_and_a_clash_is_named(library, tmp_path):
    old = [["Project", "Budget"], ["Harbour Wall", "$100"], ["Old Mill", "$200"]]
    new = [["Project", "Budget"], ["Old Mill", "$250"], ["Old Mill Road", "$50"], ["East Bridge", "$70"]]
    library.add(flow(tmp_path / "old.pdf", PROSE, table(old)))
    library.add(flow(tmp_path / "new.pdf", PROSE, table(new)))
    answer = library.ask("How many projects are there?")
    assert names(answer) == ["Harbour Wall", "Old Mill", "Old Mill Road", "East Bridge"]
    assert answer.table.rows == [["old.pdf", 2], ["new.pdf", 3]]
    assert "$200 in old.pdf and $250 in new.pdf" in answer.warnings[-1].message


def test_a_document_with_another_word_for_the_things_is_named_as_left_out(library, tmp_path):
    lists = {"Goals": ["Grow", "Hire", "Export"], "Objectives": ["Save", "Train"], "Risks": ["Flood", "Strike"]}
    for title, entries in lists.items():
        library.add(flow(tmp_path / f"{title}.pdf", heading("Plan", 20), PROSE, heading(title), *map(item, entries)))
    answer = library.ask("How many goals are there?")
    assert names(answer) == lists["Goals"]
    [message] = [warning.message for warning in answer.warnings if warning.code == "documents_left_out"]
    assert "Objectives.pdf (2: list items under “Objectives”)" in message
    assert "Risks.pdf" not in message
    assert "documents_left_out" not in codes(library.ask("How many risks are there?"))


def test_a_name_is_marked_in_its_own_cell(library, tmp_path):
    rows = [["Project", "Location"], ["Leeds Bridge", "Leeds"], ["Old Mill", "York"]]
    library.add(flow(tmp_path / "a.pdf", PROSE, table(rows)))
    with library._snapshot() as corpus:
        mentions = [one for one in records.mentions(corpus._db, *corpus.documents) if one.kind == "locations"]
    assert [(mention.name, mention.start) for mention in mentions if mention.declared] == [("Leeds", 15), ("York", 11)]


def test_one_question_of_every_document(library, tmp_path):
    texts = ["This cleaning contract ends on 31 May 2027.", "This catering contract ends on 2 July 2028.", PROSE]
    for number, text in enumerate(texts):
        library.add(flow(tmp_path / f"{number}.pdf", text))
    rows = library.ask("When does each contract end?").table.rows
    assert [row[:3] for row in rows] == [
        ["0.pdf", "31 May 2027", 1],
        ["1.pdf", "2 July 2028", 1],
        ["2.pdf", None, None],
    ]


def test_stated_totals_that_disagree_are_shown(library, tmp_path):
    rows = [
        ["Grant", "Amount"],
        ["Youth Choir", "$100"],
        ["Chess Club", "$200"],
        ["Food Bank", "$50"],
        ["Total", "$400"],
    ]
    library.add(flow(tmp_path / "a.pdf", heading("Grants"), "There are five grants in total.", table(rows)))
    counted = library.ask("List the grants")
    assert counted.count == 3 and any("five grants" in warning.message for warning in counted.warnings)
    summed = library.ask("What is the total amount of all grants?")
    assert summed.text.startswith("Total amount: $350") and any("$400" in w.message for w in summed.warnings)


def test_a_close_choice_warns_and_another_reading_can_be_selected(library, tmp_path):
    first, second = [item(f"Flood in zone {n}") for n in range(3)], [item(f"Fire in hall {n}", "–") for n in range(5)]
    library.add(flow(tmp_path / "a.pdf", heading("Outdoor risks"), *first, heading("Indoor risks"), *second))
    answer = library.ask("How many risks are there?")
    assert "uncertain_choice" in codes(answer)
    other = answer.alternatives[0]
    chosen = library.ask("How many risks are there?", reading=other.id)
    assert (chosen.count, chosen.counted) == (other.count, other.counted) != (answer.count, answer.counted)
    with pytest.raises(DoctallyError, match="no reading"):
        library.ask("How many risks are there?", reading="unknown")


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    folder = tmp_path_factory.mktemp("club")
    countries = [
        ["No.", "Country"],
        *([str(n), c] for n, c in enumerate(["Chad", "Fiji*", "Peru", "Qatar*", "Togo"], 1)),
    ]
    funds = [
        ["Department", "City", "Federal"],
        ["Parks", "$40", "$10"],
        ["Roads", "$90", "-"],
        ["Schools", "$70", "$30"],
    ]
    story = [
        heading("Club Report", 22),
        PROSE,
        heading("Minutes"),
        "Present: Ann Lee, Bo Chen, Cy Park and Di Shaw",
        "Apologies: Ed Wong and Flo Grey",
        heading("Signatories"),
        "Countries that have ratified the treaty are marked with an asterisk.",
        table(countries),
        heading("Consent Agenda"),
        *map(item, ["Approve the accounts", "Renew the lease", "Order new chairs"]),
        PageBreak(),
        heading("Funding"),
        table(funds),
        heading("Recommendations"),
        heading("Recommendations to the board", 12),
        *map(item, ["Meet twice a year", "Publish the minutes", "Name a deputy"]),
        heading("Recommendations to the staff", 12),
        *map(item, ["Answer letters sooner", "Keep a diary"]),
    ]
    with Library(folder / "library") as library:
        library.add(flow(folder / "club.pdf", *story))
        yield library


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Who was present?", "Ann Lee, Bo Chen, Cy Park, Di Shaw"),
        ("Who sent apologies?", "Ed Wong, Flo Grey"),
        ("Which countries have ratified the treaty?", "Fiji, Qatar"),
        ("What is on the consent agenda?", "Approve the accounts, Renew the lease, Order new chairs"),
        ("Which departments get federal money?", "Parks, Schools"),
        ("List the recommendations to the staff", "Answer letters sooner, Keep a diary"),
    ],
)
def test_sets_in_one_mixed_document(club, question, expected):
    assert names(club.ask(question)) == expected.split(", ")


def test_a_measure_is_looked_up_and_not_counted(club):
    assert club.ask("How many months does the consent agenda cover?").count is None


def test_rows_of_one_name_all_count_unless_the_noun_means_the_name(library, tmp_path):
    rows = [["Company", "City"], ["Acme", "Leeds"], ["Acme", "York"], ["Birch", "Hull"], ["Acme", "Bath"]]
    library.add(flow(tmp_path / "a.pdf", heading("Layoff notices"), PROSE, table(rows)))
    assert library.ask("How many notices are there?").count == 4
    assert library.ask("How many different companies are there?").count == 2


def test_a_total_takes_in_every_row_of_a_repeated_name(library, tmp_path):
    rows = [["Project", "Budget"], ["Wall", "$100"], ["Bridge", "$3"], ["Bridge", "$4,000"], ["Quay", "$20"]]
    library.add(flow(tmp_path / "works.pdf", heading("Projects"), table(rows)))
    assert library.ask("What is the total budget of all projects?").text.startswith("Total budget: $4,123")


def test_names_that_only_the_recogniser_vouches_for_carry_a_warning(library, tmp_path):
    text = "At 9:00 UTC the Board met Microsoft and Oracle Corporation, under its Conflict of Interest Policy."
    library.add(flow(tmp_path / "a.pdf", text, PROSE))
    answer = library.ask("List all organizations")
    assert names(answer) == ["Microsoft", "Oracle Corporation"]
    assert "uncertain_choice" in codes(answer)


def test_the_bare_noun_means_every_sort_of_its_things(library, tmp_path):
    story = [heading("Course Work", 22), heading("Theory")]
    story += [part for n in range(1, 5) for part in (heading(f"Theory Project {n}: Proof of lemma {n}", 12), PROSE)]
    story += [heading("Practice"), *(f"<b>Applied Project {n}: Robot {n}</b> {PROSE}" for n in (1, 2))]
    library.add(flow(tmp_path / "a.pdf", *story))
    assert library.ask("How many projects are there?").count == 6
    assert library.ask("How many theory projects are there?").count == 4
