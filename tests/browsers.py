"""The real server, opened in Chromium."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
expect.set_options(timeout=60_000)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(port):
    for _ in range(600):
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise TimeoutError(f"Nothing listens on port {port}")


@contextmanager
def open_app(home):
    """A page that must load nothing from another host."""
    port, hosts = free_port(), set()
    address = f"http://127.0.0.1:{port}"
    with subprocess.Popen([sys.executable, "-m", "doctally", "serve", "--port", str(port), "--home", home]) as server:
        try:
            wait_for(port)
            with sync_playwright() as playwright:
                page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(base_url=address)
                page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
                page.route(lambda url: not url.startswith(address), lambda route: route.abort())
                yield page
        finally:
            server.kill()
    assert hosts - {None} == {"127.0.0.1"}


def ask(page, question):
    asked = page.get_by_test_id("stChatMessage").count()
    page.get_by_test_id("stChatInputTextArea").fill(question)
    page.get_by_test_id("stChatInputSubmitButton").click()
    return page.get_by_test_id("stChatMessage").nth(asked + 1)
