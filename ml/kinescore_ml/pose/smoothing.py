"""From looks at uneven times to a value for every frame, without lag."""

import numpy as np

from kinescore_ml.types import Floats

_NEIGHBOURS = np.arange(-3, 4)
_MAX_WIDTH_S = 0.09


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
