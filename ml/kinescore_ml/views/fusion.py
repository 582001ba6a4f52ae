"""One body in 3D from two views. Each camera measures well across its picture, and poorly in depth."""

from dataclasses import replace

import numpy as np

from kinescore_ml.pose import BONES, PoseSequence
from kinescore_ml.pose.sequence import BODY_COLUMNS, HAND_COLUMNS
from kinescore_ml.pose.skeleton import FEET, INDEX, MAIN, both, pair
from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.signals import filled_in
from kinescore_ml.types import Floats, Mask
from kinescore_ml.views.camera import Camera
from kinescore_ml.views.placement import doubt_along, turn_between
from kinescore_ml.views.timing import at_frames_of

_FINGER_BONES = [bone for part in ("pinky", "thumb") for bone in zip(both("wrist"), both(part), strict=True)]
_BONES = [(INDEX[start], INDEX[end]) for start, end in (*BONES, *_FINGER_BONES)]
_ROUNDS = 12
_VISIBLE = 0.5
_MIN_SHARED_JOINTS = 30
_FADE_S = 0.2


def combine(front_pose: PoseSequence, side_pose: PoseSequence, offset_s: float) -> PoseSequence:
    """On the front view's clock, picture and axes. Front time = side time + `offset_s`."""
    front, side = front_pose, at_frames_of(front_pose, side_pose, offset_s)
    shared = (front.confidence[:, MAIN] > _VISIBLE) & (side.confidence[:, MAIN] > _VISIBLE)
    if shared.sum() < _MIN_SHARED_JOINTS:
        return front
    camera, side_near = Camera.of(front), Camera.of(side).axes[2]
    scale = Figure(front).height_m / Figure(side).height_m
    points_m = ((pose.xyz_m[:, MAIN] - _hips(pose.xyz_m))[shared] for pose in (front, side))
    turn = turn_between(next(points_m), scale * next(points_m), camera.axes[2], side_near)
    side_m = side.xyz_m @ (scale * turn.T).astype(np.float32)
    side_m += np.nanmedian(_hips(front.xyz_m) - _hips(side_m), axis=0)

    rows = side.seen
    body_m = _body(front, replace(side, xyz_m=side_m), camera.axes[2], turn @ side_near)
    xyz_m, confidence = front.xyz_m.copy(), front.confidence.copy()
    xyz_m[rows, BODY_COLUMNS] = body_m
    confidence[:, BODY_COLUMNS] = np.fmax(front.confidence[:, BODY_COLUMNS], side.confidence[:, BODY_COLUMNS])
    if front.has_hands:
        for columns, wrist in zip(HAND_COLUMNS, pair("wrist"), strict=True):
            if side.has_hands:
                missing = rows & np.isnan(front.xyz_m[:, columns.start, 0])
                xyz_m[missing, columns] = side_m[missing, columns]
                confidence[missing, columns] = side.confidence[missing, columns]
            xyz_m[rows, columns] += (xyz_m[rows, wrist] - xyz_m[rows, columns.start])[:, None]
    return replace(
        front,
        xyz_m=xyz_m,
        image_xy=_in_front_picture(front, camera, xyz_m, confidence),
        confidence=confidence,
        made_by=f"{front.made_by}+side-view",
        doubt=front.doubt or (side.doubt and f"Side view: {side.doubt}"),
    )


def _body(front: PoseSequence, side: PoseSequence, front_near: Floats, side_near: Floats) -> Floats:
    """[N, 33, 3] For the frames that the side view, which is already on the front view's axes, has seen."""
    rows = side.seen
    side_m = side.xyz_m[rows, BODY_COLUMNS]
    front_m = np.where(front.seen[rows, None, None], front.xyz_m[rows, BODY_COLUMNS], side_m)
    front_trust, side_trust = (_trust(of, other)[rows] for of, other in ((front, side), (side, front)))

    # On the axes that make both covariances diagonal, the best estimate is a weighted mean along each.
    root = np.linalg.cholesky(doubt_along(front_near))
    side_doubt, turn = np.linalg.eigh(np.linalg.solve(root, np.linalg.solve(root, doubt_along(side_near)).T))
    basis = root @ turn

    def between(first_m: Floats, second_m: Floats, odds: Floats) -> Floats:
        share = odds[..., None] / (odds[..., None] + side_doubt)
        return np.asarray(first_m + ((second_m - first_m) @ np.linalg.inv(basis).T * share) @ basis.T)

    odds = side_trust / front_trust
    body_m = between(front_m - _hips(front_m), side_m - _hips(side_m), odds)
    body_m = _with_bones(body_m, front.xyz_m[front.seen])
    body_m += between(_hips(front_m), _hips(side_m), odds[:, pair("hip")].mean(axis=1, keepdims=True))
    body_m[..., 1] -= body_m[:, FEET, 1].min(axis=1, keepdims=True)
    return body_m


def _trust(pose: PoseSequence, other: PoseSequence) -> Floats:
    """[T, 33] It fades towards the frames that only the other view has, lest the body jump there."""
    fade = (_seconds_to(pose.time_s, other.seen & ~pose.seen) / _FADE_S).clip(1e-3, 1)
    # A high power, since in depth a view counts for much even when it is trusted little.
    return np.asarray(fade[:, None] ** 4 * (np.nan_to_num(pose.confidence[:, BODY_COLUMNS]) ** 2 + 0.01))


def _seconds_to(time_s: Floats, marked: Mask) -> Floats:
    """[T] From each frame to the nearest marked one."""
    last_s = np.maximum.accumulate(np.where(marked, time_s, -np.inf))
    next_s = np.minimum.accumulate(np.where(marked, time_s, np.inf)[::-1])[::-1]
    return np.asarray(np.minimum(time_s - last_s, next_s - time_s))


def _with_bones(body_m: Floats, model_m: Floats) -> Floats:
    """Both ends of each bone give way, round after round, until it has its usual length in the model."""
    lengths_m = [
        np.median(np.linalg.norm(model_m[:, end] - model_m[:, start], axis=1)) for start, end in _BONES
    ]
    joints_m = body_m.swapaxes(0, 1).copy()
    for _ in range(_ROUNDS):
        for (start, end), length_m in zip(_BONES, lengths_m, strict=True):
            bone_m = joints_m[end] - joints_m[start]
            excess_m = bone_m * (1 - length_m / (np.linalg.norm(bone_m, axis=1, keepdims=True) + 1e-9))
            joints_m[start] += excess_m / 2
            joints_m[end] -= excess_m / 2
    return joints_m.swapaxes(0, 1)


def _in_front_picture(front: PoseSequence, camera: Camera, xyz_m: Floats, confidence: Floats) -> Floats:
    """What the front camera saw stays where it saw it. The rest goes where the 3D body would appear."""
    pixels_per_m = filled_in(front.time_s, camera.pixels_per_m)
    projected = camera.project(xyz_m, pixels_per_m)
    origin = np.where(front.seen[:, None], (front.image_xy - projected)[:, pair("hip")].mean(axis=1), np.nan)
    projected += np.column_stack([filled_in(front.time_s, axis) for axis in origin.T])[:, None]
    own = np.nan_to_num(front.confidence)
    share = ((np.nan_to_num(confidence) - own) * (1 - own / _VISIBLE).clip(min=0))[..., None]
    moved = np.where(share > 0, front.image_xy + share * (projected - front.image_xy), front.image_xy)
    return np.where(np.isnan(front.image_xy), projected, moved).astype(front.image_xy.dtype)


def _hips(xyz_m: Floats) -> Floats:
    return np.asarray(xyz_m[:, pair("hip")].mean(axis=1, keepdims=True))
