"""Standing with the arms out: to the sides or in front, drifting, trembling, and giving up."""

import numpy as np

from kinescore_ml.pose.skeleton import SIDES
from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.child import Child
from kinescore_ml.simulation.motion import Motion
from kinescore_ml.simulation.timeline import wander
from kinescore_ml.tasks import Observation, Task

_ARRIVED = 0.62
"""The share of a raise's time after which the arms look out rather than on their way."""


def perform(task: Task, child: Child, rng: np.random.Generator) -> Act:
    motion, now_s, truth = Motion(child), rng.uniform(1, 2), []
    asked_s = getattr(task.form, "hold_s")  # noqa: B009  # The scorer's own setting.
    arms = [
        hand.swing_deg if forward else hand.spread_deg
        for forward in [rng.random() < 0.35]
        for hand in motion.hands.values()
    ]
    for arm in arms:
        arm.add(wander(rng, 0.4, 0.8 + 2 * child.sloppiness))
    motion.lean_deg.add(wander(rng, 0.3, 0.5 + 2 * child.fidgeting))

    lasts = rng.random() > 0.15 + 1.5 * child.error_rate
    for hold_s in (
        [asked_s + rng.uniform(0.5, 1.5)] if lasts else rng.uniform(1.5, 0.9 * asked_s, rng.integers(1, 3))
    ):
        up_s, down_s = rng.uniform(0.5, 0.9, 2) / child.speed
        start_s = now_s + _ARRIVED * up_s
        end_s = start_s + hold_s
        lowering_s = end_s - (1 - _ARRIVED) * down_s
        level_deg, drift_deg = rng.uniform(76, 90), rng.uniform(-10, 3)
        dropped = arms if lasts or rng.random() < 0.6 else [arms[rng.integers(len(SIDES))]]
        for arm in arms:
            own_deg = level_deg + rng.normal(0, 2)
            arm.to(own_deg, now_s, up_s)
            arm.to(own_deg + drift_deg, now_s + up_s, lowering_s - now_s - up_s)
            arm.to(0, lowering_s + (0 if arm in dropped else 0.8), down_s)
        truth.append(Observation(start_s, end_s, None, "hold"))
        now_s = lowering_s + down_s + rng.uniform(1, 1.8)
    return Act(
        motion, now_s, truth=truth, measures={"hold_s": min(max(at.duration_s for at in truth), asked_s)}
    )
