"""Foot tap, seated or standing. Young children bring the whole leg into it, and the foot wanders."""

from typing import TYPE_CHECKING

import numpy as np

from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.acts.repeating import Attempt, scaled
from kinescore_ml.simulation.child import Child
from kinescore_ml.simulation.motion import Motion
from kinescore_ml.simulation.timeline import wander

if TYPE_CHECKING:
    from kinescore_ml.tasks.scorers.rapid import Rapid


def perform(task: "Rapid", child: Child, rng: np.random.Generator) -> Act:
    attempt = Attempt.drawn(task.form, child, rng, 3.2)
    motion = ready_to_tap(child, task.form.side, rng)
    toes_deg, leg_m = rng.uniform(12, 30), rng.uniform(0, 0.02) * child.sloppiness * child.height_m
    for side, foot in motion.feet.items():
        foot.pitch_deg.add(scaled(attempt.lifts(side), toes_deg))
        foot.place_m.add(scaled(attempt.lifts(side), np.array([0, leg_m, 0])))
    truth = attempt.truth(["tap"] * len(attempt.cycles))
    return Act(motion, attempt.duration_s, truth=truth, measures=attempt.measures())


def ready_to_tap(child: Child, side: str, rng: np.random.Generator) -> Motion:
    motion = Motion(child)
    if seated := rng.random() < 0.7:
        motion.sit()
    elif rng.random() < 0.4:
        for hand in motion.hands.values():
            hand.to("hip")
    foot = motion.feet[side]
    out, forward = rng.uniform(0, 0.03), rng.uniform(*((-0.02, 0.05) if seated else (0.02, 0.09)))
    foot.place_m.set(foot.home_m + child.height_m * np.array([foot.out * out, 0, forward]))
    foot.yaw_deg.set(foot.out * rng.uniform(0, 20))
    foot.yaw_deg.add(wander(rng, 0.2, 4 * child.sloppiness))
    return motion
