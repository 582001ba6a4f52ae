"""From the network's view of a body to metres in a room: steady bones, upright, and feet on the floor."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kinescore_ml.pose.skeleton import FEET, INDEX, JOINTS, OPPOSITE, pair
from kinescore_ml.pose.track import CONFIDENCE, IMAGE, NETWORK_HEIGHT_M, SHAPE, Track
from kinescore_ml.types import Floats

_LIMBS = (
    *(("shoulder", "elbow"), ("elbow", "wrist"), ("wrist", "pinky"), ("wrist", "index"), ("wrist", "thumb")),
    *(("hip", "knee"), ("knee", "ankle"), ("ankle", "heel"), ("ankle", "foot_index")),
)
_HIPS, _NECK = len(JOINTS), len(JOINTS) + 1  # Two more points, each half-way between a pair.
_TREE = (
    (_HIPS, _NECK),
    *((_HIPS, hip) for hip in pair("hip")),
    *((_NECK, shoulder) for shoulder in pair("shoulder")),
    (_NECK, INDEX["nose"]),
    *((INDEX["nose"], joint) for joint in range(1, INDEX["left_shoulder"])),
    *(bone for start, end in _LIMBS for bone in zip(pair(start), pair(end), strict=True)),
)
_PARENTS, _CHILDREN = np.array(_TREE).T
_TWINS = [_CHILDREN.tolist().index([*OPPOSITE, _HIPS, _NECK][child]) for child in _CHILDREN]
_LEG_AND_TRUNK = [
    _CHILDREN.tolist().index(joint) for joint in (_NECK, INDEX["left_knee"], INDEX["left_ankle"])
]

DEPTH_DOUBT = 16
"""The variance of the network's depths, over that of its places in the picture."""
_ANKLE_TO_EAR = 0.88
"""As a share of height. Unlike the height of the shoulders, it hardly changes with age."""
_FOCAL_LENGTH = 0.8
"""As a share of the picture's longer side: a phone's main camera. Only the distance walked hangs on it."""
_MAX_SAMPLES = 2000


@dataclass(frozen=True, eq=False)
class Build:
    """What holds for one person throughout a recording."""

    bones_m: Floats
    upright: Floats
    """[3, 3] Undoes the camera's tilt."""
    size: float
    """The usual height in pixels."""
    growth: float
    """From the network's metres to real ones."""

    @classmethod
    def of(cls, tracks: Sequence[Track], height_m: float | None) -> Self:
        step = 1 + sum(len(track.time_s) for track in tracks) // _MAX_SAMPLES
        joints = np.concatenate([track.joints[::step] for track in tracks])
        size = np.concatenate([track.size[::step] for track in tracks])
        points = _facing_camera(joints, size)
        bones = points[:, _CHILDREN] - points[:, _PARENTS]
        # Errors in depth only ever lengthen a bone. Its length when it lies across the picture is truer.
        in_space_m = np.median(np.linalg.norm(bones, axis=2), axis=0)
        in_picture_m = np.percentile(np.linalg.norm(bones[..., :2], axis=2), 90, axis=0)
        bones_m = np.clip(in_picture_m, 0.85 * in_space_m, in_space_m)
        bones_m = (bones_m + bones_m[_TWINS]) / 2
        neck_m = np.median(
            np.linalg.norm((points[:, pair("ear")].mean(axis=1) - points[:, _NECK])[:, :2], axis=1)
        )
        growth = height_m * _ANKLE_TO_EAR / (bones_m[_LEG_AND_TRUNK].sum() + neck_m) if height_m else 1.0
        feet_seen = joints[:, pair("ankle"), CONFIDENCE].max(axis=1) > 0.5
        return cls(
            bones_m, _upright(_with_bones(points[feet_seen], bones_m)), float(np.median(size)), float(growth)
        )

    def lift(self, joints: Floats, size: Floats, image_size: tuple[int, int]) -> Floats:
        """[T, J, 3] metres, from rows [T, J, 6] of a track, and the person's height in pixels [T]."""
        points = _facing_camera(joints, size)
        xyz_m = _with_bones(points, self.bones_m)[:, : len(JOINTS)] @ self.upright.T

        hips_x = joints[:, pair("hip"), IMAGE.start].mean(axis=1) - image_size[0] / 2
        nearer = _FOCAL_LENGTH * max(image_size) * (1 / self.size - 1 / size)
        floor_m = xyz_m[:, FEET, 1].min(axis=1)
        place = np.column_stack([NETWORK_HEIGHT_M * hips_x / size, -floor_m, NETWORK_HEIGHT_M * nearer])
        return np.asarray(self.growth * (xyz_m + place[:, None]))


def _facing_camera(joints: Floats, size: Floats) -> Floats:
    """[T, J + 2, 3] about the hips: right, up and near. The picture, being more exact, gives two."""
    flat = joints[..., IMAGE] * (NETWORK_HEIGHT_M / size[:, None, None])
    points = np.concatenate([flat, joints[..., SHAPE][..., 2:]], axis=2) * [1, -1, -1]
    middles = [points[:, pair(part)].mean(axis=1, keepdims=True) for part in ("hip", "shoulder")]
    return np.asarray(np.concatenate([points, *middles], axis=1) - middles[0])


def _with_bones(points: Floats, lengths_m: Floats) -> Floats:
    """The nearest body that has these bones. Depth, which is known least well, gives way most."""
    bones = points[:, _CHILDREN] - points[:, _PARENTS]
    flat, deep = (bones[..., :2] ** 2).sum(axis=2), bones[..., 2] ** 2 + 1e-6
    # The nearest point of a sphere in this measure: find by halving the factor that scales the depth.
    low, high = np.full(flat.shape, -5.0), np.full(flat.shape, 1.0)
    for _ in range(9):
        depth_factor = np.exp(middle := (low + high) / 2)
        flat_factor = 1 / (1 + (1 / depth_factor - 1) / DEPTH_DOUBT)
        too_long = flat * flat_factor**2 + deep * depth_factor**2 > lengths_m**2
        low, high = np.where(too_long, low, middle), np.where(too_long, middle, high)
    bones *= np.stack([flat_factor, flat_factor, depth_factor], axis=2)
    bones *= (lengths_m / (np.linalg.norm(bones, axis=2) + 1e-9))[..., None]
    built = points.copy()
    for bone, (parent, child) in enumerate(_TREE):
        built[:, child] = built[:, parent] + bones[:, bone]
    return built


def _upright(points: Floats) -> Floats:
    """The rotation that stands the person up straight, going by the moments of standing tall."""
    ankles = points[:, pair("ankle")].mean(axis=1)
    body = points[:, _NECK] - ankles
    unbent = np.linalg.norm(points[:, _NECK], axis=1) + np.linalg.norm(ankles, axis=1)
    tall = body[np.linalg.norm(body, axis=1) > 0.95 * unbent]
    if not len(tall):
        return np.eye(3)
    up = np.median(tall, axis=0)
    up /= np.linalg.norm(up)
    if up[1] < 0.5:  # More likely lying down than filmed at such an angle.
        return np.eye(3)
    axis = np.cross(np.eye(3), np.cross(up, [0, 1, 0]))
    return np.asarray(np.eye(3) + axis + axis @ axis / (1 + up[1]))  # Rodrigues' formula
