"""Holding results against the labels of real recordings. Each module in `real/` has a `checks(data)`."""

import json
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.accuracy.poses import pose_of
from kinescore_ml.motion.packs import Pack
from kinescore_ml.pose import PoseSequence
from kinescore_ml.predicting import predict
from kinescore_ml.scoring import Result
from kinescore_ml.tasks import Cue, get_task

SHARED = Path(__file__).parents[3] / "shared" / "data"


class Check(NamedTuple):
    source: str
    task: str
    what: str
    truth: str
    found: str
    ok: bool


def same(source: str, task: str, what: str, truth: object, found: object) -> Check:
    return Check(source, task, what, str(truth), str(found), truth == found)


def near(source: str, task: str, what: str, truth: float, found: float | None, tolerance: float) -> Check:
    ok = found is not None and abs(found - truth) <= tolerance + 1e-9
    return Check(
        source, task, what, f"{truth:g} ± {tolerance:g}", "none" if found is None else f"{found:g}", ok
    )


def on_time(
    source: str, task: str, what: str, truth_s: Sequence[float], found_s: Sequence[float], tolerance_s: float
) -> Check:
    """Each labelled moment has one that was found near it."""
    off_s = max(min((abs(at - true) for at in found_s), default=float("inf")) for true in truth_s)
    truth = f"{len(truth_s)}, each ± {tolerance_s:g} s"
    return Check(source, task, what, truth, f"at worst {off_s:.2f} s off", off_s <= tolerance_s + 1e-9)


def share(source: str, task: str, what: str, outcomes: Sequence[bool], at_least: float) -> Check:
    """Of a pack's clips, whose labels name an action and say nothing of how it was done."""
    found = f"{sum(outcomes)} of {len(outcomes)}"
    ok = bool(outcomes) and sum(outcomes) >= at_least * len(outcomes)
    return Check(source, task, what, f"at least {at_least:.0%}", found, ok)


class Data:
    def __init__(self, folder: Path = SHARED) -> None:
        self.folder = folder
        self.pack = cache(lambda name: Pack.load(folder / "motion" / f"{name}.npz"))

    @cached_property
    def truth(self) -> dict[str, dict[str, Any]]:
        """What each real video shows, by file name. These labels are model-labelled."""
        entries = json.loads((self.folder / "video" / "labels.json").read_text(encoding="utf-8"))
        return {entry["file"]: entry["truth"] for entry in entries}

    def pose(self, file: str, task: str, cues: Sequence[Cue] = (), *, within: str = "video") -> PoseSequence:
        video = self.folder / within / file
        return pose_of(video.read_bytes(), lambda _: video, get_task(task), cues)

    def scored(self, file: str, task: str, cues: Sequence[Cue] = (), *, within: str = "video") -> Result:
        return Result(
            get_task(task), predict(get_task(task), self.pose(file, task, cues, within=within), cues)
        )


def subjects() -> list[str]:
    return sorted(path.stem for path in Path(__file__).with_name("real").glob("[a-z]*.py"))


def checks_of(subject: str, data: Data) -> Iterator[Check]:
    yield from import_module(f"benchmarks.accuracy.real.{subject}").checks(data)
