"""A pose that was measured in space, as a camera in the best place for a task would have seen it."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np

from kinescore_ml.pose.sequence import PoseSequence
from kinescore_ml.pose.skeleton import pair
from kinescore_ml.types import Floats

PICTURE = (1280, 720)

_FILLED = 0.9
"""The share of the picture that the movement may take up."""
_WALKED_M = 0.7
"""Somebody whose hips range less far is on the spot."""
_MAX_SAMPLES = 300


def seen_from(pose: PoseSequence, view: Literal["front", "side", "close"]) -> PoseSequence:
    """Turned about the vertical to face the camera or, for "side", to walk or face towards the right.

    The camera is orthographic and stands still, so a metre is as long in one part of the picture as in any.
    """
    rows = pose.xyz_m[:: 1 + len(pose.time_s) // _MAX_SAMPLES]
    # Places on the floor are complex numbers here, x + iz, so that turning is multiplying.
    hips, shoulders = (rows[:, pair(part), 0] + 1j * rows[:, pair(part), 2] for part in ("hip", "shoulder"))
    leftwards = sum(np.nan_to_num(both[:, 0] - both[:, 1]) for both in (hips, shoulders))
    facing = _line_of(1j * np.asarray(leftwards))
    turn = (_travel(hips.mean(axis=1)) or facing).conjugate() if view == "side" else 1j / facing
    rotation = np.array([[turn.real, 0, turn.imag], [0, 1, 0], [-turn.imag, 0, turn.real]])

    axes_m = rotation.T @ pose.xyz_m.reshape(-1, 3).T
    low, high = np.nan_to_num([np.fmin.reduce(axes_m, axis=1), np.fmax.reduce(axes_m, axis=1)])
    middle = (low + high) / 2
    px_per_m = _FILLED * np.min(PICTURE / np.maximum(high - low, 0.1)[:2])
    x_m, y_m, z_m = axes_m[0] - middle[0], axes_m[1], axes_m[2] - middle[2]
    across, down = PICTURE[0] / 2 + px_per_m * x_m, PICTURE[1] / 2 - px_per_m * (y_m - middle[1])
    return replace(
        pose,
        xyz_m=_by_joint(pose, x_m, y_m, z_m),
        image_xy=_by_joint(pose, across, down),
        image_size=PICTURE,
    )


def _by_joint(pose: PoseSequence, *axes: Floats) -> Floats:
    return np.stack(axes, axis=1, dtype=pose.xyz_m.dtype).reshape(*pose.confidence.shape, len(axes))


def _line_of(directions: np.ndarray) -> complex:
    """The unit direction of the line that these lie along, if some point back, and the way most point."""
    half_angle = float(np.angle(np.sum(directions**2))) / 2
    line = complex(math.cos(half_angle), math.sin(half_angle))
    return line if (directions.sum() / line).real >= 0 else -line


def _travel(places: np.ndarray) -> complex | None:
    """The direction of the first length that was walked, if any was."""
    places = places[np.isfinite(places)]
    if not len(places):
        return None
    line = _line_of(places - places.mean())
    along_m = (places / line).real
    if np.ptp(along_m) < _WALKED_M:
        return None
    moved_m = along_m - along_m[0]
    return line if moved_m[np.argmax(np.abs(moved_m) >= _WALKED_M / 2)] > 0 else -line
