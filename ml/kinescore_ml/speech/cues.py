"""A task's cues, from what was heard. Whatever is left out or uncertain is said."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kinescore_ml.speech.beats import PERIODS_S
from kinescore_ml.speech.hearing import Hearing
from kinescore_ml.speech.mentions import EXPLANATION, Mention, Transcript, mentions
from kinescore_ml.speech.practice import items_among
from kinescore_ml.tasks import Cue, Task
from kinescore_ml.tasks.base import BEAT
from kinescore_ml.types import Floats
from kinescore_ml.wording import clock

PRACTICE = "practice, before the test"
AFTERWARDS = "after the test's last item"
REPEAT = "a repeat or an echo of the cue before"
OTHER_BEATS = "another run of the metronome"

_SAME_TEMPO = 0.08
_MOMENTS_NAMED = 3


class LeftOut(NamedTuple):
    time_s: float
    end_s: float
    text: str
    """The cue's phrase, or what was heard where that is unclear."""
    why: str


@dataclass(frozen=True)
class HeardCues:
    cues: tuple[Cue, ...]
    left_out: tuple[LeftOut, ...] = ()
    doubt: str | None = None
    """Why a person should check the cues, in whole sentences."""


def cues_heard(hearing: Hearing, task: Task, start_s: float = 0, end_s: float = math.inf) -> HeardCues:
    """Of the sound between two times, which are on the video's clock like those of the cues."""
    if not task.cues:
        return HeardCues(())
    if not hearing.has_sound:
        return HeardCues((), doubt="The video has no sound, so no cues could be heard.")
    hearing = hearing.between(start_s, end_s)
    return _beats(hearing.beats_s, task) if task.cues == (BEAT,) else _commands(hearing, task)


def _commands(hearing: Hearing, task: Task) -> HeardCues:
    transcript = Transcript(hearing)
    found = list(_without_repeats(mentions(transcript, task.spoken), task))
    commands, others = [at for at in found if not at.why_not], [at for at in found if at.why_not]
    items = items_among(transcript, commands, others, task.form.items)
    first, stop = items.positions.start, items.positions.stop
    kept = commands[first:stop]
    others += [at._replace(why_not=PRACTICE) for at in commands[:first]]
    others += [at._replace(why_not=AFTERWARDS) for at in commands[stop:]]

    doubts = []
    if not kept:
        doubts.append(
            f"No cue of {task.name} was heard{', except in practice or explanation' * bool(others)}."
        )
    elif task.form.items not in (None, len(kept)):
        doubts.append(f"The form has {task.form.items} cues, and the sound has {len(kept)}.")
    if kept and not items.sure:
        span = f"{clock(kept[0].time_s)} to {clock(kept[-1].time_s)}"
        doubts.append(
            f"Practice and test were hard to tell apart; the cues from {span} were taken as the test."
        )
    if marginal := [at for at in kept if at.marginal]:
        doubts.append(f"The cue was hard to make out at {_moments(marginal)}.")
    unsure = [at for at in others if at.why_not not in (PRACTICE, AFTERWARDS, REPEAT, EXPLANATION)]
    if (
        kept
        and (among := [at for at in unsure if at.time_s > kept[0].time_s])
        and len(kept) != task.form.items
    ):
        doubts.append(f"What may have been a cue was left out at {_moments(among)}.")

    times_s = np.array([at.time_s for at in kept])
    if task.form.beat_s:
        times_s = _on_the_beat(times_s, hearing.beats_s)
    return HeardCues(
        tuple(Cue(round(float(time_s), 3), at.cue) for time_s, at in zip(times_s, kept, strict=True)),
        tuple(_left_out(at, hearing, task) for at in sorted(others)),
        " ".join(doubts) or None,
    )


def _without_repeats(found: Sequence[Mention], task: Task) -> Iterator[Mention]:
    """The same cue can come twice in a row, but not before the child has had time to respond."""
    gaps_s = np.diff([at.time_s for at in found if not at.why_not])
    pace_s = min(np.percentile(gaps_s, 75) if len(gaps_s) > 2 else math.inf, task.cue_every_s or 4)
    soon_s, last = pace_s * (0.8 if task.form.beat_s else 0.65), None
    for mention in found:
        if mention.why_not:
            yield mention
        elif (
            last
            and mention.time_s - last.time_s < soon_s
            # A child may also name the response: told "touch your head", she says "toes".
            and (mention.cue == last.cue or (mention.bare and not last.bare))
        ):
            yield mention._replace(why_not=REPEAT)
        else:
            yield (last := mention)


def _left_out(mention: Mention, hearing: Hearing, task: Task) -> LeftOut:
    match = mention.match
    text = mention.cue if mention.bare else task.spoken[mention.cue][0].replace("*", "")
    if mention.marginal:
        text = hearing.text(match.start_s, match.end_s)
    return LeftOut(match.start_s, match.end_s, text, mention.why_not or "")


def _moments(found: Sequence[Mention]) -> str:
    named = ", ".join(clock(at.time_s) for at in found[:_MOMENTS_NAMED])
    return named + f" and {len(found) - _MOMENTS_NAMED} more" * (len(found) > _MOMENTS_NAMED)


def _on_the_beat(times_s: Floats, beats_s: Floats) -> Floats:
    """An examiner who always speaks early or late means the same beat each time."""
    times_s = times_s.copy()
    for run_s in _runs(beats_s):
        period_s = _period(run_s)
        during = (run_s[0] - period_s / 2 < times_s) & (times_s < run_s[-1] + period_s / 2)
        if during.any():
            phases = np.interp(times_s[during], run_s, np.arange(len(run_s)))
            habit = np.angle(np.exp(2j * np.pi * phases).sum()) / (2 * np.pi)
            times_s[during] = run_s[np.rint(phases - habit).astype(int).clip(0, len(run_s) - 1)]
    return times_s


def _beats(beats_s: Floats, task: Task) -> HeardCues:
    """One run of the metronome, whole: only the child's movement shows which of its beats were a count-in."""
    runs, form = _runs(beats_s), task.form
    if not runs:
        return HeardCues((), doubt="No metronome was heard.")

    def fit(run_s: Floats) -> tuple[bool, bool]:
        in_tempo = not form.beat_s or abs(form.beat_s / _period(run_s) - 1) <= _SAME_TEMPO
        return in_tempo, len(run_s) >= (form.items or 0)

    # Practice comes first, so of two runs that fit, the later is the test.
    best = max(reversed(runs), key=fit)
    (in_tempo, long_enough), doubts = fit(best), []
    if not in_tempo:
        tempo = f"{60 / _period(best):.0f} beats a minute, and the form has {form.beats_a_minute:g}"
        doubts.append(f"The metronome ran at {tempo}.")
    if not long_enough:
        doubts.append(f"The form has {form.items} beats, and the sound has {len(best)}.")
    if sum(fit(run_s) == fit(best) for run_s in runs) > 1:
        doubts.append(
            f"The metronome ran more than once; the run from {clock(best[0])} was taken as the test."
        )
    return HeardCues(
        tuple(Cue(time_s, BEAT) for time_s in best.tolist()),
        tuple(
            LeftOut(float(run_s[0]), float(run_s[-1]), f"{len(run_s)} beats", OTHER_BEATS)
            for run_s in runs
            if run_s is not best
        ),
        " ".join(doubts) or None,
    )


def _runs(beats_s: Floats) -> list[Floats]:
    """A run ends where the metronome stops or changes its tempo."""
    runs, start = [], 0
    while start + 1 < len(beats_s):
        gaps_s = np.diff(beats_s[start:])
        even = (abs(gaps_s / gaps_s[0] - 1) <= _SAME_TEMPO) & (gaps_s <= PERIODS_S[1])
        count = 1 + int(np.cumprod(even).sum())
        if count > 2:
            runs.append(beats_s[start : start + count])
        start += count if count > 2 else 1
    return runs


def _period(run_s: Floats) -> float:
    return float(np.diff(run_s).mean())
