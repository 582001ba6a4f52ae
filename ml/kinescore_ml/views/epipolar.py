"""Sharpening an offset: two still cameras' lines of sight to a moving joint meet only if the clocks agree."""

from dataclasses import replace

import numpy as np

from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.sequence import HAND_COLUMNS
from kinescore_ml.pose.skeleton import FEET, MAIN
from kinescore_ml.types import Floats
from kinescore_ml.views.timing import at_frames_of

_SHIFTS_S = np.linspace(-0.15, 0.15, 61)
_MAX_FRAMES = 200
_MIN_POINTS = 100
_MIN_CONTRAST = 1.25
"""How much worse the lines must miss at both ends of the search than at its best."""
_ROUNDS = 5
_SLIGHT_MISS = 0.02
"""As a share of the points' spread. A greater miss counts in proportion, and not by its square."""


def sharpened(front: PoseSequence, side: PoseSequence, offset_s: float) -> float | None:
    """The best offset near this one; None if the geometry doesn't tell, as with a camera held in the hand."""
    columns = sorted({*MAIN, *FEET})
    if front.has_hands and side.has_hands:
        columns += range(HAND_COLUMNS[0].start, HAND_COLUMNS[1].stop)
    front = _telling_frames(front, at_frames_of(front, side, offset_s), columns)
    sides = [at_frames_of(front, side, offset_s + shift_s) for shift_s in _SHIFTS_S]
    weights = front.confidence[:, columns] * np.min([at.confidence[:, columns] for at in sides], axis=0)
    used = weights > 0.1
    if used.sum() < _MIN_POINTS:
        return None
    points = _normalised(front.image_xy[:, columns][used])
    misses = np.array(
        [_miss(points, _normalised(at.image_xy[:, columns][used]), weights[used]) for at in sides]
    )
    if min(misses[0], misses[-1]) <= _MIN_CONTRAST * misses.min():
        return None
    return offset_s + float(_SHIFTS_S[misses.argmin()])


def _telling_frames(front: PoseSequence, side: PoseSequence, columns: list[int]) -> PoseSequence:
    """A few of the front view's frames, drawn evenly along the way that the joints travel in both views."""
    steps = np.linalg.norm(np.diff(front.image_xy[:, columns], axis=0), axis=2)
    travelled = np.append(0, np.nansum(steps * side.confidence[1:, columns], axis=1).cumsum(dtype=float))
    rows = np.unique(np.searchsorted(travelled, np.linspace(0, travelled[-1], _MAX_FRAMES)))
    return replace(
        front,
        time_s=front.time_s[rows],
        image_xy=front.image_xy[rows],
        xyz_m=front.xyz_m[rows],
        confidence=front.confidence[rows],
    )


def _normalised(points: Floats) -> Floats:
    """[N, 3] Homogeneous, centred and of unit spread, without which the fit is ill-conditioned."""
    centred = points - points.mean(axis=0, dtype=float)
    return np.column_stack([centred / (centred.std() + 1e-9), np.ones(len(points))])


def _miss(front: Floats, side: Floats, weights: Floats) -> float:
    """The mean Sampson distance under the best fundamental matrix, by a reweighted eight-point fit."""
    products = (front[:, :, None] * side[:, None]).reshape(-1, 9)
    robust = weights
    for _ in range(_ROUNDS):
        matrix = np.linalg.eigh((products.T * robust) @ products)[1][:, 0].reshape(3, 3)
        slopes = np.linalg.norm(np.hstack([front @ matrix[:, :2], side @ matrix[:2].T]), axis=1) + 1e-9
        misses = np.abs(products @ matrix.ravel()) / slopes
        robust = weights / slopes**2 / (misses + _SLIGHT_MISS)
    return float(np.average(misses, weights=weights))
