"""Runs kinescore and its peer as whole processes, and measures them from outside."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.pose.clips import FOLDER

PEER = "mediapipe==0.10.21"
_PEER_ENVIRONMENT = FOLDER.with_name("benchmark-peer")
_MAX_RSS_BYTES = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float


def kinescore(videos: Sequence[Path], out: Path, device: str = "cpu") -> Cost:
    program = Path(sys.executable).with_name("kinescore")
    return _measure([program, "pose", *videos, "--out", out], {"KINESCORE_DEVICE": device})


def mediapipe(videos: Sequence[Path], out: Path) -> Cost:
    python, ready = _PEER_ENVIRONMENT / "bin" / "python", _PEER_ENVIRONMENT / PEER
    if not ready.exists():
        subprocess.run([sys.executable, "-m", "venv", _PEER_ENVIRONMENT], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", PEER], check=True)
        subprocess.run([python, "-c", "import mediapipe"], check=True)  # Its first import builds caches.
        ready.touch()
    return _measure([python, Path(__file__).with_name("peer.py"), out, *videos], {})


def _measure(command: Sequence[str | Path], env: dict[str, str]) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | env, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return Cost(
        time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * _MAX_RSS_BYTES / 1e6
    )
