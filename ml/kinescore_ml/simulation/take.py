"""A sitting filmed in one take: several tasks by one child, who walks to each one's start between them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kinescore_ml.errors import BadInputError
from kinescore_ml.pose.skeleton import pair
from kinescore_ml.simulation.child import Child
from kinescore_ml.simulation.filming import Camera, Filming
from kinescore_ml.simulation.footage import Footage
from kinescore_ml.simulation.geometry import X, Y, Z, rotation
from kinescore_ml.simulation.liveliness import enliven
from kinescore_ml.simulation.motion import Motion
from kinescore_ml.simulation.rig import Posed, posed
from kinescore_ml.simulation.simulating import Simulation, outline, simulate
from kinescore_ml.simulation.timeline import ease
from kinescore_ml.tasks import Cue, Observation, Task
from kinescore_ml.types import Floats

_SETTLE_S, _STEP_S = 0.9, 0.55
_STEP, _STEP_DEG = 0.3, 45
"""The most that one step covers, in heights, and turns."""


@dataclass(frozen=True)
class Part:
    """One task, on the take's clock."""

    task: Task
    start_s: float
    end_s: float
    cues: tuple[Cue, ...]
    truth: tuple[Observation, ...]
    measures: dict[str, float]


@dataclass(frozen=True, eq=False)
class Take(Footage):
    parts: tuple[Part, ...]


def simulate_take(
    tasks: Sequence[Task],
    seed: int,
    child: Child | None = None,
    filming: Filming | None = None,
    pause_s: float | Sequence[float] = 4.0,
) -> Take:
    """The camera stays, and the child turns for a side view. A pause grows if the way takes longer."""
    if not tasks:
        raise BadInputError("A take needs at least one task.")
    rng = np.random.default_rng(seed)
    for_child, for_filming = rng.spawn(2)
    child = child or Child.drawn(for_child)
    filming = filming or Filming.drawn(for_filming, max(tasks, key=lambda task: task.min_frames_a_second))
    rate, seeds = filming.frames_a_second, rng.integers(2**31, size=len(tasks)).tolist()
    sims = [_centred(simulate(task, own, child, filming)) for task, own in zip(tasks, seeds, strict=True)]

    pieces, firsts = [sims[0].posed.joints_m], [0]
    for sim, least_s in zip(sims[1:], np.broadcast_to(pause_s, len(sims) - 1), strict=True):
        pieces.append(_pause(child, pieces[-1][-1], sim.posed.joints_m[0], least_s, rate, rng))
        firsts.append(sum(map(len, pieces)))
        pieces.append(sim.posed.joints_m)
    joints_m = np.concatenate(pieces)

    def throughout(points_m: Floats, first: int) -> Floats:
        return np.pad(
            points_m, ((first, len(joints_m) - first - len(points_m)), (0, 0)), constant_values=np.nan
        )

    timed = list(zip(sims, firsts, strict=True))
    balls = [throughout(sim.posed.ball_m, first) for sim, first in timed if sim.posed.ball_m is not None]
    parts = tuple(_part(sim, first / rate) for sim, first in timed)
    return Take(
        seed=seed,
        child=child,
        filming=filming,
        camera=Camera.framing(outline(joints_m, child.body), filming, filming.yaw_deg),
        time_s=np.arange(len(joints_m)) / rate,
        posed=Posed(joints_m, np.fmax.reduce(balls) if balls else None),
        props=[
            prop._replace(start_m=throughout(prop.start_m, first), end_m=throughout(prop.end_m, first))
            for sim, first in timed
            for prop in sim.props
        ],
        cues=tuple(cue for part in parts for cue in part.cues),
        beats_s=tuple(first / rate + beat_s for sim, first in timed for beat_s in sim.beats_s),
        fingers=any(sim.fingers for sim in sims),
        parts=parts,
    )


def _part(sim: Simulation, start_s: float) -> Part:
    cues = tuple(Cue(start_s + time_s, cue) for time_s, cue in sim.cues)
    truth = tuple(replace(at, start_s=start_s + at.start_s, end_s=start_s + at.end_s) for at in sim.truth)
    return Part(sim.task, start_s, start_s + sim.duration_s, cues, truth, sim.measures)


def _centred(sim: Simulation) -> Simulation:
    """Moved to the middle of the room, and turned so that the take's camera has the task's view of it."""
    hips_m = sim.posed.joints_m[:, pair("hip")].mean(axis=1)
    middle_m = (hips_m.min(axis=0) + hips_m.max(axis=0)) / 2 * [1, 0, 1]

    def moved(points_m: Floats) -> Floats:
        return np.asarray((points_m - middle_m) @ rotation(Y, sim.camera.yaw_deg - sim.filming.yaw_deg))

    ball_m = None if sim.posed.ball_m is None else moved(sim.posed.ball_m)
    props = [prop._replace(start_m=moved(prop.start_m), end_m=moved(prop.end_m)) for prop in sim.props]
    return replace(sim, posed=Posed(moved(sim.posed.joints_m), ball_m), props=props)


def _stance(joints_m: Floats) -> Floats:
    """Where on the floor a body is, and its yaw in degrees."""
    left, right = joints_m[pair("hip")]
    return np.append(
        (left + right) / 2 * [1, 0, 1], np.degrees(np.arctan2((right - left)[Z], (left - right)[X]))
    )


def _pause(
    child: Child, before_m: Floats, after_m: Floats, least_s: float, rate: int, rng: np.random.Generator
) -> Floats:
    """[T, 75, 3] From one posture to another: stand at ease, walk over, wait, and get ready."""
    motion, start, end = Motion(child), _stance(before_m), _stance(after_m)
    way_m = (end - start)[:3]
    strides = np.linalg.norm(way_m) / (_STEP * child.height_m)
    # Over more than a step or two, people face the way that they go.
    heading = [np.degrees(np.arctan2(way_m[X], way_m[Z]))] * 2 if strides > 2 else [start[3]] * 2
    yaws_deg = np.unwrap([start[3], *heading, end[3]], period=360)
    corners = np.column_stack([[start[:3], start[:3], end[:3], end[:3]], yaws_deg])
    needed = np.diff(corners, axis=0) / [*[_STEP * child.height_m] * 3, _STEP_DEG]
    counts = np.ceil(np.linalg.norm(needed, axis=1) - 0.25).astype(int)
    stops = [
        at
        for leg, count in enumerate(counts)
        for at in np.linspace(corners[leg], corners[leg + 1], count + 1)[1:]
    ]

    now_s, feet = _SETTLE_S, list(motion.feet.values())
    motion.pelvis_m.set(start[:3])
    motion.yaw_deg.set(start[3])
    for foot in feet:
        foot.place_m.set(start[:3] + rotation(Y, start[3]) @ foot.home_m)
        foot.yaw_deg.set(start[3])
    for step, stop in enumerate(stops + stops[-1:]):
        foot = feet[step % 2]
        motion.pelvis_m.to(stop[:3], now_s - 0.1 * _STEP_S, 2 * _STEP_S)
        motion.yaw_deg.to(stop[3], now_s, 1.5 * _STEP_S)
        foot.yaw_deg.to(stop[3], now_s, _STEP_S)
        now_s = foot.step(
            stop[:3] + rotation(Y, stop[3]) @ foot.home_m, now_s, _STEP_S, 0.03 * child.height_m
        )

    duration_s = max(least_s, now_s + _SETTLE_S)
    enliven(motion, duration_s, rng)
    time_s = np.arange(np.ceil(duration_s * rate)) / rate
    leaving = 1 - ease(time_s, 0, _SETTLE_S)[:, None, None]
    arriving = ease(time_s, duration_s - _SETTLE_S, _SETTLE_S)[:, None, None]
    return (1 - leaving - arriving) * posed(motion, time_s).joints_m + leaving * before_m + arriving * after_m
