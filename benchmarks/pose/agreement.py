"""How far kinescore's joints lie from those that MediaPipe sees confidently, on real clips of one person."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.pose.clips import SHARED
from benchmarks.pose.contestants import kinescore, mediapipe
from kinescore_ml.pose.skeleton import ANKLE_TO_SHOULDER, pair
from kinescore_ml.types import Floats

_CONFIDENT = 0.8


def compare() -> None:
    labels = json.loads((SHARED / "labels.json").read_text())
    videos = [
        SHARED / entry["file"]
        for entry in labels
        if entry["truth"].get("people") == 1 and not entry["file"].startswith("hand_gestures")  # No body.
    ]
    with TemporaryDirectory() as theirs, TemporaryDirectory() as ours:
        mediapipe(videos, Path(theirs))
        kinescore(videos, Path(ours))
        apart = {
            video.stem: differences(*(Path(folder, f"{video.stem}.npz") for folder in (ours, theirs)))
            for video in videos
        }
    apart["All"] = np.concatenate(list(apart.values()))
    print("| Clip | Median, 95th percentile, % of height | Missing, % |\n|---|---|---|")
    for name, values in apart.items():
        print(f"| {name} | {summary(values)} | {100 * np.isinf(values).mean():.1f} |")


def differences(ours: Path, theirs: Path) -> Floats:
    """In body heights, by the peer's skeleton. A joint that we lack counts as infinitely far."""
    mine, peer = np.load(ours), np.load(theirs)
    points = peer["image_share"] * mine["image_size"]
    chain = points[:, [pair(part) for part in ("shoulder", "hip", "knee", "ankle")]]
    height = (
        np.nanpercentile(np.linalg.norm(np.diff(chain, axis=1), axis=3).sum(axis=1), 75) / ANKLE_TO_SHOULDER
    )
    apart = np.linalg.norm(mine["image_xy"] - points, axis=2)[peer["confidence"] > _CONFIDENT] / height
    return np.asarray(np.where(np.isnan(apart), np.inf, apart))


def summary(apart: Floats) -> str:
    median, high = 100 * np.percentile(apart, [50, 95], method="nearest")
    return f"{median:.1f}, {high:.1f}"
