"""Answers read well: their nouns, warnings, quotes, titles and order."""

import pytest

from doctally.answer import Citation, Item
from doctally.lookup import row_in_brief
from doctally.text.words import plural_of, singular_of
from doctally.workspace.headline import gist_of
from doctally.workspace.sorting import sorted_items


@pytest.mark.parametrize(
    ("asked", "one", "several"),
    [
        ("everything", "item", "items"),
        ("equipment", "item of equipment", "items of equipment"),
        ("point of contact", "point of contact", "points of contact"),
        ("box", "box", "boxes"),
        ("business", "business", "businesses"),
        ("status", "status", "statuses"),
        ("award criteria", "award criterion", "award criteria"),
        ("children", "child", "children"),
        ("staff", "member of staff", "staff"),
        ("policy", "policy", "policies"),
    ],
)
def test_a_noun_suits_its_number(asked, one, several):
    assert (singular_of(several), plural_of(asked), plural_of(several)) == (one, several, several)


@pytest.mark.parametrize(
    ("message", "gist"),
    [
        ("2 had no value, and were left out: Mill; Quay. Check those.", "2 had no value, and were left out:"),
        ("“No. 5: A” played no part. Add a condition.", "“No. 5: A” played no part."),
        ("4 were found, but a.pdf, p. 2 says: “There are five.”", "4 were found, but a.pdf, p. 2 says:"),
        ("This rests on one passage.", "This rests on one passage."),
    ],
)
def test_a_warning_folds_after_its_gist(message, gist):
    assert gist_of(message) == (gist, message.removeprefix(gist))


def test_of_a_wide_row_the_cells_that_matter_are_quoted():
    headers, cells = ["Site", "Owner", "Phone", "Area", "Built", "Rent"], ["Mill", "Ann", "555", "90", "1901", "$70"]
    assert row_in_brief(headers, cells, "What is the rent of Mill?", "$70") == "Site: Mill; …; Rent: $70"
    assert row_in_brief(headers[:3], cells[:3], "Who is the owner?") == "Site: Mill; Owner: Ann; Phone: 555"


@pytest.mark.parametrize(
    "ascending",
    [["$900", "$1,000", "$1.2M", "TBC"], ["Dec 2024", "3 Feb 2025", "April 2025", "later"], ["A9", "a10", "B1", None]],
)
def test_items_sort_by_value_and_those_without_one_come_last(ascending):
    items = [
        Item(str(at), [], {"X": text} if text else {}, [Citation("a", 1, "")]) for at, text in enumerate(ascending)
    ]
    shuffled = [items[at] for at in (3, 1, 2, 0)]
    assert [item.name for item in sorted_items(shuffled, "X", descending=False)] == list("0123")
    assert [item.name for item in sorted_items(shuffled, "X", descending=True)] == list("2103")


def test_a_reworded_title_keeps_the_id_by_which_a_pick_is_remembered(library, tmp_path):
    later = "## Later\n\nTask 2 Lay the pipe.\n\n## Last\n\nTask 3 Fill it in.\n"
    (tmp_path / "a.md").write_text("# Plan\n\nTask 1 Dig the trench.\n\nWe then rest.\n\n" + later)
    library.add(tmp_path / "a.md")
    answer = library.ask("How many tasks are there?")
    assert answer.counted.startswith("numbered entries such as “Task 1")
    assert answer.reading.id == "15d4c31f"  # as libraries of format 3 have it
