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
from kinescore_ml.wording import clock

_FRAMES_A_REPETITION = 4
_SKIPPED = (1.75, 2.3)
"""An interval of this many usual ones may hide a repetition."""
_SKIPPED_UNCLEAR, _CLEAR = 1.45, 0.95
"""So may a shorter one, beside a repetition with less than this confidence."""
_SPLIT = 0.56
"""One of fewer may lie within a repetition."""
_STIRRING = 0.4
"""As a share of the usual stroke."""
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
            longer = replace(result[n].observation, end_s=result[n + 1].observation.start_s)
            result[n] = _doubted(
                replace(result[n], observation=longer), "There was time for another before the next."
            )
        elif beats < _SPLIT:
            result[n] = _doubted(result[n], "The next follows so soon that the two may be one.")
            result[n + 1] = _doubted(result[n + 1], "It may be a part of the one before.")
    return result


def with_open_end(segments: Sequence[Segment], trace: Trace, strokes: Sequence[Stroke]) -> list[Segment]:
    """If the limb comes down again soon after the last repetition, that one takes the time in."""
    if len(strokes) < 2:
        return list(segments)
    until_s = min(strokes[-1].end_s + 2 * median(intervals_s(strokes)), float(trace.time_s[-1]))
    lift = trace.lift[slice(*np.searchsorted(trace.time_s, [strokes[-1].end_s, until_s]))]
    if not (np.fmax.accumulate(lift) - lift > _STIRRING * median(at.size for at in strokes)).any():
        return list(segments)
    last = replace(segments[-1], observation=replace(segments[-1].observation, end_s=until_s))
    return [*segments[:-1], _doubted(last, "There is more movement after it, which may be another.")]


def _doubted(segment: Segment, why: str) -> Segment:
    return Segment.judged(
        segment.observation, min(segment.confidence or 0, 0.75), f"{segment.evidence} {why}"
    )
