"""The series that a document's structure holds."""

import pytest

from doctally.reading.markdown import read_markdown
from doctally.reading.tree import build_tree
from doctally.records.codes import coded_series
from doctally.records.discovery import find_series
from doctally.records.phrases import compounds, split_list
from doctally.records.tree import Tree


def tree_of(text):
    return Tree(build_tree(read_markdown(text)))


def name_lists(text):
    return [[member.name for member in series.members] for series in find_series(tree_of(text))]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        pytest.param(
            "# Plan\n\n## 1. Roads\n\nText.\n\n### 2. Parks\n\nText.\n\n## 3. Schools\n\nText.",
            "Roads|Parks|Schools",
            id="numbers hold headings of two styles together",
        ),
        pytest.param(
            "# Keys\n\nCtrl C\n\nStops the program.\n\nCtrl Z\n\nUndoes the last change.",
            "Ctrl C|Ctrl Z",
            id="terms between their explanations",
        ),
        pytest.param(
            "# Book\n\n## Preface\n\nText.\n\n## Soup\n\n### Method\n\nBoil.\n\n## Pie\n\n### Method\n\nBake.",
            "Soup|Pie",
            id="sections with a recurring heading",
        ),
        pytest.param(
            "| Year | Winners |\n|---|---|\n| 2024 | • Ann Lee • Bo Chen |\n| 2025 | • Cy Park • Di Shaw |",
            "Ann Lee|Bo Chen|Cy Park|Di Shaw",
            id="lists in cells",
        ),
        pytest.param(
            "| Part | Cost |\n|---|---|\n| Bolt | 1 |\n| Nut | 2 |\n\nOr:\n\n| Tool | Cost |\n|---|---|\n| Saw | 9 |",
            "Bolt|Nut|Saw",
            id="tables with much the same headers",
        ),
        pytest.param(
            "| Id | Risk |\n|---|---|\n| R-1 | Supplier fails |\n| R-2 | River floods |\n| - | - |",
            "R-1 Supplier fails|R-2 River floods",
            id="rows with their codes, and without blanks",
        ),
        pytest.param(
            "It was written by W.B. de Haas, Ann Lee (Leeds) and Bo Chen in the spring.",
            "W.B. de Haas|Ann Lee (Leeds)|Bo Chen",
            id="names in a sentence",
        ),
        pytest.param(
            "We sell many things, including nails, garden tools and paint, and we deliver.",
            "nails|garden tools|paint",
            id="an announced list",
        ),
        pytest.param(
            "# Funding\n\n- Co-lead - River Study\n- Co-lead - Soil Survey\n- Junior Fellowship - Oxford",
            "Co-lead - River Study|Co-lead - Soil Survey|Junior Fellowship",
            id="a short name only where it tells things apart",
        ),
        pytest.param(
            "# Help\n\n## What is it?\n\nA tool.\n\nIs it free?\n\nYes.",
            "What is it?|Is it free?",
            id="questions in any style",
        ),
        pytest.param(
            "# Audit\n\n## High\n\n### H-01 Overflow\n\nText.\n\n## Low\n\n- L-01 Typo\n- L-02 Dead code",
            "H-01 Overflow|L-01 Typo|L-02 Dead code",
            id="codes of one form, in any style",
        ),
        pytest.param(
            "# Talks\n\n| Day | Date | Kind |\n|---|---|---|\n| SAT | 4 May 2026 | Home |\n| SUN | 5 May 2026 | Away |",
            "Home|Away",
            id="a weekday names no row",
        ),
        pytest.param(
            "# Papers\n\nLee, A., Chen, B. & Park, C. (2020). Tides at Hull.\n\nLee, A. (2021). Dunes.",
            "Lee, A., Chen, B. & Park, C. (2020). Tides at Hull.|Lee, A. (2021). Dunes.",
            id="a citation with its title",
        ),
        pytest.param(
            "# Shop\n\nOak chair.\n\nPrice: 5\n\nPine desk.\n\nPrice: 9\n\nTin lamp.\n\nPrice: 2",
            "Oak chair|Pine desk|Tin lamp",
            id="the line above a label that recurs",
        ),
    ],
)
def test_some_series_has_exactly_these_members(text, names):
    assert names.split("|") in name_lists(text)


def test_tables_of_other_things_are_not_joined():
    text = "| Task | Cost |\n|---|---|\n| Dig | 1 |\n| Pour | 2 |\n\nOr:\n\n| Phase | End |\n|---|---|\n| Design | 9 |"
    assert ["Dig", "Pour", "Design"] not in name_lists(text)


@pytest.mark.parametrize(("headers", "is_a_set"), [("Monday | Tuesday", True), ("Site | City", False)])
def test_the_cells_of_a_table_are_one_set_only_where_its_columns_are_alike(headers, is_a_set):
    found = name_lists(f"| {headers} |\n|---|---|\n| Yoga | Chess |\n| Choir | Drama |")
    assert (["Yoga", "Chess", "Choir", "Drama"] in found) == is_a_set


def test_the_same_members_make_one_series():
    text = "# Plan\n\n## Phase 1: Dig\n\nLead: Ann\n\nCost: 5\n\n## Phase 2: Pour\n\nLead: Bo\n\nCost: 6"
    [phases] = [s for s in find_series(tree_of(text)) if s.members[0].name == "Phase 1: Dig" and len(s.members) == 2]
    assert (phases.shape, phases.label, phases.marks) == ("headings", "phase", ["Lead", "Cost"])


def test_names_made_with_the_noun():
    tree = tree_of("We offer the Challenge grant and the Starter grant. Most ask for the Starter grant.")
    assert [[m.name for m in series.members] for series in compounds(tree)] == [["Challenge grant", "Starter grant"]]


def test_a_numbered_name_takes_the_title_that_it_is_given_anywhere():
    tree = tree_of("We start with Session 1 and end with Session 2.\n\nAt noon, Session 2: Floods")
    assert [member.name for member in next(compounds(tree)).members] == ["Session 1", "Session 2: Floods"]


def test_a_summary_table_and_its_sections_are_one_set_by_their_codes():
    rows = (
        "| Id | Title | Severity |\n|---|---|---|\n| F-1 | Locks | High |\n| F-2 | Logs | Low |\n| F-3 | Keys | Low |"
    )
    sections = "### F-1 Weak locks\n\nText.\n\n### F-2 No logs\n\nText.\n\n## Minor\n\n### F-3 Old keys\n\nText."
    [findings] = coded_series(tree_of(f"# Audit\n\n{rows}\n\n## Major\n\n{sections}"))
    assert [(member.name, member.fields["Severity"]) for member in findings.members] == [
        ("F-1 Weak locks", "High"),
        ("F-2 No logs", "Low"),
        ("F-3 Old keys", "Low"),
    ]


@pytest.mark.parametrize("starts", [("3-1-2026", "4-2-2026", "5-3-2026"), ("9.30 am", "10.30 am", "11.45 am")])
def test_dates_and_times_are_no_codes(starts):
    text = "\n\n".join(f"## Part {n}\n\n{start} Opening words" for n, start in enumerate(starts))
    assert list(coded_series(tree_of(text))) == []


def test_a_list_in_a_sentence_is_split_outside_brackets():
    assert split_list("Ann (HR, Leeds), Acme, Inc. and Bo.") == ["Ann (HR, Leeds)", "Acme, Inc.", "Bo"]
