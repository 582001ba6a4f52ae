"""Poses from video, kept under `build/` for as long as neither the video nor the code that reads it changes."""

import hashlib
import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import IO

import kinescore_ml
from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.estimate import VERSION, survey
from kinescore_ml.pose.scene import Scene
from kinescore_ml.scoring import pose_for_task
from kinescore_ml.tasks import Cue, Task

KEPT = Path(__file__).parents[2] / "build" / "accuracy"


@cache
def code_of(*patterns: str) -> bytes:
    library = Path(kinescore_ml.__file__).parent
    return b"".join(path.read_bytes() for pattern in patterns for path in sorted(library.glob(pattern)))


def pose_of(identity: bytes, video: Callable[[Path], Path], task: Task, cues: Sequence[Cue]) -> PoseSequence:
    """`video` is given a path to write to, should it have to make the video, and says where the video is."""
    KEPT.mkdir(parents=True, exist_ok=True)
    stem = KEPT / hashlib.sha256(identity).hexdigest()[:20]
    scene_file = stem.with_suffix(f".scene-{VERSION}.npz")
    if not scene_file.exists():
        keep(scene_file, survey(video(stem.with_suffix(".mp4"))).save)
    with scene_file.open("rb") as file:
        scene = Scene.load(file)
    if not task.closer_look:
        return pose_for_task(stem, scene, task, cues).pose
    look = hashlib.sha256(code_of(f"{task.closer_look}/*.py") + bytes([VERSION])).hexdigest()[:8]
    pose_file = stem.with_suffix(f".{task.closer_look}-{look}.npz")
    if not pose_file.exists():
        keep(pose_file, pose_for_task(video(stem.with_suffix(".mp4")), scene, task, cues).pose.save)
    return PoseSequence.load(pose_file)


def keep(path: Path, save: Callable[[IO[bytes]], None]) -> None:
    """Another process sees the whole file, or none."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(f".{os.getpid()}")
    with unfinished.open("wb") as file:
        save(file)
    unfinished.rename(path)
