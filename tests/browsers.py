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
def serving(home):
    """A function that opens a page in a session of its own. None of them may load anything from another host."""
    port, hosts = free_port(), set()
    address = f"http://127.0.0.1:{port}"

    def new_page(path="/", width=1400, height=1000):
        page = browser.new_page(base_url=address, viewport={"width": width, "height": height}, reduced_motion="reduce")
        page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(path)
        return page

    with subprocess.Popen([sys.executable, "-m", "doctally", "serve", "--port", str(port), "--home", home]) as server:
        try:
            wait_for(port)
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=CHROMIUM)
                yield new_page
        finally:
            server.kill()
    assert hosts - {None} == {"127.0.0.1"}


def ask(page, question):
    """The answer's message, which may still be on its way."""
    expect(page.get_by_test_id("stChatInputTextArea")).to_be_enabled()
    asked = page.get_by_test_id("stChatMessage").count()
    page.get_by_test_id("stChatInputTextArea").fill(question)
    page.get_by_test_id("stChatInputSubmitButton").click()
    return page.get_by_test_id("stChatMessage").nth(asked + 1)


def click(within, name):
    within.get_by_role("button", name=name).first.click()


def enter(page, name, value):
    page.get_by_role("textbox", name=name, exact=True).fill(value)
    page.keyboard.press("Enter")


def choose(page, box, option):
    box.get_by_role("combobox").fill(option)
    page.get_by_role("option", name=option).first.click()
    box.get_by_role("combobox").blur()
    expect(box).to_contain_text(option)


def select_row(within, row):
    """The table is a canvas."""
    expect(within.locator("[data-testid=glide-cell-0-0]")).to_be_attached()
    within.get_by_test_id("stDataFrame").click(position={"x": 40, "y": 35 * (row + 1.5)})


def download(page, within, name):
    with page.expect_download() as started:
        click(within, name)
    return started.value.path().read_bytes()
