"""From looks at uneven times to a value for every frame, without lag."""

from dataclasses import replace

import numpy as np

from kinescore_ml.pose.track import IMAGE, Track
from kinescore_ml.types import Floats

_NEIGHBOURS = np.arange(-3, 4)
_MAX_WIDTH_S = 0.09
_MAX_ACCELERATION = 60.0  # Body heights a second squared: about 10 g.
_NOISE = 0.03
_ROWS_AT_ONCE = 4096


def without_spikes(track: Track) -> Track:
    """Put back each joint that leaps away for a single look, further than any limb could, and returns."""
    points, time_s = track.joints[..., IMAGE], track.time_s
    spikes = np.zeros(points.shape[:2], bool)
    for start in range(1, len(time_s) - 1, _ROWS_AT_ONCE):
        rows = np.arange(start, min(start + _ROWS_AT_ONCE, len(time_s) - 1))
        before, after = points[rows - 1], points[rows + 1]
        beyond = points[rows] - points[rows].clip(np.minimum(before, after), np.maximum(before, after))
        possible = (
            _MAX_ACCELERATION * (time_s[rows] - time_s[rows - 1]) * (time_s[rows + 1] - time_s[rows]) / 2
        )
        spikes[rows] = np.linalg.norm(beyond, axis=2) > ((possible + _NOISE) * track.size[rows])[:, None]
    rows, columns = np.nonzero(spikes)
    joints = track.joints.copy()
    joints[rows, columns] = (joints[rows - 1, columns] + joints[rows + 1, columns]) / 2
    return replace(track, joints=joints)


def smooth_at(time_s: Floats, values: Floats, at_s: Floats) -> Floats:
    """Values [N, ...] at other times, each from a parabola fitted to the looks on both sides of it.

    The fit is as wide as the looks are apart there, so fast movement, which gets more looks, keeps its shape.
    """
    nearest = np.rint(np.interp(at_s, time_s, np.arange(len(time_s)))).astype(int)
    rows = nearest[:, None] + _NEIGHBOURS
    exists = (rows >= 0) & (rows < len(time_s))
    rows = rows.clip(0, len(time_s) - 1)
    spacing_s = np.interp(at_s, time_s, np.gradient(time_s)) if len(time_s) > 1 else np.ones(len(at_s))
    width_s = np.maximum(np.minimum(0.9 * spacing_s, _MAX_WIDTH_S), 0.4 * spacing_s)
    offsets = (time_s[rows] - at_s[:, None]) / width_s[:, None]
    powers = offsets[..., None] ** np.arange(3)
    weighted = powers.transpose(0, 2, 1) * (exists * (np.exp(-(offsets**2) / 2) + 1e-9))[:, None]
    # The small ridge leaves a line, or a constant, where a track has too few looks for a parabola.
    shares = np.linalg.solve(weighted @ powers + np.diag([0, 1e-6, 1e-3]), weighted)[:, 0]
    return np.asarray(np.einsum("fn,fn...->f...", shares.astype(values.dtype), values[rows]))


def running_median(time_s: Floats, values: Floats, window_s: float) -> Floats:
    """Of [N] values, smooth and centred; taken every half window, and joined by lines."""
    knots_s = np.arange(time_s[0], time_s[-1] + window_s / 2, window_s / 2)
    starts, stops = np.searchsorted(time_s, [knots_s - window_s / 2, knots_s + window_s / 2])
    used = np.flatnonzero(stops > starts)
    return np.interp(time_s, knots_s[used], [np.median(values[starts[k] : stops[k]]) for k in used])
