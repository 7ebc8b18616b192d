"""Uploads, driven in Chromium."""

import re

import pytest
from browsers import click
from conftest import SAMPLES
from filelock import FileLock
from pdfs import flow
from playwright.sync_api import expect

from doctally import Settings
from doctally.workspace import preferences

TRANSFERS = "**/_stcore/upload_file/**"
KEEP_THE_SOCKET = "WebSocket = class extends WebSocket { constructor(...a) { super(...a); window.socket = this } }"
QUESTIONS = "mine.jsonl", b'{"kind": "fact", "question": "What is the budget?", "answers": [100]}'
OLD, NEW, NEWER = (f"The budget is ${amount}.".encode() for amount in (100, 200, 300))


@pytest.fixture
def home(app):
    return app.home


@pytest.fixture
def locked(tmp_path):
    return lambda password: flow(tmp_path / "locked.pdf", f"Opened by {password}", encrypt=password).read_bytes()


def payloads(*files):
    return [{"name": name, "mimeType": "application/octet-stream", "buffer": content} for name, content in files]


def upload(page, *files):
    page.locator("input[type=file]").set_input_files(payloads(*files))


def sees(page, text):
    expect(page.get_by_text(text)).to_be_visible()


def contents(workspace):
    return {document.name: workspace.original(document) for document in workspace.documents()}


def test_a_changed_file_replaces_the_old_one_or_stands_beside_it(app, workspace):
    page = app("/documents")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Add documents").press("Enter")
    chooser.value.set_files(payloads(("plan.txt", OLD), ("plan.txt", NEW), ("copy.txt", OLD)))
    sees(page, "Skipped copy.txt: it is already in the library as plan.txt")
    sees(page, "The library already has a different plan.txt")
    assert contents(workspace) == {"plan.txt": OLD}
    page.get_by_role("button", name="Replace").press("Enter")
    sees(page, "Replaced plan.txt")
    expect(page.get_by_text("Added plan.txt")).to_have_count(0)
    upload(page, ("plan.txt", NEWER), ("plan.txt", OLD))
    click(page, "Keep both of all 2")
    sees(page, "Added plan (3).txt")
    assert contents(workspace) == {"plan.txt": NEW, "plan (2).txt": NEWER, "plan (3).txt": OLD}
    click(page, "Remove")
    click(page, "Remove for good")
    expect(page.get_by_text("Added plan (2).txt")).to_have_count(0)


def test_a_file_that_is_refused_or_cut_off_says_why(app, home):
    preferences.save(Settings(home=home), max_file_mb=1)
    page = app("/documents")
    page.route(TRANSFERS, lambda route: route.abort(), times=1)
    upload(page, ("<b>a.exe", OLD), ("big.pdf", b"x" * 3 * 2**19), ("cut.txt", OLD))
    sees(page, "<b>a.exe was not added: Doctally reads only .pdf")
    sees(page, "big.pdf was not added: it is 1.5 MB, and the limit is 1 MB. See Settings › Files.")
    sees(page, "cut.txt was not added: the connection was cut off.")
    click(page, "Try again")
    sees(page, "Added cut.txt")
    click(page, "Dismiss")
    expect(page.locator(".dt-transfer")).to_have_count(1)

    page.get_by_role("link", name="Settings").click()
    page.get_by_role("tab", name="Evaluation").click()
    upload(page, ("questions.exe", OLD))
    refusal = page.get_by_test_id("stFileChip").get_by_role("alert")
    expect(refusal).to_contain_text("not allowed")
    assert refusal.bounding_box()["width"] > 100  # and not only there for screen readers


def test_a_transfer_shows_and_outlasts_clearing_the_list_and_changing_the_page(app):
    page, held = app("/documents"), []
    upload(page, ("first.txt", OLD))
    sees(page, "Added first.txt")
    page.route(TRANSFERS, lambda route: held.append(route), times=1)
    upload(page, ("slow.txt", NEW), ("unwanted.txt", NEWER))
    expect(page.locator(".dt-transfer").first).to_contain_text("slow.txtSending, 0%")
    page.get_by_role("button", name="Stop").last.click()
    click(page, "Clear this list")
    expect(page.get_by_text("Added first.txt")).to_have_count(0)
    with page.expect_event("dialog") as leaving:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.evaluate("setTimeout(() => location.reload())")
    assert leaving.value.type == "beforeunload"
    page.get_by_role("link", name="Explore").click()
    sees(page.get_by_test_id("stSidebar"), "Sending, 0%")
    held[0].continue_()
    expect(page.locator(".dt-transfer")).to_have_count(0)
    page.get_by_role("link", name="Documents").click()
    sees(page, "Added slow.txt")
    sees(page, "2 documents")


def test_each_locked_file_keeps_its_prompt_and_the_keyboard(app, home, locked):
    page = app("/documents")
    fields = page.get_by_role("textbox", name="Password")
    upload(page, ("first.txt", OLD), ("locked.pdf", locked("one")), ("locked.pdf", locked("two")))
    expect(fields).to_have_count(2)
    click(page, "Clear this list")
    expect(page.get_by_text("Added first.txt")).to_have_count(0)
    with FileLock(home / "lock"):  # no file can be saved
        upload(page, ("later.txt", NEW))
        sees(page, "Saving")
        fields.last.click()
        page.keyboard.type("t")
    sees(page, "Added later.txt")
    page.keyboard.type("w")
    click(app("/documents"), "Skip")  # somebody else answers the question above it
    upload(page, ("last.txt", NEWER))
    expect(fields).to_have_count(1)
    sees(page, "Added last.txt")
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
    expect(fields).to_be_focused()
    expect(fields).to_have_value("tw")
    fields.press_sequentially("o\n")
    sees(page, "Added locked.pdf")


def test_a_phone_shows_errors_prompts_and_results_on_the_page(app, locked):
    page, long_name = app(width=390, height=844), "Minutes_" * 12 + ".txt"
    main = page.get_by_test_id("stMainBlockContainer")
    upload(page, ("a.exe", OLD), ("empty.pdf", b""), ("locked.pdf", locked("one")), (long_name, OLD))
    result = main.get_by_text(f"Added {long_name} (read as text)")
    expect(result).to_be_visible()
    assert result.evaluate("line => line.scrollWidth <= line.clientWidth")
    sees(main, "a.exe was not added")
    page.reload()
    sees(main, "Cannot read empty.pdf: the file is empty.")
    click(main, "Dismiss")
    main.get_by_role("textbox", name="Password").fill("two")
    click(main, "Unlock")
    sees(main, "the password is wrong")
    click(main, "Skip")
    expect(main.locator(".dt-error, .dt-warning")).to_have_count(0)


def test_the_queue_and_its_questions_survive_a_restart_and_the_tabs_go_on(app, home, workspace, locked):
    page = app("/documents")
    upload(page, ("plan.txt", OLD), ("plan.txt", NEW), ("locked.pdf", locked("one")))
    expect(page.get_by_role("textbox", name="Password")).to_be_visible()
    evaluation = app("/settings")
    evaluation.get_by_role("tab", name="Evaluation").click()
    upload(evaluation, QUESTIONS)
    evaluate = evaluation.get_by_role("button", name=re.compile("Run the evaluation.*mine"))
    expect(evaluate).to_be_enabled()
    with FileLock(home / "lock"):  # the first file cannot be saved, so the others wait
        upload(page, ("begun.txt", b"Begun."), ("queued.txt", b"Queued."), ("no.txt", b"No."))
        expect(page.get_by_role("button", name="Cancel all 3")).to_be_visible()
        page.get_by_role("button", name="Cancel", exact=True).last.click()
        sees(page, "Cancelled no.txt")
        app.kill()
    upload(page, ("meanwhile.txt", b"Meanwhile."))
    sees(page, "meanwhile.txt was not added: the connection was cut off.")
    expect(evaluate).to_be_disabled()
    app.start()
    sees(page, "Added meanwhile.txt")
    upload(page, ("after.txt", b"After."))
    sees(page, "Added after.txt")
    page.get_by_role("textbox", name="Password").fill("one")
    page.keyboard.press("Enter")
    sees(page, "Added locked.pdf")
    click(page, "Replace")
    sees(page, "Replaced plan.txt")
    assert set(contents(workspace)) == {
        "plan.txt",
        "locked.pdf",
        "begun.txt",
        "queued.txt",
        "meanwhile.txt",
        "after.txt",
    }
    assert list(home.glob("uploads/*")) == []

    evaluate.click()
    sees(evaluation, "Choose the file again")
    expect(evaluation.get_by_text("mine.jsonl")).to_have_count(0)  # the old box stays until the run ends
    upload(evaluation, QUESTIONS)
    expect(evaluate).to_be_visible()


def test_the_samples_load_and_an_upload_works_after_the_session_has_expired_offline(app):
    page, sessions = app(script=KEEP_THE_SOCKET), set()
    page.on("request", lambda request: request.method == "PUT" and sessions.add(request.url.split("/")[-2]))
    click(page, "Load the samples")
    upload(page, ("before.txt", OLD))
    expect(page.get_by_text("Added ")).to_have_count(len([*SAMPLES.rglob("*.pdf")]) + 1)
    page.evaluate("(window.lost = socket).close()")
    page.wait_for_function("socket !== lost && socket.readyState === WebSocket.OPEN")
    dropped = page.evaluate_handle("new DataTransfer()")
    dropped.evaluate("dropped => dropped.items.add(new File(['Dropped.'], 'after.txt'))")
    page.locator(".dt-drop").dispatch_event("drop", {"dataTransfer": dropped})
    sees(page, "Added after.txt")
    assert len(sessions) == 2


def test_a_known_file_restores_its_lost_copy(app, home, workspace):
    page = app("/documents")
    upload(page, ("plan.txt", OLD))
    sees(page, "Added plan.txt")
    next(home.glob("originals/*")).unlink()
    upload(page, ("again.txt", OLD))
    sees(page, "Restored")
    assert contents(workspace) == {"plan.txt": OLD}
