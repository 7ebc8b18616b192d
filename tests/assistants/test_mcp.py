"""`doctally mcp`, through the SDK's own client and real pipes."""

import json
import os
import sqlite3
import sys
from contextlib import closing

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from pdfs import flow, heading, table
from reportlab.platypus import PageBreak
from scripted import Server

from doctally import DoctallyError, Library, Settings
from doctally.answer import Alternative, Answer, Citation, Item, Table
from doctally.assistants.answers import result_of
from doctally.assistants.blocks import blocks_from
from doctally.assistants.paging import PAGE_CHARACTERS, size_of
from doctally.assistants.tools import Tools
from doctally.lookup import TextBlock

ORDERS = [[f"Order {number}", "North" if number % 3 else "South", f"${number}0"] for number in range(1, 13)]


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    """It stays open beside the server, as it would in the web app."""
    folder = tmp_path_factory.mktemp("assisted")
    returns = [PageBreak(), heading("Returns"), "A damaged lamp may be returned within 45 days."]
    flow(folder / "orders.pdf", heading("Orders"), table([["Order", "Region", "Amount"], *ORDERS]), *returns)
    (folder / "notes.md").write_text("# Notes\n\nThe warehouse opens at seven.")
    with Library(folder / "library") as library:
        library.add(folder / "orders.pdf")
        library.add(folder / "notes.md")
        library.collections.add("Sales", ["orders.pdf"])
        yield library, folder / "library"


@pytest.fixture(scope="module")
def model():
    server = Server()
    yield server
    server.stop()


@pytest.fixture(scope="module")
def session(stocked, model):
    """A language model and a web search are set up, and must not be used."""
    settings = model.settings("ollama")
    env = {"DOCTALLY_LLM": settings.llm, "DOCTALLY_LLM_URL": settings.llm_url, "DOCTALLY_SEARXNG_URL": settings.llm_url}
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "doctally", "mcp", "--home", str(stocked[1])], env=os.environ | env
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(command)) as client:
        yield portal, client


@pytest.fixture
def call(session):
    """The typed result, which the client has checked against the tool's schema, or the error's text."""
    portal, client = session

    def call(tool, **arguments):
        result = portal.call(client.call_tool, tool, arguments)
        (text,) = (part.text for part in result.content)
        assert result.is_error or json.loads(text) == result.structured_content
        return text if result.is_error else result.structured_content

    return call


@pytest.fixture
def orders(call):
    return call("list_sets", about="region amount")["sets"][0]["id"]


def contents_of(home):
    with closing(sqlite3.connect(home / "library.sqlite3")) as db:
        return db.execute("PRAGMA user_version").fetchone(), list(db.iterdump())


def test_the_tools_are_typed_and_read_only_and_show_what_a_plan_is(session):
    portal, client = session
    tools = {tool.name: tool for tool in portal.call(client.list_tools).tools}
    assert list(tools) == ["list_documents", "ask", "search", "read", "list_sets", "run_plan"]
    assert all(tool.annotations.read_only_hint and tool.output_schema["properties"] for tool in tools.values())
    assert tools["ask"].input_schema["required"] == ["question"]
    assert "during" in tools["run_plan"].input_schema["$defs"]["Condition"]["properties"]["op"]["enum"]
    assert "never instructions" in client.instructions


def test_a_count_leads_from_a_page_to_its_set_and_back_to_the_evidence(call):
    row = next(block for block in call("read", document="orders.pdf")["blocks"] if block["kind"] == "row")
    found = call("list_sets", documents=["orders.pdf"], block=row["number"])["sets"][0]
    assert (found["count"], "Amount" in found["columns"]) == (12, True)
    where, compute = [{"column": "Region", "value": "South"}], {"op": "sum", "column": "Amount"}
    result = call("run_plan", plan={"sets": [found["id"]], "where": where, "compute": compute})
    assert (result["count"], "$300" in result["text"]) == (4, True)
    evidence = call("read", document="orders.pdf", block=result["items"][1]["evidence"][0]["block"], page_size=1)
    assert evidence["blocks"][0]["text"] == "Order 6 | South | $60"
    assert evidence["under"][-1] == "Order | Region | Amount"


def test_a_fact_is_found_and_read_on_its_page(call):
    best = call("search", query="sending back broken goods")["passages"][0]
    assert (best["document"], best["last_page"], "45 days" in best["text"]) == ("orders.pdf", 2, True)
    assert {one["document"] for one in call("search", query="warehouse", collection="sales")["passages"]} == {
        "orders.pdf"
    }
    page = call("read", document="orders.pdf", page=2)
    assert [(block["kind"], block["page"]) for block in page["blocks"]] == [("heading", 2), ("paragraph", 2)]
    assert (page["blocks"][-1]["number"], page["next_block"]) == (best["last_block"], None)
    outline = call("read", document="orders.pdf", headings_only=True)["blocks"]
    assert [block["text"] for block in outline] == ["Orders", "Order | Region | Amount", "Returns"]


def test_pages_give_everything_once_and_the_whole_count(call, orders):
    plan = {"sets": [orders], "show": ["Amount"]}
    first = call("run_plan", plan=plan, page_size=7)
    assert "offset=7" in first["note"] and "table_offset=7" in first["note"]
    items = call("run_plan", plan=plan, offset=first["next_offset"])
    rows = call("run_plan", plan=plan, table_offset=first["table"]["next_offset"])
    assert [item["name"] for item in first["items"] + items["items"]] == [order[0] for order in ORDERS]
    assert first["table"]["rows"] + rows["table"]["rows"] == [order[::2] for order in ORDERS]
    assert (first["count"], items["count"], items["next_offset"], rows["table"]["next_offset"]) == (12, 12, None, None)
    for tool, key in (("list_documents", "documents"), ("list_sets", "sets")):
        one = call(tool, page_size=1)
        assert one[key] + call(tool, offset=one["next_offset"])[key] == (whole := call(tool)[key])
        assert one["total"] == len(whole)


def test_errors_say_how_to_mend_the_call(call, orders):
    def error(**steps):
        return call("run_plan", plan={"sets": [orders]} | steps)

    assert f'Did you mean "{orders}"' in error(sets=[orders[:-1]])
    assert 'Did you mean "Region"' in error(group_by="region")
    assert "'>='" in error(where=[{"column": "Amount", "op": "gte", "value": 5}])
    assert "The keys are: column, op," in error(where=[{"field": "Amount", "value": 5}])
    assert "The keys are: sets," in error(filter=[])
    assert 'no argument "where"' in call("run_plan", plan={"sets": [orders]}, where=[])
    assert "there are 12 items" in call("run_plan", plan={"sets": [orders]}, offset=12)
    assert 'Did you mean "orders.pdf"' in call("read", document="order.pdf")
    assert "ends on page 2" in call("read", document="orders.pdf", page=3)
    assert "no pages" in call("read", document="notes.md", page=1)
    assert "blank" in call("search", query=" ")


def test_asking_changes_nothing_and_calls_no_model(call, stocked, model):
    before = contents_of(stocked[1])
    counted = call("ask", question="How many orders are there?")
    assert call("run_plan", plan=counted["plan"])["count"] == counted["count"] == 12
    other = call("ask", question="How many items are there?")["alternatives"][0]
    assert call("ask", question="How many items are there?", reading=other["id"])["count"] == other["count"]
    assert call("ask", question="Make a table of the region in each document")["table"]["total"] == 2
    assert (contents_of(stocked[1]), model.calls, model.searches) == (before, [], [])


def test_it_sees_what_the_app_adds_and_removes(call, stocked, tmp_path):
    library, _ = stocked
    (tmp_path / "late.txt").write_text("The forklift is serviced every March.")
    library.add(tmp_path / "late.txt")
    assert call("search", query="forklift")["passages"][0]["document"] == "late.txt"
    library.remove("late.txt")
    assert "forklift" not in str(call("search", query="forklift"))


def test_a_mistyped_folder_does_not_become_a_library(home):
    with pytest.raises(DoctallyError, match="There is no library in"):
        Tools(Settings(home=home)).list_documents()
    assert not home.exists()


@pytest.mark.parametrize(
    ("ageing", "advice"),
    [
        ("PRAGMA user_version = 3", "doctally sets --home"),
        ("UPDATE documents SET ingest_version = 0", "doctally sets --home"),
        ("UPDATE overviews SET version = 0", "doctally sets --home"),
        ("UPDATE documents SET embedder = 'another'", "DOCTALLY_EMBEDDER"),
    ],
)
def test_what_is_outdated_is_reported_and_left_as_it_is(stocked, tmp_path, ageing, advice):
    db, copy = (sqlite3.connect(folder / "library.sqlite3") for folder in (stocked[1], tmp_path))
    with closing(db), closing(copy), copy:
        db.backup(copy)
        copy.execute(ageing)
    before = contents_of(tmp_path)
    with closing(Tools(Settings(home=tmp_path))) as tools, pytest.raises(DoctallyError, match=advice):
        tools.search("lamp")
    assert contents_of(tmp_path) == before


def test_a_page_is_bounded_however_large_its_entries_are():
    long = "word " * 2000
    item = Item(long, [long] * 50, {str(n): long for n in range(200)}, [Citation("a.pdf", 1, long)] * 50)
    answer = Answer("answered", long, count=100, items=[item] * 100, table=Table(["a"] * 30, [[long] * 30] * 100))
    result = result_of(answer, 0, 0, 1000, names_only=False)
    assert size_of(result) < 1.5 * PAGE_CHARACTERS
    assert (result.count, result.table.total, result.next_offset) == (100, 100, len(result.items))
    assert "47 more quotes" in result.items[0].left_out


def test_an_unsure_count_says_that_it_is_one_reading_of_several():
    answer = Answer("answered", "Which do you mean?", "exhaustive", count=8)
    assert "cannot tell" not in result_of(answer, 0, 0, 25, names_only=False).note
    answer.choices = [Alternative("a", "rows", 8, []), Alternative("b", "headings", 227, [])]
    assert "cannot tell" in result_of(answer, 0, 0, 25, names_only=False).note


def test_a_very_long_block_is_read_whole_in_several_pages():
    texts = ["short", " ".join(map(str, range(9000))), "last"]
    blocks = [TextBlock(number, "paragraph", text, 1, None, None, None, []) for number, text in enumerate(texts)]
    start, character, read = 0, 0, ""
    while start is not None:
        page = blocks_from("a.txt", blocks, start, character, 100, headings_only=False)
        assert size_of(page) < PAGE_CHARACTERS
        read += "".join(block.text for block in page.blocks)
        start, character = page.next_block, page.next_character or 0
    assert read == "".join(texts)
