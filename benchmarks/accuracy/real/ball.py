"""The ball tasks. There is no real ball pass: these are near misses, and another simulator's clip."""

import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.accuracy.checks import Check, Data, same, share
from benchmarks.accuracy.poses import pose_of
from kinescore_ml.pose import PoseSequence
from kinescore_ml.tasks import Cue, Prediction, get_task

LIGHTS, PASS = "ball-lights-slow", "ball-pass-slow"

_EXAMPLE = "example-ball.mp4"
_NO_BALL = ("arms_out_circles.mp4", "squat_hands_on_knees.mp4", "hands_behind_head_knee_lifts.mp4")
_ONE_ARM_UP = ("Raise-your-arm-to-one-side", "Point-at-the-camera", "Signal-someone-to-stop")
_NO_PASS = ("Wave-your-hand", "Draw-a-circle", "Walk-in-place", "Throw-a-ball", "Punch", "Run-in-place")


def checks(data: Data) -> Iterator[Check]:
    lights, passing = get_task(LIGHTS), get_task(PASS)
    label = json.loads((data.folder / "rendered" / _EXAMPLE).with_suffix(".json").read_text(encoding="utf-8"))
    cues, truth = [Cue(*cue) for cue in label["cues"]], [at["observed"] for at in label["segments"]]
    pose = _pose(data, f"rendered/{_EXAMPLE}")
    for what, seen in (("with the ball", pose), ("from the hands alone", replace(pose, ball_xy=None))):
        found = _responses(lights.predict(seen, cues))
        yield same(f"{_EXAMPLE} (simulated)", LIGHTS, f"responses, {what}", truth, found)

    for file in _NO_BALL:
        pose = _pose(data, f"video/{file}")
        with_ball = int(np.isfinite(np.asarray(pose.ball_xy)).all(axis=1).sum())
        yield same(file, PASS, "frames with a ball", 0, with_ball)
        yield same(file, PASS, "passes that need no review", 0, _sure_passes(passing.predict(pose)))

    gator = data.pack("kinder-gator")
    raised = [
        "raise" in (found := _responses(lights.predict(gator.pose(at)))) and "pass" not in found
        for at, action in enumerate(gator.label)
        if action in _ONE_ARM_UP
    ]
    yield share("Kinder-Gator", LIGHTS, "one arm raised, seen as `raise` and not as `pass`", raised, 0.7)
    others = [at for at, action in enumerate(gator.label) if action in _NO_PASS]
    clean = [not _sure_passes(passing.predict(gator.pose(at))) for at in others]
    yield share("Kinder-Gator", PASS, "other arm movements with no pass that needs no review", clean, 0.9)


def _pose(data: Data, file: str) -> PoseSequence:
    video = data.folder / file
    return pose_of(video.read_bytes(), lambda _: video, get_task(LIGHTS), ())


def _responses(prediction: Prediction) -> list[str | None]:
    return [segment.observation.observed for segment in prediction.segments]


def _sure_passes(prediction: Prediction) -> int:
    return sum(at.observation.observed == "pass" and not at.needs_review for at in prediction.segments)
