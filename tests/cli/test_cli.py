import json
import shutil
import socket
import subprocess
import sys

import openpyxl
import pytest
from conftest import SAMPLES
from PIL import Image

from doctally.models.full import find_gpu

MODEL_PACKAGES = "torch", "spacy", "transformers", "sentence_transformers", "onnxruntime"


def test_a_batch_goes_on_past_a_bad_file_and_then_fails(run, home, tmp_path):
    folder = tmp_path / "inbox" / "deeper"
    folder.mkdir(parents=True)
    (folder / "a-empty.pdf").touch()
    (folder / "song.mp3").write_bytes(b"left alone")
    shutil.copy(SAMPLES / "Travel_Policy.pdf", folder / "[red]Policy.PDF")
    shutil.copy(SAMPLES / "Board_Minutes.pdf", folder / "z.pdf")
    code, out, err = run("add", tmp_path / "missing.pdf", folder.parent, "--home", home)
    assert (code, out) == (1, "Added [red]Policy.PDF (1 page)\nAdded z.pdf (1 page)\nCollection: inbox (2 documents)\n")
    assert err.splitlines() == [
        "Error: Cannot read missing.pdf: there is no such file.",
        "Error: Cannot read a-empty.pdf: the file is empty.",
    ]
    assert run("--home", home, "remove", "z.pdf")[:2] == (0, "Removed z.pdf\n")
    assert run("--home", home, "list")[:2] == (0, "[red]Policy.PDF  1 page\n")


def test_ask_prints_each_item_with_its_page(run, samples_home, monkeypatch):
    monkeypatch.setenv("DOCTALLY_HOME", str(samples_home))
    code, out, _ = run("ask", "How many projects?")
    assert code == 0 and "2. Smart Healthcare Management System  [Project_Details.pdf, p. 2]" in out
    _, out, _ = run("ask", "List all locations", "--doc", "Board_Minutes.pdf", "--doc", "Travel_Policy.pdf", "--json")
    assert json.loads(out)["count"] == 7


@pytest.mark.parametrize("args", [["ask", "Anything?"], ["ask", " "], ["remove", "nothing.pdf"]])
def test_an_error_is_one_line(run, home, args):
    code, out, err = run(*args, "--home", home)
    assert (code, out, len(err.splitlines())) == (1, "", 1) and err.startswith("Error: ")


def test_serve_says_when_its_port_is_taken(run, home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, err = run("serve", "--port", taken.getsockname()[1], "--home", home)
    assert code == 1 and "Try --port" in err


def test_inspect_prints_the_tree_the_tables_and_the_entities(run, home):
    code, out, _ = run("inspect", SAMPLES / "Board_Minutes.pdf", "--home", home)
    assert code == 0 and not home.exists()
    assert "\n  [heading] 4. Actions\n    [table of 3 rows] Action | Owner | Due\n      [row] Sign the" in out
    assert "Peter Abara  [page 1]" in out


def imported_by(*command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "doctally", *command], capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    return imported


def test_help_list_and_remove_load_no_model(library, home):
    library.add(SAMPLES / "Travel_Policy.pdf")
    for command in (["--help"], ["list", "--home", home], ["remove", "Travel_Policy.pdf", "--home", home]):
        assert not imported_by(*command) & {*MODEL_PACKAGES, "doctally.answering", "chromadb"}


def test_a_count_loads_no_model_and_no_provider(samples_home):
    imported = imported_by("ask", "How many people?", "--doc", "Project_Details.pdf", "--home", samples_home)
    assert {"langgraph", "chromadb"} <= imported
    assert not imported & {*MODEL_PACKAGES, "anthropic", "openai", "ollama", "streamlit", "spellchecker"}


@pytest.mark.skipif(bool(find_gpu()), reason="the models run in torch there")
def test_the_models_run_without_torch(home):
    imported = imported_by("add", SAMPLES / "Board_Minutes.pdf", "--home", home)
    assert {"spacy", "onnxruntime"} <= imported
    assert not imported & {"torch.nn", "transformers", "sentence_transformers"}


def test_a_photo_in_a_folder_is_skipped_and_a_sheet_is_cited_by_its_name(run, home, tmp_path):
    (folder := tmp_path / "inbox").mkdir()
    Image.new("RGB", (300, 200), "teal").save(folder / "logo.png")
    book = openpyxl.Workbook()
    book.active.title = "Works"
    for row in [("Project", "Budget"), ("Dock", 500), ("Pier", 250)]:
        book.active.append(row)
    book.save(folder / "plan.xlsx")
    code, out, err = run("add", folder, "--home", home)
    assert (code, err) == (0, "") and out.startswith("Skipped logo.png: it is a picture with no legible text\nAdded")
    assert run("add", folder / "logo.png", "--home", home)[0] == 1
    assert "Pier  [plan.xlsx, Works]" in run("ask", "How many projects?", "--home", home)[1]
    assert "── Works ──" in run("inspect", folder / "plan.xlsx", "--home", home)[1]
