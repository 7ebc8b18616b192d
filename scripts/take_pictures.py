"""Write docs/pictures/, by taking the steps of docs/guide.md in Chromium, in an empty library of the real app.

`make pictures` runs it with tests/ on the path, for the helpers that drive the page.
"""

import io
import tempfile
from pathlib import Path

from browsers import CHROMIUM, ask, chromium, click, download, serving
from PIL import Image
from playwright.sync_api import Locator, Page, expect

ROOT = Path(__file__).parents[1]
WIDTH, HEIGHT = 1440, 800
SETTLING = 1000  # milliseconds in which a table, which is a canvas, gets drawn


def take(name: str, page: Page, part: Locator | None = None, height: int = HEIGHT) -> None:
    """Save a part of the page, or its top. A palette keeps the file small."""
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
    page.mouse.move(WIDTH / 2, 0)  # off any button
    page.wait_for_timeout(SETTLING)
    shot = part.screenshot() if part else page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": height})
    picture = Image.open(io.BytesIO(shot)).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1)
    picture.save(ROOT / "docs" / "pictures" / f"{name}.png", optimize=True)


def follow_the_guide(page: Page) -> None:
    expect(page.get_by_role("button", name="Load the samples")).to_be_visible()
    expect(page.get_by_text("Warming up the models")).to_have_count(0)
    take("start", page, height=440)
    click(page, "Load the samples")
    click(page, "Clear this list")  # which appears once all are added
    expect(page.get_by_text("Warming up the models")).to_have_count(0)

    answer = ask(page, "How many projects have a budget over $1 million?")
    expect(answer).to_contain_text("3 projects in Project_Details.pdf")
    take("count", page, answer)

    click(answer, "Check the items")
    evidence = page.locator(".st-key-evidence")
    expect(evidence.locator("mark")).to_be_in_viewport()
    take("tally", page, height=660)
    click(evidence, "Close")
    expect(evidence).to_have_count(0)

    page.set_viewport_size({"width": WIDTH, "height": 1200})  # so that the question box covers none of the answer
    click(answer, "Total")
    answer.locator("[class*=st-key-panel-]").get_by_text("Total", exact=True).click()
    expect(answer).to_contain_text("$5,200,000")
    take("total", page, answer)
    click(answer, "Done")
    expect(answer.locator("[class*=st-key-panel-]")).to_have_count(0)

    page.wait_for_timeout(SETTLING)
    answer.get_by_test_id("stDataFrame").click(position={"x": 18, "y": 52}, delay=80)  # the first row's ✕
    expect(answer).to_contain_text("$4,000,000")
    take("corrected", page, answer)
    print(download(page, answer, "CSV").decode("utf-8-sig"))  # to compare with the guide's table


if __name__ == "__main__":
    if not CHROMIUM:
        raise SystemExit("No chromium on PATH: install it to take the pictures.")
    with (
        tempfile.TemporaryDirectory() as scratch,
        chromium(Path(scratch, "profile")) as browser,
        serving(Path(scratch, "library"), browser) as app,
    ):
        follow_the_guide(app(width=WIDTH, height=HEIGHT))
