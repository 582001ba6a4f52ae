"""Finger tap, with the other fingers spread, curled, or flapping along."""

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
    attempt, motion = Attempt.drawn(task.form, child, rng, 3.4), Motion(child)
    opening, along = rng.uniform(0.45, 1), rng.uniform(0, 0.3) * child.sloppiness
    others = rng.uniform(0.05, 0.35) if rng.random() < 0.65 else rng.uniform(0.75, 0.95)
    for side in hold_up(motion, attempt, rng, inward=rng.uniform(0.2, 1.2)):
        hand = motion.hands[side]
        hand.curl.set((rng.uniform(0, 0.3), rng.uniform(0, 0.2), others, others, others))
        hand.opposition.set((1, 0, 0, 0))
        hand.opposition.add(scaled(attempt.lifts(side), np.array([-opening, 0, 0, 0])))
        hand.curl.add(scaled(attempt.lifts(side), -along * np.array([0, 0, 1, 0.7, 0.5])))
    truth = attempt.truth(["tap"] * len(attempt.cycles))
    return Act(motion, attempt.duration_s, truth=truth, measures=attempt.measures(), fingers=True)


def hold_up(motion: Motion, attempt: Attempt, rng: np.random.Generator, inward: float) -> list[str]:
    """Raises the named hand, and the other if it is used or by chance. `inward` turns the palms."""
    child, used = motion.child, {attempt.form.side, *(at.side for at in attempt.cycles)}
    if rng.random() < 0.5:
        motion.sit()
    sides = list(motion.hands) if rng.random() < 0.3 else sorted(used)
    for side in sides:
        hand = motion.hands[side]
        offset_m = rng.uniform((0, -0.06, -0.02), (0.04, 0.04, 0.05)) * (hand.out, 1, 1) * child.height_m
        hand.to("raised", offset_m=offset_m, palm=(-hand.out * inward, 0, 1))
        hand.offset_m.add(wander(rng, 0.3, np.full(3, 0.012 * child.fidgeting * child.height_m)))
        hand.roll_deg.add(wander(rng, 0.3, 8 * child.sloppiness))
    return sides
