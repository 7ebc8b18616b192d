"""A model's download, from a small hub on loopback that can fail half way."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

COMMIT = "a" * 40
FILES = {"config.json": b"{}", "model.safetensors": bytes(range(256)) * 4000}
FETCH = """import sys
from doctally import DoctallyError
from doctally.events import ignore
from doctally.models.download import hub_model
try:
    print(hub_model("small/model", ignore))
except DoctallyError as error:
    sys.exit(str(error))"""


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        if "/tree/" in path:
            entries = [{"type": "file", "path": n, "size": len(d), "oid": etag(d)} for n, d in FILES.items()]
            body = json.dumps(entries).encode()
        elif "/resolve/" in path:
            body = FILES[path.rpartition("/")[2]]
        else:
            body = json.dumps({"id": "small/model", "sha": COMMIT}).encode()
        is_weights = self.command == "GET" and path.endswith(".safetensors")
        self.send_response(403 if is_weights and self.server.fault == "refuses" else 200)
        for name, value in {"Content-Length": len(body), "ETag": etag(body), "X-Repo-Commit": COMMIT}.items():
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
        server.fault, server.is_half_way = None, threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(hub, tmp_path):
    own = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path), "NO_PROXY": "127.0.0.1"}
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | own
    pipe = subprocess.PIPE
    return lambda: subprocess.Popen([sys.executable, "-c", FETCH], env=environment, stdout=pipe, stderr=pipe, text=True)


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
    hub.fault = "refuses"
    assert downloaded(fetch()) == FILES


def test_half_a_model_is_never_taken_for_the_whole(hub, fetch):
    hub.fault = "refuses"
    assert "Could not download the model small/model" in fetch().communicate()[1]
    hub.fault = None
    assert downloaded(fetch()) == FILES
