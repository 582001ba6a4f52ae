"""Candidates from spoken commands, whose words, order and pace tell the task, as do the responses."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from kinescore_ml.pose import PoseSequence
from kinescore_ml.speech import cues_heard
from kinescore_ml.speech.mentions import mentions
from kinescore_ml.takes.candidate import Candidate, piece
from kinescore_ml.takes.events import Event, free_around, order_fit, pace_fit, rows, size_fit
from kinescore_ml.takes.talk import Talk
from kinescore_ml.tasks import Cue, Task

_LONGEST_WAIT_S = 30.0
_AN_ITEM_S = 4.0
_AN_ECHO = 0.5
"""Of the time from one cue to the next."""
_A_TEST = 10
"""Items, where a form doesn't say."""
_PLAIN = 0.5


def commanded(pose: PoseSequence, talk: Talk, tasks: Sequence[Task]) -> Iterator[Candidate]:
    for task in tasks:
        if task.spoken:
            # Only the best reading of each stretch is worth a scorer's time.
            kept: list[Candidate] = []
            for candidate in sorted(_candidates(talk, task), key=lambda at: -at.merit):
                if not any(candidate.overlap_s(other) > 0 for other in kept):
                    kept.append(candidate)
            yield from filter(None, (_with_responses(pose, talk, candidate) for candidate in kept))


def _commands(talk: Talk, task: Task) -> list[Event]:
    events: list[Event] = []
    for at in mentions(talk.transcript, task.spoken):
        echo = events and at.match.start_s - events[-1].start_s < _AN_ECHO * (task.cue_every_s or _AN_ITEM_S)
        if not (at.why_not or (echo and (at.bare or at.cue == events[-1].label))):
            events.append(Event(at.match.start_s, at.match.end_s, at.cue))
    return events


def _candidates(talk: Talk, task: Task) -> Iterator[Candidate]:
    events, form = _commands(talk, task), task.form
    items = form.items or _A_TEST
    lulls_s = list(zip([0, *(at.end_s for at in events)], [at.start_s for at in events], strict=False))
    interrupted = [talk.interrupts(*lull_s) for lull_s in lulls_s]
    announced = [talk.begins(*lull_s) or talk.rehearses(*lull_s) for lull_s in lulls_s]
    found = list(rows(events, _LONGEST_WAIT_S, {n for n, broken in enumerate(interrupted) if broken}))
    # Practice may run into the test with no word between them.
    found += [slice(row.stop - items, row.stop) for row in found if row.stop - row.start > items]
    for row in found:
        own, inner = events[row], slice(row.start + 1, row.stop)
        size = size_fit(len(own), items)
        if size < _PLAIN or len(own) < items / 2 or any(announced[inner]):
            continue
        if talk.rehearses(*lulls_s[row.start]) and len(own) < items:
            continue
        merit = (
            size
            * 0.9 ** sum(interrupted[inner])
            * (0.75 + 0.25 * order_fit([at.label for at in own], form.order))
        )
        if form.beat_s and task.cue_every_s:
            merit *= 0.5 + 0.5 * pace_fit(own, task.cue_every_s)
        if merit >= _PLAIN:
            free_s = free_around(events, row)
            end_s = min(own[-1].end_s + (task.cue_every_s or _AN_ITEM_S), free_s[1])
            yield Candidate(task, own[0].start_s, end_s, merit, size, "", free_s)


def _with_responses(pose: PoseSequence, talk: Talk, candidate: Candidate) -> Candidate | None:
    task, from_s = candidate.task, max(candidate.start_s - 1, candidate.free_s[0], 0)
    heard = cues_heard(talk.hearing, task, from_s, candidate.end_s)
    if not (heard.cues and (stretch := piece(pose, from_s, candidate.end_s))):
        return None
    prediction = task.predict(stretch, [Cue(max(at_s - from_s, 0), cue) for at_s, cue in heard.cues])
    right = [at.observation.observed == task.expected(at.observation.cue) for at in prediction.segments]
    performed = task.performance(prediction)
    in_order = tuple(cue for _, cue in heard.cues) == task.form.order
    evidence = f"{len(heard.cues)} cues were heard{', in the order of the form' * in_order}."
    doubts = [heard.doubt, "The child was hardly seen to respond." if performed < _PLAIN else None]
    # A command that went unheard may have been the first or the last.
    unheard_s = (task.cue_every_s or _AN_ITEM_S) * (len(heard.cues) < (task.form.items or 0))
    return replace(
        candidate,
        start_s=min(candidate.start_s, heard.cues[0].time_s),
        more_room_s=unheard_s,
        merit=candidate.merit * (1.2 + 0.3 * performed + 0.5 * fmean(right or [0])),
        evidence=evidence,
        cues=heard.cues,
        doubt=" ".join(filter(None, doubts)) or None,
    )
