"""Who gets in: the server's own pages, from this machine or with the password, for as long as a sign-in lasts."""

import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from browsers import click, free_port, serving
from playwright.sync_api import expect
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from doctally import Settings
from doctally.ui import gate
from doctally.ui.access import guards
from doctally.ui.origins import FOREIGN_PAGE, NEEDS_PASSWORD
from doctally.ui.server import WEB_FOLDER

HERE = "localhost:8501"
SOCKET = f"ws://{HERE}/socket"


async def echo(socket):
    await socket.accept()
    async for text in socket.iter_text():
        await socket.send_text(text)


@pytest.fixture
def guarded(monkeypatch):
    """A client of a small app that stands behind the real guards."""
    monkeypatch.setattr(gate.Gate, "running", None)

    def guarded(password=None, client="127.0.0.1"):
        routes = [Route("/", PlainTextResponse("inside")), WebSocketRoute("/socket", echo)]
        app = Starlette(routes=routes, middleware=guards(Settings(password=password)))
        return TestClient(app, f"http://{HERE}", client=(client, 1))

    return guarded


@pytest.fixture
def clock(monkeypatch):
    clock = [1e9]
    monkeypatch.setattr(gate, "time", type("Clock", (), {"time": lambda: clock[0]}))
    return clock


def opens_socket(client, headers):
    try:
        with client.websocket_connect(SOCKET, headers=dict(headers)):
            return True
    except WebSocketDisconnect:
        return False


@pytest.mark.parametrize("password", [None, "open sesame"])
@pytest.mark.parametrize(
    ("headers", "is_let_in"),
    [
        ({"origin": f"http://{HERE}"}, True),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, True),
        ({"origin": "http://localhost:3000"}, False),
        ({"origin": "http://localhost"}, False),
        ({"origin": "https://elsewhere.example"}, False),
        ({"origin": "null"}, False),
        ({"sec-fetch-site": "same-site", "sec-fetch-dest": "iframe"}, False),
    ],
)
def test_another_page_may_link_here_but_not_upload_frame_or_open_the_socket(guarded, password, headers, is_let_in):
    client = guarded(password)
    assert client.post("/", data={"password": password}).text == "inside"
    assert client.put("/", headers=headers).text == ("inside" if is_let_in else FOREIGN_PAGE)
    assert opens_socket(client, headers) == is_let_in


@pytest.mark.parametrize(
    ("headers", "address"),
    [
        ({"host": "docs.example"}, "127.0.0.1"),
        ({"x-forwarded-for": "127.0.0.1"}, "127.0.0.1"),
        ({"forwarded": "for=192.0.2.7"}, "127.0.0.1"),
        ({}, "192.0.2.7"),
    ],
)
def test_a_proxy_or_another_machine_needs_the_password(guarded, headers, address):
    client = guarded(client=address)
    assert (client.get("/", headers=headers).text, opens_socket(client, headers)) == (NEEDS_PASSWORD, False)
    client = guarded("open sesame", address)
    assert (client.get("/", headers=headers).status_code, opens_socket(client, headers)) == (401, False)
    assert client.post("/", headers=headers, data={"password": "open sesame"}).text == "inside"


def test_each_failed_attempt_doubles_the_wait(guarded, clock):
    client = guarded("größe")

    def attempt(password, after):
        clock[0] += after
        return client.post("/", data={"password": password}).status_code

    tries = [("a", 0), ("größe", 0.5), ("b", 0.5), ("größe", 1.5), ("größe", 0.5)]
    assert [attempt(*own) for own in tries] == [401, 429, 401, 429, 200]


def test_an_open_socket_ends_with_its_sign_in(guarded, clock):
    client = guarded("open sesame")
    assert gate.ENDED not in client.get("/").text
    client.post("/", data={"password": "open sesame"})
    with client.websocket_connect(SOCKET) as tab:
        tab.send_text("there?")
        assert tab.receive_text() == "there?"
        clock[0] += gate.SESSION
        assert tab.receive()["type"] == "websocket.close"
    assert gate.ENDED in client.get("/").text


def sign_in(page):
    page.get_by_label("Password").fill("open sesame")
    click(page, "Sign in")
    expect(page.get_by_role("heading", name="Documents")).to_be_visible()


def test_a_sign_in_outlasts_a_reload_and_its_end_leads_back_to_the_form(browser, home, monkeypatch):
    monkeypatch.setenv("DOCTALLY_PASSWORD", "open sesame")
    monkeypatch.setenv("DOCTALLY_API_TOKEN", "for programs")
    with serving(home, browser) as app:
        token = {"authorization": "Bearer for programs"}
        assert httpx.get(f"{app.address}/api/documents", headers=token, timeout=120).json() == []
        page = app("/documents")
        for path in ("/", "/documents", "/explore", "/settings", "/media/a.pdf", "/_stcore/upload_file/a/b"):
            assert httpx.get(app.address + path, cookies={gate.COOKIE: "guess"}).status_code == 401
        sign_in(page)
        page.reload()
        expect(page.get_by_role("heading", name="Documents")).to_be_visible()
        upload = {"name": "gate.txt", "mimeType": "text/plain", "buffer": b""}
        page.locator("input[type=file]").set_input_files(upload)
        expect(page.get_by_text("Cannot read gate.txt: the file is empty.")).to_be_visible()  # so it has arrived
        cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
        click(page, "Sign out")
        expect(page.get_by_role("alert")).to_have_text(gate.ENDED)
        assert httpx.get(app.address, cookies=cookies).status_code == 401
        sign_in(page)
        app.kill()
        app.start()
        expect(page.get_by_text(gate.ENDED)).to_be_visible()


@contextmanager
def started(*command):
    """Until it has printed its address, and answers there."""
    with subprocess.Popen([sys.executable, "-m", *map(str, command)], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(word for line in server.stdout for word in line.split() if word.startswith("http://"))
            httpx.Client(transport=httpx.HTTPTransport(retries=9)).get(f"{address}/_stcore/health", timeout=60)
            yield address
        finally:
            server.kill()


def first_page(address, origin):
    """All that the server sends for it, as text."""
    stream = f"{address.replace('http', 'ws')}/_stcore/stream"
    with connect(stream, origin=origin, subprotocols=["streamlit"], proxy=None, open_timeout=60) as tab:
        tab.send(BackMsg(rerun_script={}).SerializeToString())
        messages = [ForwardMsg()]
        while not messages[-1].HasField("script_finished"):
            messages.append(ForwardMsg.FromString(tab.recv(120)))
    return str(messages)


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@pytest.mark.skipif(not has_ipv6(), reason="No IPv6")
def test_it_serves_on_the_loopback_address_of_ipv6(home):
    with started("doctally", "serve", "--host", "::1", "--port", free_port(), "--home", home) as address:
        assert "Load the samples" in first_page(address, address)
        with pytest.raises(InvalidStatus):
            first_page(address, "http://localhost:3000")


def test_streamlit_run_shows_nothing_to_a_page_on_another_port(home, monkeypatch):
    monkeypatch.setenv("DOCTALLY_HOME", str(home))
    with started("streamlit", "run", WEB_FOLDER / "app.py", "--server.port", free_port()) as address:
        with pytest.raises(InvalidStatus):
            first_page(address, "http://localhost:3000")
        assert "Load the samples" in first_page(address, address)
