"""A task's cues, from what was heard. Whatever is left out or uncertain is said."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kinescore_ml.speech.beats import SAME_TEMPO, beat_runs
from kinescore_ml.speech.hearing import Hearing
from kinescore_ml.speech.mentions import IN_A_SENTENCE, UNCLEAR, Mention, Transcript, mentions
from kinescore_ml.speech.practice import items_among
from kinescore_ml.speech.spotting import Match
from kinescore_ml.tasks import Cue, Task
from kinescore_ml.tasks.base import BEAT
from kinescore_ml.types import Floats
from kinescore_ml.wording import clock

PRACTICE = "practice, before the test"
AFTERWARDS = "after the test's last item"
REPEAT = "a repeat or an echo of the cue before"
OTHER_BEATS = "another run of the metronome"

_FEW = 3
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
    kept, others, sure = _test_items(transcript, found, task)
    miscounted = len(kept) != task.form.items
    if (miscounted or not sure) and (gaps := _may_be_items(kept, others)):
        # If that mends the count, these were items after all.
        again = [at._replace(why_not=None, marginal=True) if at.match in gaps else at for at in found]
        more = _test_items(transcript, list(_without_repeats(again, task)), task)
        few = sum(at.match in gaps for at in more[0]) <= _FEW
        nearer = len(kept) < len(more[0]) < (task.form.items or 0)
        if few and (nearer or (len(more[0]) == task.form.items and (miscounted or more[2]))):
            kept, others, sure = more
    kept = _by_the_form(kept, task.form.order)
    times_s = np.array([at.time_s for at in kept])
    if task.form.beat_s:
        times_s = _on_the_beat(times_s, hearing.beats_s, task.form.beat_s)
    return HeardCues(
        tuple(Cue(round(float(time_s), 3), at.cue) for time_s, at in zip(times_s, kept, strict=True)),
        tuple(_left_out(at, hearing, task) for at in others),
        " ".join(_doubts(kept, others, sure, task)) or None,
    )


def _test_items(
    transcript: Transcript, found: Sequence[Mention], task: Task
) -> tuple[list[Mention], list[Mention], bool]:
    """The items; the rest, each with its reason; and whether the line between them is sure."""
    commands, others = [at for at in found if not at.why_not], [at for at in found if at.why_not]
    items = items_among(transcript, commands, others, task.form.items)
    others += [at._replace(why_not=PRACTICE) for at in commands[: items.first]]
    others += [at._replace(why_not=AFTERWARDS) for at in commands[items.stop :]]
    return commands[items.first : items.stop], sorted(others), items.sure


def _may_be_items(kept: Sequence[Mention], others: Sequence[Mention]) -> dict[Match, Mention]:
    """Commands whose word was lost, and those during the test that somebody talked over."""
    return {
        at.match: at
        for at in others
        if kept and (at.why_not == UNCLEAR or (at.why_not == IN_A_SENTENCE and kept[0] < at < kept[-1]))
    }


def _by_the_form(kept: Sequence[Mention], order: Sequence[str]) -> list[Mention]:
    """An examiner whose clear cues all follow the form is reading from it. That settles the marginal ones."""
    pairs = list(zip(kept, order, strict=True)) if len(kept) == len(order) else []
    clear = [at.cue == cue for at, cue in pairs if not at.marginal]
    if not all(clear) or len(clear) < max(len(order) / 2, 5):
        return list(kept)
    return [at._replace(cue=cue, marginal=False) if cue in {at.cue, *at.rivals} else at for at, cue in pairs]


def _doubts(kept: Sequence[Mention], others: Sequence[Mention], sure: bool, task: Task) -> Iterator[str]:
    if not kept:
        yield f"No cue of {task.name} was heard{', but for some that were left out' * bool(others)}."
        return
    if task.form.items not in (None, len(kept)):
        yield f"The form has {task.form.items} cues, and the sound has {len(kept)}."
    if not sure:
        span = f"{clock(kept[0].time_s)} to {clock(kept[-1].time_s)}"
        yield f"It is not clear where the test starts or ends; the cues from {span} were taken."
    if marginal := [at for at in kept if at.marginal]:
        yield f"The cue was hard to make out at {_moments(marginal)}."
    if len(kept) != task.form.items and (gaps := _may_be_items(kept, others)):
        yield f"What may have been a cue was left out at {_moments([*gaps.values()])}."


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
    if mention.marginal or mention.why_not == UNCLEAR:
        text = hearing.text(match.start_s, match.end_s)
    return LeftOut(match.start_s, match.end_s, text, mention.why_not or "")


def _moments(found: Sequence[Mention]) -> str:
    named = ", ".join(clock(at.time_s) for at in found[:_MOMENTS_NAMED])
    return named + f" and {len(found) - _MOMENTS_NAMED} more" * (len(found) > _MOMENTS_NAMED)


def _on_the_beat(times_s: Floats, beats_s: Floats, beat_s: float) -> Floats:
    """An examiner who always speaks early or late means the same beat each time."""
    times_s = times_s.copy()
    for run_s in beat_runs(beats_s):
        period_s = _period(run_s)
        during = (run_s[0] - period_s / 2 < times_s) & (times_s < run_s[-1] + period_s / 2)
        # A run that was heard at half its tempo would move every other cue by a whole beat.
        if during.any() and period_s < 1.5 * beat_s:
            phases = np.interp(times_s[during], run_s, np.arange(len(run_s)))
            habit = np.angle(np.exp(2j * np.pi * phases).sum()) / (2 * np.pi)
            times_s[during] = run_s[np.rint(phases - habit).astype(int).clip(0, len(run_s) - 1)]
    return times_s


def _beats(beats_s: Floats, task: Task) -> HeardCues:
    """One run of the metronome, whole: only the child's movement shows which of its beats were a count-in."""
    runs, form = beat_runs(beats_s), task.form
    if not runs:
        return HeardCues((), doubt="No metronome was heard.")

    def fit(run_s: Floats) -> tuple[bool, bool]:
        in_tempo = not form.beat_s or abs(form.beat_s / _period(run_s) - 1) <= SAME_TEMPO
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


def _period(run_s: Floats) -> float:
    return float(np.diff(run_s).mean())
