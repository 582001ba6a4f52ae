"""Walking across the room, and perhaps back: briskly or dawdling, evenly or with a limp."""

import numpy as np

from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.acts.walker import Walker
from kinescore_ml.simulation.child import Child
from kinescore_ml.tasks import Observation, Task


def perform(task: Task, child: Child, rng: np.random.Generator) -> Act:
    height_m = child.height_m
    walker = Walker(child, rng, toes_out_deg=rng.uniform(-5, 15))
    walker.carry_arms(str(rng.choice(["swinging", "rest", "hip"], p=[0.8, 0.15, 0.05])))
    walker.motion.bend_deg.set(rng.uniform(0, 7))
    usual_s = 0.41 * np.sqrt(height_m) * rng.uniform(0.85, 1.4)
    length_m, out_m = rng.uniform(0.25, 0.43) * height_m, rng.uniform(0.025, 0.06) * height_m
    limp = rng.uniform(0.06, 0.16) * (rng.random() < 0.2)
    lift_m, strike_deg = rng.uniform(0.015, 0.04) * height_m, rng.uniform(5, 22)

    times_s = []
    for length in range(1 + (rng.random() < 0.3)):
        if length:
            walker.turn()
            walker.now_s += rng.uniform(0, 0.6)
        count = int(rng.integers(6, 10))
        for n in range(count):
            step_s = usual_s * rng.lognormal(0, 0.02 + 0.07 * child.sloppiness)
            step_s *= 1 + limp * (1 if walker.side == "left" else -1)
            # Setting off and stopping take shorter steps.
            share = rng.uniform(0.65, 0.9) if n in (0, count - 1) else rng.normal(1, 0.06 * child.sloppiness)
            walker.step(
                share * length_m,
                out_m + rng.normal(0, 0.012 * child.sloppiness * height_m),
                step_s,
                0.8 * step_s,
                lift_m=lift_m,
                pitch_deg=(-140 * share * length_m / height_m, strike_deg, 0),
                observed="step",
            )
            times_s += [step_s] * (n > 0)
        walker.close(1.1 * usual_s)

    steps = len(walker.truth)
    walker.truth.append(Observation(walker.truth[0].start_s, walker.now_s, None, "unrated"))
    mean_s = float(np.mean(times_s))
    variability = float(100 * np.std(times_s, ddof=1) / mean_s)
    return walker.act({"steps": steps, "cadence_per_min": 60 / mean_s, "step_time_cv_pct": variability})
