"""Candidates from the child's movement: where it resembles an activity, and what its scorers find there."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from kinescore_ml.pose import PoseSequence
from kinescore_ml.takes.candidate import PLAUSIBLE, Candidate, piece
from kinescore_ml.takes.fitting import fitted
from kinescore_ml.tasks import Observation, Task
from kinescore_ml.tasks.figure import Figure, nothing_to_score
from kinescore_ml.tasks.likeness import resemblances
from kinescore_ml.tasks.movements.stepping import forwards
from kinescore_ml.tasks.observations import NO_RESPONSE
from kinescore_ml.tasks.scorers.holds import HoldForm
from kinescore_ml.tasks.scorers.rapid import OTHER_SIDE
from kinescore_ml.tasks.signals import runs
from kinescore_ml.types import Mask

_HOP_S, _WINDOW_S = 10.0, 15.0
_ALIKE = 0.3
_HOPS_AT_ONCE = 6
"""Scorers are made for short recordings."""
_BEFORE_S, _AFTER_S = 3.0, 12.0
_A_STEP_S = 1.0
"""A foot or an arm that is up for no longer is on its way somewhere."""
_TURNING_DEG = (45, 90)
_TRAVELLING = (0.3, 0.6)
"""In body heights."""


def seen(pose: PoseSequence, tasks: Sequence[Task]) -> Iterator[Candidate]:
    windows = (piece(pose, at_s, at_s + _WINDOW_S) for at_s in np.arange(0, pose.duration_s, _HOP_S).tolist())
    looks = [resemblances(window, tasks) if window else {} for window in windows]
    responses: dict[tuple[object, ...], list[Observation]] = {}
    likenesses: dict[tuple[object, ...], float] = {}
    for task in tasks:
        # Forms of one scorer find the same responses, unless they have another side or other cues.
        kind = (type(task), getattr(task.form, "side", None), task.cues)
        if kind not in responses:
            alike = np.array([look.get(task.activity, 0) >= _ALIKE for look in looks])
            responses[kind] = list(_responses(pose, task, alike))
        for candidate in fitted(task, responses[kind]):
            if (key := (type(task), round(candidate.start_s), round(candidate.end_s))) not in likenesses:
                likenesses[key] = likeness(pose, candidate)
            if (merit := candidate.merit * likenesses[key]) >= PLAUSIBLE:
                yield replace(candidate, merit=merit)


def _responses(pose: PoseSequence, task: Task, alike: Mask) -> Iterator[Observation]:
    """Those that start in the windows that are alike, or just before."""
    # A hold is measured against how the child stood beside it, which changes with every turn.
    at_once = 1 if isinstance(task.form, HoldForm) else _HOPS_AT_ONCE
    for run in runs(alike):
        hops = range(run.start, run.stop, at_once)
        edges_s = [*(_HOP_S * hop - _BEFORE_S for hop in hops), _HOP_S * (run.stop - 1) + _WINDOW_S]
        for start_s, end_s in pairwise(edges_s):
            from_s = max(start_s - _BEFORE_S, 0)
            if not (stretch := piece(pose, from_s, end_s + _AFTER_S)):
                continue
            for segment in task.predict(stretch).segments:
                at = segment.observation
                moved = segment.confidence and at.duration_s < stretch.duration_s and _is_own(task, at)
                if moved and start_s <= from_s + at.start_s < end_s:
                    yield replace(at, start_s=from_s + at.start_s, end_s=from_s + at.end_s)


def _is_own(task: Task, response: Observation) -> bool:
    if isinstance(task.form, HoldForm):
        return response.observed == task.expected(None) and response.duration_s > _A_STEP_S
    return response.observed not in (None, NO_RESPONSE, OTHER_SIDE)


def likeness(pose: PoseSequence, candidate: Candidate) -> float:
    """From 0 to 1: how much its stretch of the pose looks like its activity."""
    task = candidate.task
    stretch = piece(pose, max(candidate.start_s - 1, 0), candidate.end_s + 1)
    if not stretch or nothing_to_score(stretch):
        return 0.0
    figure = Figure(task.seen_best(stretch))
    alike = float(np.sqrt(task.resemblance(figure)))
    if isinstance(task.form, HoldForm):  # A child may walk a line with the arms out.
        travel = np.ptp(np.percentile(figure.points("hip")[..., 0].mean(axis=1), [10, 90]))
        alike *= float(np.interp(travel, _TRAVELLING, (1, 0.2)))
    if task.view == "side" or pose.depth == "unknown":
        return alike
    # A child who turns round is getting into place, however much that is like stepping on the spot.
    ways = forwards(figure) @ [1j, 0, 1]
    turn_deg = np.ptp(np.percentile(np.angle(ways * ways.mean().conjugate(), deg=True), [10, 90]))
    return alike * float(np.interp(turn_deg, _TURNING_DEG, (1, 0.2)))
