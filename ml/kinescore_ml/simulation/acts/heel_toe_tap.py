"""Heel-toe tap: the heel lifts and lands, and then the toes. Children lapse into tapping the toes alone."""

from typing import TYPE_CHECKING

import numpy as np

from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.acts.foot_tap import ready_to_tap
from kinescore_ml.simulation.acts.repeating import Attempt, arch, scaled
from kinescore_ml.simulation.child import Child

if TYPE_CHECKING:
    from kinescore_ml.tasks.scorers.rapid import Rapid


def perform(task: "Rapid", child: Child, rng: np.random.Generator) -> Act:
    attempt = Attempt.drawn(task.form, child, rng, 1.9)
    motion = ready_to_tap(child, task.form.side, rng)
    heel_deg, toes_deg, turn = rng.uniform(14, 32), rng.uniform(12, 28), rng.uniform(0.4, 0.6)
    rocked = rng.random(len(attempt.cycles)) > 0.3 * child.error_rate
    for side, foot in motion.feet.items():
        heel = attempt.lifts(side, lambda done: arch(done / turn), rocked.astype(float))
        foot.pitch_deg.add(scaled(heel, -heel_deg))
        foot.pitch_deg.add(
            scaled(attempt.lifts(side, lambda done: arch((done - turn) / (1 - turn))), toes_deg)
        )
    truth = attempt.truth(["rock" if whole else "toes_only" for whole in rocked])
    return Act(motion, attempt.duration_s, truth=truth, measures=attempt.measures(rocked.tolist()))
