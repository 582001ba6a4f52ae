"""Gathers what the hands and the ball did at one time, since that makes one move at most."""

from collections import defaultdict
from dataclasses import dataclass, field

from kinescore_ml.tasks.movements.ball_handling import FLIGHT_S, Handling, Handover
from kinescore_ml.tasks.swells import Swell

_FOLLOWS_S = 0.3
_SLOT_S = 4.0
"""No swell is longer, so only bouts in neighbouring slots of time can overlap."""


@dataclass
class Bout:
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
        moments_s = [at_s for swell in (self.lift, self.closing) if swell for at_s in swell.halfway_s]
        moments_s = moments_s or list(self.handover or ())
        return min(moments_s), max(moments_s)


def bouts_of(handling: Handling) -> list[Bout]:
    """In order of time. The largest parts are placed first, so that small ones join them."""
    bouts = _Bouts()
    lifts = [(lift, hand) for hand in (0, 1) for lift in handling.lifts(hand)]
    for lift, hand in sorted(lifts, reverse=True):
        bouts.sharing(lift).lifts.setdefault(hand, lift)
    for closing in sorted(handling.closings(), reverse=True):
        free = (bout for bout in bouts.leading_to(handling.time_s[closing.top]) if not bout.closing)
        bout = next(free, None) or bouts.sharing(closing)
        bout.closing = bout.closing or closing
    for handover in handling.handovers:
        left_s, arrived_s = handover
        if arrived_s - left_s < FLIGHT_S:
            free = (bout for bout in bouts.leading_to((left_s + arrived_s) / 2) if not bout.handover)
            (next(free, None) or bouts.begun(left_s)).handover = handover
        # Where the ball was hidden for longer, the hands must say when it crossed, if they can.
        elif not any(bout.span_s[0] < arrived_s and bout.span_s[1] > left_s for bout in bouts.all):
            bouts.begun(left_s).handover = handover
    for lift in sorted(handling.ball_lifts(), reverse=True):
        bout = bouts.sharing(lift)
        bout.ball_lift = bout.ball_lift or lift
    return sorted(bouts.all, key=lambda bout: bout.span_s)


class _Bouts:
    def __init__(self) -> None:
        self.all: list[Bout] = []
        self._near: dict[float, list[Bout]] = defaultdict(list)

    def begun(self, at_s: float) -> Bout:
        self.all.append(bout := Bout())
        for step in (-1, 0, 1):
            self._near[at_s // _SLOT_S + step].append(bout)
        return bout

    def sharing(self, swell: Swell) -> Bout:
        """The first bout that shares most of the swell's time, or most of its own; or else a new one."""
        from_s, to_s = swell.halfway_s
        for bout in self._near[from_s // _SLOT_S]:
            start_s, end_s = bout.span_s
            if min(end_s, to_s) - max(start_s, from_s) > 0.5 * min(end_s - start_s, to_s - from_s):
                return bout
        return self.begun(from_s)

    def leading_to(self, moment_s: float) -> list[Bout]:
        """The bouts that are under way at this moment, and then those that have only just ended."""
        spans_s = [(bout, *bout.span_s) for bout in self._near[moment_s // _SLOT_S]]
        return [
            bout
            for slack_s in (0.05, _FOLLOWS_S)
            for bout, start_s, end_s in spans_s
            if start_s - slack_s / 3 < moment_s < end_s + slack_s
        ]
