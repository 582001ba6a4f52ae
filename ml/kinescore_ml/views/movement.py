"""A pose as movements that look the same from every side: joints rising and falling, and fingers bending."""

import numpy as np

from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.sequence import FINGERS, HAND_COLUMNS, HAND_PARTS
from kinescore_ml.pose.skeleton import INDEX, both, pair
from kinescore_ml.tasks.signals import velocity
from kinescore_ml.types import Floats
from kinescore_ml.views.matching import RATE_HZ, Trace

_RISING = [
    INDEX[name] for name in ("nose", *both("shoulder", "elbow", "wrist", "knee", "ankle", "foot_index"))
]
_TIPS = [HAND_PARTS.index(f"{finger}_tip") for finger in FINGERS]
_OVER_S = 0.15
_CLEAR_M_PER_S = 0.4
_FINGER_GAIN = 3.0
_MIN_CONFIDENCE = 0.3
_MAX_FRAME_GAP_S = 0.3


def moved(pose: PoseSequence, *, fingers: bool) -> Trace:
    at_s = np.arange(0, pose.time_s[-1] + 1e-6, 1 / RATE_HZ)
    gaps_s = np.diff(pose.time_s, prepend=-np.inf)[
        np.searchsorted(pose.time_s, at_s).clip(max=len(pose.time_s) - 1)
    ]
    series_m = _heights(pose) + (_reaches(pose) if fingers else [])
    speeds = np.empty((len(at_s), len(series_m)), np.float32)
    for channel, values_m in enumerate(series_m):
        speeds[:, channel] = velocity(at_s, np.interp(at_s, pose.time_s, values_m, np.nan), _OVER_S)
    known = np.isfinite(speeds) & (gaps_s < _MAX_FRAME_GAP_S)[:, None]
    # Growing slowly, so that one wild guess by the network can't outweigh the rest.
    return Trace(np.where(known, np.arcsinh(speeds / _CLEAR_M_PER_S), 0), known)


def _heights(pose: PoseSequence) -> list[Floats]:
    """Above the hips, since the floor's place hangs on the feet, which are seen worst."""
    heights_m = pose.xyz_m[:, _RISING, 1] - pose.xyz_m[:, pair("hip"), 1].mean(axis=1, keepdims=True)
    return list(np.where(pose.confidence[:, _RISING] > _MIN_CONFIDENCE, heights_m, np.nan).T)


def _reaches(pose: PoseSequence) -> list[Floats]:
    """From each fingertip to its wrist, and from the thumb's to the index finger's."""
    reaches_m: list[Floats] = []
    for columns in HAND_COLUMNS:
        hand = pose.xyz_m[:, columns]
        spans = hand[:, [*_TIPS, _TIPS[0]]] - hand[:, [0] * len(_TIPS) + [_TIPS[1]]]
        reaches_m.extend(_FINGER_GAIN * np.linalg.norm(spans, axis=2).T)
    return reaches_m
