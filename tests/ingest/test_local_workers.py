"""Several files at once, in threads and processes of this machine."""

import os
import signal

import pytest
from conftest import UNLIKE_SAMPLES
from pdfs import flow
from stores import stored_rows

from doctally import PasswordError
from doctally.ingest import batch, local


@pytest.fixture
def pools(monkeypatch):
    """Those that are started. Even a few small files get one."""
    started = []
    monkeypatch.setattr(batch, "WORTH_FILES", 2)
    monkeypatch.setattr(batch, "cores", lambda: 2)
    monkeypatch.setattr(batch, "processes", lambda: started.append(local.processes()) or started[-1])
    return started


def test_files_prepared_in_processes_are_stored_as_one_at_a_time(
    library, home, samples_home, tmp_path, pools, monkeypatch
):
    monkeypatch.setattr(batch, "prepare_file", None)  # so this process cannot stand in
    (tmp_path / "broken.pdf").write_text("no PDF")
    locked = flow(tmp_path / "locked.pdf", "Secret", encrypt="key")
    first, *others = UNLIKE_SAMPLES
    outcomes = library.add_all([first, tmp_path / "broken.pdf", tmp_path / "gone.pdf", locked, first, *others])
    assert [str(error) for error in outcomes[1:3]] == [
        "Cannot read broken.pdf: it is not a PDF.",
        "Cannot read gone.pdf: there is no such file.",
    ]
    assert isinstance(outcomes[3], PasswordError)
    assert [document.name for document in (outcomes[0], *outcomes[4:])] == [p.name for p in (first, first, *others)]
    assert stored_rows(home) == stored_rows(samples_home)
    assert len(pools) == 1
    assert not list((home / "scratch").iterdir())


def test_a_killed_process_and_a_file_that_changes_meanwhile_lose_nothing(library, tmp_path, pools):
    paths = [tmp_path / f"{name}.txt" for name in "abc"]
    for path in paths:
        path.write_text(f"The code of {path.stem} is 100.")

    def interfere(event):
        if pools and "100" in paths[2].read_text():
            paths[2].write_text("The code of c is 777.")
            os.kill(next(iter(pools[0]._executor._processes)), signal.SIGKILL)

    assert [document.name for document in library.add_all(paths, on_event=interfere)] == ["a.txt", "b.txt", "c.txt"]
    assert "777" in library.ask("What is the code?", ["c.txt"]).text


def test_a_few_small_files_are_prepared_in_threads(library, home, samples_home, monkeypatch):
    monkeypatch.setattr(batch, "cores", lambda: 2)
    monkeypatch.setattr(batch, "processes", None)
    monkeypatch.setattr(batch, "prepare_file", None)  # so the calling thread cannot stand in
    library.add_all(UNLIKE_SAMPLES)
    assert stored_rows(home) == stored_rows(samples_home)
    assert not list((home / "scratch").iterdir())
