"""What can keep a count of repetitions from being the whole truth, in words that a person can act on."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

import numpy as np

from kinescore_ml.pose import PoseSequence
from kinescore_ml.tasks.movements.repetitions import PAUSE_S, intervals_s
from kinescore_ml.tasks.movements.strokes import BLINK_S, Stroke, Trace
from kinescore_ml.tasks.observations import Observation, Segment
from kinescore_ml.tasks.signals import runs
from kinescore_ml.types import Floats, Mask
from kinescore_ml.wording import clock

_FRAMES_A_REPETITION = 4
_SKIPPED = (1.75, 2.3)
"""An interval of this many usual ones may hide a repetition."""
_SKIPPED_UNCLEAR, _CLEAR = 1.45, 0.95
"""So may a shorter one, beside a repetition with less than this confidence."""
_SPLIT = 0.56
"""One of fewer may lie within a repetition."""
_LONG, _LONG_IF_COARSE = 1.5, 1.35
"""In beats."""
_RESTLESS, _STIRRING = 0.25, 0.3
"""Movement within a run, and beyond it, as shares of the strokes nearby."""
_FAINT, _SMALL = 0.5, 0.6
"""Strokes, likewise."""
_NEAR = 5
_MOSTLY_SEEN = 2 / 3
_STALL_S = 0.4
"""A frame that is shown for longer hides whatever happened meanwhile."""


def unseen(
    pose: PoseSequence, trace: Trace, counted: Sequence[Stroke], until_s: float, limb: str
) -> list[Segment]:
    """Where repetitions that count may have been missed. A limb may come into view before it starts."""
    edges_s = np.append(pose.time_s, pose.duration_s).tolist()
    spans_s = [
        (edges_s[at.start], edges_s[at.stop]) for at in runs(~trace.seen | (np.diff(edges_s) > _STALL_S))
    ]
    if counted:
        from_s = counted[0].top_s - BLINK_S
        spans_s = [at for at in spans_s if min(at[1], until_s) - at[0] > BLINK_S and at[1] > from_s]
    elif sum(end_s - start_s for start_s, end_s in spans_s) < (1 - _MOSTLY_SEEN) * pose.duration_s:
        return []
    return [
        Segment.unseen(
            Observation(start_s, end_s, None, None),
            f"The {limb} can't be seen from {clock(start_s)}. Keep it in the picture.",
        )
        for start_s, end_s in spans_s
    ]


def ends_early(pose: PoseSequence, counted: Sequence[Stroke], duration_s: float) -> str | None:
    if not counted:
        brief = pose.duration_s < PAUSE_S
        return (
            f"The recording ends at {clock(pose.duration_s)}, before there was time to try."
            if brief
            else None
        )
    filmed_s = pose.duration_s - counted[0].contact_s
    if (
        filmed_s + filmed_s / len(counted) > duration_s and filmed_s > 0.9 * duration_s
    ):  # No room for another.
        return None
    return f"The recording ends {filmed_s:.1f} s after the first repetition. Film all {duration_s:g} s."


def too_coarse(pose: PoseSequence, counted: Sequence[Stroke]) -> str | None:
    if len(counted) < 2:
        return None
    interval_s = median(intervals_s(counted))
    frame_s = float(np.diff(pose.time_s[counted[0].frame : counted[-1].frame + 1]).mean())
    if interval_s / frame_s >= _FRAMES_A_REPETITION:
        return None
    return (
        f"At {1 / frame_s:.0f} frames a second, some of {1 / interval_s:.1f} repetitions a second may be "
        f"missed. Record at {30 * math.ceil(_FRAMES_A_REPETITION / interval_s / 30)} or more."
    )


def false_start(strokes: Sequence[Stroke], until_s: float) -> str | None:
    """A pause that pushes much of the movement past the time that counts."""
    for before, after in pairwise(strokes):
        paused = after.contact_s - before.contact_s > PAUSE_S and before.contact_s < until_s
        if paused and strokes[-1].contact_s - until_s > PAUSE_S:
            return (
                f"The movement stops at {clock(before.end_s)} and starts again at {clock(after.contact_s)}. "
                "If the first part was practice, strike it out."
            )
    return None


def with_doubts(segments: Sequence[Segment], trace: Trace, strokes: Sequence[Stroke]) -> list[Segment]:
    """Sends the rater to wherever a repetition may have been missed, or made up. One segment a stroke."""
    result = with_early_few(with_odd_beats(segments))
    for step in (with_restless_gaps, with_open_start, with_open_end, with_small_strokes):
        result = step(result, trace, strokes)
    return result


def with_odd_beats(segments: Sequence[Segment]) -> list[Segment]:
    """For the rater: two that may be one, and one with just the time for another, which it takes in."""
    result, apart_s = list(segments), np.diff([at.observation.start_s for at in segments]).tolist()
    for n, interval_s in enumerate(apart_s):
        usual_s = median(apart_s[max(n - 3, 0) : n + 4])
        beats = interval_s / usual_s
        clear = all((at.confidence or 0) >= _CLEAR for at in segments[n : n + 2])
        # A child who hesitates waits in contact. A limb that stays up for beats may have been lost.
        to_top = (segments[n].observation.end_s - segments[n].observation.start_s) / usual_s
        stays_up = to_top < _SKIPPED_UNCLEAR < beats - to_top
        if stays_up or (_SKIPPED[0] if clear else _SKIPPED_UNCLEAR) < beats < _SKIPPED[1]:
            longer = _until(result[n], result[n + 1].observation.start_s)
            result[n] = _doubted(longer, "There was time for another before the next.")
        elif beats < _SPLIT:
            result[n] = _doubted(result[n], "The next follows so soon that the two may be one.")
            result[n + 1] = _doubted(result[n + 1], "It may be a part of the one before.")
    return result


def with_early_few(segments: Sequence[Segment]) -> list[Segment]:
    """A few, and then a wait, may be the child getting ready. They would start the time too soon."""
    apart_s = np.diff([at.observation.start_s for at in segments]).tolist()
    waits = [n for n, at_s in enumerate(apart_s[: _NEAR - 1], 1) if at_s > _SKIPPED[0] * median(apart_s)]
    few = max(waits, default=0)
    why = "A wait follows the first few, so the child may not have begun."
    return [*(_doubted(at, why) for at in segments[:few]), *segments[few:]]


def with_restless_gaps(segments: Sequence[Segment], trace: Trace, strokes: Sequence[Stroke]) -> list[Segment]:
    """A long interval is a hesitation only if the limb spends the extra time at rest."""
    result, apart_s = list(segments), intervals_s(strokes)
    for n, (at, after) in enumerate(pairwise(strokes)):
        near = slice(max(n - _NEAR, 0), n + _NEAR + 1)
        # Every miss makes an interval longer, so the shorter ones tell the beat.
        beat_s = sorted(apart_s[near])[len(apart_s[near]) // 3]
        frame_s = float(np.diff(trace.time_s[at.frame : after.frame + 1]).mean())
        coarse = beat_s < _FRAMES_A_REPETITION * frame_s
        late = apart_s[n] > (_LONG_IF_COARSE if coarse else _LONG) * beat_s
        if not late or result[n].observation.end_s >= after.contact_s:
            continue
        waiting = trace.lift[_frames(trace, at.contact_s + frame_s, after.contact_s - beat_s)]
        if coarse:
            why = "The next is late, and there are so few frames that another may lie between them."
        elif not _is_still(waiting, _RESTLESS * _size(strokes[near])):
            why = "The next is late, and there is movement before it, which may be another."
        else:
            continue
        result[n] = _doubted(_until(result[n], after.contact_s), why)
    return result


def with_open_start(segments: Sequence[Segment], trace: Trace, strokes: Sequence[Stroke]) -> list[Segment]:
    """The time that counts hangs on the first repetition, and a run may begin faintly."""
    if len(strokes) < 2:
        return list(segments)
    first, few = strokes[0], strokes[:_NEAR]
    lift = trace.lift[_frames(trace, first.top_s - 2 * median(intervals_s(few)), first.top_s)]
    if not _falls(lift, _STIRRING * _size(few)).any():
        return list(segments)
    return [_doubted(segments[0], "There is movement before it, which may be the first."), *segments[1:]]


def with_open_end(segments: Sequence[Segment], trace: Trace, strokes: Sequence[Stroke]) -> list[Segment]:
    """If the limb comes down again before a pause is over, the last repetition takes the time in."""
    if len(strokes) < 2:
        return list(segments)
    few = strokes[-_NEAR:]
    frames = _frames(trace, few[-1].end_s, few[-1].end_s + PAUSE_S)
    if not (falls := runs(_falls(trace.lift[frames], _STIRRING * _size(few)))):
        return list(segments)
    until_s = trace.time_s[frames][falls[-1].start] + median(intervals_s(few))
    last = _until(segments[-1], float(min(until_s, trace.time_s[-1])))
    return [*segments[:-1], _doubted(last, "There is more movement after it, which may be another.")]


def with_small_strokes(segments: Sequence[Segment], _: Trace, strokes: Sequence[Stroke]) -> list[Segment]:
    """Noise can keep a beat for a while, and at either end of a burst no beat vouches for a stroke."""
    result, apart_s = list(segments), [math.inf, *intervals_s(strokes), math.inf]
    for n, at in enumerate(strokes):
        near = strokes[max(n - _NEAR, 0) : n + _NEAR + 1]
        at_an_edge = len(near) > 1 and max(apart_s[n : n + 2]) > _SKIPPED[0] * median(intervals_s(near))
        if at_an_edge and at.size < _SMALL * _size(near):
            result[n] = _doubted(result[n], "It is small and beside a pause, so it may be fidgeting.")
        elif at.size < _FAINT * _size(strokes[max(n - 2 * _NEAR, 0) : n + 2 * _NEAR + 1]):
            result[n] = _doubted(result[n], "It is far smaller than those around it, and may be a tremble.")
    return result


def if_few(segments: Sequence[Segment]) -> list[Segment]:
    """The other limb's. A network's flicker can pass for a few strokes."""
    few = len(segments) < _NEAR
    return [_doubted(at, "So few may be fidgeting.") if few else at for at in segments]


def _size(strokes: Sequence[Stroke]) -> float:
    return median(at.size for at in strokes)


def _frames(trace: Trace, from_s: float, until_s: float) -> slice:
    return slice(*np.searchsorted(trace.time_s, [from_s, until_s]))


def _is_still(lift: Floats, within: float) -> bool:
    return not (_falls(lift, within) | _falls(-lift, within)).any()


def _falls(lift: Floats, by: float) -> Mask:
    """Where it is that far below its highest so far."""
    return np.fmax.accumulate(lift) - lift > by


def _until(segment: Segment, end_s: float) -> Segment:
    return replace(segment, observation=replace(segment.observation, end_s=end_s))


def _doubted(segment: Segment, why: str) -> Segment:
    return Segment.judged(
        segment.observation, min(segment.confidence or 0, 0.75), f"{segment.evidence} {why}"
    )
