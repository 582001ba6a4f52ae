"""Walking on tiptoe, high or low, with heels that land flat or sink when the child tires."""

import numpy as np

from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.acts.walker import Walker, steps_taken
from kinescore_ml.simulation.child import Child
from kinescore_ml.tasks import Task


def perform(task: Task, child: Child, rng: np.random.Generator) -> Act:
    height_m = child.height_m
    walker = Walker(child, rng, toes_out_deg=rng.uniform(-3, 14))
    walker.carry_arms(str(rng.choice(["swinging", "out", "rest", "hip"], p=[0.3, 0.3, 0.3, 0.1])))
    walker.motion.bend_deg.set(rng.uniform(0, 10))
    usual_s = rng.uniform(0.45, 0.75) if rng.random() < 0.7 else rng.uniform(0.75, 1.3)
    length_m, out_m = rng.uniform(0.15, 0.33) * height_m, rng.uniform(0.025, 0.06) * height_m
    raised_deg, lift_m = rng.uniform(18, 48), rng.uniform(0.015, 0.045) * height_m
    walks_as_ever = rng.random() < 0.25 * child.error_rate
    for foot in walker.motion.feet.values():
        foot.pitch_deg.to(-raised_deg * (not walks_as_ever), walker.now_s - 0.6, 0.5)

    count, down = steps_taken(task.form.items or 8, child, rng), False
    for _ in range(count):
        # One flat step makes the next likelier.
        down = walks_as_ever or rng.random() < (0.45 if down else 0.05 + child.error_rate)
        up_deg = -max(raised_deg + rng.normal(0, 2 + 4 * child.sloppiness), 17)
        landing_deg = rng.choice([up_deg / 2, 0, 12]) if down else up_deg - rng.uniform(0, 6)
        step_s = usual_s * rng.lognormal(0, 0.03 + 0.12 * child.sloppiness)
        walker.step(
            max(length_m * rng.normal(1, 0.03 + 0.1 * child.sloppiness), 0.125 * height_m),
            out_m + rng.normal(0, 0.015 * child.sloppiness * height_m),
            step_s,
            min(0.78 * step_s, 0.75),
            lift_m=lift_m,
            pitch_deg=(-raised_deg - 8, landing_deg, 0 if down else up_deg),
            observed="invalid" if down else "valid",
        )
    if count and rng.random() < 0.6:
        walker.close(usual_s)
    for foot in walker.motion.feet.values():
        foot.pitch_deg.to(0, walker.now_s + max(usual_s, 0.6), 0.4)
    walker.now_s += 0.5
    return walker.act({"steps": count, "total": sum(at.observed == "valid" for at in walker.truth)})
