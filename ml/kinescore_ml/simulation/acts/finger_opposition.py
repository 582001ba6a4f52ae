"""Finger opposition. Children skip a finger, touch one twice, or turn back. Neighbours bend along."""

from typing import TYPE_CHECKING

import numpy as np

from kinescore_ml.pose.sequence import FINGERS
from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.acts.finger_tap import hold_up
from kinescore_ml.simulation.acts.repeating import Attempt
from kinescore_ml.simulation.child import Child
from kinescore_ml.simulation.motion import Motion

if TYPE_CHECKING:
    from kinescore_ml.tasks.scorers.finger_opposition import FingerOpposition


def perform(task: "FingerOpposition", child: Child, rng: np.random.Generator) -> Act:
    attempt, motion = Attempt.drawn(task.form, child, rng, 2.2), Motion(child)
    slip, order = 0.12 * child.error_rate, task.form.fingers
    steps = rng.choice([1, 2, 0, -1], len(attempt.cycles), p=[1 - 3 * slip, slip, slip, slip])
    touched = [order[place % len(order)] for place in np.cumsum(steps) - steps[:1]]
    overlap, along = rng.uniform(0, 0.25), rng.uniform(0.03, 0.2)
    for side in hold_up(motion, attempt, rng, inward=rng.uniform(0, 0.5)):
        hand = motion.hands[side]
        hand.curl.set(rng.uniform(0.05, 0.25))
        for cycle, finger in zip(attempt.cycles, touched, strict=True):
            goal = np.eye(4)[FINGERS.index(finger) - 1] * (1 if cycle.side == side else attempt.echo)
            move_s = (0.5 + overlap / 2) * (cycle.contact_s - cycle.start_s)
            hand.opposition.to((0, 0, 0, 0), cycle.start_s, move_s, min(cycle.size, 1))
            hand.opposition.to(goal, cycle.contact_s - move_s, move_s)
            beside = np.convolve(goal, (1, 0, 1), "same")
            hand.curl.bump((0, *(along * beside)), cycle.contact_s - move_s, 2.2 * move_s)
        hand.opposition.to((0, 0, 0, 0), attempt.cycles[-1].contact_s + 0.15 if attempt.cycles else 0, 0.3)
    truth = attempt.truth(touched)
    return Act(motion, attempt.duration_s, truth=truth, measures=attempt.measures(), fingers=True)
