"""Small tools for signals that have a value for every frame."""

import math

import numpy as np

from kinescore_ml.types import Floats, Mask


def runs(mask: Mask) -> list[slice]:
    """Each unbroken stretch of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True)]


def bridged(time_s: Floats, mask: Mask, gap_s: float) -> Mask:
    """The mask, with holes of up to `gap_s` between true values filled."""
    filled = mask.copy()
    for hole in runs(~mask):
        if hole.start > 0 and hole.stop < len(mask) and time_s[hole.stop] - time_s[hole.start] <= gap_s:
            filled[hole] = True
    return filled


def filled_in(time_s: Floats, values: Floats) -> Floats:
    """[T] values with lines across their gaps; zeros if there are none."""
    known = np.isfinite(values)
    return np.interp(time_s, time_s[known], values[known]) if known.any() else np.zeros(len(values))


def velocity(time_s: Floats, values: Floats, over_s: float = 0.1) -> Floats:
    """Of [T] values, across the same short time whatever the frame rate."""
    before, after = (np.clip(time_s + step, time_s[0], time_s[-1]) for step in (-over_s / 2, over_s / 2))
    change = np.interp(after, time_s, values) - np.interp(before, time_s, values)
    return np.asarray(change / np.maximum(after - before, 1e-6))


def turning_points(values: Floats, prominence: float) -> list[int]:
    """Highs and lows in turn that differ by at least `prominence`; the first and last are open-ended."""
    points: list[int] = []
    series = values.tolist()
    low = high = direction = 0
    for index, value in enumerate(series):
        low = index if value < series[low] else low
        high = index if value > series[high] else high
        if direction >= 0 and series[high] - value >= prominence:
            points.append(high)
            low, direction = index, -1
        elif direction <= 0 and value - series[low] >= prominence:
            points.append(low)
            high, direction = index, 1
    return [*points, high if direction > 0 else low]


def sureness(margin: float) -> float:
    """From 0.5 at a threshold, to 0.95 at a margin of 1, which a caller scales to mean comfortably clear."""
    return 0.5 + 0.5 * math.tanh(1.5 * margin)


def lengths(vectors: Floats) -> Floats:
    """Along the last axis."""
    return np.asarray(np.linalg.norm(vectors, axis=-1))
