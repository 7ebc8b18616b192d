"""For a team: a password, and the vectors on a Chroma server."""

import shutil

import httpx
import pytest
from browsers import CHROMIUM, click, serving
from pdfs import flow
from playwright.sync_api import expect
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient
from stores import ChromaServer

from doctally import DoctallyError, Library
from doctally.ui import gate


def test_another_host_than_localhost_needs_a_password(run, home):
    code, _, err = run("serve", "--host", "0.0.0.0", "--home", home)
    assert (code, "Set DOCTALLY_PASSWORD" in err) == (1, True)


def test_each_failed_attempt_doubles_the_wait_and_a_session_ends(monkeypatch):
    monkeypatch.setattr(gate.Gate, "is_up", False)
    client, clock = TestClient(gate.Gate(PlainTextResponse("inside"), "größe")), [1e9]
    monkeypatch.setattr(gate, "time", type("Clock", (), {"time": lambda: clock[0]}))

    def attempt(password, after):
        clock[0] += after
        return client.post("/", data={"password": password}).status_code

    tries = [("a", 0), ("größe", 0.5), ("b", 0.5), ("größe", 1.5), ("größe", 0.5)]
    assert [attempt(*own) for own in tries] == [401, 429, 401, 429, 200]
    assert client.get("/").text == "inside"
    clock[0] += gate.SESSION
    assert client.get("/").status_code == 401


@pytest.mark.skipif(not CHROMIUM, reason="No chromium on PATH")
def test_the_password_guards_every_page_and_outlasts_a_reload(samples_home, monkeypatch):
    monkeypatch.setenv("DOCTALLY_PASSWORD", "open sesame")
    with serving(samples_home) as new_page:
        page = new_page("/documents")
        address = page.url.removesuffix("/documents")
        for path in ("/", "/documents", "/explore", "/settings", "/media/a.pdf", "/_stcore/host-config"):
            assert httpx.get(address + path, cookies={gate.COOKIE: "guess"}).status_code == 401
        opens = """() => new Promise(tell => {
            const socket = new WebSocket(`ws://${location.host}/_stcore/stream`, ["streamlit"]);
            socket.onopen = () => tell(true); socket.onerror = () => tell(false); })"""
        assert not page.evaluate(opens)
        page.get_by_label("Password").fill("open sesame")
        click(page, "Sign in")
        expect(page.get_by_text("Travel_Policy.pdf")).to_be_visible()
        assert page.evaluate(opens)
        page.reload()
        expect(page.get_by_text("Travel_Policy.pdf")).to_be_visible()


@pytest.fixture
def chroma(tmp_path):
    server = ChromaServer(tmp_path / "server")
    server.start()
    yield server
    server.stop()


def places(library):
    """It finds its chunks by their tags in Chroma."""
    return sorted(item.name for item in library.ask("List all locations").items)


def visit(folder, city):
    return flow(folder / f"{city}.pdf", f"Location: {city}")


def test_libraries_share_a_server_and_move_to_it_and_back(chroma, home, tmp_path):
    with Library(home) as library:
        library.add(visit(tmp_path, "Leeds"))
    with Library(home, chroma.settings) as library, Library(tmp_path / "other", chroma.settings) as other:
        library.add(visit(tmp_path, "Paris"))
        other.add(visit(tmp_path, "Tokyo"))
        assert (places(library), places(other)) == (["Leeds", "Paris"], ["Tokyo"])
        assert "Paris" in library.ask("What is the location?", ["Paris.pdf"]).text
        library.remove("Leeds.pdf")
    assert not (tmp_path / "other" / "chroma").exists()
    with Library(home) as library:
        assert places(library) == ["Paris"]


@pytest.mark.parametrize("loses_its_data", [False, True])
def test_a_server_that_goes_away_and_comes_back_costs_nothing(chroma, home, tmp_path, loses_its_data):
    with Library(home, chroma.settings) as library:
        library.add(visit(tmp_path, "Leeds"))
        assert places(library) == ["Leeds"]
        chroma.stop()
        with pytest.raises(DoctallyError, match=r"Chroma server at .* does not answer"):
            places(library)
        if loses_its_data:
            shutil.rmtree(chroma.folder)
        else:
            library.add(visit(tmp_path, "Paris"))
        chroma.start()
        assert places(library) == (["Leeds"] if loses_its_data else ["Leeds", "Paris"])
