"""A plan is changed on the page, in Chromium."""

import re

from browsers import ask, click, enter
from playwright.sync_api import expect

WORKS = """# Works

## Orders

| Order | City | Value |
|---|---|---|
| Bolts | Leeds | $900 |
| Nuts | :red[York] | $1200 |
| Washers | Leeds | $80 |
| Hinges | Leeds | $10000 |

## Hazards

- Flood
- Gale
- Fire
"""


def test_a_count_is_steered_sorted_and_taken_back(app, workspace, tmp_path):
    (tmp_path / "works.md").write_text(WORKS)
    workspace.add(tmp_path / "works.md")
    page = app()
    answer, panel = ask(page, "How many orders are there?"), page.locator("[class*=st-key-panel-]")
    expect(answer).to_contain_text("4 orders in works.md")
    click(answer, "Condition")
    expect(panel).to_contain_text(re.compile(r":.?red\[York\] · 1"))
    panel.get_by_text("Leeds").click()
    expect(answer).to_contain_text("3 orders in works.md")
    assert workspace.ask("List the orders").count == 3

    table = answer.get_by_test_id("stDataFrame")
    expect(table.locator("[data-testid^=glide-cell-1-]")).to_have_text(["Bolts", "Washers", "Hinges"])
    for header in ("↑ Name", "↓ Name"):
        expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
        table.click(position={"x": 70, "y": 17}, delay=80)
        expect(table.locator("[role=columnheader]").nth(1)).to_have_text(header)
    click(answer, "Check the items")
    expect(page.locator(".st-key-evidence .dt-title").first).to_have_text("Washers")
    click(page.locator(".st-key-evidence"), "Close")
    expect(page.locator(".st-key-evidence")).to_have_count(0)
    table.click(position={"x": 18, "y": 52}, delay=80)
    expect(answer).to_contain_text("Excluded “Washers”")

    panel.get_by_text("Value", exact=True).click()
    enter(page, "Amount", "lots")
    expect(answer).to_contain_text("needs an amount")
    enter(page, "Amount", "1000")
    expect(answer).to_contain_text("Value above 1000")
    click(answer, "Total")
    panel.get_by_text("Total", exact=True).click()
    expect(answer).to_contain_text("Total value: $11,200")
    page.reload()
    click(answer, "Back to Doctally's reading")
    expect(answer).to_contain_text("4 orders in works.md")

    answer = ask(page, "How many patents are there?")
    click(answer, "Count something")
    panel.get_by_placeholder("Search for a title").fill("gale")
    expect(panel).not_to_contain_text("Rows of the table")
    click(panel, "List items under “Hazards”")
    expect(answer).to_contain_text("3 patents in works.md")


def test_a_plan_over_two_documents_is_listed_under_each(app, workspace, tmp_path):
    for name in ("north", "south"):
        (tmp_path / f"{name}.md").write_text(WORKS.replace("Works", name))
        workspace.add(tmp_path / f"{name}.md")
    plan = workspace.ask("How many orders are there?").plan
    workspace.ask("How many orders are there?", plan=plan | {"where": [{"column": "City", "value": "Leeds"}]})
    page = app("/documents")
    expect(page.get_by_text("1 correction")).to_have_count(2)
    expect(page.get_by_role("button", name="Undo", include_hidden=True)).to_have_count(2)
    expect(page.get_by_test_id("stException")).to_have_count(0)
