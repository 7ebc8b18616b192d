"""Markdown and plain text."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pdfs import PROSE, texts

from doctally.reading.markdown import read_markdown
from doctally.reading.plain import read_plain

NAMES = ["Ana Ruiz", "Bo Chen", "Cy Dale", "Di Fox", "Ed Gale"]


def shown(markdown):
    return [(block.kind, block.cells or block.text) for block in read_markdown(markdown)]


@pytest.mark.parametrize("depth", [10, 49, 50, 120])
def test_a_deep_list_drops_nothing(depth):
    tasks = "".join(f"{'  ' * level}- Task {level}\n" for level in range(depth))
    blocks = read_markdown(f"{tasks}- Last\n\nThe code is 7421.")
    assert [block.body for block in blocks if block.kind == "item"] == [*(f"Task {n}" for n in range(depth)), "Last"]
    assert [block.level for block in blocks[:10]] == list(range(1, 11))
    assert blocks[-1].text == "The code is 7421."


def test_a_deep_quotation_drops_nothing():
    assert texts(read_markdown(">" * 300 + " Deep\n\nAfter"))[-1] == "After"


@pytest.mark.parametrize("gone", ["~~{}~~", "<del>{}</del>", "<s>**{}**</s>", "<!-- {} -->"])
def test_struck_text_and_comments_are_not_live(gone):
    markdown = f"The fee is {gone.format(500)} 650.\n\n- {gone.format('Alpha')}\n- Beta\n\n# {gone.format('Old')}"
    assert shown(markdown) == [("paragraph", "The fee is 650."), ("item", "• Beta")]


@pytest.mark.parametrize("around", ["<!--\n\n{}\n\n-->", "<del>\n\n{}\n\n</del>"])
def test_a_passage_that_is_taken_out_may_have_blank_lines(around):
    assert shown(around.format("- Alpha\n\n- Beta") + "\n\nLive") == [("paragraph", "Live")]


def test_tasks_are_check_boxes():
    markdown = "- [x] Done\n- [ ] Open\n\n1. [X] First\n\n| Task | Done |\n|-|-|\n| Dig<br>Fill | [x] |"
    assert [text for _, text in shown(markdown)] == [
        "☒ Done",
        "☐ Open",
        "1. ☒ First",
        ["Task", "Done"],
        ["Dig; Fill", "☒"],
    ]


@pytest.mark.parametrize("gap", ["\n", "\n\n    "])
def test_a_table_in_html(gap):
    rows = ["<tr><th>Name</th><th>Budget</th></tr>", "<tr><td>Alpha</td><td>100</td></tr>"]
    assert shown(gap.join(["<table>", *rows, "</table>"]) + "\n\n# Next") == [
        ("table", ["Name", "Budget"]),
        ("row", ["Alpha", "100"]),
        ("heading", "Next"),
    ]


def test_what_only_looks_like_markup_is_text():
    markdown = "Send a List<String> of 5 m<sup>2</sup>[^a]\n[^a]: Smith\n\n<Address>\n\n[Owner]: Zoë\n[site]: a.org/b"
    assert shown(markdown) == [
        ("paragraph", "Send a List<String> of 5 m² [a]"),
        ("footnote", "[a] Smith"),
        ("paragraph", "<Address>"),
        ("field", "Owner: Zoë"),
    ]


@pytest.mark.parametrize("reader", [read_plain, read_markdown])
@pytest.mark.parametrize(
    "lines",
    [
        NAMES[:3],
        NAMES * 200,
        [f"{name} joined the finance team of the office in Leeds in 2020." for name in NAMES],
        [f"{name}, senior engineer, northern region, extension 4410, Leeds" for name in NAMES],
        [f"{name[:2].lower()}@example.org" for name in NAMES],
    ],
)
def test_a_name_or_record_on_each_line_stays_a_block(reader, lines):
    assert texts(reader("\n".join(lines))) == lines


@settings(max_examples=30, derandomize=True)
@given(st.integers(60, 120), st.integers(1, 5))
def test_wrapped_text_is_one_paragraph(width, repeats):
    text = " ".join([PROSE] * repeats)
    assert texts(read_plain(textwrap.fill(text, width))) == texts(read_markdown(textwrap.fill(text, width))) == [text]
