"""Which torch `make` asks for. A script that notes its arguments stands in for Python."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "scripts" / "install_torch.sh"
FROM_PIP, FROM_UV = "--no-deps torch==2.0+cpu", "--torch-backend cpu torch==2.0"


@pytest.mark.skipif(sys.platform != "linux", reason="only there does the default torch bring CUDA")
@pytest.mark.parametrize(
    ("has_gpu", "failing", "index", "expected"),
    [
        (False, "nothing", [], [FROM_PIP]),
        (False, "*+cpu", [], [FROM_PIP, FROM_UV]),
        (False, "*torch==*", [], [FROM_PIP, FROM_UV]),
        (True, "nothing", [], []),
        (True, "nothing", ["URL"], ["--index-url URL torch==2.0"]),
    ],
)
def test_the_cpu_build_is_sought_only_without_a_gpu_and_never_stops_the_install(
    tmp_path, has_gpu, failing, index, expected
):
    for program in ("sh", "grep", "uname"):
        (tmp_path / program).symlink_to(shutil.which(program))
    for program in ("python", "nvidia-smi") if has_gpu else ("python",):
        (tmp_path / program).write_text(f'#!/bin/sh\necho "$*"\ncase "$*" in {failing}) exit 1;; esac\n')
        (tmp_path / program).chmod(0o755)
    (tmp_path / "pins").write_text("numpy==1.0\ntorch==2.0\n")
    command = ["sh", SCRIPT, "python", tmp_path / "pins", *index]
    calls = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True, check=True).stdout
    asked = [call for call in calls.splitlines() if "torch" in call]
    assert len(asked) == len(expected) and all(map(str.endswith, asked, expected))
