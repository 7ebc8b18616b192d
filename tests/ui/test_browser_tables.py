"""Collections and tables across documents, driven in Chromium."""

from browsers import ask, choose, click, download, enter
from conftest import SAMPLES
from playwright.sync_api import expect


def add_folder(page, folder, name, text):
    folder.mkdir(parents=True)
    (folder / name).write_text(text)
    (folder / "song.mp3").write_text("left alone")
    with page.expect_file_chooser() as chooser:
        click(page, "Add a folder")
    chooser.value.set_files(folder)


def test_a_table_is_asked_for_saved_corrected_totalled_and_filled_for_a_new_document(app, workspace, tmp_path):
    names = [workspace.add(SAMPLES / "Leases" / f"Lease_{place}.pdf").name for place in ("Dock_Road", "Mill_Street")]
    workspace.collections.add("Leases", names)
    page = app()
    grid, panel, dialog = page.locator(".dt-grid"), page.locator(".st-key-evidence"), page.get_by_role("dialog")
    choose(page, page.get_by_test_id("stMultiSelect"), "Leases (2 documents)")
    answer = ask(page, "Show the tenant, city, rent and deposit of each lease")
    expect(answer).to_contain_text("Found 7 of 8 values")
    expect(page.get_by_test_id("stMultiSelect")).to_contain_text("Leases (2 documents)")
    click(answer, "Save as a table")
    click(dialog, "Save and open")

    expect(page.get_by_text("2 documents · 1 not found")).to_be_visible()
    click(grid, "£15,250")
    expect(panel.locator("mark").first).to_be_in_viewport()
    click(panel, "Mark as checked")
    expect(panel).to_contain_text("Deposit: not found")
    click(panel, "Correct")
    enter(page, "Value", "500")
    expect(panel).to_contain_text("Deposit: £500")
    click(panel, "Close")
    click(grid, "Tenant")
    expect(grid.locator("tbody tr").first).to_contain_text("Fernhill Bakery")
    assert "15250,500," in download(page, page, "CSV").decode()

    page.get_by_role("link", name="Documents").click()
    add_folder(page, tmp_path / "Leases", "new.md", "# Lease\n\nTenant: <b>Elm</b>\n\nCity: Hull\n\nDeposit: £7")
    expect(page.get_by_text("3 documents: ")).to_be_visible()
    expect(page.get_by_text("song.mp3")).to_have_count(0)
    click(page.locator("[class*=st-key-collection-]"), "Change")
    dialog.get_by_role("textbox", name="Name").fill("Shops")
    click(dialog, "Save")
    expect(page.locator("[class*=st-key-collection-]")).to_contain_text("Shops")

    page.get_by_role("link", name="Tables").click()
    expect(page.get_by_text("3 documents · 1 not found · 1 corrected · 1 checked")).to_be_visible()
    answer = ask(app(), "total deposit by city")
    expect(answer).to_contain_text("£507")
    expect(answer).to_contain_text("Set “Deposit” to “£500” in Lease_Dock_Road.pdf")
