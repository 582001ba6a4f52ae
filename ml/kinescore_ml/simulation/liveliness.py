"""The small movements that nobody is without. They never lift a foot or take a hand off its place."""

import numpy as np

from kinescore_ml.simulation.motion import Motion
from kinescore_ml.simulation.timeline import wander


def enliven(motion: Motion, duration_s: float, rng: np.random.Generator) -> None:
    """Add breathing, sway, and glances and shifts of weight as often as the child fidgets."""
    child = motion.child
    restless = 0.4 + child.fidgeting
    sway_m = child.height_m * (0.004 if motion.seat_m is None else 0.0005)
    breaths_hz = rng.uniform(0.25, 0.42)
    motion.bend_deg.add(lambda time_s: 0.4 * np.sin(2 * np.pi * breaths_hz * time_s))
    motion.pelvis_m.add(wander(rng, 0.25, restless * sway_m * np.array([1, 0, 1])))
    motion.lean_deg.add(wander(rng, 0.2, 0.8 * restless))
    motion.twist_deg.add(wander(rng, 0.2, 1.5 * restless))
    motion.head_deg.add(wander(rng, 0.3, restless * np.array([2, 3, 1.5])))
    for hand in motion.hands.values():
        hand.offset_m.add(wander(rng, 0.5, np.full(3, 0.0018 * restless * child.height_m)))
        hand.curl.add(wander(rng, 0.3, np.full(5, 0.015 * restless)))
    for start_s in rng.uniform(0, duration_s, rng.poisson(0.2 * child.fidgeting * duration_s)):
        if rng.random() < 0.5:
            motion.head_deg.bump(rng.uniform(-1, 1, 3) * (8, 25, 6), start_s, rng.uniform(1, 2.2))
        else:
            motion.pelvis_m.bump((rng.uniform(-4, 4) * sway_m, 0, 0), start_s, rng.uniform(1.5, 3))
