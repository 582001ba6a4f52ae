"""From a video and its pose to the same pose with surer feet.

Where the network can't tell the left leg from the right, as often from the side, it puts both feet between
the two. Its heat maps still show each foot in its place, so they are read here without their sides.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kinescore_ml.legs.peaks import two_feet
from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.heatmaps import sigmoid
from kinescore_ml.pose.networks import BODY, Runtime, default_runtime
from kinescore_ml.pose.region import Region, apply, within
from kinescore_ml.pose.second_pass import pictures_of
from kinescore_ml.pose.sides import out_of_turn
from kinescore_ml.pose.skeleton import FEET, pair
from kinescore_ml.pose.smoothing import smooth_at, without_spikes
from kinescore_ml.pose.track import Track
from kinescore_ml.tasks.figure import Figure, nothing_to_score
from kinescore_ml.tasks.signals import runs
from kinescore_ml.types import Floats, Progress
from kinescore_ml.video import Picture

VERSION = 1
"""Goes up whenever the same video and pose could give other feet."""

_MIN_GAP_S = 0.06
_MIN_PEAK = 0.25
_MAX_OFF = (0.35, 0.07)
"""How far from the pose's own a foot may be found, across and up the picture, in body heights."""
_FRAMING = 1.35
"""The side of the cut-out, in body heights."""
_COST_OF_A_CROSSED_SECOND = 0.3
"""Low, since the sides that the pose came with are little more than a guess."""
_PARTS = (3, 2)
"""`FEET` holds ankles, heels and toes, each left and right."""


class FeetSeen(NamedTuple):
    frame: int
    image_xy: Floats
    """[3, 2, 2] Ankles, heels and toes. Either foot may come first."""


def add_legs(
    video: Path,
    pose: PoseSequence,
    progress: Progress | None = None,
    *,
    mirrored: bool = False,
    runtime: Runtime | None = None,
) -> PoseSequence:
    """The pose with its feet placed again. `mirrored` must be what the pose was made with."""
    if nothing_to_score(pose):
        return pose
    runtime, figure = runtime or default_runtime(), Figure(pose)
    heights_px = figure.height_px
    seen = []
    for frame, picture in _to_look_at(video, pose, progress):
        x, y = pose.image_xy[frame, pair("hip")].mean(axis=0).tolist()
        region = Region(x, y, _FRAMING * heights_px[frame])
        seen.append(feet_in(_heat(runtime, picture, region), region, pose, frame))
    placed = with_feet(figure, seen, mirrored=mirrored)
    return replace(placed, made_by=f"{pose.made_by}+legs/{runtime.name}@{VERSION}")


def _to_look_at(video: Path, pose: PoseSequence, progress: Progress | None) -> Iterator[tuple[int, Picture]]:
    last_s, seen = -math.inf, pose.seen
    for frame, picture in pictures_of(video, pose, progress):
        if seen[frame] and picture.time_s - last_s >= _MIN_GAP_S:
            last_s = picture.time_s
            yield frame, picture


def _heat(runtime: Runtime, picture: Picture, region: Region) -> Floats:
    """[2, rows, columns, 6] Of the feet, in the cut-out and in its mirror image, whose errors differ."""
    cut = picture.cut(region.to_display(BODY.size), (BODY.size, BODY.size))
    _, _, logits, _ = runtime.run(BODY, [cut, np.ascontiguousarray(cut[:, ::-1])])
    return sigmoid(logits[..., FEET])


def feet_in(heat: Floats, region: Region, pose: PoseSequence, frame: int) -> FeetSeen:
    """The feet that the pose has already, unless the heat maps show both of them."""
    plain, flipped = heat.reshape(*heat.shape[:3], *_PARTS).sum(axis=4)
    side = len(plain)
    # A cell stands for the point at its top left corner, so flipping one moves it by a column.
    both = (plain + np.roll(flipped[:, ::-1], 1, axis=1)) / 2
    cells, peak = two_feet(both[side // 2 :])
    feet = apply(region.to_display(side), cells + np.array([0, side // 2]))
    before = pose.image_xy[frame, FEET].reshape(*_PARTS, 2)
    sure = peak >= _MIN_PEAK and within(before[0], pose.image_size).all()
    return FeetSeen(frame, feet if sure and _are_own(feet, before, region.side / _FRAMING) else before)


def _are_own(feet: Floats, before: Floats, height_px: float) -> bool:
    """The pose may be half a step out along the floor, but not up or down: those are a bystander's feet."""
    off = np.abs(feet[:, :, None] - before[:, None]) / (height_px * np.array(_MAX_OFF))
    return bool(np.linalg.norm(off, axis=3).min(axis=2).max() < 1)


def with_feet(figure: Figure, seen: Sequence[FeetSeen], *, mirrored: bool = False) -> PoseSequence:
    """Each foot goes to the side that makes it move smoothly, and is filled in between the looks."""
    pose, heights_px = figure.pose, figure.height_px
    frames, feet = np.array([at.frame for at in seen]), np.array([at.image_xy for at in seen])
    before = pose.image_xy[frames][:, FEET].reshape(feet.shape)
    crossed = (np.diff(before, axis=2) * np.diff(feet, axis=2)).sum(axis=(1, 2, 3)) < 0
    feet[crossed] = feet[crossed, :, ::-1]
    apart = (feet[:, :, 0] - feet[:, :, 1]) / heights_px[frames, None, None]
    crossed = out_of_turn(pose.time_s[frames], apart, _COST_OF_A_CROSSED_SECOND)
    feet[crossed] = feet[crossed, :, ::-1]

    track = without_spikes(Track(pose.time_s[frames], feet.reshape(-1, len(FEET), 2), heights_px[frames]))
    image_xy, xyz_m = pose.image_xy.copy(), pose.xyz_m.copy()
    for run in runs(pose.seen):
        looks = track.part(*np.searchsorted(frames, [run.start, run.stop]))
        if len(looks.time_s) > 1:
            image_xy[run, FEET] = smooth_at(looks.time_s, looks.joints, pose.time_s[run])
    moved_m = (image_xy - pose.image_xy) * (figure.height_m / heights_px)[:, None, None]
    xyz_m[..., :2] += moved_m * [-1 if mirrored else 1, -1]
    xyz_m[..., 1] -= xyz_m[:, FEET, 1].min(axis=1, keepdims=True)
    return replace(pose, image_xy=image_xy, xyz_m=xyz_m)
