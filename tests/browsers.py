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


class App:
    """`doctally serve`, and a browser for it. Calling it opens a page in a session of its own."""

    def __init__(self, home, browser):
        self.home, self.browser, self.port, self.hosts = home, browser, free_port(), set()
        self.address = f"http://127.0.0.1:{self.port}"

    def __call__(self, path="/", width=1400, height=1000):
        size = {"width": width, "height": height}
        page = self.browser.new_page(base_url=self.address, viewport=size, reduced_motion="reduce")
        page.on("request", lambda request: self.hosts.add(urlsplit(request.url).hostname))
        page.route(lambda url: not url.startswith(self.address), lambda route: route.abort())
        page.goto(path)
        return page

    def start(self):
        command = [sys.executable, "-m", "doctally", "serve", "--port", str(self.port), "--home", self.home]
        self.server = subprocess.Popen(command)
        wait_for(self.port)

    def kill(self):
        self.server.kill()
        self.server.wait()


@contextmanager
def serving(home):
    """A running `App`. None of its pages may load anything from another host."""
    with sync_playwright() as playwright:
        app = App(home, playwright.chromium.launch(executable_path=CHROMIUM))
        try:
            app.start()
            yield app
        finally:
            app.kill()
    assert app.hosts - {None} == {"127.0.0.1"}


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
    within.get_by_test_id("stDataFrame").click(position={"x": 70, "y": 35 * (row + 1.5)})


def download(page, within, name):
    with page.expect_download() as started:
        click(within, name)
    return started.value.path().read_bytes()
