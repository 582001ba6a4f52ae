"""Where a signal rises and falls back, as a hand's height does when it is raised and lowered."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from kinescore_ml.tasks.signals import turning_points
from kinescore_ml.types import Floats

_REACH_S = 2.0
_LEVEL_S = 0.3
_CUT_OFF_S = 0.4


class Swell(NamedTuple):
    size: float
    """From the top to the higher of its two feet."""
    top: int
    """The frame."""
    rising_s: tuple[float, ...]
    falling_s: tuple[float, ...]
    """When a quarter, a half and three quarters of the way had been covered."""

    @property
    def halfway_s(self) -> tuple[float, float]:
        return self.rising_s[1], self.falling_s[1]

    @property
    def fall_s(self) -> tuple[float, float]:
        """Its start and end. A limb covers the middle half of its way in a third of the time."""
        first_s, _, last_s = self.falling_s
        return 2 * first_s - last_s, 2 * last_s - first_s


def swells(time_s: Floats, values: Floats, at_least: float) -> list[Swell]:
    """Drifts, which don't cover `at_least` in half a second, are left out.

    One that the recording's start or end cuts off is measured on the side that it has.
    """
    times_s, series, found = time_s.tolist(), values.tolist(), []
    beyond = [np.interp(time_s + step_s, time_s, values).tolist() for step_s in (-_LEVEL_S, _LEVEL_S)]
    for top in turning_points(values, at_least):
        first, stop = (bisect_left(times_s, times_s[top] + reach_s) for reach_s in (-_REACH_S, _REACH_S))
        sides = zip((range(top, first - 1, -1), range(top, stop)), beyond, strict=True)
        slopes = [_slope(series, further, frames, at_least) for frames, further in sides]
        drops = [series[top] - min(map(series.__getitem__, slope)) for slope in slopes]
        cut_off = (times_s[top] - times_s[0] < _CUT_OFF_S, times_s[-1] - times_s[top] < _CUT_OFF_S)
        size = min((drop for drop, cut in zip(drops, cut_off, strict=True) if not cut), default=0)
        if size >= at_least:
            levels = [series[top] - share * size for share in (0.25, 0.5, 0.75)]
            back_s, on_s = (_crossings_s(times_s, series, slope, levels) for slope in slopes)
            if max(back_s[0] - back_s[2], on_s[2] - on_s[0]) < size / at_least / 4:
                found.append(Swell(size, top, back_s[::-1], on_s))
    return found


def averaged(time_s: Floats, values: Floats, over_s: float) -> Floats:
    """Of [T, ...] values, the mean across the same short time whatever the frame rate."""
    starts, stops = np.searchsorted(time_s, [time_s - over_s / 2, time_s + over_s / 2])
    sums = np.cumsum(np.insert(values, 0, 0, axis=0), axis=0)
    return np.asarray(((sums[stops] - sums[starts]).T / (stops - starts)).T)


def _slope(series: list[float], further: list[float], frames: range, at_least: float) -> range:
    """The frames from the top outwards, until the signal gets higher than that or levels off."""
    height = series[frames[0]]
    for count, frame in enumerate(frames):
        drop = height - series[frame]
        if drop < 0:
            return frames[:count]
        ahead = (series[frames[min(count + 2, len(frames) - 1)]], further[frame])
        if drop > 1.5 * at_least and series[frame] - min(ahead) < 0.08 * drop:
            return frames[: count + 1]
    return frames


def _crossings_s(
    times_s: list[float], series: list[float], slope: range, levels: list[float]
) -> tuple[float, ...]:
    crossings_s = []
    for level in levels:
        below = next((frame for frame in slope if series[frame] < level), None)
        if below is None:
            crossings_s.append(times_s[slope[-1]])
            continue
        above = below - slope.step
        share = (series[above] - level) / (series[above] - series[below])
        crossings_s.append(times_s[above] + share * (times_s[below] - times_s[above]))
    return tuple(crossings_s)
