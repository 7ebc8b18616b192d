"""Evidence from a sheet and from a picture, and the question about a newer sheet, in Chromium."""

import io

import openpyxl
from browsers import ask, click
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import expect


def test_a_row_is_shown_under_its_header_and_a_picture_as_a_page(app, workspace, tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Works"
    book.active.append(["Project", "Lead", "Budget", "Scope", "Risks", "Status"])
    remarks = ["New drains and kerbs along the whole of the eastern side", "Old pipes may lie under it", "Under way"]
    for number in range(1, 150):
        book.active.append(["Lighthouse" if number == 110 else f"Road {number}", "Ann Lee", 70 * number, *remarks])
    book.save(tmp_path / "plan.xlsx")
    book.active["C111"] = 9900
    book.save(newer_plan := io.BytesIO())
    notice = Image.new("RGB", (1200, 500), "white")
    ImageDraw.Draw(notice).text((60, 90), "The ferry leaves at noon.", "black", ImageFont.load_default(40))
    notice.save(tmp_path / "notice.png")
    for name in ("plan.xlsx", "notice.png"):
        workspace.add(tmp_path / name)
    page = app()
    panel = page.locator(".st-key-evidence")
    click(ask(page, "What is the budget of Lighthouse?"), "plan.xlsx, Works")
    expect(panel.locator(".dt-cited")).to_contain_text("7700")
    expect(panel.locator(".dt-cited")).to_be_in_viewport()
    expect(panel.get_by_role("columnheader", name="Budget")).to_be_in_viewport()
    assert panel.locator(".dt-cited").bounding_box()["height"] < 40  # one line
    click(ask(page, "When does the ferry leave?"), "notice.png, p. 1")
    expect(panel.get_by_alt_text("Page 1")).to_be_visible()
    expect(panel.locator("mark")).to_be_in_viewport()

    click(panel, "Close")
    page.set_viewport_size({"width": 1400, "height": 500})
    newer = {"name": "plan.xlsx", "mimeType": "application/octet-stream", "buffer": newer_plan.getvalue()}
    page.locator("input[type=file]").set_input_files(newer)
    page.get_by_test_id("stChatMessage").first.scroll_into_view_if_needed()
    expect(page.get_by_role("button", name="Replace")).to_be_in_viewport()
    click(page, "Skip")
    expect(page.get_by_role("button", name="Replace")).to_have_count(0)
