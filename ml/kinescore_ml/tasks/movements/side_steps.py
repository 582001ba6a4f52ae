"""Steps to the side: the outer foot moves further out, and is put down. Lengths are in body heights.

Closing with the other foot, and bringing the same foot back, are moves inwards. So every way of doing a side
step has one outward move, and it is the same if a camera confuses the feet or the child crosses them.
"""

from dataclasses import dataclass, replace

import numpy as np

from kinescore_ml.pose.skeleton import SIDES
from kinescore_ml.tasks.figure import UPRIGHT, Figure
from kinescore_ml.tasks.movements.stances import feet_visible
from kinescore_ml.tasks.movements.stepping import crossing_s, forwards
from kinescore_ml.tasks.signals import runs, velocity
from kinescore_ml.types import Floats

_MIN_STEP = 0.07
_OF_THE_USUAL_STEP = 0.45
_A_STIR = 0.035
_MOVING_A_SECOND = 0.1
_OVER_S = 0.15
_LEVEL = 0.05
_SLOPE_OF_THE_FLOOR = 0.3
"""From above and off to one side, a foot that steps away from the camera also climbs the picture."""
_SETTLING_S = 0.2
_GENTLY = 0.7
_MOST_FORESHORTENED = 0.7
_SHOULDERS = 0.18


@dataclass(frozen=True)
class SideStep:
    side: str
    """The child's own."""
    start_s: float
    halfway_s: float
    landed_s: float
    length: float
    start: float
    """Where the feet stood before it: their middle, towards the child's left."""
    both_feet: bool
    """They went at once, as in a hop, or when the camera turns."""
    clearance: float = 0.0
    """The length as a multiple of the least that counts in this recording. Under 1, it is a false start."""


def facing(figure: Figure) -> Floats:
    """[T] 1 for a child who faces the camera, 0 for one seen from the side, and -1 from behind."""
    if figure.pose.depth != "unknown":
        return forwards(figure)[:, 2]
    return np.asarray(np.clip(-np.diff(figure.points("shoulder")[..., 0])[:, 0] / _SHOULDERS, -1, 1))


def usually_facing(figure: Figure) -> float:
    return float(np.median(facing(figure)[figure.pose.seen]))


def outward_moves(figure: Figure) -> list[SideStep]:
    """In order, with those that were too small to count."""
    feet = _Feet(figure)
    moves = sorted((move for side in (0, 1) for move in feet.moves(side)), key=lambda move: move.halfway_s)
    lengths = [move.length for move in moves if move.length >= _MIN_STEP]
    least = max(_MIN_STEP, _OF_THE_USUAL_STEP * float(np.median(lengths))) if lengths else _MIN_STEP
    return [replace(move, clearance=move.length / least) for move in moves]


class _Feet:
    def __init__(self, figure: Figure) -> None:
        self._figure, self._time_s = figure, figure.time_s
        turned = usually_facing(figure)
        feet = (2 * figure.points("ankle") + figure.points("heel") + figure.points("foot_index")) / 4
        foreshortened = np.copysign(max(abs(turned), _MOST_FORESHORTENED), turned)
        leftwards = feet[..., 0] / foreshortened
        self._hips = figure.points("hip")[..., 0].mean(axis=1) / foreshortened
        self._usual_width = np.percentile(np.ptp(leftwards, axis=1)[figure.pose.seen], 30)
        order = np.argsort(-leftwards, axis=1)
        self._across, self._up = (np.take_along_axis(at, order, axis=1) for at in (leftwards, feet[..., 1]))
        self._watched = feet_visible(figure) & (figure.trunk_height > UPRIGHT / 2)

    def moves(self, side: int) -> list[SideStep]:
        out = self._across[:, side] * (1 - 2 * side)
        moving = runs(velocity(self._time_s, out, _OVER_S) > _MOVING_A_SECOND)
        spans = [slice(max(run.start - 1, 0), run.stop + 1) for run in moving]
        moves = [self._move(side, frames) for frames in spans if np.ptp(out[frames]) >= _A_STIR]
        return [move for move in moves if move]

    def _move(self, side: int, frames: slice) -> SideStep | None:
        out, other = (self._across[:, foot] * (1 - 2 * side) for foot in (side, 1 - side))
        time_s, gone = self._time_s[frames], out[frames] - out[frames.start]
        if gone.max() < _A_STIR or not self._watched[frames].all():
            return None
        # A foot sets off and arrives too gently to time, so the line through its middle part is extended.
        early_s, halfway_s, late_s = (crossing_s(time_s, gone, part * gone.max()) for part in (0.1, 0.5, 0.9))
        start_s, landed_s = (
            float(np.clip(at_s + _GENTLY * (at_s - halfway_s), 0, self._figure.pose.duration_s))
            for at_s in (early_s, late_s)
        )

        # A knee lift takes the foot inwards and out again, and a kick takes it out, but in the air.
        down = self._up[:, side] - self._up[:, 1 - side] < _LEVEL + _SLOPE_OF_THE_FLOOR * gone.max()
        before = self._figure.frames(early_s - _SETTLING_S, early_s)
        after = self._figure.frames(late_s, late_s + _SETTLING_S)
        if not (down[before].any() and down[after].any()):
            return None
        length = min(gone.max(), out[after][down[after]].max() - out[before][down[before]].min())
        along = np.interp([halfway_s, late_s], self._time_s, other) - np.interp(early_s, self._time_s, other)
        length += min(along[1], 0)  # Feet that spring apart go neither way.
        # A foot that only regains its place, having strayed, neither widens the stance nor moves the hips.
        wider = (out - other)[after].max() - self._usual_width
        carried = (self._hips[after] - self._hips[frames.start]) * (1 - 2 * side)
        length = min(length, 1.2 * max(wider, carried.max()))
        if length < _A_STIR:
            return None
        start, both_feet = float(self._across[frames.start].mean()), bool(along[0] > length / 4)
        return SideStep(SIDES[side], start_s, halfway_s, landed_s, float(length), start, both_feet)
