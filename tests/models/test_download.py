"""A model's download, from a small hub on loopback that can fail half way."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from doctally import DoctallyError
from doctally.events import ignore
from doctally.models import download, pins

COMMIT, EARLIER = "a" * 40, "b" * 40
FILES = {"config.json": b"{}", "model.safetensors": bytes(range(256)) * 4000}
EARLIER_FILES = FILES | {"model.safetensors": b"earlier weights"}
FETCH = """import json, sys
from doctally import DoctallyError
from doctally.events import ignore
from doctally.models.download import hub_model
from doctally.models.pins import PINS, Pin
if len(sys.argv) > 1:
    PINS["small/model"] = Pin(*json.loads(sys.argv[1]))
try:
    print(hub_model("small/model", ignore))
except DoctallyError as error:
    sys.exit(str(error))"""


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        self.server.requests.append(path)
        commit, files = (EARLIER, EARLIER_FILES) if EARLIER in path else (COMMIT, FILES)
        if commit == EARLIER and self.server.fault == "has only main":
            self.send_error(404)
            return
        if "/tree/" in path:
            entries = [{"type": "file", "path": n, "size": len(d), "oid": etag(d)} for n, d in files.items()]
            body = json.dumps(entries).encode()
        elif "/resolve/" in path:
            body = files[path.rpartition("/")[2]]
        else:
            body = json.dumps({"id": "small/model", "sha": commit}).encode()
        is_weights = self.command == "GET" and path.endswith(".safetensors")
        self.send_response(403 if is_weights and self.server.fault == "refuses" else 200)
        for name, value in {"Content-Length": len(body), "ETag": etag(body), "X-Repo-Commit": commit}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if is_weights and self.server.fault == "stalls":
            self.wfile.write(body[: len(body) // 2])
            self.server.is_half_way.set()
            self.rfile.read()  # until the client is gone
        elif self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *args):
        pass


def etag(content):
    return hashlib.sha1(content).hexdigest()


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.fault, server.requests, server.is_half_way = None, [], threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(hub, tmp_path):
    own = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path), "NO_PROXY": "127.0.0.1"}
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | own
    pipe = subprocess.PIPE
    command = [sys.executable, "-c", FETCH]
    return lambda *pin: subprocess.Popen([*command, *pin], env=environment, stdout=pipe, stderr=pipe, text=True)


def digests(files):
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def pinned(files):
    return json.dumps([EARLIER, digests(files)])


def downloaded(process):
    out, err = process.communicate()
    assert process.returncode == 0, err
    return {path.name: path.read_bytes() for path in Path(out.strip()).iterdir()}


def test_a_download_that_is_killed_is_finished_by_the_next_and_then_needs_no_hub(hub, fetch):
    hub.fault = "stalls"
    with fetch() as first:
        is_half_way = hub.is_half_way.wait(60)
        first.kill()
    assert is_half_way
    hub.fault = None
    assert downloaded(fetch()) == FILES
    hub.requests.clear()
    assert downloaded(fetch()) == FILES
    assert not hub.requests


def test_half_a_model_is_never_taken_for_the_whole(hub, fetch):
    hub.fault = "refuses"
    assert "Could not download the model small/model" in fetch().communicate()[1]
    hub.fault = None
    assert downloaded(fetch()) == FILES


def test_the_pinned_revision_is_fetched_also_after_a_later_one_was(fetch):
    assert downloaded(fetch()) == FILES
    assert downloaded(fetch(pinned(EARLIER_FILES))) == EARLIER_FILES


def test_the_main_branch_will_do_only_with_the_pinned_content(hub, fetch):
    hub.fault = "has only main"
    assert "its model.safetensors differs" in fetch(pinned(EARLIER_FILES)).communicate()[1]
    assert downloaded(fetch(pinned(FILES))) == FILES


def test_a_model_that_was_damaged_after_its_download_is_refused(fetch):
    folder = Path(fetch(pinned(EARLIER_FILES)).communicate()[0].strip())
    (folder / "model.safetensors").write_bytes(b"damaged")
    assert "its model.safetensors differs" in fetch(pinned(EARLIER_FILES)).communicate()[1]


def test_a_file_is_hashed_once_and_again_when_it_changes(tmp_path, monkeypatch):
    monkeypatch.setitem(pins.PINS, "small/model", pins.Pin(COMMIT, digests({"weights": b"right"})))
    hashed, file_digest = [], hashlib.file_digest
    monkeypatch.setattr(hashlib, "file_digest", lambda file, kind: hashed.append(file) or file_digest(file, kind))

    def checked():
        return pins.differing_file("small/model", tmp_path), len(hashed)

    (tmp_path / "weights").write_bytes(b"right")
    assert [checked(), checked()] == [(None, 1), (None, 1)]
    (tmp_path / "weights").write_bytes(b"damaged")
    assert checked() == ("weights", 2)


def test_another_spacy_model_of_the_same_name_is_not_used(tmp_path, monkeypatch):
    genuine, package = download.spacy_model(ignore), tmp_path / download.SPACY_MODEL
    other = shutil.copytree(genuine, package / genuine.name)
    (other / "ner" / "model").write_bytes(b"trained again")
    (package / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    assert download.spacy_model(ignore) != other
    monkeypatch.setattr(download, "cache_folder", lambda part: package)
    with pytest.raises(DoctallyError, match="its ner/model differs"):
        download.spacy_model(ignore)
