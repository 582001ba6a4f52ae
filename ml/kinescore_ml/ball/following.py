"""The ball's place in every picture of a stage."""

from collections.abc import Sequence

import cv2
import numpy as np

from kinescore_ml.ball.looks import IN_HAND_PX, looks_of_ball
from kinescore_ml.ball.stage import HEIGHT_PX, Stage
from kinescore_ml.types import Floats, Image

_SAMPLES = 48
_FAINTEST = 0.3
"""Of the ball's usual likeness: fingers may cover most of it."""
_LEAP_PX, _FASTEST_PX_S = 0.03 * HEIGHT_PX, 3.0 * HEIGHT_PX
_BLINK_S = 0.25
_NEAR_HANDS = 0.7


def follow(stage: Stage, images: Sequence[Image]) -> Floats:
    """[N, 2] In the window. NaN where the ball isn't seen, and throughout if there is none."""
    unseen = np.full((len(images), 2), np.nan)
    # Steps of the golden ratio never fall in with the beat, as even steps could.
    samples = np.unique((np.arange(_SAMPLES) * 0.618034 % 1 * len(images)).astype(int))
    looks = looks_of_ball([images[row] for row in samples], stage.hands[samples], stage.heads[samples])
    if looks is None:
        return unseen
    always_there = np.sort([looks.likeness(images[row]) for row in samples], axis=0)[len(samples) // 8].clip(
        0
    )
    sightings = np.array([_peak(looks.likeness(image) - always_there, looks.radius_px) for image in images])
    places, likeness = sightings[:, :2], sightings[:, 2]
    seen = np.flatnonzero(likeness > _FAINTEST * np.percentile(likeness, 75))
    in_hand = np.linalg.norm(stage.hands - places[:, None], axis=2).min(axis=1) < IN_HAND_PX
    if not len(seen) or in_hand[seen].mean() < _NEAR_HANDS:
        return unseen

    steps_s, steps_px = np.diff(stage.time_s[seen]), np.linalg.norm(np.diff(places[seen], axis=0), axis=1)
    broken = (steps_s > _BLINK_S) | (steps_px > _LEAP_PX + _FASTEST_PX_S * np.minimum(steps_s, 0.1))
    for path in np.split(seen, np.flatnonzero(broken) + 1):
        if in_hand[path].sum() >= 3:  # Anything else of its colour is never held.
            rows = slice(path[0], path[-1] + 1)
            unseen[rows] = between(stage.time_s[rows], stage.time_s[path], places[path])
    return unseen


def between(at_s: Floats, time_s: Floats, places: Floats) -> Floats:
    """[T, 2] Places at other times, on straight lines. Next to a NaN, they are NaN."""
    return np.column_stack([np.interp(at_s, time_s, axis) for axis in places.T])


def _peak(likeness: Floats, radius_px: float) -> tuple[float, float, float]:
    """Where it is highest, between pixels, and how high."""
    _, highest, _, (x, y) = cv2.minMaxLoc(likeness)
    left, top = max(x - round(radius_px), 0), max(y - round(radius_px), 0)
    crown = cv2.moments((likeness[top : 2 * y - top + 1, left : 2 * x - left + 1] - highest / 2).clip(0))
    weight = crown["m00"] or 1
    return left + crown["m10"] / weight, top + crown["m01"] / weight, highest
