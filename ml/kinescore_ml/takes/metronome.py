"""What a metronome adds to a movement that was seen: its tempo, and the times of cues that nobody speaks."""

from dataclasses import replace

import numpy as np

from kinescore_ml.speech import Hearing
from kinescore_ml.takes.candidate import Candidate
from kinescore_ml.tasks import Cue
from kinescore_ml.tasks.base import BEAT
from kinescore_ml.types import Floats

_SAME_TEMPO = 0.08
_AROUND = 8
"""Beats before and after the movement that may still be its own."""


def with_metronome(candidate: Candidate, hearing: Hearing) -> Candidate:
    task, beat_s = candidate.task, candidate.task.form.beat_s
    start_s, end_s = candidate.start_s, candidate.end_s
    during_s = hearing.between(start_s, end_s).beats_s
    if len(during_s) < 3:
        return candidate
    period_s = float(np.median(np.diff(during_s)))
    if not beat_s or abs(period_s / beat_s - 1) > _SAME_TEMPO:
        tempo = f"A metronome ran at {60 / period_s:.0f} beats a minute."
        return replace(candidate, merit=0.8 * candidate.merit, doubt=tempo if beat_s else None)

    beats_s = hearing.between(start_s - _AROUND * beat_s, end_s + _AROUND * beat_s).beats_s
    runs = np.split(beats_s, np.flatnonzero(abs(np.diff(beats_s) / period_s - 1) > _SAME_TEMPO) + 1)
    run_s = max(runs, key=lambda run: np.isin(run, during_s).sum())
    candidate = replace(
        candidate,
        merit=candidate.merit + 0.25,
        evidence=f"{candidate.evidence} The metronome ran at {60 / period_s:.0f} beats a minute.",
    )
    if task.cues == (BEAT,):
        return _with_beats(candidate, run_s, period_s)
    return _with_pictures(candidate, run_s, period_s) if candidate.on_grid else candidate


def _with_beats(candidate: Candidate, run_s: Floats, period_s: float) -> Candidate:
    """A count-in comes first, so the items are the last beats, unless the metronome was left running."""
    items, doubt = candidate.task.form.items or len(run_s), None
    if run_s[-1] > candidate.end_s + 2.5 * period_s and len(run_s) > items:
        first = min(int(np.searchsorted(run_s, candidate.start_s - period_s / 2)), len(run_s) - items)
        run_s, doubt = (
            run_s[first : first + items],
            "The metronome ran on, so the beats count from the first move.",
        )
    elif len(run_s) < items:
        doubt = f"The form has {items} beats, and the sound has {len(run_s)}."
    return _cued(candidate, tuple(Cue(time_s, BEAT) for time_s in run_s[-items:].tolist()), period_s, doubt)


def _with_pictures(candidate: Candidate, run_s: Floats, period_s: float) -> Candidate:
    """Cues that are shown: the form's own, from the beat at which the responses fit them."""
    task = candidate.task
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
    return replace(candidate, start_s=start_s, end_s=end_s, cues=cues, doubt=doubt)
