"""What changed between two versions, in Chromium."""

from browsers import ask, click, download
from playwright.sync_api import expect
from versions import portfolios


def test_a_changed_item_shows_its_values_and_leads_to_both_pages(app, workspace, tmp_path):
    for path in portfolios(tmp_path):
        workspace.add(path)
    page = app(width=1366, height=768)
    panel = page.locator(".st-key-evidence")
    answer = ask(page, "What changed?")
    cards = answer.locator("[class*=st-key-difference-]")
    expect(cards).to_have_count(6)
    click(answer, "Show 1 more")
    expect(cards.last).to_contain_text("Cycle Lanes → Active Travel Routes")
    wall = cards.filter(has_text="Harbour Wall")
    expect(wall.locator("del")).to_have_text(["$1,200,000", "Green"])
    expect(wall.locator("ins")).to_have_text(["$1,500,000", "Red"])
    assert "Status: Green → Red" in download(page, answer, "CSV").decode()

    for size in ({"width": 1366, "height": 768}, {"width": 390, "height": 844}):
        page.set_viewport_size(size)
        for button, document, number in (("Older, p. 1", "Q1", 1), ("Newer, p. 2", "Q2", 2)):
            click(wall, button)
            expect(panel).to_contain_text(f"portfolio_{document}.pdf")
            expect(panel.get_by_alt_text(f"Page {number}")).to_be_visible()
            expect(panel.locator("mark").first).to_be_in_viewport()
            click(panel, "Close")
            expect(panel).to_have_count(0)

    expect(ask(page, "only the ones in York")).to_contain_text("2 items differ")
