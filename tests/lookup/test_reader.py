import pytest
from conftest import codes
from pdfs import flow, heading, item, table
from reportlab.platypus import PageBreak

from doctally import Library
from doctally.lookup import skimming
from doctally.models.neural import Reader

STEPS = ["Open the hatch.", "Pull the red lever.", "Wait for the green lamp.", "Close the hatch again."]
TOPICS = ["harbour", "railway", "airport", "canal", "bridge", "tunnel", "market", "library", "school", "hospital"]


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    accounts = [["", "2019", "2018"], ["Net sales", "$ 93,100", "$ 87,400"], ["Cost of sales", "61,250", "58,900"]]
    crates = [["Crate", "Weight (kg)", "Height (cm)"], ["AB01", "12", "40"], ["AB02", "19", "55"], ["CD03", "31", "70"]]
    report = flow(
        folder / "report.pdf",
        heading("Norvik Foods annual report"),
        "14 March 2020",
        "<b>Auditor:</b> Halden &amp; Moss<br/><b>Registered office:</b> 4 Quay Street, Bergen",
        heading("Results"),
        "(in thousands of dollars)",
        table([*accounts, ["Rent", "4,120", "3,980"], ["Headcount", "91", "88"]]),
        heading("Crates"),
        table(crates),
        heading("The Tromso plant"),
        "Output was steady in the spring. The plant was shut in July because its boiler cracked. Spare parts took six "
        "weeks to arrive. Ingrid Dahl became its manager in 2017.",
        heading("Resetting the pump"),
        *(item(step, f"{number}.") for number, step in enumerate(STEPS, 1)),
        heading("Visitors"),
        "Tours run on Fridays. Dogs are not allowed in the packing hall.",
    )
    plan = [
        part
        for topic in TOPICS * 2
        for part in (heading(f"The {topic}"), f"The council will rebuild the {topic} within five years.", PageBreak())
    ]
    leases = [
        flow(folder / f"{name}.pdf", heading("Lease"), *terms, "The deposit is $500.")
        for name, terms in (
            ("north", ["The notice period is 30 days.", "Tenants may sublet the flat.", "The cleaning fee is $80."]),
            (
                "south",
                ["The notice period is 90 days.", "Tenants may not sublet the flat.", "The cleaning fee is £80."],
            ),
        )
    ]
    with Library(folder / "library") as library:
        for path in (report, flow(folder / "plan.pdf", *plan), *leases):
            library.add(path)
        yield library


@pytest.mark.parametrize(
    ("question", "lead"),
    [
        ("net sales in 2019", "$93,100 (in thousands of dollars)"),
        ("What was the cost of sales in 2018? Answer in thousands.", "58,900 (in thousands of dollars)"),
        ("What was the headcount in 2019?", "91"),
        ("What is the weight of crate AB02?", "19 kg"),
        ("What is the height of crate AB02?", "55 cm"),
        ("Who is the auditor?", "Halden & Moss"),
        ("What is the registered office?", "4 Quay Street, Bergen"),
        ("What is the date of this report?", "14 March 2020"),
    ],
)
def test_a_value_is_found_by_row_and_column_or_by_its_label(shelf, question, lead):
    answer = shelf.ask(question, ["report.pdf"])
    assert answer.text.splitlines()[0].removesuffix(" (under “Norvik Foods annual report”)").endswith(lead)


def test_the_value_comes_from_the_section_that_is_asked_about(library, tmp_path):
    works = {"Mill Lane Repairs": "May 2031", "Ferry Signal Upgrade": "June 2033", "Quay Drain Screens": "July 2032"}
    story = [
        part
        for name, end in works.items()
        for part in (heading(name), item("Design is done"), item(f"Completion: {end}"))
    ]
    library.add(flow(tmp_path / "works.pdf", *story))
    for name, end in works.items():
        text = library.ask(f"When is the {name.lower()} due to be finished?").text
        assert text.startswith(end) and f"(under “{name}”)" in text


def test_why_gets_whole_sentences(shelf):
    text = shelf.ask("Why was the plant shut?", ["report.pdf"]).text
    assert text.startswith("The plant was shut in July because its boiler cracked. Spare parts took six weeks")


def test_how_gets_every_step(shelf):
    lines = shelf.ask("How do I reset the pump?", ["report.pdf"]).text.splitlines()
    assert [f"{number}. {step}" for number, step in enumerate(STEPS, 1)] == lines[-4:]


def test_yes_or_no_gets_the_sentence_that_decides_it(shelf):
    assert shelf.ask("Can I bring a dog?", ["report.pdf"]).text == "Dogs are not allowed in the packing hall."


@pytest.mark.parametrize(
    "question",
    [
        "What were net sales in 2016?",
        "What were the net sales of Tyson in 2019?",
        "Who manages the Oslo plant?",
        "who manages the oslo plant",
        "Tell me about the Oslo plant",
        "When did Erik Lund become manager?",
        "What is the weight of crate AB03?",
        "what is the weight of crate ab03",
        "What is the height of crate CD01?",
    ],
)
def test_a_near_miss_is_declined(shelf, question):
    answer = shelf.ask(question, ["report.pdf"])
    assert answer.status == "not_found" and answer.citations


def test_a_row_that_a_spreadsheet_lacks_is_declined(library, tmp_path):
    (tmp_path / "crates.csv").write_text("Crate,Port,Weight\nAB01,Kiel,12\nAB02,Hull,19\nCD03,Riga,31\n")
    library.add(tmp_path / "crates.csv")
    for question in ("What is the weight of crate AB03?", "Weight of crate XY09?", "What is the weight in Madrid?"):
        assert {library.ask(form(question)).status for form in (str, str.lower, str.upper)} == {"not_found"}
    assert "31" in library.ask("what is the weight of crate cd03").text.splitlines()[0]


def test_a_declined_answer_names_what_is_missing(shelf):
    assert "do not mention “Oslo”" in shelf.ask("Who manages the Oslo plant?", ["report.pdf"]).text


def test_documents_that_disagree_are_each_shown(shelf):
    answer = shelf.ask("What is the notice period?")
    assert "30 days (north.pdf, p. 1)" in answer.text and "90 days (south.pdf, p. 1)" in answer.text
    assert codes(answer) == ["conflicting_values"]
    agreed = shelf.ask("How much is the deposit?")
    assert agreed.text.startswith("$500") and not agreed.warnings


@pytest.mark.parametrize("question", ["Can tenants sublet the flat?", "What is the cleaning fee?"])
def test_a_denial_or_another_currency_is_a_disagreement(shelf, question):
    assert codes(shelf.ask(question)) == ["conflicting_values"]


def test_a_change_is_worked_out_and_never_given_as_a_level(shelf):
    worked_out = shelf.ask("How much did rent grow from 2018 to 2019?", ["report.pdf"])
    assert worked_out.text.endswith("2019 is higher by 140 (in thousands of dollars).")
    assert not shelf.ask("How much did rent increase in 2019?", ["report.pdf"]).text.startswith("4,120")


@pytest.mark.parametrize(
    ("question", "values"),
    [
        ("Which is heavier, AB01 or CD03?", ["12 kg", "31 kg"]),
        ("Compare the heights of AB01, AB02 and CD03", ["40 cm", "55 cm", "70 cm"]),
    ],
)
def test_every_side_of_a_comparison_gets_its_value(shelf, question, values):
    assert [row[1] for row in shelf.ask(question, ["report.pdf"]).table.rows] == values


def test_a_question_that_fits_two_places_shows_both_with_a_warning(samples):
    answer = samples.ask("What is the budget on page 2?", ["Project_Details.pdf"])
    assert "$2,500,000" in answer.text and "$800,000" in answer.text and codes(answer) == ["low_confidence"]


@pytest.mark.parametrize(
    "question",
    [
        "Summarise this",
        "what is this about?",
        "Give me the main points",
        "Summarise this handbook",
        "summarize the policy",
        "What is the plan about?",
    ],
)
def test_a_summary_covers_the_start_the_middle_and_the_end(shelf, question):
    pages = [citation.page for citation in shelf.ask(question, ["plan.pdf"]).citations]
    assert pages == sorted(pages) and pages[0] <= 2 and pages[-1] >= 19 and {9, 10, 11, 12} & set(pages)


def test_a_document_is_summarised_by_its_title_and_a_topic_is_not(samples):
    summary = samples.ask("Summarise the travel policy")
    assert {citation.document for citation in summary.citations} == {"Travel_Policy.pdf"}
    assert summary.text.index("Booking") < summary.text.index("Daily limits") < summary.text.index("Claims")
    assert "Finance report" not in samples.ask("Summarise the roofing contract").text


def test_a_page_that_is_named_is_used(shelf):
    answer = shelf.ask("What is on page 14?", ["plan.pdf"])
    assert "rebuild the canal" in answer.text and {citation.page for citation in answer.citations} == {14}
    assert shelf.ask("What will be rebuilt on page fifteen?", ["plan.pdf"]).citations[0].page == 15
    assert [citation.page for citation in shelf.ask("Summarise pages 3-4", ["plan.pdf"]).citations] == [3, 4]
    assert shelf.ask("What is on the last page?", ["plan.pdf"]).citations[0].page == 20
    assert shelf.ask("What is on page 99?", ["plan.pdf"]).text == "There is no page 99. The last page is 20."


@pytest.mark.parametrize(
    ("question", "values"),
    [
        ("Who leads the traffic project, and what is its budget?", ["Ananya Deshmukh", "$1,200,000"]),
        ("What are the budget and the timeline of the healthcare project?", ["$2,500,000", "February 2027"]),
        ("What is the hotel limit in Paris, Berlin and London?", ["€190", "€150", "€210"]),
        ("When and where is the next meeting?", ["11 June 2026", "York"]),
        ("How many projects are there? Who chairs the board?", ["4 projects", "Margaret Okafor"]),
    ],
)
def test_each_part_is_answered(samples, question, values):
    answer = samples.ask(question)
    firsts = [part.splitlines()[0] for part in answer.text.split("\n\n")]
    assert all(value in line for value, line in zip(values, firsts, strict=True))


def test_a_part_without_an_answer_is_warned_of(samples):
    answer = samples.ask("What is the meal limit in London and what is the capital of France?")
    assert "€65" in answer.text and codes(answer) == ["part_not_found"]


def test_one_phrase_is_not_split(samples):
    assert "parts" not in samples.ask("What is the budget of E-Learning and Skill Development?").trace


@pytest.mark.parametrize(
    "question",
    [
        "Compare the hotel limits in London and Berlin",
        "How much higher is the hotel limit in London than in Berlin?",
        "What is the difference in hotel limit between London and Berlin?",
    ],
)
def test_a_comparison_gives_both_sides_and_their_difference(samples, question):
    answer = samples.ask(question)
    assert answer.text == "London: €210; Berlin: €150. London is higher by €60."
    assert answer.trace["intent"] == "COMPARISON" and [row[1] for row in answer.table.rows] == ["€210", "€150"]


@pytest.mark.parametrize("files", ["a.pdf, b.pdf and c.pdf", "a.pdf, b.pdf, and c.pdf", '"a.pdf", "b.pdf", "c.pdf"'])
def test_files_named_in_a_list_leave_no_words_in_the_question(library, tmp_path, files):
    for name, days in (("a", 30), ("b", 60), ("c", 90)):
        library.add(flow(tmp_path / f"{name}.pdf", heading("Lease"), f"The notice period is {days} days."))
    answer = library.ask(f"Compare the notice period in {files}")
    assert set(answer.trace["parts"]) == {"What is the notice period?"}
    assert [row[1] for row in answer.table.rows] == ["30 days", "60 days", "90 days"]


def test_a_comparison_of_documents_covers_each(shelf):
    rows = shelf.ask("Compare the notice period in north.pdf and south.pdf").table.rows
    assert [row[:2] for row in rows] == [["north.pdf", "30 days"], ["south.pdf", "90 days"]]


def test_only_the_likeliest_sentences_are_read_unless_they_leave_a_doubt(shelf, monkeypatch):
    texts, read = [], Reader.read
    monkeypatch.setattr(Reader, "read", lambda self, asked, text: texts.append(text) or read(self, asked, text))
    answer = shelf.ask("Who became the manager of the Tromso plant in 2017?", ["report.pdf"])
    assert answer.text.startswith("Ingrid Dahl") and not answer.warnings
    assert len(texts) == 1 and "Output was steady" not in texts[0]
    texts.clear()
    assert shelf.ask("Who became the manager of the Tromso plant in 2011?", ["report.pdf"]).status == "not_found"
    assert "Output was steady" not in texts[0] and "Output was steady" in texts[1]


def test_bare_keywords_are_never_answered_from_a_few_sentences(samples, monkeypatch):
    skimmed, skim = [], skimming.skim
    monkeypatch.setattr(skimming, "skim", lambda query, *rest: skimmed.append(query.text) or skim(query, *rest))
    for question in ("Who proposed the roofing contract?", "roofing contract proposed by"):
        assert samples.ask(question, ["Board_Minutes.pdf"]).trace["weighed"]
    assert skimmed == ["Who proposed the roofing contract?"]
