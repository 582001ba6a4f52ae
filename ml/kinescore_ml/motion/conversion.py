"""The one way from any source's named points in space to a `PoseSequence`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from kinescore_ml.errors import BadInputError
from kinescore_ml.motion import anatomy, room
from kinescore_ml.motion.anatomy import Points
from kinescore_ml.motion.limits import clock_from_zero
from kinescore_ml.motion.names import find_parts
from kinescore_ml.pose import JOINTS, PoseSequence
from kinescore_ml.pose.projection import PICTURE, seen_from
from kinescore_ml.pose.skeleton import SIDES
from kinescore_ml.types import Floats

DERIVED = 0.25
"""The confidence of a joint that the source doesn't have, and that was placed from those it has."""

_PART = {joint: joint for joint in JOINTS} | {f"mouth_{side}": f"{side}_mouth" for side in SIDES}
_MAX_COORDINATE = 1e7
MAX_BODIES = 8

T = TypeVar("T")


def from_joints(
    names: Sequence[str],
    time_s: Floats,
    xyz: Floats,
    made_by: str,
    *,
    confidence: Floats | None = None,
    unit_m: float | None = None,
    y_up: bool = False,
    tilted: bool = False,
) -> PoseSequence:
    """A measured pose, seen from the front, from points [T, N, 3] in any unit and axes. Gaps are NaN.

    `unit_m` and `y_up` are what the source says of itself; the rest is found from the body. `tilted` is for
    a sensor that looks up or down, where a lab's axes are level. `confidence` is [T, N].
    """
    time_s, duration_s = clock_from_zero(time_s)
    # Many writers mark a lost point by zeros, and some by a huge number.
    lost = ~(np.abs(xyz) < _MAX_COORDINATE).all(axis=2) | (xyz == 0).all(axis=2)
    xyz = np.where(lost[..., None], np.nan, xyz).astype(float)
    sure = np.ones(lost.shape) if confidence is None else confidence
    parts = find_parts(names, xyz)
    points = {part: xyz[:, columns].mean(axis=1) for part, columns in parts.items()}
    sureness = {part: sure[:, columns].min(axis=1) for part, columns in parts.items()}
    for joint, (centre, marker) in anatomy.joint_centres(points).items():
        points[joint], sureness[joint] = centre, sureness[marker]
    points = _in_the_room(points, unit_m, y_up, tilted)

    absent = np.full((len(time_s), 3), np.nan)
    xyz_m = np.stack([points.get(_PART[joint], absent) for joint in JOINTS], axis=1)
    trust = np.stack([sureness.get(_PART[joint], np.full(len(time_s), DERIVED)) for joint in JOINTS], axis=1)
    pose = PoseSequence(
        time_s=time_s,
        image_xy=xyz_m[..., :2],
        xyz_m=xyz_m.astype(np.float32),
        confidence=np.where(np.isfinite(xyz_m).all(axis=2), trust, np.nan).astype(np.float32),
        image_size=PICTURE,
        duration_s=duration_s,
        made_by=made_by,
        depth="measured",
    )
    return seen_from(pose, "front")


def child_of(pose_of: Callable[[T], PoseSequence], bodies: Sequence[T]) -> PoseSequence:
    """Of the bodies in one file, the smallest of those that are there for long. Props are passed over."""
    poses, refusals = [], []
    for body in bodies[:MAX_BODIES]:
        try:
            poses.append(pose_of(body))
        except BadInputError as refusal:
            refusals.append(refusal)
    if not poses:
        raise refusals[0]
    if len(poses) == 1:
        return poses[0]
    longest = max(pose.seen.sum() for pose in poses)
    child = min(
        (pose for pose in poses if pose.seen.sum() >= longest / 4),
        key=lambda pose: anatomy.height(dict(zip(JOINTS, pose.xyz_m.swapaxes(0, 1), strict=True))),
    )
    return replace(child, doubt=f"The file has {len(poses)} people. The smallest was taken to be the child.")


def _in_the_room(points: Points, unit_m: float | None, y_up: bool, tilted: bool) -> Points:
    """In metres, upright, unmirrored and on the floor, with the joints that were lacking."""
    if anatomy.middle(points, "hip") is None or not (height := anatomy.height(points)) > 0:
        raise BadInputError(
            "No body was found in the motion file. It needs both hips or the pelvis markers, and the knees "
            "or shoulders, under names such as LeftHip, LHJC or LASI."
        )
    scale = room.metres_per_unit(height, unit_m)
    height_m = scale * height
    points = {name: scale * at for name, at in points.items()}
    rotation = room.upright(points, y_up, tilted)
    points = {name: at @ rotation for name, at in points.items()}
    if room.is_mirrored(points, height_m):
        points = {name: at * (-1, 1, 1) for name, at in points.items()}
    points |= anatomy.derived(points, height_m, from_a_sensor=tilted)
    floor = np.array([0, room.floor_y(points, height_m), 0])
    return {name: at - floor for name, at in points.items()}
