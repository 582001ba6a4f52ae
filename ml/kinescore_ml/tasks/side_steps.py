"""Steps to the side: the outer foot moves further out, and is put down. Lengths are in body heights.

Closing with the other foot, and bringing the same foot back, are moves inwards. So every way of doing a side
step has one outward move, and it is the same if a camera confuses the feet or the child crosses them.
"""

from dataclasses import dataclass, replace

import numpy as np

from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.leg_lifts import crossing_s, forwards
from kinescore_ml.tasks.signals import runs, velocity
from kinescore_ml.tasks.stances import SIDES, feet_visible
from kinescore_ml.types import Floats

_MIN_STEP = 0.07
_OF_THE_USUAL_STEP = 0.45
_A_STIR = 0.035
_MOVING_A_SECOND = 0.1
_OVER_S = 0.15
_LEVEL = 0.05
_SLOPE_OF_THE_FLOOR = 0.3
"""From above and off to one side, a foot that steps away from the camera also climbs the picture."""
_SETTLING_S = 0.25
_MOST_FORESHORTENED = 0.7
_BENT_OVER = 0.16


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


def facing(figure: Figure) -> float:
    """1 for a child who faces the camera, 0 for one seen from the side, and -1 from behind."""
    seen = figure.seen | figure.pose.seen
    if figure.pose.depth != "unknown":
        return float(np.median(forwards(figure)[seen, 2]))
    shoulders = -np.diff(figure.points("shoulder")[seen, :, 0])
    return float(np.clip(np.median(shoulders) / 0.18, -1, 1))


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
        turned = facing(figure)
        feet = (2 * figure.points("ankle") + figure.points("heel") + figure.points("foot_index")) / 4
        leftwards = feet[..., 0] / np.copysign(max(abs(turned), _MOST_FORESHORTENED), turned)
        order = np.argsort(-leftwards, axis=1)
        self._across, self._up = (np.take_along_axis(at, order, axis=1) for at in (leftwards, feet[..., 1]))
        self._watched = feet_visible(figure) & (figure.trunk_height > _BENT_OVER)

    def moves(self, side: int) -> list[SideStep]:
        out: Floats = self._across[:, side] * (1 - 2 * side)
        other = self._across[:, 1 - side] * (1 - 2 * side)
        lift = self._up[:, side] - self._up[:, 1 - side]
        found = []
        for run in runs(velocity(self._time_s, out, _OVER_S) > _MOVING_A_SECOND):
            first, last = max(run.start - 1, 0), min(run.stop, len(out) - 1)
            frames = slice(first, last + 1)
            gone = out[frames] - out[first]
            length = float(gone.max())
            if length < _A_STIR or not self._watched[frames].all():
                continue
            start_s, halfway_s, landed_s = (
                crossing_s(self._time_s[frames], gone, share * length) for share in (0.05, 0.5, 0.95)
            )
            # A knee lift takes the foot inwards and out again, and a kick takes it out, but in the air.
            before = self._figure.frames(start_s - _SETTLING_S / 2, start_s + 1e-3)
            after = self._figure.frames(landed_s, landed_s + _SETTLING_S)
            if max(lift[before].min(), lift[after].min()) > _LEVEL + _SLOPE_OF_THE_FLOOR * length:
                continue
            together = bool(np.interp(halfway_s, self._time_s, other) - other[first] > length / 3)
            start = float(self._across[first].mean())
            found.append(SideStep(SIDES[side], start_s, halfway_s, landed_s, length, start, together))
        return found
