"""Has a child perform a task, and films it."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from kinescore_ml.pose.sequence import HAND_COLUMNS
from kinescore_ml.pose.skeleton import pair
from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.child import Body, Child
from kinescore_ml.simulation.filming import Camera, Filming
from kinescore_ml.simulation.footage import Footage
from kinescore_ml.simulation.geometry import X, Y, rotation
from kinescore_ml.simulation.liveliness import enliven
from kinescore_ml.simulation.motion import OUT
from kinescore_ml.simulation.rig import Posed, posed
from kinescore_ml.simulation.room import props
from kinescore_ml.tasks import Observation, Task
from kinescore_ml.types import Floats


@dataclass(frozen=True, eq=False)
class Simulation(Footage):
    task: Task
    truth: tuple[Observation, ...]
    measures: dict[str, float]
    marks: Mapping[str, Any]


def simulate(task: Task, seed: int, child: Child | None = None, filming: Filming | None = None) -> Simulation:
    """The same arguments give the same result. The filming has no bearing on what the child does."""
    for_child, for_filming, for_act = np.random.default_rng(seed).spawn(3)
    child = child or Child.drawn(for_child)
    act = import_module(f"{__package__}.acts.{task.form.scorer}").perform(task, child, for_act)
    return film(task, act, seed, filming or Filming.drawn(for_filming, task))


def film(task: Task, act: Act, seed: int, filming: Filming) -> Simulation:
    """Film an act, once: this adds breathing, sway and fidgets to its motion."""
    enliven(act.motion, act.duration_s, np.random.default_rng([seed, 3]))
    time_s = np.arange(np.ceil(act.duration_s * filming.frames_a_second)) / filming.frames_a_second
    where = posed(act.motion, time_s)
    yaw_deg = filming.yaw_deg + 90 * OUT[act.near_side or filming.side] * (task.view == "side")
    close = task.view == "close"
    return Simulation(
        seed=seed,
        child=act.motion.child,
        filming=filming,
        camera=Camera.framing(_framed(act, where, yaw_deg, close=close), filming, yaw_deg, close=close),
        time_s=time_s,
        posed=where,
        props=tuple(props(act.motion, where, time_s)),
        cues=tuple(act.cues),
        beats_s=tuple(act.beats_s),
        fingers=act.fingers,
        task=task,
        truth=tuple(act.truth),
        measures={name: float(value) for name, value in act.measures.items()},
        marks={name: mark(time_s) if callable(mark) else mark for name, mark in act.marks.items()},
    )


def _framed(act: Act, where: Posed, yaw_deg: float, *, close: bool) -> Floats:
    """[N, 3] The points that the picture must hold."""
    if act.focus:
        diagonal = act.focus.extent_m / 2 * (rotation(Y, yaw_deg)[:, X] + [0, 1, 0])
        return np.asarray(np.add(act.focus.centre_m, [diagonal, -diagonal]))
    joints_m, body = where.joints_m, act.motion.body
    if not close:
        return outline(joints_m, body)
    chest = joints_m[:, pair("shoulder")].reshape(-1, 3) - [0, 0.5 * body.trunk_m, 0]
    hands = np.concatenate([joints_m[:, hand].reshape(-1, 3) for hand in HAND_COLUMNS])
    return np.concatenate([_crown(joints_m, body), chest, hands[hands[:, Y] > chest[:, Y].min()]])


def outline(joints_m: Floats, body: Body) -> Floats:
    """[N, 3] Every joint of every frame, and the top of the head."""
    return np.concatenate([_crown(joints_m, body), joints_m.reshape(-1, 3)])


def _crown(joints_m: Floats, body: Body) -> Floats:
    return np.asarray(joints_m[:, pair("ear")].mean(axis=1) + np.array([0, 1.3 * body.head_radius_m, 0]))
