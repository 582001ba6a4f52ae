"""The last commit, installed outside the checkout in both ways, works with no network."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.ml.clips import ONE_FOOT

ROOT = Path(__file__).parents[2]
OFFLINE = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


@pytest.fixture(scope="module")
def offline():
    if not shutil.which("unshare") or subprocess.run([*OFFLINE, "true"], capture_output=True).returncode:
        pytest.skip("Taking the network away needs Linux's `unshare` and `ip`.")
    if not (ROOT / ".git").exists():
        pytest.skip("Installing from git needs a clone.")
    return OFFLINE


def as_a_wheel(folder):
    """By way of the source archive, which shows that that is complete too."""
    subprocess.run(["git", "clone", "--quiet", ROOT, folder / "clone"], check=True)
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, folder / "clone"], check=True)
    shutil.rmtree(folder / "clone")
    (wheel,) = folder.glob("*.whl")
    return wheel


def from_git(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [as_a_wheel, from_git])
def test_an_installed_copy_serves_and_scores(offline, tmp_path, source):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    install = [
        "install",
        "--quiet",
        "--no-compile",
        "--constraint",
        ROOT / "constraints.txt",
        source(tmp_path),
    ]
    subprocess.run([tmp_path / "venv/bin/pip", *install], check=True)

    command = [
        *offline,
        sys.executable,
        "-m",
        "tests.packaging.offline",
        tmp_path / "venv/bin/kinescore",
        ONE_FOOT,
    ]
    env = {"PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT)}  # Neither package lies directly in the root.
    seen = json.loads(subprocess.check_output(command, cwd=tmp_path, env=env))
    shutil.rmtree(tmp_path / "venv")

    assert seen["hold_s"] == pytest.approx(6.4, abs=0.4)
    assert {Path(name).suffix for name, size in seen["sizes"].items() if size} >= {".js", ".css"}
    assert any("/assets/" in name for name in seen["sizes"])
    assert "/api/recordings/{id}/" in seen["schema"]
    rows = csv.DictReader(seen["export"].splitlines())
    scores = {row["measure"]: row["value"] for row in rows if row["code"] == "SIM-001"}
    assert float(scores["total"]) == 12
