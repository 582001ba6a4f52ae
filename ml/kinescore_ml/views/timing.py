"""A side view's pose, moved onto the front view's clock."""

import math

import numpy as np

from kinescore_ml.errors import BadInputError
from kinescore_ml.pose import PoseSequence
from kinescore_ml.types import Floats

_MAX_FRAME_GAP_S = 0.3
_SAME_MOMENT_S = 1e-4


def at_frames_of(front: PoseSequence, side: PoseSequence, offset_s: float) -> PoseSequence:
    """The side view at each of the front view's frames; NaN where it has nothing on both sides of one."""
    at_s = front.time_s - _checked(offset_s)
    before = np.searchsorted(side.time_s, at_s + _SAME_MOMENT_S) - 1
    after = np.searchsorted(side.time_s, at_s - _SAME_MOMENT_S)
    inside = (before >= 0) & (after < len(side.time_s))
    before, after = before * inside, after * inside
    gaps_s = side.time_s[after] - side.time_s[before]
    share = (at_s - side.time_s[before]) / np.maximum(gaps_s, _SAME_MOMENT_S)
    share = np.where(inside & (gaps_s < _MAX_FRAME_GAP_S), share, np.nan).astype(np.float32)

    def between(values: Floats) -> Floats:
        return np.asarray(values[before] + ((values[after] - values[before]).T * share).T)

    return side.on_frames(front.time_s, front.duration_s, between)


def on_clock_of(front: PoseSequence, side: PoseSequence, offset_s: float) -> PoseSequence | None:
    """The side view's own frames from the front view's start on; None if the two don't overlap.

    While only the front camera runs there are empty frames, so that nothing is taken to have been seen then.
    """
    kept = side.time_s + _checked(offset_s) > -_SAME_MOMENT_S
    if not kept.any() or offset_s >= front.duration_s:
        return None
    time_s, end_s = (side.time_s[kept] + offset_s).clip(min=0), side.duration_s + offset_s
    step_s = side.duration_s / len(side.time_s)
    if time_s[0] < step_s:
        time_s[0] = 0  # That frame is, near enough, the one on the screen when the front view starts.
    early_s = np.arange(0, time_s[0] - step_s / 2, step_s)
    late_s = np.arange(max(end_s, time_s[-1] + _SAME_MOMENT_S), front.duration_s - step_s, step_s)

    def padded(values: Floats) -> Floats:
        widths = [(len(early_s), len(late_s))] + [(0, 0)] * (values.ndim - 1)
        return np.pad(values[kept], widths, constant_values=np.nan)

    return side.on_frames(np.concatenate([early_s, time_s, late_s]), max(end_s, front.duration_s), padded)


def _checked(offset_s: float) -> float:
    if not math.isfinite(offset_s):
        raise BadInputError("The offset between the views must be a number of seconds.")
    return offset_s
