"""Where each hand stops on the body, and whether it crossed the midline to get there.

Hands pass the shoulders on the way to the ears, and hang beside the hips, so nearness alone says nothing.
All lengths are in body heights.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from kinescore_ml.pose.region import within
from kinescore_ml.pose.skeleton import pair
from kinescore_ml.pose.smoothing import running_median
from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.signals import bridged, lengths, runs, velocity
from kinescore_ml.tasks.swells import averaged
from kinescore_ml.types import Floats, Ints, Mask


class _Zone(NamedTuple):
    """Where the middle of a hand lies in a touch, from the part's joints."""

    joint: str
    low: float
    high: float
    beyond: float
    """How far outside the joint."""
    ahead: float
    """How far in front of it, which a camera that is off to one side sees as a step across."""
    elbows_in: float
    """Elbows that are this far inside their shoulders belong to arms that cross."""


_ZONES = {
    "ears": _Zone("ear", -0.075, 0.06, 0.09, 0.0, 0.02),
    "shoulders": _Zone("shoulder", -0.07, 0.075, 0.07, 0.03, 0.02),
    "hips": _Zone("hip", -0.04, 0.11, 0.14, 0.08, 0.02),
    "knees": _Zone("knee", -0.07, 0.11, 0.07, 0.05, 0.05),
}
PARTS = tuple(_ZONES)

_OUT = np.array([1, -1])
_CLEAR = 0.03
"""A margin that leaves no doubt."""
_MIDLINE = 0.012
_CLASPED = 0.07
_HIDDEN = 0.35
_THICKNESS = 0.12
"""How far in front of a joint, or behind it, a hand can be while it lies on the body."""
_LONGEST_FOREARM = 0.23
"""To the middle of the hand."""
_UPRIGHT = 0.8
"""As a share of the trunk's usual height."""
_HANGING = 0.9
"""An arm that reaches down this share of its length is at ease."""
_STILL_A_SECOND, _SLOWED = 0.15, 0.45
"""A hand has stopped if it is this slow, or is down to this share of its speed in the second around."""
_FACING_S = 12.0
_BREAK_S = 0.25
_BRIEFEST_S = 0.09
_FAINTEST_S = 0.12
"""A halt that is clear of the zone's edge must last this long, and one nearer the edge longer."""


@dataclass(frozen=True)
class Touch:
    start_s: float
    end_s: float
    part: str
    hands: frozenset[int]
    """0 is the left, 1 the right."""
    crossed: bool
    on_the_part: float
    on_that_side: float
    """Both are margins: 0 on the edge of another verdict, and 1 well clear of it."""
    visibility: float

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    def meets(self, other: "Touch", within_s: float = 0.0) -> bool:
        return self.start_s < other.end_s + within_s and other.start_s < self.end_s + within_s


def touches_of(figure: Figure) -> list[Touch]:
    """In order. Two hands that do the same thing at once make one touch."""
    # A hand that hangs hidden behind the body is guessed to be near its hip.
    found = [
        at for at in _Arms(figure).touches() if at.visibility > _HIDDEN or at.crossed or at.part != "hips"
    ]
    joined: list[Touch] = []
    for touch in sorted(found, key=lambda at: at.start_s):
        same = [
            n
            for n, at in enumerate(joined[-4:], max(len(joined) - 4, 0))
            if (at.part, at.crossed) == (touch.part, touch.crossed) and at.meets(touch, _BREAK_S)
        ]
        if same:
            joined[same[-1]] = _joined(joined[same[-1]], touch)
        else:
            joined.append(touch)
    return [at for at in joined if at.duration_s * at.on_the_part > _FAINTEST_S]


class _Arms:
    """In space where a sensor measured it, and otherwise in the picture's plane."""

    def __init__(self, figure: Figure) -> None:
        self._figure, self._measured = figure, figure.pose.depth == "measured"
        self._points = figure.in_space if self._measured else figure.points
        shoulders, elbows = self._points("shoulder"), self._points("elbow")
        hands = np.mean([self._points(part) for part in ("wrist", "index", "pinky")], axis=0)
        self._hands = hands = hands if self._measured else _on_their_elbows(hands, elbows)
        arm = np.percentile(lengths(elbows - shoulders) + lengths(hands - elbows), 75)
        self._lift = _HANGING * arm - (shoulders - hands)[..., 1]
        self._upright = figure.trunk_height > _UPRIGHT * np.percentile(figure.trunk_height, 90)

        across = (figure.in_space("shoulder")[:, 0] - figure.in_space("shoulder")[:, 1]) * (1, 0, 1)
        if not self._measured:  # The network takes an arm across the body for a twist of the trunk.
            across = np.column_stack([running_median(figure.time_s, axis, _FACING_S) for axis in across.T])
        leftward = across / (lengths(across)[:, None] + 1e-9)
        self._forward = np.cross(leftward, (0, 1, 0))[:, None, : hands.shape[2]]
        self._out = np.outer(_OUT * np.sign(np.median(leftward[:, 0])), (1, 0, 0))[:, : hands.shape[2]]
        upper_arms = figure.in_space("elbow") - figure.in_space("shoulder")
        self._elbows_in = ((upper_arms[:, 1] - upper_arms[:, 0]) * leftward).sum(axis=1) / 2

    def touches(self) -> Iterator[Touch]:
        figure = self._figure
        places = {part: self._place(part) for part in PARTS}
        best = np.max([margin for margin, _ in places.values()], axis=0)
        inside = within(figure.pose.image_xy[:, pair("wrist")], figure.pose.image_size)
        for part, (margin, outward) in places.items():
            for side in (0, 1):
                on_it = (margin == best)[:, side] & (margin[:, side] > 0) & inside[:, side]
                if not on_it.any():
                    continue
                on_it &= self._still(part, side)
                for run in runs(bridged(figure.time_s, on_it, _BREAK_S)):
                    if figure.seconds(run) > _BRIEFEST_S:
                        frames = run.start + np.flatnonzero(on_it[run])
                        yield self._touch(part, side, frames, margin[frames, side], outward[frames, side])

    def _touch(self, part: str, side: int, frames: Ints, margin: Floats, outward: Floats) -> Touch:
        figure = self._figure
        # The network has seen few crossed arms, and now and then uncrosses the hands, but not the elbows.
        by_hand = -float(np.sort(outward)[len(outward) // 3])
        by_elbows = -1 if self._measured else float(self._elbows_in[frames].mean()) - _ZONES[part].elbows_in
        return Touch(
            start_s=float(figure.time_s[frames[0]]),
            end_s=float(figure.ends_s[frames[-1]]),
            part=part,
            hands=frozenset([side]),
            crossed=max(by_hand, by_elbows) > 0,
            on_the_part=float(margin.mean()) / _CLEAR,
            on_that_side=(by_hand if by_hand > 0 else min(-by_hand, max(-by_elbows, 0))) / _CLEAR,
            visibility=float(figure.confidence("wrist")[frames, side].mean()),
        )

    def _still(self, part: str, side: int) -> Mask:
        """[T] Against the part, which may itself be moving."""
        time_s = self._figure.time_s
        offsets = self._hands[:, side] - self._points(_ZONES[part].joint).mean(axis=1)
        speed = np.hypot(velocity(time_s, offsets[:, 0]), velocity(time_s, offsets[:, 1]))
        return np.asarray(speed < np.maximum(_STILL_A_SECOND, _SLOWED * averaged(time_s, speed, 1.0)))

    def _place(self, part: str) -> tuple[Floats, Floats]:
        """[T, 2] each: how far each hand is inside the part's zone, and from the midline to its own side."""
        zone, hands = _ZONES[part], self._hands
        joints = self._points(zone.joint) + zone.ahead * self._forward
        # A raised knee tilts the line between the two. Joints that are seen end on give it no direction.
        sideways = joints - joints[:, ::-1] + _CLEAR * self._out
        from_middle = hands - joints.mean(axis=1, keepdims=True)
        outward = (from_middle * sideways).sum(axis=2) / (lengths(sideways) + 1e-9)
        offsets = hands - np.where(outward[..., None] > 0, joints, joints[:, ::-1])
        beyond = np.abs(from_middle[..., 0]) - np.abs(joints[:, :1, 0] - joints[:, 1:, 0]) / 2
        margins = [offsets[..., 1] - zone.low, zone.high - offsets[..., 1], zone.beyond - beyond]
        if self._measured:
            margins.append(_THICKNESS - np.abs(offsets[..., 2]))
        if part != "knees":
            margins.append(np.where(self._upright, 1.0, -1.0)[:, None])
        if part in ("shoulders", "hips"):  # Hands that are folded in front of the body touch neither side.
            margins.append(2 * (np.abs(outward) - _MIDLINE))
        if part == "shoulders":
            margins.append(lengths(hands - hands[:, ::-1]) - _CLASPED)
        if part == "hips":
            margins.append(np.maximum(self._lift, -outward - 2 * _MIDLINE))
        return reduce(np.minimum, margins), outward


def _on_their_elbows(hands: Floats, elbows: Floats) -> Floats:
    """The network may swap the hands of arms that cross, which stretches a forearm beyond its length."""
    given, swapped = lengths(hands - elbows), lengths(hands[:, ::-1] - elbows)
    stretch = [np.maximum(lengths - _LONGEST_FOREARM, 0).sum(axis=1) for lengths in (given, swapped)]
    return np.where((stretch[0] > stretch[1] + _CLEAR)[:, None, None], hands[:, ::-1], hands)


def _joined(first: Touch, second: Touch) -> Touch:
    clearer = max(
        first, second, key=lambda at: min(at.on_the_part, at.on_that_side, at.duration_s / _BREAK_S)
    )
    return replace(
        clearer, start_s=first.start_s, end_s=max(first.end_s, second.end_s), hands=first.hands | second.hands
    )
