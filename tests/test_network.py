"""Once the models are there, nothing leaves the machine."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pypdfium2
import pytest
from huggingface_hub import constants
from stores import QUESTION, note

# Processes get a namespace too, so that all of them end with the first.
ISOLATED = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
CAN_ISOLATE = shutil.which("unshare") and shutil.which("ip") and not subprocess.run([*ISOLATED, "true"]).returncode


@pytest.mark.skipif(not CAN_ISOLATE, reason="Needs Linux's unshare and ip, and the right to make a namespace")
def test_adding_a_scan_asking_and_serving_reach_no_other_address_and_store_no_device_id(home, tmp_path):
    scan, user = tmp_path / "scan.pdf", tmp_path / "user"
    pypdfium2.PdfDocument(note(tmp_path / "note.pdf"))[0].render(2).to_pil().save(scan, resolution=144)
    user.mkdir()
    # Hardly anything is inherited: ORT_DISABLE_TELEMETRY, CI or a proxy would hide an attempt.
    environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "OMP_NUM_THREADS") if name in os.environ}
    environment |= {name: str(getattr(constants, name)) for name in ("HF_HUB_CACHE", "HF_ASSETS_CACHE")}
    environment |= {"HOME": str(user), "DOCTALLY_HOME": str(home), "DOCTALLY_GPU": "false"}
    command = [*ISOLATED, sys.executable, Path(__file__).with_name("isolation.py"), scan, QUESTION]
    outcome = json.loads(subprocess.check_output(command, env=environment, timeout=600))
    assert "Marta" in outcome["answer"]
    assert (outcome["reached"], [path for path in user.rglob("*") if path.is_file()]) == ([], [])
