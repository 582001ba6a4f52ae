"""A child with a ball: the ways of holding, raising, passing and dropping it. Places are in body heights."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kinescore_ml.pose.skeleton import SIDES
from kinescore_ml.simulation.child import Child, one_of
from kinescore_ml.simulation.motion import OTHER, OUT, Ball, Motion
from kinescore_ml.simulation.stooping import stoop
from kinescore_ml.simulation.timeline import wander
from kinescore_ml.types import Floats

STYLES = ("drop", "lower", "meet", "toss")
"""Let fall into the hand below; raised and brought down to it; handed over in the middle; thrown across."""

_COLOURS = ((190, 225, 40), (225, 45, 40), (245, 140, 30), (40, 90, 215), (240, 110, 175), (240, 240, 235))
_TOPS = (0.22, 0.3, 0.52)
"""Above the pelvis: the chest, the shoulder, and over the head."""


class Timing(NamedTuple):
    """The first part of a move goes up or inwards, and the second across or down."""

    start_s: float
    first_s: float
    second_at_s: float
    second_s: float

    @property
    def end_s(self) -> float:
        return self.second_at_s + self.second_s


class Player:
    def __init__(self, child: Child, rng: np.random.Generator, shares: tuple[float, ...]) -> None:
        """`shares` are those of the `STYLES` among children."""
        self.child, self.rng, self.motion = child, rng, Motion(child)
        self.style = str(rng.choice(STYLES, p=shares))
        self.holder = str(rng.choice(SIDES))
        colour = one_of(rng, (child.shirt,) if rng.random() < 0.1 else _COLOURS)
        self.ball = self.motion.ball = Ball(self.holder, rng.uniform(0.03, 0.045), colour)
        self._home = rng.uniform((0.075, 0.04, 0.14), (0.14, 0.19, 0.21))
        self._top = max(rng.choice(_TOPS, p=[0.35, 0.45, 0.2]), self._home[1] + 0.12)
        self._meeting_rise = rng.uniform(0, 0.1)
        self._palm_in = rng.uniform(0, 0.7)
        for side, hand in self.motion.hands.items():
            self._ready(side)
            hand.curl.set(rng.uniform(0.25, 0.55))
            hand.offset_m.add(wander(rng, 0.3, [(0.002 + 0.006 * child.fidgeting) * child.height_m] * 3))

    def raise_ball(self, timing: Timing) -> None:
        self._go(self.holder, self._raised(), timing.start_s, timing.first_s)
        self._go(self.holder, self._home, timing.second_at_s, timing.second_s)

    def pass_ball(self, timing: Timing) -> float:
        """Returns when the ball reaches the other hand."""
        giver, taker, rng = self.holder, OTHER[self.holder], self.rng
        start_s, first_s, second_at_s, second_s = timing
        _, level, forward = self._home
        line, rise_m = rng.uniform(-0.04, 0.02), 0.0
        if self.style == "drop":
            self._go(giver, (line, min(self._raised()[1], level + 0.25), forward), start_s, first_s)
            self._go(taker, (-line, level - 0.01, forward), start_s + 0.3 * first_s, 0.7 * first_s)
            flight_s = min(0.25, 0.6 * second_s)
        elif self.style == "lower":
            self._go(giver, self._raised(), start_s, first_s)
            self._go(giver, (line + 0.02, level + 0.06, forward), second_at_s, 0.6 * second_s)
            self._go(taker, (-line, level, forward), second_at_s, 0.6 * second_s)
            second_at_s, flight_s = second_at_s + 0.5 * second_s, 0.15 * second_s
        elif self.style == "meet":
            self._go(giver, (0.03 + line, level + self._meeting_rise + 0.01, forward), start_s, first_s)
            self._go(taker, (0.03 - line, level + self._meeting_rise, forward), start_s + 0.05, first_s)
            flight_s = 0.3 * second_s
        else:
            flick_s, flight_s = min(first_s, 0.3), min(0.32, 0.65 * second_s)
            flick = rng.uniform((-0.05, 0.03, 0), (-0.02, 0.07, 0.01))
            self._go(giver, self._home + flick, second_at_s - 0.7 * flick_s, flick_s)
            self._go(taker, self._home + rng.uniform((-0.04, 0, 0), (-0.01, 0.03, 0)), second_at_s - 0.1, 0.3)
            rise_m = rng.uniform(0.05, 0.13)
        caught_s = self.ball.to(taker, second_at_s, flight_s, rise_m)
        for side in SIDES:
            self._go(side, self._home, caught_s - 0.03, max(timing.end_s - caught_s, 0.2))
        self.holder = taker
        return caught_s

    def twitch(self, start_s: float) -> None:
        """The start of a pass, checked in time."""
        size, duration_s = self.rng.uniform(0.015, 0.038), self.rng.uniform(0.35, 0.6)
        change = size * np.array([-OUT[self.holder] * self.rng.uniform(0, 0.7), 1, 0]) * self.child.height_m
        self.motion.hands[self.holder].offset_m.bump(change, start_s, duration_s)

    def scratch(self, start_s: float, duration_s: float) -> None:
        """The empty hand goes to the face."""
        side = OTHER[self.holder]
        self.motion.hands[side].to("ear", start_s, 0.4 * duration_s)
        self._ready(side, start_s + 0.6 * duration_s, 0.4 * duration_s)

    def drop(self, missed_s: float, bend_s: float, up_s: float) -> None:
        """The ball falls past the hand that should have caught it. The child is ready again at `up_s`."""
        motion, move_s = self.motion, 0.3 * (up_s - bend_s)
        falling_s = np.linspace(0, 0.65, 14)
        heights_m = [*(-4.9 * falling_s**2), -2, 0]
        times_s = [*(missed_s - 0.05 + falling_s), bend_s + move_s + 0.1, bend_s + move_s + 0.15]
        self.ball.offset_m.follow(times_s, np.outer(heights_m, (0, 1, 0)))
        stoop(motion, "toes", bend_s, move_s, knees=self.rng.uniform(0.3, 0.9), side=self.holder)
        motion.hands[self.holder].to("toes", bend_s, move_s)
        stoop(motion, "rest", up_s - move_s, move_s)
        self._ready(self.holder, up_s - move_s, move_s)

    def _raised(self) -> Floats:
        height = self._home[1] + (self._top - self._home[1]) * self.rng.uniform(0.85, 1.1)
        return np.array([self._home[0] + self.rng.uniform(-0.02, 0.03), height, self._home[2] * 0.85])

    def _ready(self, side: str, start_s: float = 0.0, duration_s: float = 0.0) -> None:
        offset_m = self._home * (OUT[side], 1, 1) * self.child.height_m
        palm = (-OUT[side] * self._palm_in, 1, 0)
        self.motion.hands[side].to("pelvis", start_s, duration_s, offset_m=offset_m, palm=palm)

    def _go(self, side: str, place: ArrayLike, start_s: float, duration_s: float) -> None:
        """`place` is outwards, up and forwards from the pelvis."""
        change = np.subtract(place, self._home) + self.rng.normal(0, 0.008 * self.child.sloppiness, 3)
        self.motion.hands[side].offset_m.to(
            change * (OUT[side], 1, 1) * self.child.height_m, start_s, duration_s
        )
