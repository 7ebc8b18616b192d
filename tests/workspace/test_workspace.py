"""What the web app does, apart from showing it."""

import csv
import io
import shutil
import threading
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from openpyxl import Workbook, load_workbook
from PIL import Image, ImageStat
from scripted import Reply

from doctally import Answer
from doctally.answer import Citation, Item
from doctally.cli.output import show_sets
from doctally.errors import DoctallyError
from doctally.reading.blocks import Block, Reading
from doctally.store.chats import Turn
from doctally.store.records import extent_of
from doctally.store.sets import SetSummary
from doctally.workspace import exports, findings, sheets
from doctally.workspace.chats import Chats
from doctally.workspace.columns import with_unit
from doctally.workspace.headline import headline_of
from doctally.workspace.jobs import Job
from doctally.workspace.pages import page_image
from doctally.workspace.suggestions import suggestions
from doctally.workspace.transcript import as_markdown
from doctally.workspace.workspace import Workspace

MARKUP = st.lists(st.sampled_from([*"=+-@*_`[]()<>!#|\\&$~ \n\t1.a", "http://a.example", "&lt;"])).map("".join)


@pytest.fixture
def workspace(samples_home):
    with Workspace(samples_home) as workspace:
        yield workspace


def sheet_of(values, name="A"):
    return sheets.of_items([Item(name, [], {"Value": value}, [Citation("a.pdf", None, "")]) for value in values])


@pytest.mark.parametrize(
    ("values", "typed"),
    [
        (["$1,200", "$1.5M", "-"], [1200, 1_500_000, None]),
        (["-5", "(3)", "2.5"], [-5, -3, 2.5]),
        (["1.200,50 €", "3.000 €"], [1200.5, 3000]),
        (["4 May 2026", "2026-01-31"], [date(2026, 5, 4), date(2026, 1, 31)]),
        (["07/31/2015", "08/02/2015"], [date(2015, 7, 31), date(2015, 8, 2)]),
    ],
)
def test_numbers_and_dates_become_real_ones(values, typed):
    assert [row[1] for row in sheet_of(values).rows] == typed


@pytest.mark.parametrize(
    "values",
    [
        ["$5", "€5"],
        ["007", "8"],
        ["1.200"],
        ["1.2.3"],
        ["1.2", "1.10"],
        ["5 m"],
        ["555 123 456"],
        ["1" * 16],
        ["01/02/2026"],
        ["5", "soon"],
    ],
)
def test_what_only_looks_like_one_stays_text(values):
    assert [row[1] for row in sheet_of(values).rows] == values


@pytest.mark.parametrize(
    ("label", "unit", "is_added"),
    [
        ("Deal size (USD)", "$", False),
        ("Fee (CAD)", "$", False),
        ("fee_eur", "€", False),
        ("Fee in euros", "€", False),
        ("Percentage won", "%", False),
        ("Fee (USD)", "€", True),
        ("Sales in Ukraine", "kr", True),
    ],
)
def test_a_header_names_its_unit_once(label, unit, is_added):
    assert with_unit(label, unit) == label + f" ({unit})" * is_added


def test_an_item_names_the_other_slides_that_it_is_on():
    places = [Citation("a.pptx", None, "", part=f"slide {number}") for number in (2, 5)]
    assert sheets.of_items([Item("A", evidence=places)]).column("Also on") == ["slide 5"]


@given(MARKUP.filter(str.strip))
def test_text_stays_text_in_a_spreadsheet(text):
    sheet = sheet_of(["-5"], name=text)
    name, number = list(csv.reader(io.StringIO(exports.as_csv(sheet).decode("utf-8-sig"), newline="")))[1]
    assert (name.replace("'", ""), name.lstrip()[0] in "=+-@", number) == (text, False, "-5")
    name, number = load_workbook(io.BytesIO(exports.as_xlsx({"Items": sheet})))["Items"][2]
    assert (name.value, name.data_type, number.value) == (text, "s", -5)


@given(MARKUP.filter(str.strip))
def test_text_stays_text_in_an_exported_chat(text):
    text = " ".join(text.split())
    answer = Answer("answered", text, citations=[Citation("a.pdf", 1, text)], trace={"filter": ["a.pdf"]})
    lines = [
        token.children
        for token in MarkdownIt().parse(as_markdown(text, [Turn(text, None, answer)], lambda _: []))
        if token.children
    ]
    assert all(child.type == "text" for line in lines for child in line)
    assert [line[0].content for line in lines[:5]] == [text, text, text, "Sources:", f"a.pdf, p. 1: “{text}”"]


@pytest.mark.parametrize(
    ("question", "figure", "under_it", "exported"),
    [
        ("How many projects are there?", "4", "", ["Items", "About"]),
        ("What is the total budget of all projects?", "$6,000,000", "Of 4 projects", ["Items", "About"]),
        ("How many projects per location?", "", "Of 4 projects", ["Table", "Items", "About"]),
    ],
)
def test_a_tallys_figure_is_set_off_and_its_answer_is_exported_first(workspace, question, figure, under_it, exported):
    answer = workspace.ask(question, ["Project_Details.pdf"])
    headline = headline_of(answer)
    assert (headline.figure, headline.rest.partition(" in ")[0]) == (figure, under_it)
    assert list(sheets.of_answer(answer)) == exported


def test_a_quote_that_reads_like_a_grouped_tally_stays_whole():
    text = "By post: 5 days\nOf these, two are for sorting."
    assert headline_of(Answer("answered", text)).rest == text


def ended(chats):
    for job in chats.running().values():
        job.wait()


def test_a_chat_keeps_its_order_and_survives_a_restart(workspace, samples_home):
    chats = Chats(workspace)
    chat = chats.ask(None, "Who leads the traffic project?", None)
    chats.ask(chat, "and its budget?", None)  # while the first is still being answered
    chats.ask(chat, "Who wrote it?", ["gone.pdf"])
    ended(chats)
    with Workspace(samples_home) as later:
        first, second, third = Chats(later).turns(chat)
    assert (first.answer.citations[0].page, second.answer.text.startswith("$1,200,000")) == (1, True)
    assert (third.answer, "gone.pdf" in third.error) == (None, True)
    chats.delete(chat)
    assert (chats.turns(chat), chat in [own.id for own in chats.all()]) == ([], False)


def test_a_question_that_is_stopped_stores_no_answer(workspace, server):
    asked, pause = threading.Event(), threading.Event()
    server.script["answer"] = lambda call: asked.set() or Reply("Clara Jennings [1].", pause=pause)
    workspace.use(server.settings())
    chats = Chats(workspace)
    chat = chats.ask(None, "Who is the owner?", ["Travel_Policy.pdf"])
    (job,) = chats.running().values()
    assert asked.wait(60)
    chats.stop(chats.turns(chat)[0].id)
    pause.set()
    assert (job.wait().state, chats.turns(chat)[0].answer, chats.running()) == ("cancelled", None, {})


def test_a_late_cancel_keeps_the_reason_why_a_job_failed():
    def fail(on_event):
        raise DoctallyError("The file is empty.")

    job = Job("a.pdf", fail).wait()
    job.cancel()
    assert (job.state, job.message) == ("failed", "The file is empty.")


def test_every_suggestion_has_an_answer(workspace):
    with workspace.corpus() as corpus:
        found = suggestions(corpus)
    assert len({own.question for own in found}) == 5
    assert all(workspace.ask(question, [document]).status == "answered" for question, document in found)


def test_a_workbook_is_described_by_its_sheets_and_asked_about_its_rows(home, tmp_path):
    book = Workbook()
    book.active.title = "Bids"
    book.active.append(["Ref", "City", "Outcome"])
    for number, city in enumerate(
        ["Paris", "Berlin", "Madrid", "Rome", "Vienna", "Oslo", "Lisbon", "Dublin", "Prague"]
    ):
        book.active.append([f"B-{number}", city, "Lost" if number % 3 else "Won"])
    book.create_sheet("Notes").append(["Checked in May."])
    book.save(tmp_path / "bids.xlsx")
    with Workspace(home) as workspace:
        workspace.add(tmp_path / "bids.xlsx")
        assert workspace.documents()[0].summary == "2 sheets"
        with workspace.corpus() as corpus:
            grouping, count, _ = (workspace.ask(question) for question, _ in suggestions(corpus))
    assert (grouping.table.rows, grouping.warnings) == ([["Lost", 6], ["Won", 3]], [])
    assert (count.count, count.warnings) == (9, [])


@pytest.mark.parametrize(
    ("reading", "extent"),
    [
        (Reading([Block("heading", "A", part="slide 1"), Block("item", "B", part="slide 12")]), "12 slides"),
        (Reading([Block("table", "A"), Block("row", "B"), Block("row", "C"), Block("total", "D")]), "2 rows"),
        (Reading([Block("paragraph", "A"), Block("row", "B")]), ""),
        (Reading([Block("paragraph", "A", part="attached.txt")], pages=1), ""),
    ],
)
def test_a_document_without_pages_says_what_it_has(reading, extent):
    assert extent_of(reading) == extent


@pytest.mark.parametrize("everything", [False, True])
def test_a_set_of_one_with_many_columns_reads_well(capsys, everything):
    columns = [f"Field_{number}" for number in range(40)]
    show_sets([SetSummary("1a", "a.pdf", "the document itself", columns, 1, ["a.pdf"])], everything)
    printed = capsys.readouterr().out
    assert "1a  the document itself: a.pdf" in printed and max(map(len, printed.splitlines())) <= 120
    assert printed.count("Field_") == (40 if everything else 10)


def test_names_lists_and_tables_are_found_unasked(workspace):
    with workspace.corpus() as corpus:
        people, lists, tables = (findings.found(kind, corpus) for kind in ("people", "lists", "tables"))
    assert [[own.page for own in item.evidence] for item in findings.matching("NAIR priya", people)] == [[2, 3]]
    assert [own.fields["Items"] for own in findings.matching("minibar", lists)] == ["3"]
    assert [(own.name, own.fields["Rows"]) for own in findings.matching("singapore", tables)] == [("Daily limits", "4")]


def test_a_citations_box_has_ink_on_the_rendered_page(workspace):
    citation = workspace.ask("Who is the owner?", ["Travel_Policy.pdf"]).citations[0]
    document = next(own for own in workspace.documents() if own.name == citation.document)
    image = Image.open(io.BytesIO(page_image(workspace.readable_copy(document), citation.page)[0])).convert("L")
    left, top, right, bottom = (side * size for side, size in zip(citation.boxes[0], image.size * 2))
    darkest = [
        ImageStat.Stat(image.crop((left + x, top, right + x, bottom))).extrema[0][0] for x in (0, image.width / 2)
    ]
    assert darkest[0] < 100 < 240 < darkest[1]


def test_the_chats_and_corrections_of_format_2_open_whole(home):
    shutil.unpack_archive(Path(__file__).parents[1] / "fixtures" / "format-2.zip", home)
    with Workspace(home) as workspace:
        chats = Chats(workspace)
        (turn,) = chats.turns(chats.all()[0].id)
        assert (turn.answer.count, turn.answer.items[0].evidence[0].page) == (4, 1)
        assert workspace.ask("List all projects").items[0].name == "Traffic"
