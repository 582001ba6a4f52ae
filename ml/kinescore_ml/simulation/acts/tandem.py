"""Walking heel to toe along a line, with wobbles, gaps, and steps off the line."""

from typing import TYPE_CHECKING

import numpy as np

from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.acts.walker import Walker, steps_taken
from kinescore_ml.simulation.child import Child
from kinescore_ml.simulation.motion import OTHER, OUT
from kinescore_ml.simulation.timeline import wander

if TYPE_CHECKING:
    from kinescore_ml.tasks.scorers.tandem import Tandem

_PLAINLY = 0.15
"""In foot lengths: how far from the rule's edge a gap must be for a rater to be sure of it."""


def perform(task: "Tandem", child: Child, rng: np.random.Generator) -> Act:
    height_m, foot_m, allowed = child.height_m, child.body.foot_m, task.form.max_gap
    walker = Walker(child, rng, toes_out_deg=rng.uniform(0, 6))
    walker.carry_arms(str(rng.choice(["out", "rest", "hip"], p=[0.5, 0.35, 0.15])))
    motion = walker.motion
    motion.head_deg.set((rng.uniform(0, 35), 0, 0))
    motion.bend_deg.set(rng.uniform(0, 12))
    motion.lean_deg.add(wander(rng, 0.5, 1 + 5 * child.sloppiness))
    walker.stand(OTHER[walker.side], 0, 0)
    if rng.random() < 0.5:
        walker.stand(walker.side, 0, -1.03 * foot_m)
    else:
        walker.stand(walker.side, OUT[walker.side] * rng.uniform(0.07, 0.11) * height_m, 0)
    usual_s, lift_m = rng.uniform(0.7, 1.6) / child.speed, rng.uniform(0.015, 0.05) * height_m
    leaves_gaps = rng.random() < 0.25 * child.error_rate

    count, out_m = steps_taken(task.form.items or 8, child, rng), 0.0
    for _ in range(count):
        wrong = leaves_gaps or rng.random() < 0.05 + child.error_rate
        gap, aside = rng.uniform(0, max(allowed - _PLAINLY, 0)), rng.normal(0, 0.01 + 0.03 * child.sloppiness)
        if wrong and rng.random() < 0.8:
            gap = allowed + _PLAINLY + min(rng.exponential(0.3), 0.9)
        elif wrong:  # The foot goes down beside the line, to keep balance.
            gap, aside = rng.uniform(-0.2, 0.4), allowed + rng.uniform(0.45, 0.9)
        # The child goes on from wherever the last step ended.
        out_m = aside * foot_m - out_m
        step_s = usual_s * rng.lognormal(0, 0.05 + 0.2 * child.sloppiness)
        swing_s = min(rng.uniform(0.55, 0.8) * step_s, 1.2)
        if rng.random() < 0.25 * child.sloppiness:  # A wobble, with the foot held out to the side.
            step_s, swing_s, out = step_s + 0.6, swing_s + 0.6, OUT[walker.side]
            start_s = walker.now_s + step_s - swing_s
            held_m = np.array([out * rng.uniform(0.05, 0.15), 0.03, 0]) * height_m
            motion.feet[walker.side].place_m.bump(held_m, start_s, swing_s)
            motion.lean_deg.bump(-out * rng.uniform(8, 18), start_s, swing_s)
        walker.step(
            (1 + gap) * foot_m,
            out_m,
            step_s,
            swing_s,
            lift_m=lift_m,
            pitch_deg=(-rng.uniform(8, 30), rng.uniform(0, 15), 0),
            observed="invalid" if wrong else "valid",
        )
    if count and rng.random() < 0.5:
        walker.close(usual_s)
    return walker.act({"steps": count, "total": sum(at.observed == "valid" for at in walker.truth)})
