"""Pointing at what is to be counted, in Chromium."""

from browsers import ask, click, enter
from pdfs import PROSE, flow, heading
from playwright.sync_api import expect
from reportlab.platypus import PageBreak

MARKED_UP = '<img src="http://127.0.0.2/x.png">'


def test_a_count_that_found_nothing_is_pointed_at_checked_and_remembered(app, workspace, tmp_path):
    first = [heading("Canal"), "W-1 Mend the quay wall.", PROSE, "W-2 Paint the old lock.", "W-3 Clear the weir."]
    workspace.add(flow(tmp_path / "canal.pdf", *first, PageBreak(), heading("River"), "W-4 Dredge the basin.", PROSE))
    page, question = app(), "How many chores are in canal.pdf?"
    answer, dialog, panel = ask(page, question), page.get_by_role("dialog"), page.locator(".st-key-evidence")
    expect(answer).to_contain_text("do not seem to answer")
    click(answer, "Point at it")
    enter(page, "Search", "dredge")
    expect(dialog.get_by_alt_text("Page 2")).to_be_visible()
    dialog.get_by_role("checkbox", name="W-4").click()
    expect(dialog).to_contain_text("4 chores on pages 1–2")
    click(dialog, "Page 1: 3 marked")
    dialog.get_by_role("checkbox", name="Canal").focus()
    for key in ("End", "Space"):
        page.keyboard.press(key)
    expect(dialog).to_contain_text("3 chores on pages 1–2")
    expect(dialog.get_by_role("checkbox", name="W-3", checked=False)).to_be_focused()
    page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)
    click(answer, "Point at it")
    click(dialog, "Count these")
    expect(answer).to_contain_text("3 chores in canal.pdf")

    click(answer, "Check the items")
    expect(panel.locator("mark")).to_have_count(1)
    expect(panel.locator(".dt-also")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(panel).to_have_count(0)
    assert [item.name[:3] for item in workspace.ask(question).items] == ["W-1", "W-2", "W-4"]


def test_words_in_a_text_are_picked_on_a_phone(app, workspace, tmp_path):
    path = tmp_path / "yard.txt"
    path.write_text(f"Yard\n\nWe sent {MARKED_UP} crates K-17 and K-20 today.\n\nCrate K-31 came back.")
    workspace.add(path)
    page = app(width=390, height=844)
    answer, dialog = ask(page, "How many shipments are in yard.txt?"), page.get_by_role("dialog")
    expect(answer).to_contain_text("Point at it")
    click(answer, "Point at it")
    expect(dialog).to_contain_text(MARKED_UP)
    dialog.get_by_text("Words", exact=True).click()
    dialog.get_by_role("checkbox", name="K-31", exact=True).click()
    expect(dialog.get_by_role("checkbox", checked=True)).to_have_text(["K-17", "K-20", "K-31"])
    expect(dialog.get_by_role("button", name="Count these")).to_be_in_viewport(ratio=1)
    click(dialog, "Count these")
    expect(answer).to_contain_text("3 shipments in yard.txt")
    click(answer, "Check the items")
    expect(page.locator(".st-key-evidence mark")).to_have_text("K-17")
    expect(page.locator(".st-key-evidence .dt-also").first).to_have_text("K-20")
