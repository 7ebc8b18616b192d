import pytest
from pdfs import flow, heading, table

from doctally import Library

PROJECTS, MINUTES, POLICY = "Project_Details.pdf", "Board_Minutes.pdf", "Travel_Policy.pdf"
# A near miss, a question just like it that has an answer, and that answer.
TWINS = {
    PROJECTS: [
        ("Who leads the solar project?", "Who leads the traffic project?", "Ananya Deshmukh"),
        ("What is Daniel Fernandes's salary?", "What is Daniel Fernandes's budget?", "$1,500,000"),
        ("When does the water project start?", "When does the AI project start?", "April 2026"),
        ("Where is the housing project?", "Where is the traffic project?", "Pune"),
        ("What is the budget of the railway project?", "What is the budget of the medical project?", "$2,500,000"),
        ("What is Priya Nair's phone number?", "Which project does Priya Nair lead?", "E-Learning"),
        ("How old is Rohan Mehta?", "Where is Rohan Mehta's project?", "Hyderabad"),
        ("Who is the sponsor of the healthcare project?", "Who is in charge of the healthcare project?", "Rohan Mehta"),
        ("What is the profit of the traffic project?", "How much does the traffic project cost?", "$1,200,000"),
        ("who leads the project in mumbai", "who leads the project in chennai", "Daniel Fernandes"),
        ("Who audits the AI project?", "Who runs the AI project?", "Daniel Fernandes"),
        ("What is the population of Pune?", "What is the goal of the traffic project?", "Reduce congestion"),
    ],
    POLICY: [
        ("what is the meal limit in rome", "what is the food allowance in paris", "€60"),
        ("What is the taxi limit in London?", "What is the accommodation limit in London?", "€210"),
        ("What is Clara Jennings's job title?", "Who owns the travel policy?", "Clara Jennings"),
        ("When does the policy expire?", "When does the policy take effect?", "1 February 2026"),
    ],
    MINUTES: [
        ("Who proposed the plumbing contract?", "Who proposed the roofing contract?", "Marchetti"),
        ("How much is the cleaning contract worth?", "How much is the roofing contract worth?", "£412,000"),
        ("What is Helen Zhou's salary?", "What did Helen Zhou present?", "survey"),
        ("When is the fire inspection due?", "When are the survey results due?", "10 April 2026"),
        ("Where does Peter Abara live?", "Who sent apologies?", "Peter Abara"),
    ],
}


@pytest.mark.parametrize(("name", "miss", "twin", "value"), [(name, *row) for name in TWINS for row in TWINS[name]])
def test_the_thing_and_its_property_must_both_be_in_the_evidence(samples, name, miss, twin, value):
    assert samples.ask(miss, [name]).status == "not_found"
    assert value in samples.ask(twin, [name]).text.splitlines()[0]


@pytest.mark.parametrize(
    ("question", "value", "quote"),
    [
        ("When does the AI project start?", "April 2026", "Timeline: April 2026 – December 2026"),
        ("when does the healthcare project end", "February 2027", "Timeline: March 2026 – February 2027"),
        ("When is the traffic project?", "January 2026 – June 2026", "Timeline: January 2026 – June 2026"),
        ("What is the completion date of the AI project?", "December 2026", "Timeline: April 2026 – December 2026"),
        ("Who leads SHMS?", "Dr. Rohan Mehta", "Lead: Dr. Rohan Mehta"),
        ("Where is project 3?", "Bengaluru", "Location: Bengaluru"),
    ],
)
def test_a_field_of_a_record_is_given_with_its_line(samples, question, value, quote):
    answer = samples.ask(question)
    assert (answer.extract, answer.citations[0].quote, answer.warnings) == (value, quote, [])


def test_words_that_fit_two_records_name_neither(samples):
    assert samples.ask("What is the budget of the smart project?", [PROJECTS]).warnings


@pytest.fixture(scope="module")
def policies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("policies")
    with Library(folder / "library") as library:
        for at, (holder, car) in enumerate([("Ana Ruiz", "Fiat Panda"), ("Erik Lund", "Volvo V60")], 1):
            form = [["Driver", holder], ["Make and model", car], ["Annual mileage", f"{at},500"], ["Imported", "No"]]
            text = f"<b>Policy number:</b> P-{at}07<br/><b>Insurer:</b> Kelp Mutual"
            library.add(flow(folder / f"{at}.pdf", heading("Motor policy"), holder, text, table([["", ""], *form])))
        yield library


@pytest.mark.parametrize(
    ("question", "value", "document"),
    [
        ("What car does Erik Lund drive?", "Volvo V60", "2.pdf"),
        ("what car does ana ruiz drive", "Fiat Panda", "1.pdf"),
        ("What is Ana Ruiz's policy number?", "P-107", "1.pdf"),
    ],
)
def test_a_document_is_a_record_too(policies, question, value, document):
    answer = policies.ask(question)
    assert (answer.extract, answer.citations[0].document, answer.warnings) == (value, document, [])


def test_a_row_of_words_titles_the_figures_under_it(library, tmp_path):
    rows = [
        ["", "", ""],
        ["Damage", "Compulsory", "Voluntary"],
        ["Ana Ruiz", "£250", "£150"],
        ["Erik Lund", "£90", "£40"],
    ]
    library.add(flow(tmp_path / "excess.pdf", heading("Excesses"), table(rows)))
    assert library.ask("What is Ana Ruiz's voluntary excess?").text.startswith("£150")
