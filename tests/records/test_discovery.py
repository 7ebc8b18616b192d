"""The series that a document's structure holds."""

import pytest

from doctally.reading.markdown import read_markdown
from doctally.reading.tree import build_tree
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
    ],
)
def test_some_series_has_exactly_these_members(text, names):
    assert names.split("|") in name_lists(text)


def test_tables_of_other_things_are_not_joined():
    text = "| Task | Cost |\n|---|---|\n| Dig | 1 |\n| Pour | 2 |\n\nOr:\n\n| Phase | End |\n|---|---|\n| Design | 9 |"
    assert ["Dig", "Pour", "Design"] not in name_lists(text)


def test_the_same_members_make_one_series():
    text = "# Plan\n\n## Phase 1: Dig\n\nLead: Ann\n\nCost: 5\n\n## Phase 2: Pour\n\nLead: Bo\n\nCost: 6"
    [phases] = [s for s in find_series(tree_of(text)) if s.members[0].name == "Phase 1: Dig" and len(s.members) == 2]
    assert (phases.shape, phases.label, phases.marks) == ("headings", "phase", ["Lead", "Cost"])


def test_names_made_with_the_noun():
    tree = tree_of("We offer the Challenge grant and the Starter grant. Most ask for the Starter grant.")
    assert [[m.name for m in series.members] for series in compounds(tree)] == [["Challenge grant", "Starter grant"]]


def test_a_list_in_a_sentence_is_split_outside_brackets():
    assert split_list("Ann (HR, Leeds), Acme, Inc. and Bo.") == ["Ann (HR, Leeds)", "Acme, Inc.", "Bo"]
