"""Forward steps: where a foot has come down ahead of the other. All lengths are in body heights.

The feet are furthest apart once in each step, whichever is called left, so those moments are the candidates.
"""

from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from kinescore_ml.tasks.floor import LOOKING_DOWN, Floor, averaged
from kinescore_ml.tasks.signals import sureness, turning_points
from kinescore_ml.types import Floats

_MIN_SWING = 0.06
_MIN_LEAD = 0.085
"""About half a foot. A foot that lands less far ahead has closed up, or stepped aside."""
_MIN_ADVANCE = 0.05
_MAX_LIFT = 0.075
_LANDED = 0.045
"""The share of its swing that a foot has still to go, as the other rolls off, when it touches down."""
_STEADY = 0.025
_MIN_STEP_S = 0.2
_MAX_STEP_S = 3.0
_A_STRIDE = 0.22
_STRIDES_IN_A_ROW = 4


@dataclass(frozen=True)
class Footfall:
    passed_s: float
    """When the foot was half-way through its swing."""
    landed_s: float
    until_s: float
    """When the next swing is half-way through, or the feet have stood for as long as a step takes."""
    frames: slice
    """In which both feet stand where this step put them."""
    foot: int
    """The column of the foot that landed, in those frames."""
    place: complex
    heading: complex
    reach: complex
    """From the other foot to this one: ahead + i × aside."""
    confidence: float
    follows: bool = False
    """The step before was the last thing that the feet did."""
    travels: bool = True
    """The child moves through the picture, which a camera that follows doesn't show."""


def footfalls(floor: Floor) -> list[Footfall]:
    apart = _apart(floor)
    turns = turning_points(apart, _MIN_SWING)
    stands = [_stand(floor, apart, turns, n) for n in range(len(turns))]
    found: dict[int, Footfall] = {}
    last = None
    for n in range(1, len(turns)):
        stand, swing = stands[n], abs(apart[turns[n]] - apart[turns[n - 1]])
        if not _has_landed_ahead(floor, stand):
            continue
        advance, carried = _advance(floor, stands[n - 1], stand)
        moved_on = (
            last is None
            or abs((stand.place - last.place).real * floor.side_on[turns[n]])
            + abs((stand.place - last.place).imag * stand.heading.imag)
            > _MIN_ADVANCE
        )
        if last and stand.landed_s - last.landed_s < _MIN_STEP_S:
            continue
        if min(advance, carried) > _MIN_ADVANCE and moved_on:
            margin = min(stand.reach.real - _MIN_LEAD, advance - _MIN_ADVANCE, carried - _MIN_ADVANCE) / 0.05
            found[n] = last = replace(stand, confidence=sureness(margin))
        elif swing > _A_STRIDE and abs(carried) < swing / 4 and floor.side_on[turns[n]] > 0.7:
            found[n] = replace(stand, confidence=0.7, travels=False)
    return _linked(found)


def _apart(floor: Floor) -> Floats:
    """[T] How far one foot is ahead of the other, by height in the picture only where nothing else shows it."""
    between = floor.feet[:, 0] - floor.feet[:, 1]
    depth = 1 if floor.measured else np.interp(floor.side_on, (0.3, 0.5), (0.7, 0))
    ahead = between.real * floor.facing.real + depth * between.imag * floor.facing.imag
    return averaged(floor.time_s, ahead / np.maximum(floor.side_on, np.minimum(depth + 0.5, 1)), 0.07)


def _stand(floor: Floor, apart: Floats, turns: list[int], n: int) -> Footfall:
    """How the feet stand at one turning point, be it a step or not."""
    time_s, at = floor.time_s, turns[n]
    start, stop = turns[n - 1] if n else 0, turns[n + 1] if n + 1 < len(turns) else len(apart) - 1
    short = np.abs(apart[start : stop + 1] - apart[at])
    steady = start + np.flatnonzero(short <= _STEADY)
    frames = slice(int(steady[0]), int(steady[-1]) + 1)
    short = np.abs(apart[start : stop + 1] - np.median(apart[steady]))
    coming = np.minimum.accumulate(short[: at - start + 1])[::-1]
    passed_s, landed_s = np.interp([short[0] / 2, _LANDED * short[0]], coming, time_s[start : at + 1][::-1])
    landed_s = min(landed_s, time_s[min(frames.start + 1 + (at - frames.start) // 2, at)])
    leaves = np.flatnonzero(short[at - start :] > max(short[-1] / 2, _MIN_SWING))
    until_s = time_s[at + leaves[0]] if len(leaves) else floor.figure.pose.duration_s

    steady = steady[time_s[steady] <= landed_s + _MAX_STEP_S] if n else steady[-5:]
    steady = steady if len(steady) else np.array([at])
    heading = complex(floor.facing[steady[len(steady) // 2]])
    feet = np.median(floor.feet[steady].real, axis=0) + 1j * np.median(floor.feet[steady].imag, axis=0)
    foot = int(np.argmax((feet / heading).real))
    return Footfall(
        passed_s=float(min(passed_s, landed_s)),
        landed_s=float(landed_s),
        until_s=float(max(min(until_s, landed_s + _MAX_STEP_S / 2), landed_s)),
        frames=slice(int(steady[0]), int(steady[-1]) + 1),
        foot=foot,
        place=complex(feet[foot]),
        heading=heading,
        reach=complex((feet[foot] - feet[1 - foot]) / heading),
        confidence=0,
    )


def _has_landed_ahead(floor: Floor, stand: Footfall) -> bool:
    frames = stand.frames
    if floor.measured:
        lift = np.ptp(floor.heights[frames], axis=1).min()
    else:
        lift = abs(stand.reach.imag * stand.heading.real) * LOOKING_DOWN
    in_mid_swing = frames.stop == len(floor.time_s) and floor.figure.seconds(frames) < 0.1
    seen = floor.in_view[frames, stand.foot].any()
    return bool(stand.reach.real > _MIN_LEAD and lift < _MAX_LIFT and seen and not in_mid_swing)


def _advance(floor: Floor, before: Footfall, stand: Footfall) -> tuple[float, float]:
    """How far forwards the leading foot's place has come, and how far the body has."""
    start, stop = np.searchsorted(floor.time_s, [before.landed_s, stand.until_s]).clip(0, len(floor.body) - 1)
    start = max(start, np.searchsorted(floor.time_s, stand.landed_s - _MAX_STEP_S))
    advance = ((stand.place - before.place) / stand.heading).real
    return advance, float(((floor.body[stop] - floor.body[start]) / stand.heading).real)


def _linked(found: dict[int, Footfall]) -> list[Footfall]:
    """From steps by the number of their turning point. Strides that go nowhere count only in a row."""
    steps: list[Footfall] = []
    for _, numbered in groupby(enumerate(found), lambda pair: pair[1] - pair[0]):
        row = [found[n] for _, n in numbered]
        if sum(not step.travels for step in row) < _STRIDES_IN_A_ROW:
            row = [step for step in row if step.travels]
        for step in row:
            follows = bool(steps) and _follows(steps[-1], step)
            steps.append(replace(step, follows=follows))
    return steps


def _follows(before: Footfall, step: Footfall) -> bool:
    return step.landed_s - before.landed_s < _MAX_STEP_S and (step.heading / before.heading).real > 0.5
