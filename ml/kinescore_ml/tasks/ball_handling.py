"""What the hands and the ball do, before it is called a pass or a raise. Lengths are in body heights."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.signals import bridged, filled_in, runs, turning_points
from kinescore_ml.tasks.swells import Swell, averaged, swells
from kinescore_ml.types import Floats, Mask

_SMOOTH_S = 0.11
_STIR = 0.028
"""The least movement that is looked at."""
_IN_HAND = 0.12
_CLEARLY_NEARER = 0.06
_SETTLED_S = 0.08
_FLIGHT_S = 0.7
_FOLLOWS_S = 0.3
_FALLEN = 0.14


class Handover(NamedTuple):
    left_s: float
    """When the ball was last seen in one hand."""
    arrived_s: float
    """When it was first seen in the other."""


@dataclass
class Bout:
    """Things that happened together, and so make one movement at most."""

    lifts: dict[int, Swell] = field(default_factory=dict)
    """By hand: 0 is the left."""
    ball_lift: Swell | None = None
    closing: Swell | None = None
    """Of the gap between the hands, from side to side."""
    handover: Handover | None = None

    @property
    def lift(self) -> Swell | None:
        return max(self.lifts.values(), default=self.ball_lift)

    @property
    def span_s(self) -> tuple[float, float]:
        """From halfway out to halfway back."""
        spans_s = [swell.halfway_s for swell in (self.lift, self.closing) if swell]
        starts_s, ends_s = zip(*(spans_s or [self.handover or ()]), strict=True)
        return min(starts_s), max(ends_s)


class Handling:
    def __init__(self, figure: Figure) -> None:
        self.figure, self.time_s = figure, figure.time_s
        shoulders, hips = figure.points("shoulder"), figure.points("hip")
        trunk = (shoulders + hips).mean(axis=1, keepdims=True) / 2
        palms = (figure.points("wrist") + figure.points("index")) / 2
        self.hands = averaged(self.time_s, palms - trunk, _SMOOTH_S)
        """[T, 2, 2] From the middle of the trunk."""
        leftwards = np.sign(np.median(shoulders[:, 0, 0] - shoulders[:, 1, 0]))
        self.outwards = self.hands[..., 0] * leftwards * [1, -1]
        """[T, 2] How far each hand is to its own side."""
        self.gap = self.outwards.sum(axis=1)
        self.ball = np.full((len(self.time_s), 2), np.nan)
        # A measured pose is looked at from a new place, in whose picture the ball's points mean nothing.
        if figure.pose.ball_xy is not None and figure.pose.depth != "measured":
            self.ball = (figure.placed(figure.pose.ball_xy[:, None]) - trunk)[:, 0]
        if not self.handovers:  # It may be a watch or a glove, and it adds little to the hands if it isn't.
            self.ball = np.full_like(self.ball, np.nan)
            del self.leftness_s

    @cached_property
    def ball_seen(self) -> Mask:
        return np.asarray(np.isfinite(self.ball).all(axis=1))

    @cached_property
    def stooping(self) -> Mask:
        """[T] With a hand down at the knees or beyond, as when the ball is fetched from the floor."""
        knees, hips = (self.figure.points(part)[..., 1].mean(axis=1) for part in ("knee", "hip"))
        lowest = self.figure.points("wrist")[..., 1].min(axis=1)
        low = (lowest < knees + 0.25 * np.median(hips - knees)) & self.figure.seen
        return bridged(self.time_s, low, 1.0)

    @cached_property
    def leftness_s(self) -> Floats:
        """[T] For how much longer the ball has been seen in the left hand than in the right, so far."""
        left, right = np.linalg.norm(self.hands - self.ball[:, None], axis=2).T
        nearer = ((right - left) / _CLEARLY_NEARER).clip(-1, 1)
        clear = (np.minimum(left, right) < _IN_HAND) & (np.abs(nearer) > 0.3)
        return np.cumsum(np.where(clear, nearer, 0) * np.minimum(self.figure.ends_s - self.time_s, 0.2))

    @cached_property
    def handovers(self) -> list[Handover]:
        """The ball changes hands where that sum turns; a glimpse near the other hand is too short to turn it."""
        counted = np.flatnonzero(np.diff(self.leftness_s, prepend=0))
        turns = turning_points(np.append(0, self.leftness_s[counted]), _SETTLED_S)[1:-1]
        return [Handover(*self.time_s[counted[turn - 1 : turn + 1]].tolist()) for turn in turns]

    @cached_property
    def drops_s(self) -> list[float]:
        """When the ball was seen to fall past both hands."""
        fallen = self.ball[:, 1] < self.hands[..., 1].min(axis=1) - _FALLEN
        return [float(self.time_s[run.start]) for run in runs(bridged(self.time_s, fallen, 1.0))]

    def meetings(self) -> list[Swell]:
        """Where the hands come clearly closer, to within a shoulder's width of each other."""
        return [at for at in swells(self.time_s, -self.gap, 1.5 * _STIR) if self.gap[at.top] < 0.2]

    def bouts(self) -> list[Bout]:
        """In order of time."""
        bouts: list[Bout] = []
        lifts = [(lift, hand) for hand in (0, 1) for lift in self._swells(self.hands[:, hand, 1])]
        for lift, hand in sorted(lifts, reverse=True):
            _joined(bouts, lift.halfway_s).lifts.setdefault(hand, lift)
        for closing in sorted(self._swells(-self.gap), reverse=True):
            bout = _leading_to(bouts, float(self.time_s[closing.top]), [at for at in bouts if at.closing])
            bout = bout or _joined(bouts, closing.halfway_s)
            bout.closing = bout.closing or closing
        for handover in self.handovers:
            self._place(handover, bouts)
        for lift in sorted(self._swells(filled_in(self.time_s, self.ball[:, 1])), reverse=True):
            if self.ball_seen[self.figure.frames(*lift.halfway_s)].sum() > 1:
                bout = _joined(bouts, lift.halfway_s)
                bout.ball_lift = bout.ball_lift or lift
        return sorted(bouts, key=lambda bout: bout.span_s)

    def _swells(self, values: Floats) -> list[Swell]:
        return swells(self.time_s, values, _STIR)

    def _place(self, handover: Handover, bouts: list[Bout]) -> None:
        if handover.arrived_s - handover.left_s < _FLIGHT_S:
            bout = _leading_to(bouts, sum(handover) / 2, [at for at in bouts if at.handover])
            if bout:
                bout.handover = handover
                return
        elif any(bout.span_s[0] < handover.arrived_s and bout.span_s[1] > handover.left_s for bout in bouts):
            return  # It was hidden meanwhile, so the hands must say when it crossed.
        bouts.append(Bout(handover=handover))


def _joined(bouts: list[Bout], span_s: tuple[float, float]) -> Bout:
    """The bout that shares most of this time, or most of its own. A new one is added if there is none."""
    for bout in bouts:
        start_s, end_s = bout.span_s
        shared_s = min(end_s, span_s[1]) - max(start_s, span_s[0])
        if shared_s > 0.5 * min(end_s - start_s, span_s[1] - span_s[0]):
            return bout
    bouts.append(Bout())
    return bouts[-1]


def _leading_to(bouts: list[Bout], moment_s: float, taken: list[Bout]) -> Bout | None:
    """The largest bout that is under way at this moment or, failing that, has only just ended."""
    for slack_s in (0.05, _FOLLOWS_S):
        for bout in bouts:
            start_s, end_s = bout.span_s
            if start_s - slack_s / 3 < moment_s < end_s + slack_s and bout not in taken:
                return bout
    return None
