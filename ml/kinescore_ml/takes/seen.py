"""Candidates from the child's movement alone: where it resembles an activity, and what the scorers find there."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from kinescore_ml.pose import PoseSequence
from kinescore_ml.takes.candidate import (
    PLAUSIBLE,
    Candidate,
    Event,
    apartness,
    free_around,
    order_fit,
    pace_fit,
    piece,
    rows,
    size_fit,
    steps_of,
)
from kinescore_ml.tasks import Observation, Task
from kinescore_ml.tasks.holds import HoldForm
from kinescore_ml.tasks.likeness import resemblances
from kinescore_ml.tasks.observations import NO_RESPONSE
from kinescore_ml.tasks.rapid import OTHER_SIDE, RapidForm
from kinescore_ml.tasks.rhythm import GoNoGoTask
from kinescore_ml.tasks.signals import runs

_HOP_S = 7.0
"""A window is two hops long."""
_ALIKE = 0.4
_HOPS_AT_ONCE = 10
_REST_S = 4.0
"""Within a task that has no pace, the child rests no longer."""
_ITEMS_SKIPPED = 3
_A_ROW = 8
"""Responses, where a form doesn't say how many there are."""
_UNJUDGED = 0.4
"""A task without right and wrong fits any such movement, so it gives way to one that was half done right."""
_LATENCY = 0.25
"""Of the time from one cue to the next."""


def seen(pose: PoseSequence, tasks: Sequence[Task]) -> Iterator[Candidate]:
    windows = [
        piece(pose, start_s, start_s + 2 * _HOP_S)
        for start_s in np.arange(0, max(pose.duration_s - _HOP_S, 1), _HOP_S).tolist()
    ]
    looks = [resemblances(window, tasks) if window else {} for window in windows]
    responses: dict[tuple[object, ...], list[Observation]] = {}
    for task in tasks:
        # Forms of one scorer find the same responses, unless they are for different sides or have other cues.
        kind = (type(task), getattr(task.form, "side", None), task.cues)
        if kind not in responses:
            alike = [look.get(task.activity, 0) >= _ALIKE for look in looks]
            responses[kind] = list(_responses(pose, task, np.convolve(alike, [1, 1]) > 0))
        for candidate in _candidates(task, responses[kind]):
            if candidate.merit >= PLAUSIBLE and (
                stretch := piece(pose, candidate.start_s - 1, candidate.end_s + 1)
            ):
                resemblance = resemblances(stretch, [task]).get(task.activity, 0)
                if (merit := candidate.merit * resemblance**0.5) >= PLAUSIBLE:
                    yield replace(candidate, merit=merit)


def _responses(pose: PoseSequence, task: Task, hops: np.ndarray) -> Iterator[Observation]:
    """In pieces of a set length, as scorers are made for short recordings."""
    for run in runs(hops):
        for hop in range(run.start, run.stop, _HOPS_AT_ONCE):
            own_s = _HOP_S * hop, _HOP_S * min(hop + _HOPS_AT_ONCE, run.stop)
            from_s = own_s[0] - _HOP_S / 2
            if not (
                stretch := piece(
                    pose, max(from_s, 0), own_s[1] + _HOP_S * (2 if run.stop > hop + _HOPS_AT_ONCE else 0.5)
                )
            ):
                continue
            from_s = max(from_s, 0)
            for segment in task.predict(stretch).segments:
                at = segment.observation
                moved = segment.confidence and at.duration_s < stretch.duration_s and _is_own(task, at)
                if moved and own_s[0] <= from_s + at.start_s < own_s[1]:
                    yield replace(at, start_s=from_s + at.start_s, end_s=from_s + at.end_s)


def _is_own(task: Task, response: Observation) -> bool:
    if isinstance(task.form, HoldForm):
        return response.observed == task.expected(None)
    return response.observed not in (None, NO_RESPONSE, OTHER_SIDE)


def _candidates(task: Task, responses: Sequence[Observation]) -> Iterator[Candidate]:
    responses = sorted(responses, key=lambda at: at.start_s)
    events = [Event(at.start_s, at.end_s, at.observed or "") for at in responses]
    if task.form.order and task.form.beat_s:
        yield from _on_the_grid(task, events)
    for row in rows(events, max(_REST_S, _ITEMS_SKIPPED * (task.cue_every_s or 0))):
        own = events[row]
        if (size := _size(task, own)) < PLAUSIBLE:
            continue
        merit = size * apartness(events, row) * _steadiness(task, own)
        if merit >= PLAUSIBLE:
            merit *= 0.55 + 0.45 * _rightness(task, own, responses[row])
            evidence = f"It looks like {task.activity}, with {len(own)} response{'s' * (len(own) > 1)}."
            yield Candidate(
                task, own[0].start_s, own[-1].end_s, merit, size, evidence, free_around(events, row)
            )


def _moves_asked(task: Task) -> dict[int, str | None]:
    """The right response to each item, but for those at which the child must keep still."""
    still = task.no_go if isinstance(task, GoNoGoTask) else None
    return {n: task.expected(cue) for n, cue in enumerate(task.form.order) if cue != still}


def _size(task: Task, events: Sequence[Event]) -> float:
    form = task.form
    if isinstance(form, HoldForm):
        longest = max(at.end_s - at.start_s for at in events) / form.hold_s
        return float(np.interp(longest, (0.1, 0.25, 1), (0, 0.75, 1)))
    if form.items:
        return size_fit(len(events), len(_moves_asked(task)) or form.items)
    enough = float(np.interp(len(events) / _A_ROW, (0.5, 1), (0, 1)))
    if isinstance(form, RapidForm):
        return enough * size_fit(events[-1].end_s - events[0].start_s, form.duration_s)
    return enough


def _steadiness(task: Task, events: Sequence[Event]) -> float:
    """Where nothing sets the number of movements, only their rhythm tells them from fidgeting and noise."""
    if task.form.items or isinstance(task.form, HoldForm):
        return 1.0
    steps_s = steps_of(events).clip(0.01)
    even = np.abs(np.log(steps_s / np.median(steps_s))) < 0.3
    return float(np.interp(even.mean(), (0.5, 0.8), (0, 1)))


def _rightness(task: Task, events: Sequence[Event], responses: Sequence[Observation]) -> float:
    """From 0 to 1: how far the responses are those that this form asks for, rather than its siblings."""
    form = task.form
    if form.order:
        order = order_fit([at.label for at in events], list(_moves_asked(task).values()))
        return order * (0.5 * pace_fit(events, task.cue_every_s) if form.beat_s and task.cue_every_s else 1)
    if form.beat_s:
        return pace_fit(events, form.beat_s)
    if task.max_points:
        return fmean(at.label == task.expected(None) for at in events)
    scores = task.scores(responses)
    shares = [
        score / at.maximum for at in task.measures if at.maximum and (score := scores[at.name]) is not None
    ]
    return _UNJUDGED * fmean(shares or [1])


def _on_the_grid(task: Task, events: Sequence[Event]) -> Iterator[Candidate]:
    """Lays the form's items, at its pace, over the responses. That finds the items without a move as well."""
    asked, every_s = _moves_asked(task), task.cue_every_s or 0
    starts_s, length_s = np.array([at.start_s for at in events]), every_s * len(task.form.order)
    votes_s = np.sort(
        [at.start_s - n * every_s for at in events for n, move in asked.items() if move == at.label]
    )
    stops = np.searchsorted(votes_s, votes_s + 0.6 * every_s)
    counts = stops - np.arange(len(votes_s))
    for vote in np.flatnonzero(counts >= max(0.4 * len(asked), 3)):
        near = slice(*np.searchsorted(votes_s, votes_s[vote] + np.array([-every_s, every_s])))
        if vote != near.start + counts[near].argmax():
            continue
        start_s = float(np.median(votes_s[vote : stops[vote]])) - _LATENCY * every_s
        row = slice(*np.searchsorted(starts_s, [start_s - _LATENCY * every_s, start_s + length_s]).tolist())
        right = min(int(counts[vote]), len(asked))
        share = right / max(len(asked), row.stop - row.start)
        evidence = (
            f"It looks like {task.activity}: {right} of {len(asked)} moves keep to the form's order and pace."
        )
        merit = float(np.interp(share, (0.35, 0.7, 1), (0.4, 0.95, 1.15)))
        yield Candidate(
            task, start_s, start_s + length_s, merit, 1, evidence, free_around(events, row), on_grid=True
        )
