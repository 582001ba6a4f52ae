"""One prediction from two views. Each is scored alone, since a task judges contact in the picture's plane."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kinescore_ml.pose import PoseSequence
from kinescore_ml.tasks import Cue, Observation, Prediction, Segment, Task
from kinescore_ml.tasks.observations import NO_RESPONSE
from kinescore_ml.views.timing import on_clock_of

_SAME_TIME_S = 0.5
_WATCHED_SHARE = 0.9


class _Account(NamedTuple):
    """What one view made of one item, or of one stretch of time."""

    view: str
    pose: PoseSequence
    complete: bool
    """Whether this view's whole recording was scored without a problem."""
    segments: list[Segment]

    @property
    def seen(self) -> list[Segment]:
        return [segment for segment in self.segments if segment.observation.observed is not None]

    @property
    def sure(self) -> bool:
        return bool(self.segments) and not any(segment.needs_review for segment in self.segments)

    @property
    def settled(self) -> bool:
        """Whether nothing was missing here. A segment that was cut short or hidden always needs review."""
        return self.sure or self.complete

    @property
    def responses(self) -> list[Observation]:
        """An unsettled view that saw no response may only have missed it."""
        missed = () if self.settled else (NO_RESPONSE,)
        return [at.observation for at in self.seen if at.observation.observed not in missed]

    def watched(self, observation: Observation) -> bool:
        edges_s = np.append(self.pose.time_s, self.pose.duration_s).clip(
            observation.start_s, observation.end_s
        )
        return bool(
            np.diff(edges_s) @ self.pose.seen > _WATCHED_SHARE * (observation.end_s - observation.start_s)
        )


def predict_from_both(
    task: Task, cues: Sequence[Cue], front_pose: PoseSequence, side_pose: PoseSequence, offset_s: float
) -> Prediction:
    """On the front view's clock, as the cues are. Front time = side time + `offset_s`."""
    front = task.predict(front_pose, cues)
    moved_pose = on_clock_of(front_pose, side_pose, offset_s)
    if moved_pose is None or not moved_pose.seen.any():
        return front
    side = task.predict(moved_pose, cues)

    by_item = 0 < len(cues) == len(front.segments) == len(side.segments)
    groups = _by_item(front, side) if by_item else _by_time(front, side)
    segments: list[Segment] = []
    # Without a list of items, only a view that missed nothing shows that no response is missing.
    settled = by_item or "scored" in (front.status, side.status)
    for of_front, of_side in groups:
        chosen, other = sorted(
            [
                _Account("front", front_pose, front.status == "scored", of_front),
                _Account("side", moved_pose, side.status == "scored", of_side),
            ],
            key=lambda account: _merit(account, timed=task.timed),
            reverse=True,
        )
        if not chosen.settled and other.complete and not other.segments and _all_watched(chosen, other):
            continue  # A doubtful glimpse, where the other view saw everything and found nothing.
        segments += _reconciled(task, chosen, other)
        settled &= chosen.settled
    if not segments:
        return side if side.status == "scored" else front
    return Prediction.of(segments, [None if settled else _reason(front, side)])


def _reason(front: Prediction, side: Prediction) -> str | None:
    if front.reason == side.reason:
        return front.reason
    return " ".join(
        f"{view} view: {of.reason}" for view, of in (("Front", front), ("Side", side)) if of.reason
    )


def _by_item(front: Prediction, side: Prediction) -> list[tuple[list[Segment], list[Segment]]]:
    return [([one], [other]) for one, other in zip(front.segments, side.segments, strict=True)]


def _by_time(front: Prediction, side: Prediction) -> list[tuple[list[Segment], list[Segment]]]:
    """The segments of each view, in groups that overlap in time."""
    marked = [(view, segment) for view, of in enumerate((front, side)) for segment in of.segments]
    groups: list[tuple[list[Segment], list[Segment]]] = []
    end_s = -1.0
    for view, segment in sorted(marked, key=lambda mark: mark[1].observation.start_s):
        if segment.observation.start_s >= end_s:
            groups.append(([], []))
        groups[-1][view].append(segment)
        end_s = max(end_s, segment.observation.end_s)
    return groups


def _merit(account: _Account, *, timed: bool) -> tuple[float, ...]:
    """Of two that are equal, the front view's counts, since that is the one which the reviewer watches."""
    standing = (bool(account.seen), account.sure, bool(account.responses), account.settled)
    if account.sure:
        return (*standing, 0)
    if timed and not account.settled:  # What was cut short can only have been longer.
        return (*standing, max((at.end_s - at.start_s for at in account.responses), default=0))
    return (*standing, min((at.confidence or 0 for at in account.seen), default=len(account.segments)))


def _all_watched(account: _Account, by: _Account) -> bool:
    return all(by.watched(segment.observation) for segment in account.segments)


def _reconciled(task: Task, chosen: _Account, other: _Account) -> list[Segment]:
    source = "From the side view. " if chosen.view == "side" and chosen.seen else ""
    objection = _objection(task, chosen, other)
    return [
        replace(
            segment,
            needs_review=segment.needs_review or bool(objection),
            evidence=f"{source}{segment.evidence} {objection}".strip(),
        )
        for segment in chosen.segments
    ]


def _objection(task: Task, chosen: _Account, other: _Account) -> str:
    """In words, how the other view disagrees; empty if it doesn't."""
    if not other.segments and other.complete and _all_watched(chosen, other):
        return f"The {other.view} view shows nothing of the kind."
    for segment in other.seen:
        theirs = segment.observation
        if theirs in other.responses and not any(
            _agree(task, ours.observation, theirs, whole=other.settled) for ours in chosen.seen
        ):
            return f"The {other.view} view disagrees: {segment.evidence}"
    return ""


def _agree(task: Task, ours: Observation, theirs: Observation, *, whole: bool) -> bool:
    """Unless theirs was seen `whole`, it need only be a part of ours."""
    if (ours.observed, task.points(ours)) != (theirs.observed, task.points(theirs)):
        return False
    if not task.timed or ours.observed == NO_RESPONSE:
        return not whole or ours.qualities == theirs.qualities
    beyond_s = (ours.start_s - theirs.start_s, theirs.end_s - ours.end_s)
    return max(map(abs, beyond_s) if whole else beyond_s) <= _SAME_TIME_S
