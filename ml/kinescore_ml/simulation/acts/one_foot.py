"""Standing on one foot: several attempts, each ended by a touch-down, a hop or putting the foot down."""

from typing import TYPE_CHECKING

import numpy as np

from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.child import Child
from kinescore_ml.simulation.motion import OTHER, OUT, Motion
from kinescore_ml.simulation.timeline import ease, wander
from kinescore_ml.tasks import Observation
from kinescore_ml.types import Floats

if TYPE_CHECKING:
    from kinescore_ml.tasks.scorers.one_foot import OneFoot

_STYLES = {
    "low": ((0.01, 0.035, -0.03), (0.03, 0.07, 0.06), -10),
    "forward": ((0, 0.08, 0.02), (0.02, 0.2, 0.12), -20),
    "back": ((0, 0.07, -0.2), (0.02, 0.17, -0.12), -55),
    "braced": ((-0.075, 0.07, 0), (-0.065, 0.14, 0.02), -35),
}
"""The least and most that the free foot moves out, up and forward, in heights; and its pitch."""
_CLEAR = 0.13
"""The share of a lift, at either end, in which the foot covers 2 % of its way: it is still on the floor."""
_GRAVITY = 9.81


def perform(task: "OneFoot", child: Child, rng: np.random.Generator) -> Act:
    named, full_s = task.form.side, task.form.hold_s
    motion, truth, now_s = Motion(child), list[Observation](), rng.uniform(1, 2)
    arms = str(rng.choice(["rest", "hip", "sideways"], p=[0.6, 0.15, 0.25]))
    for hand in motion.hands.values():
        hand.to(arms, now_s - 0.8, 0.8, rng.uniform(0.6, 1) if arms == "sideways" else 1)
    style = str(rng.choice(list(_STYLES), p=[0.25, 0.3, 0.33, 0.12]))
    usual_s = full_s * 0.2 / max(child.sloppiness, 0.1) ** 0.9
    side = OTHER[named] if rng.random() < 0.25 * child.error_rate else named

    for _ in range(rng.integers(1, 4)):
        hold_s = min(max(usual_s * rng.lognormal(0, 0.5), 1), full_s + rng.uniform(0.6, 2))
        hops = hold_s < full_s and rng.random() < 0.3
        # What follows a hop is kept shorter, so the longest hold is the same whether that counts or not.
        lengths_s = [hold_s, min(rng.uniform(0.9, 3), 0.8 * hold_s)][: 1 + hops]
        spans, now_s = _attempt(motion, side, style, now_s, lengths_s, rng)
        observed, qualities = "hold" if side == named else "other_foot", {"braced"} & {style}
        truth += [
            Observation(start_s, end_s, None, observed, frozenset(qualities)) for start_s, end_s in spans
        ]
        if hold_s > full_s and side == named:
            break
        # A mere touch of the floor, or a rest. Changing feet takes a rest.
        now_s += rng.uniform(0.05, 0.25) if side == named and rng.random() < 0.45 else rng.uniform(0.7, 1.8)
        side = named

    holds_s = [at.end_s - at.start_s for at in truth if at.observed == "hold"]
    measures = {"hold_s": round(min(max(holds_s, default=0), full_s), 2)}
    return Act(motion, now_s + rng.uniform(0.8, 1.5), truth=truth, measures=measures)


def _attempt(
    motion: Motion, side: str, style: str, start_s: float, holds_s: list[float], rng: np.random.Generator
) -> tuple[list[tuple[float, float]], float]:
    """Holds on one side with a hop between them: when each begins and ends, and when the foot is down."""
    child, free = motion.child, motion.feet[OTHER[side]]
    least, most, pitch_deg = _STYLES[style]
    lift_m = rng.uniform(least, most) * (free.out, 1, 1) * child.height_m
    up_s, down_s = rng.uniform(0.3, 0.5, 2) / np.sqrt(child.speed)
    motion.pelvis_m.to((0.75 * motion.feet[side].home_m[0], 0, 0), start_s - 0.3, 0.6)
    free.place_m.to(free.home_m + lift_m, start_s, up_s)
    free.pitch_deg.to(pitch_deg, start_s + 0.2 * up_s, up_s)
    free.knee_out_deg.to(45 if style == "braced" else 0, start_s, up_s)

    spans = [(start_s + _CLEAR * up_s, start_s + _CLEAR * up_s + holds_s[0])]
    for hold_s in holds_s[1:]:
        landed_s = _hop(motion, spans[-1][1], rng)
        spans.append((landed_s, landed_s + hold_s))
    lowered_s = spans[-1][1] - (1 - _CLEAR) * down_s
    end_s = free.place_m.to(free.home_m, lowered_s, down_s)
    free.pitch_deg.to(0, lowered_s, down_s)
    free.knee_out_deg.to(0, lowered_s, down_s)
    motion.pelvis_m.to((0, 0, 0), lowered_s + 0.15, 0.7)
    _wobble(motion, side, (start_s, end_s), 0 if style == "braced" else lift_m[1], rng)
    return spans, end_s


def _hop(motion: Motion, start_s: float, rng: np.random.Generator) -> float:
    height_m = rng.uniform(0.03, 0.06) * motion.child.height_m
    flight_s, done = float(np.sqrt(8 * height_m / _GRAVITY)), np.linspace(0, 1, 20)
    for foot in motion.feet.values():
        foot.place_m.follow(start_s + flight_s * done, np.outer(4 * done * (1 - done), (0, height_m, 0)))
    for crouch_s in (start_s - 0.25, start_s + flight_s):
        motion.pelvis_m.bump((0, -0.5 * height_m, 0), crouch_s, 0.25)
    return start_s + flight_s


def _wobble(
    motion: Motion, side: str, span_s: tuple[float, float], lift_m: float, rng: np.random.Generator
) -> None:
    """Trunk, arms and the free foot work to keep the balance, the more so as it is about to be lost."""
    child, (start_s, end_s) = motion.child, span_s
    unsteady, tipping = 0.2 + child.sloppiness, wander(rng, 0.6, 1.0)
    roaming = wander(rng, 0.6, lift_m * np.array([0.15, 0.12, 0.2]))

    def up(time_s: Floats) -> Floats:
        return ease(time_s, start_s + 0.1, 0.4) * (1 - ease(time_s, end_s - 0.5, 0.4))

    def tipped(time_s: Floats) -> Floats:
        return np.asarray(unsteady * up(time_s) * (1 + ease(time_s, end_s - 1.5, 1)) * tipping(time_s))

    motion.lean_deg.add(lambda time_s: 3 * OUT[side] * up(time_s) + 3.5 * tipped(time_s))
    motion.pelvis_m.add(lambda time_s: np.outer(tipped(time_s), (-0.008 * child.height_m, 0, 0)))
    motion.feet[OTHER[side]].place_m.add(lambda time_s: up(time_s)[:, None] * roaming(time_s))
    time_s = np.arange(start_s, end_s, 0.02)
    for hand in motion.hands.values():
        if hand.reaches[0].place != "hip":
            hand.spread_deg.follow(time_s, rng.uniform(5, 22) * np.hypot(tipped(time_s), 0.4 * up(time_s)))
