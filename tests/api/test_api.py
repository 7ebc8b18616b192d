"""The HTTP API, behind the real guards."""

import json
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict
from types import SimpleNamespace

import jsonschema
import pytest
from pdfs import flow
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.testclient import TestClient

from doctally import Settings
from doctally.ui import access, gate, tokens
from doctally.workspace.workspace import Workspace

TOKEN = {"authorization": "Bearer größe".encode()}
SPOILT = {"status": "answered", "text": "", "trace": {"filter": 3}}
ORDERS = "# Orders\n\n| Product | Region | Amount |\n|---|---|---|\n" + "".join(
    f"| {row} |\n" for row in ("Lamps | North | $10", "Chairs | South | $20", "Desks | North | $40")
)


@contextmanager
def serving(workspace, **settings):
    """A client, which sends the token unless it is told otherwise. Its `added` counts the pages' notices."""
    added = []
    shared = SimpleNamespace(workspace=workspace, filler=SimpleNamespace(start=lambda: added.append(1)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(access, "shared", lambda: shared)
        patch.setattr(gate.Gate, "running", None)
        guards = access.guards(Settings(**{"api_token": "größe\n"} | settings))
        app = Starlette(routes=[Route("/{path:path}", PlainTextResponse("a page"))], middleware=guards)
        with TestClient(app, "http://localhost:8501", headers=TOKEN, client=("127.0.0.1", 1)) as client:
            client.added = added
            yield client


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    (folder / "orders.md").write_text(ORDERS)
    with Workspace(folder / "library", Settings(max_file_mb=2)) as workspace:
        workspace.add(folder / "orders.md")
        yield workspace


@pytest.fixture
def client(workspace):
    with serving(workspace) as client:
        yield client


def upload(client, name, content, **fields):
    return client.post("/api/documents", files={"file": (name, content)}, data=fields)


def fault(response):
    return response.status_code, response.json()["code"]


def test_it_is_off_without_a_token(workspace):
    for password in (None, "open sesame"):
        with serving(workspace, api_token=" ", password=password) as client:
            for path in ("/api", "/api/documents", "/api/openapi.json"):
                assert fault(client.get(path)) == fault(client.post(path)) == (404, "not_found")


def test_the_token_opens_the_api_alone_and_a_sign_in_only_the_pages(workspace):
    with serving(workspace, password="open sesame") as client:
        assert (client.get("/api/documents").status_code, client.get("/").status_code) == (200, 401)
        for path in ("/api", "/api/", "/api/%2E%2E/documents", "/api/a%0Ab"):
            assert fault(client.get(path)) == (404, "not_found")
        del client.headers["authorization"]
        assert client.post("/", data={"password": "open sesame"}).text == "a page"
        assert fault(client.get("/api/documents")) == fault(client.get("/api/openapi.json")) == (401, "token")


def test_another_page_is_refused_even_with_the_token(client):
    for method in ("GET", "OPTIONS"):
        response = client.request(method, "/api/documents", headers={"origin": "http://localhost:3000"})
        assert fault(response) == (403, "forbidden") and "access-control-allow-origin" not in response.headers


def test_guesses_are_slowed_and_an_old_token_holds_up_only_itself(client, monkeypatch):
    clock = [1e9]

    async def sleep(seconds):
        clock[0] += seconds

    monkeypatch.setattr(tokens, "time", SimpleNamespace(time=lambda: clock[0]))
    monkeypatch.setattr(tokens, "asyncio", SimpleNamespace(sleep=sleep))

    def attempt(token):
        before, response = clock[0], client.get("/api/sets", headers={"authorization": f"Bearer {token}".encode()})
        return response.status_code, int(response.headers.get("retry-after", clock[0] - before))

    assert [*map(attempt, ["old"] * 5 + ["größe"])] == [(401, 0), (401, 1), (401, 2), (401, 4), (429, 8), (200, 0)]
    assert [*map(attempt, [*"abcd", "größe"])] == [(401, 0), (401, 1), (401, 2), (401, 4), (429, 8)]


def test_a_refused_body_is_not_read(client):
    was_read = []

    def body():
        was_read.append(True)
        yield b"x"

    form = {"content-type": "multipart/form-data; boundary=b"}
    assert fault(client.post("/api/documents", content=body(), headers=form | {"authorization": ""})) == (401, "token")
    large = client.post("/api/documents", content=body(), headers=form | {"content-length": str(3 * 2**20)})
    assert (fault(large), "2 MB" in large.json()["error"], was_read) == ((413, "too_large"), True, [])


def test_a_large_file_is_refused_and_touches_no_disk(client, workspace, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: pytest.fail("It went to the temporary folder"))
    assert fault(upload(client, "large.txt", bytes(2 * 2**20 + 1))) == (413, "too_large")
    start = b'--b\r\nContent-Disposition: form-data; name="file"; filename="large.txt"\r\n\r\n'
    chunks, form = iter([start, bytes(3 * 2**20)]), {"content-type": "multipart/form-data; boundary=b"}
    assert fault(client.post("/api/documents", content=chunks, headers=form)) == (413, "too_large")
    assert not any((workspace.folder / "scratch").iterdir())


def test_documents_are_added_replaced_and_removed(client, workspace, tmp_path):
    locked = flow(tmp_path / "locked.pdf", "The gate opens at seven.", encrypt="sesame").read_bytes()
    assert fault(upload(client, "../a%b.pdf", locked)) == (422, "password")
    added = upload(client, "../a%b.pdf", locked, password="sesame")
    document = {"name": ".._a%b.pdf", "pages": 1, "ocr_pages": [], "unread_pages": [], "unread_parts": []}
    assert (added.status_code, added.json(), client.added) == (201, document, [1])
    again = upload(client, "copy.pdf", locked)
    assert (again.status_code, again.json()) == (200, document)
    newer = flow(tmp_path / "newer.pdf", "The gate opens at nine.").read_bytes()
    assert upload(client, "../a%b.pdf", newer, replace="true").json() == document
    assert "nine" in workspace.read(".._a%b.pdf")[0].text
    assert [one["name"] for one in client.get("/api/documents").json()] == [".._a%b.pdf", "orders.md"]
    assert client.delete("/api/documents/.._a%25b.pdf").status_code == 204
    assert fault(client.delete("/api/documents/.._a%25b.pdf")) == (404, "not_found")


def test_answers_are_those_of_python_and_fit_the_description(client, workspace):
    described = client.get("/api/openapi.json").json()

    def checked(method, path, **given):
        result = client.request(method, path, **given).json()
        schema = described["paths"][path][method]["responses"]["200"]["content"]["application/json"]["schema"]
        jsonschema.validate(result, schema | {"components": described["components"]})
        return result

    def timeless(answer):
        return json.loads(json.dumps(answer | {"trace": answer["trace"] | {"seconds": None}}))

    question = "Which orders are in the North?"
    first = checked("post", "/api/ask", json={"question": question, "documents": ["orders.md"]})
    assert first["count"] == 2 and timeless(first) == timeless(workspace.ask(question, ["orders.md"]).to_dict())
    assert "$50" in checked("post", "/api/ask", json={"question": "Add them up", "history": [first]})["text"]
    sets = checked("get", "/api/sets", params={"documents": "orders.md"})
    assert sets == [asdict(summary) for summary in workspace.sets()]
    plan = {"sets": [sets[0]["id"]], "where": [{"column": "Amount", "op": ">", "value": "15"}], "limit": 1}
    assert timeless(checked("post", "/api/run", json=plan)) == timeless(workspace.run(plan).to_dict())
    assert checked("post", "/api/ask", json={"question": question, "plan": plan})["count"] == 1
    assert workspace.ask(question).count == 2  # the plan was not remembered


def test_a_question_may_be_asked_of_a_collection(client, workspace, tmp_path):
    (tmp_path / "more.md").write_text("# Orders\n\n- Lamps\n- Rugs\n")
    workspace.collections.add("Later", [workspace.add(tmp_path / "more.md").name])
    answer = client.post("/api/ask", json={"question": "List the orders", "collection": "Later"}).json()
    workspace.remove("more.md")
    assert [item["name"] for item in answer["items"]] == ["Lamps", "Rugs"]


@pytest.mark.parametrize(
    ("path", "given", "status", "message"),
    [
        ("ask", {"json": {"question": " "}}, 422, "The question is blank."),
        ("ask", {"json": {"question": "Why?", "document": "a"}}, 422, "at document: there is no such key"),
        ("ask", {"json": {"question": "Why?", "documents": ["order.md"]}}, 404, 'Did you mean "orders.md"'),
        ("ask", {"json": {"question": "How many orders are there?", "reading": "none"}}, 422, "reading"),
        ("ask", {"json": {"question": "Why?", "history": [{"text": ""}]}}, 422, "at history.0.status"),
        ("ask", {"json": {"question": "Why?", "history": [SPOILT]}}, 422, '"filter" has been changed'),
        ("ask", {"content": b"{"}, 422, "Invalid JSON"),
        ("run", {"json": {"sets": ["a"], "per": "year"}}, 422, '"per" needs group_by'),
        ("run", {"json": None, "content": b"null"}, 422, "The plan is not valid"),
        ("documents", {"files": {"file": ("empty.txt", b"")}}, 422, "Cannot read empty.txt: the file is empty."),
        ("documents", {"json": {}}, 422, "multipart/form-data"),
        ("documents?replace=true", {"files": {"file": ("a.txt", b"a")}}, 422, "takes no query"),
        ("ask", {"json": {"qestion": "Why?"}}, 422, "at qestion: there is no such key"),
        ("ask", {"json": {"question": "Why?", "collection": "Nowhere"}}, 422, "Nowhere"),
        ("documents", {"files": {"file": (None, "a.pdf")}}, 422, "put @ before"),
        ("sets", {}, 405, "GET"),
        ("nothing", {}, 404, "no such call"),
    ],
)
def test_bad_input_gets_its_status_and_its_cause(client, path, given, status, message):
    response = client.post(f"/api/{path}", **given)
    assert response.status_code == status and message in response.json()["error"]


def test_a_lost_database_is_no_fault_of_the_request(home):
    with Workspace(home) as workspace, serving(workspace) as client:
        (home / "library.sqlite3").unlink()
        assert fault(client.get("/api/documents")) == (503, "unavailable")


def test_the_pages_are_served_while_a_question_runs(client, workspace, monkeypatch):
    started, may_end, ask = threading.Event(), threading.Event(), workspace.ask

    def slowly(**arguments):
        started.set()
        assert may_end.wait(60)
        return ask(**arguments)

    monkeypatch.setattr(workspace, "ask", slowly)
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(client.post, "/api/ask", json={"question": "How many orders are there?"})
        assert started.wait(60)
        assert (client.get("/").text, client.get("/api/documents").status_code) == ("a page", 200)
        may_end.set()
        assert asking.result().json()["count"] == 3
