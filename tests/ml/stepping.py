"""Steps that are scripted one by one, and ways to spoil a pose, for the march and the sailor step."""

import json
from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from kinescore_ml.pose.skeleton import OPPOSITE
from kinescore_ml.scoring import Result
from kinescore_ml.simulation import Filming
from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.simulating import film

FRONT = Filming()

filmings = st.builds(
    Filming,
    yaw_deg=st.floats(-45, 45),
    distance_m=st.floats(2.5, 6),
    camera_height_m=st.floats(0.7, 1.4),
    fill=st.floats(0.4, 0.9),
    frames_a_second=st.sampled_from([15, 24, 30, 60, 200]),
)


def filmed(task, motion, duration_s, filming=FRONT):
    return film(task, Act(motion, duration_s), 0, filming).pose(noise=0.5)


def report(task, pose, cues=()):
    return Result(task, task.predict(pose, cues)).as_dict()


def column(report, name):
    return [segment[name] for segment in report["segments"]]


def mirrored(pose):
    """The same movement, done with the other side."""
    image_xy = pose.image_xy[:, OPPOSITE] * (-1, 1) + (pose.image_size[0], 0)
    return replace(pose, image_xy=image_xy, xyz_m=pose.xyz_m[:, OPPOSITE] * (-1, 1, 1))


def kept(pose, frames):
    """Only these frames, on a clock that starts with the first."""
    time_s = pose.time_s[frames] - pose.time_s[frames][0]
    arrays = {name: getattr(pose, name)[frames] for name in ("image_xy", "xyz_m", "confidence")}
    return replace(pose, time_s=time_s, duration_s=float(time_s[-1]) + 0.03, **arrays)


def spoilt(pose, seed):
    """A piece of it with frames dropped, joints lost, any kind of depth, and perhaps much noise."""
    rng = np.random.default_rng(seed)
    first = rng.integers(len(pose.time_s))
    rows = np.arange(first, min(first + rng.choice([1, 2, 5, 60, 400]), len(pose.time_s)))
    pose = kept(pose, rows[(rng.random(len(rows)) < rng.choice([0.1, 0.6, 1])) | (rows == first)])
    pose.image_xy[:] += rng.normal(0, rng.choice([0, 3, 40]), pose.image_xy.shape)
    lost = rng.random(len(pose.time_s)) < rng.choice([0, 0.3, 1], p=[0.5, 0.4, 0.1])
    pose.image_xy[lost] = pose.xyz_m[lost] = pose.confidence[lost] = np.nan
    return replace(pose, depth=str(rng.choice(["estimated", "measured", "unknown"])))


def assert_well_formed(task, pose, cues):
    cues = [cue for cue in cues if cue.time_s <= pose.duration_s]
    prediction = task.predict(pose, cues)
    json.dumps(Result(task, prediction).as_dict(), allow_nan=False)
    assert len(prediction.segments) == len(cues) or not cues
    assert (prediction.reason is None) == (prediction.status == "scored")
    assert 0 <= task.performance(prediction) <= 1
    for segment in prediction.segments:
        task.check(segment.observation)
