"""Marching to a metronome: in time, at the child's own pace, at a run, or not at all."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from kinescore_ml.pose.skeleton import SIDES
from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.child import Child
from kinescore_ml.simulation.motion import OTHER, Motion
from kinescore_ml.simulation.timeline import wander
from kinescore_ml.tasks import Observation
from kinescore_ml.tasks.base import items_of
from kinescore_ml.types import Floats

if TYPE_CHECKING:
    from kinescore_ml.tasks.scorers.march import March

_LEGS = {
    "low": ((0, 0.04, 0), (0.01, 0.08, 0.03), -10),
    "knees": ((0, 0.08, 0.02), (0.015, 0.16, 0.09), -20),
    "high": ((0, 0.16, 0.08), (0.02, 0.26, 0.17), -25),
    "heels_back": ((0, 0.06, -0.14), (0.01, 0.14, -0.06), -45),
}
"""The least and most that a foot moves out, up and forward, in heights; and its pitch."""
_PLAINLY_S = 0.05
"""How far from the edge of a rule a footfall must be for a rater to be sure of it."""
_PHASES = np.linspace(0, 1, 25)


@dataclass(frozen=True)
class _Manner:
    legs: str
    lift_m: Floats
    in_the_air: float
    """A share of the time from one footfall to the next. Above 1, the child runs."""
    softness: float
    """1 for a stamp, and more for a foot that slows down before it lands."""
    stride_m: float
    arms: str
    swing_deg: float


def perform(task: "March", child: Child, rng: np.random.Generator) -> Act:
    beat_s, within = 60 / task.form.beats_a_minute, task.form.on_beat_within
    cues = task.cues_from(rng.uniform(1.6, 2.4) + beat_s)
    beats_s = np.array([cue.time_s for cue in cues])
    chances = np.array([1, 1.2 * child.error_rate, 0.04 + 0.3 * child.error_rate, 0.1 * child.error_rate])
    pace = str(rng.choice(["in_time", "own", "running", "standing"], p=chances / chances.sum()))
    landings_s = _plain(_landings_s(pace, beats_s, beat_s, child, rng), beats_s, beat_s, within)
    motion, manner = Motion(child), _manner(child, rng, running=pace == "running")
    _march(motion, manner, landings_s, rng)

    duration_s = max([beats_s[-1], *landings_s]) + rng.uniform(0.8, 1.5)
    truth = []
    for item in items_of(cues, duration_s):
        off = np.abs(landings_s - item.start_s).min(initial=np.inf) / beat_s
        qualities = ["on_beat"] * bool(off <= within) + ["opposite_arm"] * (manner.arms == "opposite")
        observed, noted = ("step", frozenset(qualities)) if off <= 0.5 else ("none", frozenset())
        truth.append(Observation(item.start_s, item.end_s, item.cue, observed, noted))
    measures, marks = {"steps": len(landings_s)}, {"landings_s": landings_s.tolist()}
    return Act(motion, duration_s, cues, truth, measures, marks, beats_s.tolist())


def _landings_s(pace: str, beats_s: Floats, beat_s: float, child: Child, rng: np.random.Generator) -> Floats:
    if pace == "standing":
        return np.array([])
    if pace == "in_time":
        # Some need a beat or two to join in, some start early, and many take a step too many.
        first, more = rng.choice([-1, 0, 1, 2], p=[0.2, 0.55, 0.17, 0.08]), rng.choice([0, 0, 1, 2, -1])
        meant_s = beats_s[0] + beat_s * np.arange(first, len(beats_s) + more)
        meant_s = meant_s[rng.random(len(meant_s)) > 0.2 * child.error_rate]
        usual = rng.normal(-0.03, 0.04 + 0.18 * child.sloppiness)
        drift = wander(rng, 0.12, 0.03 + 0.15 * child.sloppiness)(meant_s)
        jitter = rng.normal(0, 0.02 + 0.06 * child.sloppiness, len(meant_s))
        return np.asarray(meant_s + beat_s * (usual + drift + jitter))
    step_s = rng.uniform(0.27, 0.4) if pace == "running" else rng.uniform(0.45, 0.85)
    count = int((np.ptp(beats_s) + beat_s) / step_s) + 1
    steps_s = step_s * rng.lognormal(0, 0.03 + 0.05 * child.sloppiness, count)
    return np.asarray(beats_s[0] - rng.uniform(0.3, 1) + np.cumsum(steps_s))


def _plain(landings_s: Floats, beats_s: Floats, beat_s: float, within: float) -> Floats:
    """With no footfall on the edge of being on the beat, or half-way between two beats."""
    off_s = landings_s - beats_s[np.abs(np.subtract.outer(landings_s, beats_s)).argmin(axis=1)]
    far_s = np.abs(off_s)
    for edge_s in (within * beat_s, beat_s / 2):
        near = np.abs(far_s - edge_s) < _PLAINLY_S
        far_s[near] = edge_s + np.copysign(_PLAINLY_S, far_s - edge_s)[near]
    moved_s = np.sort(landings_s - off_s + np.copysign(far_s, off_s))
    return np.asarray(moved_s[np.diff(moved_s, prepend=0) > 0.2])


def _manner(child: Child, rng: np.random.Generator, *, running: bool) -> _Manner:
    legs = str(rng.choice(list(_LEGS), p=[0.2, 0.25, 0.1, 0.45] if running else [0.25, 0.4, 0.25, 0.1]))
    chances = np.array([0.7, child.error_rate, 0.1 + child.error_rate, 0.05])
    return _Manner(
        legs=legs,
        lift_m=rng.uniform(*_LEGS[legs][:2]) * child.height_m,
        in_the_air=rng.uniform(1.05, 1.3) if running else rng.uniform(0.65, 0.95),
        softness=rng.uniform(1, 1.6),
        stride_m=rng.uniform(0.04, 0.2) * child.height_m * (not running and rng.random() < 0.25),
        arms=str(rng.choice(["opposite", "same", "rest", "hip"], p=chances / chances.sum())),
        swing_deg=rng.uniform(18, 55),
    )


def _march(motion: Motion, manner: _Manner, landings_s: Floats, rng: np.random.Generator) -> None:
    child, side = motion.child, str(rng.choice(SIDES))
    bent = rng.random() < 0.5
    for hand in motion.hands.values():
        offset_m = np.array([0, 0.1, 0.1]) * child.height_m * (bent and manner.arms in ("opposite", "same"))
        hand.to("hip" if manner.arms == "hip" else "rest", 0.3, 0.7, offset_m=offset_m)
    gaps_s = np.diff(landings_s)
    usual_s = float(np.median(gaps_s)) if len(gaps_s) else 0.6
    ahead_m = 0.0
    for landed_s, gap_s in zip(landings_s, [usual_s, *gaps_s], strict=False):
        foot, step_s = motion.feet[side], min(gap_s, 1.2 * usual_s)
        air_s = manner.in_the_air * step_s
        start_s, size = landed_s - air_s, np.clip(rng.lognormal(0, 0.08 + 0.15 * child.sloppiness), 0.8, 1.25)
        arc = np.abs(np.sin(np.pi * _PHASES ** rng.uniform(0.9, 1.3))) ** manner.softness
        foot.place_m.follow(start_s + air_s * _PHASES, np.outer(arc, size * manner.lift_m * (foot.out, 1, 1)))
        foot.pitch_deg.bump(_LEGS[manner.legs][2], start_s, air_s)
        ahead_m += manner.stride_m
        stray_m = rng.normal(0, 0.003 + 0.008 * child.sloppiness, 3) * (1, 0, 1) * child.height_m
        foot.place_m.to(foot.home_m + stray_m + (0, 0, ahead_m), start_s, air_s)
        motion.pelvis_m.to((0, 0, ahead_m - manner.stride_m / 2), start_s - 0.3 * step_s, 1.6 * step_s)
        motion.pelvis_m.bump(
            (-0.035 * foot.out * min(step_s, 1) * child.height_m, 0, 0), start_s, 1.1 * air_s
        )
        motion.lean_deg.bump(-foot.out * 5 * child.sloppiness, start_s, air_s)
        if manner.arms in ("opposite", "same"):
            leading = OTHER[side] if manner.arms == "opposite" else side
            for arm, share in ((leading, 1), (OTHER[leading], -0.6)):
                swing_deg = share * size * manner.swing_deg
                motion.hands[arm].swing_deg.bump(
                    swing_deg, landed_s - 0.45 * air_s - 0.8 * step_s, 1.6 * step_s
                )
        side = OTHER[side]
