"""What the hands and the ball do, before it is called a pass or a raise. Lengths are in body heights."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.signals import bridged, filled_in, runs, turning_points
from kinescore_ml.tasks.swells import Swell, averaged, swells
from kinescore_ml.types import Floats, Mask

FLIGHT_S = 0.7
"""The longest that a ball is between the hands."""

_SMOOTH_S = 0.11
_STIR = 0.028
"""The least movement that is looked at."""
_MOST_TURNED = 0.7
_IN_HAND = 0.12
_CLEARLY_NEARER = 0.06
_SETTLED_S = 0.08
_ARM = 0.3
_FALLEN = 0.14
_FETCHED_S = 1.8


class Handover(NamedTuple):
    left_s: float
    """When the ball was last seen in one hand."""
    arrived_s: float
    """When it was first seen in the other."""


class Handling:
    def __init__(self, figure: Figure) -> None:
        self.figure, self.time_s = figure, figure.time_s
        shoulders, hips = figure.points("shoulder"), figure.points("hip")
        trunk = (shoulders + hips).mean(axis=1, keepdims=True) / 2
        palms = (figure.points("wrist") + figure.points("index")) / 2
        self.hands = averaged(self.time_s, palms - trunk, _SMOOTH_S)
        """[T, 2, 2] From the middle of the trunk."""
        # From the left hand to the right along the line of the shoulders, which a turn foreshortens.
        leftwards = np.sign(np.median(shoulders[:, 0, 0] - shoulders[:, 1, 0]))
        line = np.diff(figure.in_space("shoulder"), axis=1)[figure.pose.seen, 0]
        self.facing = float(np.median(np.cos(np.arctan2(line[:, 2], np.abs(line[:, 0])))))
        """1 from the front or the back, and 0 from the side."""
        self.gap = (self.hands[:, 0, 0] - self.hands[:, 1, 0]) * leftwards / max(self.facing, _MOST_TURNED)
        self.ball = np.full((len(self.time_s), 2), np.nan)
        """[T, 2] NaN throughout unless it changes hands: a watch or a glove would outvote the hands."""
        ball_xy = figure.pose.ball_xy
        # A pose that was turned has a ball from another picture.
        if ball_xy is not None and figure.pose.depth != "measured":
            self.ball = (figure.placed(ball_xy[:, None]) - trunk)[:, 0]
        self.leftness_s = self._leftness_s()
        """[T] For how much longer the ball has been seen in the left hand than in the right, so far."""
        self.handovers = self._handovers()
        if not self.handovers:
            self.ball[:], self.leftness_s[:] = np.nan, 0

    @cached_property
    def ball_seen(self) -> Mask:
        return np.asarray(np.isfinite(self.ball).all(axis=1))

    @cached_property
    def ready(self) -> Floats:
        """[T] From 0 to 1: both hands are held out, not hanging, and one of them is below the shoulders."""
        arms = np.stack([self.figure.points(part) for part in ("shoulder", "elbow", "wrist")])
        lengths = np.linalg.norm(np.diff(arms, axis=0), axis=3).sum(axis=0)
        lowest = (arms[0, ..., 1] - arms[2, ..., 1]).max(axis=1)
        # A forearm that points at the camera looks short, so an arm is taken to be no shorter than is usual.
        hanging = ((arms[0, ..., 1] - arms[2, ..., 1]) / np.maximum(lengths, _ARM)).max(axis=1)
        return np.asarray(np.minimum((0.94 - hanging) / 0.08, lowest / 0.04).clip(0, 1))

    @cached_property
    def stooping(self) -> Mask:
        """[T] With a hand down at the knees or beyond, as when the ball is fetched from the floor."""
        knees, hips = (self.figure.points(part)[..., 1].mean(axis=1) for part in ("knee", "hip"))
        lowest = self.figure.points("wrist")[..., 1].min(axis=1)
        low = (lowest < knees + 0.25 * np.median(hips - knees)) & self.figure.seen
        return bridged(self.time_s, low, 1.0)

    def _leftness_s(self) -> Floats:
        left, right = np.linalg.norm(self.hands - self.ball[:, None], axis=2).T
        nearer = ((right - left) / _CLEARLY_NEARER).clip(-1, 1)
        clear = (np.minimum(left, right) < _IN_HAND) & (np.abs(nearer) > 0.3)
        return np.cumsum(np.where(clear, nearer, 0) * np.minimum(self.figure.ends_s - self.time_s, 0.2))

    def _handovers(self) -> list[Handover]:
        """Where `leftness_s` turns. A glimpse near the other hand is too short to turn it."""
        counted = np.flatnonzero(np.diff(self.leftness_s, prepend=0))
        turns = turning_points(np.append(0, self.leftness_s[counted]), _SETTLED_S)[1:-1]
        return [Handover(*self.time_s[counted[turn - 1 : turn + 1]].tolist()) for turn in turns]

    def losses_s(self) -> list[tuple[float, float]]:
        """When the ball fell past both hands, or else the child went after it; and how long that can take."""
        fallen = self.ball[:, 1] < self.hands[..., 1].min(axis=1) - _FALLEN
        falls = [(run.start, FLIGHT_S) for run in runs(bridged(self.time_s, fallen, 1.0))]
        fetches = [(run.start, _FETCHED_S) for run in runs(self.stooping) if not self.ball_seen[run.start]]
        return [(float(self.time_s[frame]), within_s) for frame, within_s in falls + fetches]

    def closings(self) -> list[Swell]:
        return swells(self.time_s, -self.gap, _STIR)

    def lifts(self, hand: int) -> list[Swell]:
        return swells(self.time_s, self.hands[:, hand, 1], _STIR)

    def ball_lifts(self) -> list[Swell]:
        lifts = swells(self.time_s, filled_in(self.time_s, self.ball[:, 1]), _STIR)
        return [lift for lift in lifts if self.ball_seen[self.figure.frames(*lift.halfway_s)].sum() > 1]
