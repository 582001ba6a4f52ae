"""Marching steps: one leg rises while the other doesn't, and comes down. Lengths are in body heights."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.signals import turning_points
from kinescore_ml.tasks.stances import feet_visible
from kinescore_ml.types import Floats

MIN_LIFT = 0.025

_WIGGLE = 0.015
_OF_THE_USUAL_LIFT = 0.25
_LONGEST_S = 2.0
"""A foot that is up for longer is being held there."""
_SHORTEST_S = 0.12
_NEARLY_DOWN = 0.012
_BENT_OVER = 0.16
"""With the shoulders lower over the hips than this, hands get taken for feet."""


@dataclass(frozen=True)
class Step:
    side: int
    """0 for the left leg. From the side, a camera often confuses the two."""
    top: int
    """The frame in which the leg is highest."""
    lifted_s: float
    landed_s: float
    lift: float
    clearance: float
    """The lift as a multiple of the least that counts in this recording. Under 1, it is no step."""


class Legs:
    def __init__(self, figure: Figure) -> None:
        self._figure, self._time_s = figure, figure.time_s
        feet = np.mean([figure.points(part)[..., 1] for part in ("ankle", "heel", "foot_index")], axis=0)
        self._feet = feet
        if figure.pose.depth == "measured":
            # Depth sensors glue low feet to the floor, but see the knee come forward.
            hip, knee, ankle = (figure.in_space(part) for part in ("hip", "knee", "ankle"))
            self._raised = (feet + _along(knee - (hip + ankle) / 2, forwards(figure))) / 2
        else:
            self._raised = 0.75 * feet + 0.25 * figure.points("knee")[..., 1]
        self._watched = feet_visible(figure) & (figure.trunk_height > _BENT_OVER)

    def lifts(self) -> list[Step]:
        """In the order of landing, with those that were too small to count."""
        found = [lift for side in (0, 1) for lift in self._of_one_leg(side)]
        if not found:
            return []
        clear = [lift for *_, lift in found if lift >= MIN_LIFT]
        least = max(MIN_LIFT, _OF_THE_USUAL_LIFT * float(np.median(clear))) if clear else MIN_LIFT
        steps = [self._timed(side, frames, lift, lift / least) for side, frames, lift in found]
        brisk = [step for step in steps if _SHORTEST_S <= step.landed_s - step.lifted_s <= _LONGEST_S]
        return sorted(brisk, key=lambda step: step.landed_s)

    def _of_one_leg(self, side: int) -> list[tuple[int, tuple[int, int, int], float]]:
        own = self._raised[:, side]
        over = own - self._raised[:, 1 - side]
        found = []
        for before, top, after in _humps(own):
            before, after = self._nearby(before, top, after)
            rise, fall = own[top] - own[before : top + 1].min(), own[top] - own[top : after + 1].min()
            # In a jump, a squat or a jolt of the camera, the other leg goes along.
            alone = over[top] - max(over[before : top + 1].min(), over[top : after + 1].min())
            lift = float(min((rise + fall) / 2, 2 * min(rise, fall), 1.25 * alone))
            if lift > max(_WIGGLE, 0.35 * max(rise, fall)) and self._watched[before : after + 1].mean() > 0.5:
                found += [(side, (before, top, after), lift)] * bool(self._watched[top])
        return found

    def _nearby(self, before: int, top: int, after: int) -> tuple[int, int]:
        """The lowest point of a long rest may lie far from the lift."""
        frames = self._figure.frames(self._time_s[top] - _LONGEST_S / 2, self._time_s[top] + _LONGEST_S / 2)
        return max(before, frames.start), min(after, frames.stop - 1)

    def _timed(self, side: int, frames: tuple[int, int, int], lift: float, clearance: float) -> Step:
        before, top, after = frames
        foot = self._feet[:, side]
        height = foot if foot[top] - foot[top : after + 1].min() > lift / 2 else self._raised[:, side]
        up, down = np.arange(top, before - 1, -1), np.arange(top, after + 1)
        lifted_s, landed_s = (_reaching_the_floor_s(self._time_s[at], height[at]) for at in (up, down))
        return Step(side, top, lifted_s, landed_s, lift, clearance)


def forwards(figure: Figure) -> Floats:
    """[T, 3] The way the trunk faces, along the floor. Zero if the pose has no depth."""
    x, _, z = sum(-np.diff(figure.in_space(part), axis=1)[:, 0] for part in ("hip", "shoulder")).T
    return np.asarray(np.column_stack([-z, 0 * x, x]) / np.maximum(np.hypot(x, z), 1e-6)[:, None])


def arm_swings(figure: Figure, steps: list[Step]) -> list[float]:
    """For each step, how far the opposite hand leads the other one as the leg is up."""
    wrists = figure.in_space("wrist")
    if figure.pose.depth == "unknown":
        # From the side the toes say which way is forwards. From the front, a hand rises as it swings forward.
        toes = float(np.median((figure.points("foot_index") - figure.points("ankle"))[..., 0].mean(axis=1)))
        ahead = wrists[..., 0] * np.sign(toes) if abs(toes) > 0.04 else wrists[..., 1]
    else:
        ahead = _along(wrists, forwards(figure))
    right_leads = ahead[:, 1] - ahead[:, 0]
    swings = []
    for step in steps:
        # An arm that is merely held forward leads in every step, so the lead is set against its mean.
        lasted_s = step.landed_s - step.lifted_s
        stride = figure.frames(step.lifted_s - lasted_s, step.landed_s + lasted_s)
        swings.append(float((right_leads[step.top] - right_leads[stride].mean()) * (1 - 2 * step.side)))
    return swings


def crossing_s(time_s: Floats, values: Floats, level: float) -> float:
    """When values that start below a level first reach it, between two frames if need be."""
    return float(np.interp(level, *(at[: np.argmax(values >= level) + 1][-2:] for at in (values, time_s))))


def _along(vectors: Floats, direction: Floats) -> Floats:
    return np.asarray((vectors * direction[:, None]).sum(axis=2))


def _humps(height: Floats) -> list[tuple[int, int, int]]:
    """The frames of a low, a high and the next low. A dip that stays in the upper half doesn't part two."""
    turns = turning_points(height, _WIGGLE)
    turns = turns[1:] if len(turns) > 1 and height[turns[0]] > height[turns[1]] else turns
    humps: list[tuple[int, int, int]] = []
    for (before, after), top in zip(pairwise(turns[::2]), turns[1::2], strict=False):
        humps.append((before, top, after))
        while len(humps) > 1:
            (start, first, dip), (_, second, end) = humps[-2:]
            if height[dip] < (min(height[first], height[second]) + max(height[start], height[end])) / 2:
                break
            humps[-2:] = [(start, first if height[first] >= height[second] else second, end)]
    return humps


def _reaching_the_floor_s(time_s: Floats, height: Floats) -> float:
    """Of frames that lead away from the top of a lift, forwards or backwards in time."""
    drop = height[0] - height
    return crossing_s(time_s, drop, drop.max() - np.clip(_NEARLY_DOWN, 0.1 * drop.max(), 0.25 * drop.max()))
