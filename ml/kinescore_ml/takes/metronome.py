"""What a metronome tells: where a task is, its tempo, and the times of cues that nobody speaks."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from kinescore_ml.pose import PoseSequence
from kinescore_ml.speech.beats import SAME_TEMPO, beat_runs
from kinescore_ml.takes.candidate import PLAUSIBLE, Candidate
from kinescore_ml.takes.events import size_fit
from kinescore_ml.takes.seen import likeness
from kinescore_ml.tasks import Cue, Task
from kinescore_ml.tasks.base import BEAT
from kinescore_ml.types import Floats

_A_RUN = 3


class Metronome:
    def __init__(self, beats_s: Floats) -> None:
        self._runs = beat_runs(beats_s)

    def candidates(self, pose: PoseSequence, tasks: Sequence[Task]) -> Iterator[Candidate]:
        """A run of a form's length and tempo, however little the child made of it."""
        for run_s in self._runs:
            for task in tasks:
                if task.cues == (BEAT,) and _in_tempo(run_s, task):
                    size = size_fit(len(run_s), task.form.items or len(run_s))
                    bare = Candidate(task, run_s[0], run_s[-1], 0, size, _tempo(run_s))
                    if size and (merit := size * (0.35 + 0.35 * likeness(pose, bare))) >= PLAUSIBLE:
                        yield _with_beats(replace(bare, merit=merit), run_s)

    def added_to(self, candidate: Candidate) -> Candidate:
        """For one that was seen."""
        task, span_s = candidate.task, [candidate.start_s, candidate.end_s]
        first = bisect_left(self._runs, span_s[0], key=lambda run_s: run_s[-1])
        during = self._runs[first : bisect_left(self._runs, span_s[1], key=lambda run_s: run_s[0])]
        counts = [np.ptp(np.searchsorted(run_s, span_s)) for run_s in during]
        if max(counts, default=0) < _A_RUN:
            return candidate
        run_s = during[np.argmax(counts)]
        if not _in_tempo(run_s, task):
            return replace(
                candidate, merit=0.8 * candidate.merit, doubt=_tempo(run_s) if task.form.beat_s else None
            )
        candidate = replace(
            candidate, merit=candidate.merit + 0.25, evidence=f"{candidate.evidence} {_tempo(run_s)}"
        )
        if task.cues == (BEAT,):
            return _with_beats(candidate, run_s)
        return _with_pictures(candidate, run_s) if candidate.on_grid else candidate


def _period_s(run_s: Floats) -> float:
    return float(np.diff(run_s).mean())


def _in_tempo(run_s: Floats, task: Task) -> bool:
    return task.form.beat_s is not None and abs(task.form.beat_s / _period_s(run_s) - 1) <= SAME_TEMPO


def _tempo(run_s: Floats) -> str:
    return f"A metronome ran at {60 / _period_s(run_s):.0f} beats a minute."


def _with_beats(candidate: Candidate, run_s: Floats) -> Candidate:
    """A count-in comes first, so the items are the last beats, unless the metronome was left running."""
    items, period_s, doubt = candidate.task.form.items or len(run_s), _period_s(run_s), None
    if run_s[-1] > candidate.end_s + 2.5 * period_s and len(run_s) > items:
        first = min(int(np.searchsorted(run_s, candidate.start_s - period_s / 2)), len(run_s) - items)
        run_s, doubt = (
            run_s[first : first + items],
            "The metronome ran on, so the beats count from the first move.",
        )
    elif len(run_s) < items:
        doubt = f"The form has {items} beats, and the sound has {len(run_s)}."
    return _cued(candidate, tuple(Cue(time_s, BEAT) for time_s in run_s[-items:].tolist()), period_s, doubt)


def _with_pictures(candidate: Candidate, run_s: Floats) -> Candidate:
    """Cues that are shown: the form's own, from the beat at which the responses fit them."""
    task, period_s = candidate.task, _period_s(run_s)
    beats = task.beats_a_cue * len(task.form.order)
    first, doubt = len(run_s) - beats, None
    if first < 0 or abs(run_s[first] - candidate.start_s) > period_s:
        first = int(np.abs(run_s - candidate.start_s).argmin())
        doubt = "The cues weren't heard, and are placed by the responses. Check the time of the first."
    times_s = run_s[first :: task.beats_a_cue].tolist()
    if len(times_s) < len(task.form.order):
        return candidate
    cues = tuple(map(Cue, times_s, task.form.order))
    candidate = replace(candidate, evidence=f"{candidate.evidence} The cues are the form's, on its beats.")
    return _cued(candidate, cues, task.beats_a_cue * period_s, doubt)


def _cued(candidate: Candidate, cues: tuple[Cue, ...], every_s: float, doubt: str | None) -> Candidate:
    start_s, end_s = min(candidate.start_s, cues[0].time_s), max(candidate.end_s, cues[-1].time_s + every_s)
    return replace(candidate, start_s=start_s, end_s=end_s, cues=cues, doubt=candidate.doubt or doubt)
