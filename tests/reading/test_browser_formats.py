"""Evidence from a sheet and from a picture, in Chromium."""

import openpyxl
import pytest
from browsers import CHROMIUM, ask, click, serving
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import expect

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="No chromium on PATH: install it to run the browser tests")


def test_a_row_is_shown_under_its_header_and_a_picture_as_a_page(home, library, tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Works"
    book.active.append(["Project", "Lead", "Budget"])
    for number in range(1, 150):
        book.active.append(["Lighthouse" if number == 110 else f"Road {number}", "Ann Lee", 70 * number])
    book.save(tmp_path / "plan.xlsx")
    notice = Image.new("RGB", (1200, 500), "white")
    ImageDraw.Draw(notice).text((60, 90), "The ferry leaves at noon.", "black", ImageFont.load_default(40))
    notice.save(tmp_path / "notice.png")
    for name in ("plan.xlsx", "notice.png"):
        library.add(tmp_path / name)
    with serving(home) as new_page:
        page = new_page()
        panel = page.locator(".st-key-evidence")
        click(ask(page, "What is the budget of Lighthouse?"), "plan.xlsx, Works")
        expect(panel.locator(".dt-cited")).to_contain_text("7700")
        expect(panel.locator(".dt-cited")).to_be_in_viewport()
        expect(panel.get_by_role("columnheader", name="Budget")).to_be_in_viewport()
        click(ask(page, "When does the ferry leave?"), "notice.png, p. 1")
        expect(panel.get_by_alt_text("Page 1")).to_be_visible()
        expect(panel.locator("mark")).to_be_in_viewport()
