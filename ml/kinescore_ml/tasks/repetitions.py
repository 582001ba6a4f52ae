"""From how far a limb is from contact in each frame, to the strokes of a repeated movement."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kinescore_ml.tasks.signals import bridged, filled_in, runs, turning_points
from kinescore_ml.tasks.swells import averaged
from kinescore_ml.types import Floats, Ints, Mask

PAUSE_S = 1.5
"""Strokes that are further apart are not one run."""
BLINK_S = 0.25
"""A limb that is lost for no longer counts as seen."""

_MOSTLY = 2 / 3
_GLIMPSE_S = 3.0
"""A shorter recording may have room for one stroke less."""
_SLOWEST_STROKE_S = 1.0
_JITTER_S = 0.05
"""Nobody taps faster than ten times a second, so changes within this time are noise."""
_FAINTEST, _FAINT = 0.12, 0.3
"""As shares of the usual swing: what is never a stroke, and what is one if the rhythm has no say."""
_TOUCHING = 0.08
_NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class Trace:
    """One limb's movement, which is all that a task supplies."""

    time_s: Floats
    lift: Floats
    """[T] Lowest at contact; NaN where the limb isn't seen."""
    least: float
    """The smallest lift with which a run can begin, in the same unit."""
    astray: Mask
    """[T] Where the limb is doing something else, such as stepping. A run has few such contacts."""
    shortest_run: int = 3
    """Fewer strokes are fidgeting."""
    beside: Floats = field(default_factory=lambda: np.empty((0, 0)))
    """[T, N] Other signals, by which a task tells one kind of repetition from another."""

    @property
    def seen(self) -> Mask:
        return bridged(self.time_s, np.isfinite(self.lift), BLINK_S)

    def reach(self, start_s: float, end_s: float) -> float:
        """How far the limb moves in that time; 0 if it isn't seen."""
        lift = self.lift[slice(*np.searchsorted(self.time_s, [start_s, end_s]))]
        return float(np.ptp(known)) if len(known := lift[np.isfinite(lift)]) else 0.0


class Stroke(NamedTuple):
    """A fall to contact."""

    top_s: float
    contact_s: float
    end_s: float
    """At the top of the next lift."""
    frame: int
    """Of the lowest point."""
    size: float
    margin: float
    """0 where it might as well be a wobble, 1 where it is clearly a stroke."""


def strokes_of(trace: Trace) -> list[Stroke]:
    """Every stroke, whether or not it belongs to a run."""
    strokes = []
    for frames in runs(trace.seen):
        time_s = trace.time_s[frames]
        lift = averaged(time_s, filled_in(time_s, trace.lift[frames]), _JITTER_S)
        strokes += [at._replace(frame=frames.start + at.frame) for at in _falls(time_s, lift, trace.least)]
    return strokes


def repeated(strokes: Sequence[Stroke], trace: Trace) -> list[Stroke]:
    """The strokes from the first run to the last."""
    shortest = trace.shortest_run - int(trace.time_s[-1] - trace.time_s[0] < _GLIMPSE_S)
    breaks = [n + 1 for n, (a, b) in enumerate(pairwise(strokes)) if b.contact_s - a.contact_s > PAUSE_S]
    kept: list[int] = []
    for start, stop in pairwise([0, *breaks, len(strokes)]):
        clean = [n for n in range(start, stop) if not trace.astray[strokes[n].frame]]
        large = sum(strokes[n].size >= trace.least for n in clean)
        if large >= shortest and len(clean) > _MOSTLY * (clean[-1] - clean[0] + 1):
            kept += clean
    return list(strokes[kept[0] : kept[-1] + 1]) if kept else []


def extremes(time_s: Floats, values: Floats, over_s: float) -> tuple[Floats, Floats]:
    """Of [T, ...] values, the lowest and the highest in a time around each frame. Gaps are left out."""
    bounds = np.searchsorted(time_s, time_s[:, None] + [-over_s / 2, over_s / 2]).ravel()
    values = np.concatenate([values, values[-1:]])
    return np.fmin.reduceat(values, bounds)[::2], np.fmax.reduceat(values, bounds)[::2]


def travel(time_s: Floats, values: Floats, over_s: float) -> Floats:
    lowest, highest = extremes(time_s, values, over_s)
    return highest - lowest


def _falls(time_s: Floats, lift: Floats, least: float) -> list[Stroke]:
    swings = np.sort(np.abs(np.diff(lift[turning_points(lift, least)])))
    if not len(swings):
        return []
    # Weighted by size, so that the many wobbles of a long wait don't outvote the movement.
    usual = swings[np.searchsorted(np.cumsum(swings), swings.sum() / 2)]
    turns = np.array(turning_points(lift, max(_FAINTEST * usual, least / 2)))
    while len(turns) > 1:
        sizes = np.abs(np.diff(lift[turns]))
        margins = _margins(time_s[turns], sizes, usual)
        # Only a swing that is smaller than those beside it can go, and leave highs and lows in turn.
        beside = np.pad(sizes, 1, constant_values=np.inf)
        wobbles = np.flatnonzero((margins < 0) & (sizes < beside[:-2]) & (sizes <= beside[2:]))
        if not len(wobbles):
            return [
                _stroke(time_s, lift, turns[n : n + 3], float(margins[n : n + 2].min()))
                for n in np.flatnonzero(np.diff(lift[turns]) < 0)
            ]
        turns = np.delete(turns, [*wobbles[wobbles < len(sizes) - 1], *(wobbles[wobbles > 0] + 1)] or 0)
    return []


def _margins(turns_s: Floats, sizes: Floats, usual: float) -> Floats:
    """For each swing. A small one is a stroke if it fills a beat, and a wobble if it splits one."""
    nearby = np.maximum(_among_neighbours(sizes, 0.6), usual / 2)
    by_size = np.log(sizes / nearby / _FAINT) / np.log(2)
    if len(sizes) < _NEIGHBOURS:
        return np.asarray(by_size)
    cycles_s = turns_s[2:] - turns_s[:-2]
    beats = np.pad(cycles_s / _among_neighbours(cycles_s, 0.5), 2, constant_values=1)
    # Of the cycles that a swing is a part of; without the swing, two would be one.
    off_beat = np.abs(np.log(sliding_window_view(beats, 4))).mean(axis=1)
    return np.asarray(by_size + np.clip(0.75 - 2.5 * off_beat, -0.5, 0.75))


def _among_neighbours(values: Floats, quantile: float) -> Floats:
    windows = sliding_window_view(np.pad(values, _NEIGHBOURS, mode="reflect"), 2 * _NEIGHBOURS + 1)
    return np.asarray(np.sort(windows)[:, round(2 * _NEIGHBOURS * quantile)])


def _stroke(time_s: Floats, lift: Floats, turns: Ints, margin: float) -> Stroke:
    top, low = turns[:2].tolist()
    size = float(lift[top] - lift[low])
    level = lift[low] + _TOUCHING * size
    down = top + int(np.argmax(lift[top : low + 1] <= level))
    contact_s = float(np.interp(level, lift[[down, down - 1]], time_s[[down, down - 1]]))
    top_s = max(float(time_s[top]), contact_s - _SLOWEST_STROKE_S)
    next_top_s = time_s[turns[2]] if len(turns) > 2 else min(2 * contact_s - top_s, time_s[-1])
    return Stroke(top_s, contact_s, min(float(next_top_s), contact_s + _SLOWEST_STROKE_S), low, size, margin)
