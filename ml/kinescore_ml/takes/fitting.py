"""Which rows of a scorer's responses are as many, as right and as quick as a form asks for."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import fmean

import numpy as np

from kinescore_ml.takes.candidate import PLAUSIBLE, Candidate
from kinescore_ml.takes.events import (
    Event,
    apartness,
    free_around,
    order_fit,
    pace_fit,
    rows,
    size_fit,
)
from kinescore_ml.tasks import Observation, Task
from kinescore_ml.tasks.observations import NO_RESPONSE
from kinescore_ml.tasks.scorers.holds import HoldForm
from kinescore_ml.tasks.scorers.rapid import OTHER_SIDE, RapidForm
from kinescore_ml.tasks.scorers.rhythm import GoNoGoTask

_REST_S = 4.0
"""Within a task that has no pace, the child rests no longer."""
_ITEMS_SKIPPED = 3
_A_REST = 2.2
"""Times the usual step from one response to the next."""
_NEIGHBOURS = 30
_ENOUGH = (3, 6, 10), (0, 0.8, 1)
"""The size of so many responses, where a form doesn't say how many there are."""
_UNJUDGED = 0.4
"""A task without right and wrong fits any such movement, so it gives way to one that was half done right."""
_PLAINLY_IN_ORDER, _APART = 0.7, 0.86
_LATENCY = 0.25
"""Of the time from one cue to the next."""


def fitted(task: Task, responses: Sequence[Observation]) -> list[Candidate]:
    """But for those that are a mere piece of a better one."""
    kept: list[Candidate] = []
    for candidate in sorted(_candidates(task, responses), key=lambda at: (at.start_s, -at.end_s)):
        around = [at for at in kept[-_NEIGHBOURS:] if at.end_s >= candidate.end_s]
        if candidate.merit >= PLAUSIBLE and not any(at.merit >= candidate.merit for at in around):
            kept.append(candidate)
    return kept


def _candidates(task: Task, responses: Sequence[Observation]) -> Iterator[Candidate]:
    responses = sorted(responses, key=lambda at: at.start_s)
    # The last response to a beat may be taken to go on while the child waits.
    longest_s = 1.5 * task.cue_every_s if task.form.beat_s and task.cue_every_s else np.inf
    events = [Event(at.start_s, min(at.end_s, at.start_s + longest_s), at.observed or "") for at in responses]
    if task.form.order and task.form.beat_s:
        yield from _on_the_grid(task, events)
    elif task.form.order:
        events = list(_joined(events))
    each_alone = range(len(events) if isinstance(task.form, HoldForm) else 0)
    for row in rows(events, max(_REST_S, _ITEMS_SKIPPED * (task.cue_every_s or 0)), each_alone):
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


def _joined(events: Sequence[Event]) -> Iterator[Event]:
    """At the child's own pace, one item may get the same response twice, and two items may share one."""
    last = None
    for event in events:
        if last and event.label == last.label and event.start_s - last.end_s < _REST_S:
            event = event._replace(start_s=last.start_s)
        elif last:
            yield last
        last = event
    yield from [last] if last else []


def _moves_asked(task: Task) -> dict[int, str | None]:
    """The right response to each item, but for those at which the child must keep still."""
    still = task.no_go if isinstance(task, GoNoGoTask) else None
    order = task.form.order if task.form.beat_s else [cue for cue, _ in groupby(task.form.order)]
    return {n: task.expected(cue) for n, cue in enumerate(order) if cue != still}


def _size(task: Task, events: Sequence[Event]) -> float:
    form = task.form
    if isinstance(form, HoldForm):
        longest = max(at.end_s - at.start_s for at in events) / form.hold_s
        return float(np.interp(longest, (0.1, 0.25, 1, 1.4, 2), (0.55, 0.78, 1, 1, 0.6)))
    lasts_s = events[-1].end_s - events[0].start_s
    if form.items:
        by_count = size_fit(len(events), len(_moves_asked(task)) or form.items)
        # A child who races ahead of the beat still stops with it.
        racing = form.beat_s and not form.order and len(events) > form.items
        return (
            max(by_count, 0.95 * size_fit(lasts_s, form.items * form.beat_s))
            if racing and form.beat_s
            else by_count
        )
    enough = float(np.interp(len(events), *_ENOUGH))
    if isinstance(form, RapidForm):
        return enough**2 * size_fit(lasts_s, form.duration_s)
    return enough


def _steadiness(task: Task, events: Sequence[Event]) -> float:
    """From 0 to 1: how little of the time goes in rests."""
    if isinstance(task.form, HoldForm):
        return min(
            1.4 * sum(at.end_s - at.start_s for at in events) / (events[-1].end_s - events[0].start_s), 1
        )
    if len(events) < 3:
        return 0.0
    steps_s = np.diff([(at.start_s + at.end_s) / 2 for at in events]).clip(0.01)
    usual_s = np.median(steps_s)
    busy = float(steps_s.clip(max=_A_REST * usual_s).sum() / steps_s.sum())
    if task.form.items:
        return busy
    # Where nothing sets the number of movements, only their rhythm tells them from fidgeting and noise.
    even = np.abs(np.log(steps_s / usual_s)) < 0.3
    return math.sqrt(busy) * float(np.interp(even.mean(), (0.4, 0.75), (0, 1)))


def _rightness(task: Task, events: Sequence[Event], responses: Sequence[Observation]) -> float:
    """From 0 to 1: how far the responses are those that this form asks for, rather than its siblings."""
    form, labels = task.form, [at.label for at in events]
    if form.order:
        order = order_fit(labels, list(_moves_asked(task).values()))
        return order * (0.5 * pace_fit(events, task.cue_every_s) if form.beat_s and task.cue_every_s else 1)
    if form.beat_s:
        return pace_fit(events, form.beat_s)
    if isinstance(form, HoldForm):
        return min(sum(at.end_s - at.start_s for at in events) / form.hold_s, 1)
    if (right := task.expected(None)) and set(task.responses) - {right, NO_RESPONSE, OTHER_SIDE}:
        return labels.count(right) / len(labels)
    scores = task.scores(responses)
    shares = [
        score / at.maximum for at in task.measures if at.maximum and (score := scores[at.name]) is not None
    ]
    return _UNJUDGED * fmean(shares or [1])


def _on_the_grid(task: Task, events: Sequence[Event]) -> Iterator[Candidate]:
    """Lays the form's items, at its pace, over the responses. That finds the items without a move too."""
    asked, every_s = _moves_asked(task), task.cue_every_s or 0
    starts_s, length_s = np.array([at.start_s for at in events]), every_s * len(task.form.order)
    # Each response votes for every start of the form at which it would be the right one.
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
        opens_s = start_s - _LATENCY * every_s
        row = slice(*np.searchsorted(starts_s, [opens_s, opens_s + length_s]).tolist())
        made = defaultdict(list)
        for event in events[row]:
            made[int((event.start_s - opens_s) / every_s)].append(event.label)
        right = sum(made[n] == [move] for n, move in asked.items())
        share = right / max(len(asked), len(events[row]))
        merit = float(np.interp(share, (0.25, _PLAINLY_IN_ORDER, 1), (0.2, 0.95, 1.15)))
        plain = share >= _PLAINLY_IN_ORDER and apartness(events, row) > _APART
        doubt = None if plain else "The cues may have come in another order."
        evidence = (
            f"It looks like {task.activity}: {right} of {len(asked)} moves keep to the form's order and pace."
        )
        free_s = free_around(events, row)
        yield Candidate(
            task, start_s, start_s + length_s, merit, 1, evidence, free_s, doubt=doubt, on_grid=True
        )
