"""Hand pat on the thigh: from the wrist, from the elbow, or from both."""

from typing import TYPE_CHECKING

import numpy as np

from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.acts.repeating import Attempt, scaled
from kinescore_ml.simulation.child import Child
from kinescore_ml.simulation.motion import Motion

if TYPE_CHECKING:
    from kinescore_ml.tasks.scorers.rapid import Rapid


def perform(task: "Rapid", child: Child, rng: np.random.Generator) -> Act:
    attempt, motion = Attempt.drawn(task.form, child, rng, 3.7), Motion(child)
    motion.sit()
    motion.bend_deg.set(rng.uniform(0, 12))
    from_elbow, vigour = rng.random(), rng.uniform(0.5, 1)
    rise_m = vigour * from_elbow * child.height_m * np.array([0, 0.09, rng.uniform(-0.03, 0.01)])
    for side, hand in motion.hands.items():
        hand.curl.set(rng.uniform(0, 0.2))
        hand.offset_m.add(scaled(attempt.lifts(side), rise_m))
        hand.flex_deg.add(scaled(attempt.lifts(side), -55 * vigour * (1 - from_elbow)))
    truth = attempt.truth(["pat"] * len(attempt.cycles))
    return Act(motion, attempt.duration_s, truth=truth, measures=attempt.measures(), fingers=True)
