"""Touching the nose and a knob in turn: smoothly or in jerks, on the mark or off it, sitting or standing."""

from typing import TYPE_CHECKING

import numpy as np

from kinescore_ml.simulation.act import Act, Focus
from kinescore_ml.simulation.child import Child
from kinescore_ml.simulation.motion import OTHER, OUT, Motion
from kinescore_ml.simulation.rig import posed
from kinescore_ml.simulation.timeline import Channel, wander
from kinescore_ml.tasks import Observation
from kinescore_ml.types import Floats

if TYPE_CHECKING:
    from kinescore_ml.tasks.scorers.finger_nose import FingerNose

_MISSES = ((0.05, -0.012, -0.022), (0.01, -0.058, -0.014), (0.012, 0.058, -0.016), (0.055, -0.045, 0.03))
"""From the nose, in heights, for the left hand: the cheek, the chin, the forehead, and short of the face."""


def perform(task: "FingerNose", child: Child, rng: np.random.Generator) -> Act:
    motion = Motion(child)
    if rng.random() < 0.5:
        motion.sit()
    side = OTHER[task.form.side] if rng.random() < 0.3 * child.error_rate else task.form.side
    hand, home = motion.hands[side], "rest" if motion.seat_m is None else "thigh"
    shoulder_m = posed(motion, np.zeros(1))[f"{side}_shoulder"][0]
    target_m = shoulder_m + _towards_target(rng, side) * motion.body.arm_m * rng.uniform(0.95, 1.12)
    motion.target_m = Channel(target_m)
    focus = _from_the_waist(shoulder_m, target_m, child) if rng.random() < 0.6 else None
    if rng.random() < 0.12 * child.error_rate:
        nothing = [Observation(0, 8, None, "none")]
        return Act(motion, 8, truth=nothing, measures={"count": 0}, fingers=True, focus=focus)

    reach_s, dwell_s = rng.uniform(0.45, 0.95) / child.speed, rng.uniform(0.03, 0.4)
    elbow = (hand.out * rng.uniform(0.3, 1.4), -1, 0.1)
    now_s = rng.uniform(0.7, 1.5)
    hand.pointing.to(1, now_s, 0.5)
    hand.offset_m.add(wander(rng, 4, np.full(3, 0.0015 * child.sloppiness * child.height_m)))
    motion.head_deg.to((0, hand.out * rng.uniform(0, 20), 0), now_s, 0.8)

    def reach(place: str, start_s: float, offset_m: Floats) -> float:
        duration_s = reach_s * rng.lognormal(0, 0.06 + 0.12 * child.sloppiness)
        if rng.random() < 0.5 * child.sloppiness:  # It falls short, and a second movement makes up for that.
            share = rng.uniform(0.65, 0.9)
            hand.to(place, start_s, 0.8 * duration_s, share, offset_m=offset_m, elbow=elbow, arc=0.1)
            start_s, duration_s = start_s + rng.uniform(0.6, 0.9) * duration_s, 0.6 * duration_s
        return hand.to(place, start_s, duration_s, offset_m=offset_m, elbow=elbow, arc=0.1)

    def to_target(start_s: float) -> float:
        arrived_s = reach("target", start_s, rng.normal(0, 0.012 * child.sloppiness * child.height_m, 3))
        return arrived_s + dwell_s * rng.lognormal(0, 0.3) + rng.uniform(0.5, 1.5) * (rng.random() < 0.04)

    if rng.random() < 0.6:
        now_s = to_target(now_s)
    truth, touches = [], int(rng.integers(5, 12))
    for number in range(touches):
        missed = rng.random() < 0.6 * child.error_rate
        offset = rng.normal(0, 0.005 * child.sloppiness, 3).clip(-0.008, 0.008) * (1, 1, 0.3)
        offset += np.multiply(_MISSES[rng.integers(len(_MISSES))], rng.uniform(1, 1.2)) * missed
        arrived_s = reach("nose", now_s, offset * (hand.out, 1, 1) * child.height_m)
        now_s = arrived_s + dwell_s * rng.lognormal(0, 0.3)
        observed = "other_side" if side != task.form.side else "missed" if missed else "valid"
        truth.append(Observation(arrived_s - reach_s / 2, now_s + reach_s / 2, None, observed))
        if number < touches - 1 or rng.random() < 0.5:
            now_s = to_target(now_s)
    hand.pointing.to(0, now_s + 0.3, 0.5)
    end_s = hand.to(home, now_s, 0.9 / child.speed, arc=0.4) + rng.uniform(0.3, 1)
    measures = {"count": touches * (side == task.form.side)}
    return Act(motion, end_s, truth=truth, measures=measures, fingers=True, focus=focus)


def _towards_target(rng: np.random.Generator, side: str) -> Floats:
    """From straight ahead to nearly sideways, and from the level of the chest to that of the eyes."""
    outward, upward = np.radians([rng.uniform(0, 80), rng.uniform(-15, 15)])
    return np.array(
        [OUT[side] * np.sin(outward) * np.cos(upward), np.sin(upward), np.cos(outward) * np.cos(upward)]
    )


def _from_the_waist(shoulder_m: Floats, target_m: Floats, child: Child) -> Focus:
    centre_m = (shoulder_m + (target_m - shoulder_m) / 4) * (1, 0, 1) + (0, shoulder_m[1], 0)
    return Focus(centre_m, 0.62 * child.height_m)
