"""A real Dask scheduler and two workers, on loopback."""

import pickle
import subprocess
import sys
from contextlib import ExitStack

import pytest
from conftest import UNLIKE_SAMPLES
from distributed import Client
from stores import free_port, stored_rows

from doctally import DoctallyError, Library, Settings
from doctally.ingest import batch, cluster

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))  # a killed worker leaves its file there
    with ExitStack() as running:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            process = running.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            running.callback(process.kill)
            return process

        yield start


def test_a_worker_is_killed_and_the_other_does_its_files(start, home, samples_home, tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "prepare_file", None)  # so this process cannot stand in
    port = free_port()
    url = f"tcp://127.0.0.1:{port}"
    scheduler = start("scheduler", "--port", str(port))
    workers = {name: start("worker", url, "--no-nanny", "--nthreads", "1", "--name", name) for name in "ab"}
    (tmp_path / "broken.pdf").write_text("no PDF")
    with Client(url, timeout=60, set_as_default=False) as client, Library(home, Settings(dask_url=url)) as library:
        client.wait_for_workers(2, timeout=60)

        def kill_a_busy_worker(event):
            busy = [address for address, tasks in client.processing().items() if tasks]
            if busy and len(workers) == 2:
                workers.pop(client.scheduler_info()["workers"][busy[0]]["name"]).kill()

        *documents, error = library.add_all([*UNLIKE_SAMPLES, tmp_path / "broken.pdf"], on_event=kill_a_busy_worker)
    assert len(workers) == 1
    assert [document.name for document in documents] == [path.name for path in UNLIKE_SAMPLES]
    assert str(error) == "Cannot read broken.pdf: it is not a PDF."
    assert stored_rows(home) == stored_rows(samples_home)

    (tmp_path / "late.txt").write_text("It comes too late.")
    workers.popitem()[1].kill()
    with Library(home, Settings(dask_url=url, page_timeout=1)) as library:
        with pytest.raises(DoctallyError, match="has had no worker for 1 seconds"):
            library.add(tmp_path / "late.txt")
        scheduler.kill()
        scheduler.wait()
        monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
        with pytest.raises(DoctallyError, match=f"The Dask cluster at {url} does not answer"):
            library.add(tmp_path / "late.txt")
        assert len(library.documents()) == 3


def test_a_worker_of_another_version_refuses():
    with pytest.raises(DoctallyError, match="another version"):
        cluster._prepare_sent(b"text", "content.txt", None, (0, 0))


def test_workers_get_no_key():
    secrets = Settings(llm="openai:any", llm_key="sk-secret", password="sk-secret", OPENAI_API_KEY="sk-secret")
    sent = cluster.for_workers(secrets.model_copy(update={"max_pages": 7}))
    assert b"sk-secret" in pickle.dumps(secrets)
    assert b"sk-secret" not in pickle.dumps(sent)
    assert sent.max_pages == 7
