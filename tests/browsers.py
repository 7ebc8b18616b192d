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
PATIENCE = 120_000  # milliseconds, as any step may have to wait for the models to load on a busy machine
expect.set_options(timeout=PATIENCE)
# Streamlit notes in the storage that a sidebar was closed. Its spinners would slow the work that they wait for.
FRESH_AND_STILL = """
localStorage.clear();
const still = new CSSStyleSheet();
still.replaceSync("*, ::before, ::after { animation-iteration-count: 1 !important }");
document.adoptedStyleSheets.push(still);
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(port):
    for _ in range(PATIENCE // 100):
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise TimeoutError(f"Nothing listens on port {port}")


@contextmanager
def chromium(profile):
    """With a profile on disk, whose cache of compiled scripts halves the cost of a page. `page.route` turns it off."""
    no_other_host = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    no_emulated_gpu = ["--disable-gpu", "--disable-software-rasterizer"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch_persistent_context(
            profile, executable_path=CHROMIUM, args=no_other_host + no_emulated_gpu, reduced_motion="reduce"
        )
        browser.set_default_timeout(PATIENCE)
        yield browser
        browser.close()


class App:
    """`doctally serve`, and a browser for it. Calling it opens a page in a session of its own."""

    def __init__(self, home, browser):
        self.home, self.browser, self.port = home, browser, free_port()
        self.address = f"http://127.0.0.1:{self.port}"
        self._pages, self._hosts = [], set()

    def __call__(self, path="/", width=1400, height=1000, script=""):
        """The `script` runs before the page's own."""
        self._pages.append(page := self.browser.new_page())
        page.set_viewport_size({"width": width, "height": height})
        page.add_init_script(FRESH_AND_STILL + script)
        page.on("request", lambda request: self._hosts.add(urlsplit(request.url).hostname))
        page.goto(self.address + path)
        return page

    def close_pages(self):
        """None of them may have asked another host for anything."""
        while self._pages:
            self._pages.pop().close()
        hosts, self._hosts = self._hosts, set()
        assert hosts <= {"127.0.0.1", None}

    def start(self):
        command = [sys.executable, "-m", "doctally", "serve", "--port", str(self.port), "--home", self.home]
        self.server = subprocess.Popen(command)
        wait_for(self.port)

    def kill(self):
        self.server.kill()
        self.server.wait()


@contextmanager
def serving(home, browser):
    app = App(home, browser)
    try:
        app.start()
        yield app
    finally:
        app.kill()
        app.close_pages()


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
