"""An export says what the page says, and holds nothing that a spreadsheet would run or hide."""

import csv
import io
from datetime import date, datetime

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from openpyxl import load_workbook

from doctally.answer import Caveat, Citation, Corrected, Item
from doctally.store.chats import Turn
from doctally.tally import answer_from, plan_from, run
from doctally.workspace import exports, sheets
from doctally.workspace.sheets import Sheet
from doctally.workspace.transcript import as_markdown

CELLS = st.text('=+-@;,"\t\r\n 1a', max_size=8)


def csv_rows(sheet, separator=","):
    return list(csv.reader(io.StringIO(exports.as_csv(sheet).decode("utf-8-sig"), newline=""), delimiter=separator))


def xlsx_rows(sheet):
    return list(load_workbook(io.BytesIO(exports.as_xlsx({"Sheet": sheet})))["Sheet"].values)


@pytest.mark.parametrize(
    "question",
    ["How many projects are there?", "What is the total budget of all projects?", "How many projects per location?"],
)
def test_every_format_says_at_least_and_has_the_warnings_and_corrections(samples, question):
    answer = samples.ask(question, ["Project_Details.pdf"])
    plain = csv_rows(next(iter(sheets.of_answer(answer).values())))
    with samples._snapshot() as corpus:
        minimum = answer_from(run(plan_from(answer.plan), corpus), is_minimum=True)
    answer.text, answer.headline, answer.complete = minimum.text, minimum.headline, minimum.complete
    answer.warnings.append(Caveat("incomplete_scan", "Page 9 could not be read."))
    answer.corrections = [Corrected(1, "Excluded “Tunnel”")]
    book = sheets.of_answer(answer, ["It is outdated."])
    rows = csv_rows(next(iter(book.values())))
    assert [row[:-1] for row in rows] == plain
    markdown = as_markdown("Chat", [Turn(question, None, answer)], lambda _: ["It is outdated."])
    for text in (*(row[-1] for row in rows[1:]), *(str(xlsx_rows(sheet)) for sheet in book.values()), markdown):
        assert all(part in text for part in ("t least 4 projects", "Page 9", "It is outdated.", "Excluded “Tunnel”"))


def test_a_warning_names_the_field_and_not_the_variable(samples):
    answer = samples.ask("How many projects are there?", ["Project_Details.pdf"])
    answer.warnings.append(Caveat("incomplete_scan", "Raise DOCTALLY_MAX_PAGES."))
    turns = [Turn("Which?", None, answer), Turn("Who?", None, error="Raise DOCTALLY_MAX_PAGES.")]
    for text in (*map(str, sheets.of_answer(answer).values()), as_markdown("Chat", turns, lambda _: [])):
        assert "See Settings › Files." in text and "DOCTALLY" not in text


def test_a_table_without_rows_keeps_its_warning():
    assert csv_rows(Sheet(["Name"], [], ["Nothing was read."])) == [["Name", "Caveats"], ["", "Nothing was read."]]


@given(st.lists(CELLS, min_size=2, max_size=3), st.sampled_from(",;\t"))
@example(["b", "a;=1+1"], ";")
@example(["b", 'a;"=1+1'], ";")
@example(["b", "a\n=1+1"], ";")
@example([-5, "a"], ";")
def test_no_cell_is_a_formula_whatever_the_separator(cells, separator):
    rows = csv_rows(Sheet(["A"] * len(cells), [cells, cells]), separator)
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row)


def test_dates_before_1900_show_and_later_ones_stay_dates():
    born, died = ["4 May 1850", "1 June 1901"], ["4 May 1920", "1 June 1980"]
    evidence = [Citation("a.pdf", None, "")]
    sheet = sheets.of_items([Item("A", [], {"Born": b, "Died": d}, evidence) for b, d in zip(born, died)])
    assert xlsx_rows(sheet)[1:] == [
        ("A", "1850-05-04", datetime(1920, 5, 4)),
        ("A", "1901-06-01", datetime(1980, 6, 1)),
    ]
    assert xlsx_rows(Sheet(["Day"], [[date(1899, 12, 31)]]))[1] == ("1899-12-31",)
    assert csv_rows(sheet)[1] == ["A", "1850-05-04", "1920-05-04"]


def test_text_that_is_too_long_for_excel_says_that_it_was_cut():
    (text,) = xlsx_rows(Sheet(["Quote"], [["a" * 40_000]]))[1]
    assert (len(text), text.endswith("(cut to fit the cell)")) == (exports.MAX_CELL, True)
