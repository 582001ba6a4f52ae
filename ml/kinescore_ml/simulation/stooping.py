"""Bending just far enough for the hands to reach a place."""

import numpy as np

from kinescore_ml.pose.skeleton import SIDES
from kinescore_ml.simulation.geometry import length
from kinescore_ml.simulation.motion import Motion
from kinescore_ml.simulation.places import place
from kinescore_ml.simulation.torso import Torso


def stoop(
    motion: Motion,
    towards: str,
    start_s: float,
    duration_s: float,
    share: float = 1.0,
    *,
    knees: float = 0.4,
    side: str = SIDES[0],
) -> float:
    """Stand so that a hand can reach a place, which is upright for most. Returns when the move ends.

    `knees` goes from 0, as straight as the reach allows, to 1, a squat. This keys `bend_deg`, `twist_deg` and
    `pelvis_m`, for a figure that stands at the origin. Move the hand itself with `Hand.to`.
    """
    depth = np.linspace(0, 1, 80)
    bend_deg = (125 - 50 * knees) * np.minimum(1.35 * depth, 1)
    sink_m = motion.body.leg_m * (0.62 * knees * depth**2 + 1.2 * np.maximum(depth - 0.7, 0) * (1 - knees))
    pelvis_m = np.outer(sink_m, (0, -1, -0.2))
    twist_deg = -18 * motion.hands[side].out * towards.startswith("opposite")

    trial = Motion(motion.child)
    trial.bend_deg.follow(depth, bend_deg)
    trial.pelvis_m.follow(depth, pelvis_m)
    trial.twist_deg.set(twist_deg)
    torso = Torso.of(trial, depth)
    goal, _ = place(towards, side, trial, torso, depth)
    away = length(goal.point_m - torso.joints[f"{side}_shoulder"])[:, 0] / motion.body.arm_m
    enough = int(np.argmin(np.maximum(away, 0.99 if towards == "rest" else 0.96)))

    motion.twist_deg.to(twist_deg, start_s, duration_s, share)
    motion.pelvis_m.to(pelvis_m[enough], start_s, duration_s, share)
    return motion.bend_deg.to(bend_deg[enough], start_s, duration_s, share)
