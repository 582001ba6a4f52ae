"""Looking between key frames, as closely as the movement needs."""

from collections.abc import Sequence
from concurrent.futures import Executor, Future
from typing import NamedTuple

import numpy as np

from kinescore_ml.pose.body import Body, Look, look_at
from kinescore_ml.pose.networks import Runtime
from kinescore_ml.pose.sighting import TrackRecorder
from kinescore_ml.pose.skeleton import MAIN
from kinescore_ml.video import Picture

_MAX_SWERVE = 0.01
_MAX_MOVE = 0.2
"""Both in body heights, between two looks. Below them, a joint is interpolated well."""
_MIN_GAP_S = 0.04
_MAX_HELD_BYTES = 50 * 10**6


class Span(NamedTuple):
    """Frames that haven't been looked at, between two that have. At a track's end, one body is missing."""

    recorder: TrackRecorder
    key_look: Look
    """At the next key frame. It says who else is about."""
    before: Body | None
    pictures: Sequence[Picture]
    after: Body | None
    nearby: Body | None = None
    """One more look, which shows how the paths curve."""


class Filler:
    """Works on a thread of its own, since following people between key frames needs nothing from it."""

    def __init__(self, runtime: Runtime, thread: Executor) -> None:
        self._runtime, self._thread = runtime, thread
        self._waiting: list[Span] = []
        self._running: Future[None] | None = None

    def add(self, span: Span) -> None:
        if _needs_a_look(span):
            self._waiting.append(span)
        held_bytes = sum(picture.size_bytes for span in self._waiting for picture in span.pictures)
        if len(self._waiting) >= self._runtime.batch_size or held_bytes > _MAX_HELD_BYTES:
            self._start()

    def finish(self) -> None:
        self._start().result()

    def _start(self) -> Future[None]:
        if self._running:
            self._running.result()
        self._running = self._thread.submit(_fill, self._runtime, self._waiting)
        self._waiting = []
        return self._running


def _fill(runtime: Runtime, spans: Sequence[Span]) -> None:
    """Halve each span until the joints move evenly across it. All spans of one round make one batch."""
    while spans := [span for span in spans if _needs_a_look(span)]:
        halves = []
        for span, body in zip(spans, look_at(runtime, [_middle(span) for span in spans]), strict=True):
            if body and any(end and body.continues(end) for end in (span.before, span.after)):
                span.recorder.add(body)
            elif span.before and span.after:
                continue
            else:
                body = None
            middle = len(span.pictures) // 2
            halves.append(span._replace(pictures=span.pictures[:middle], after=body, nearby=span.after))
            halves.append(
                span._replace(before=body, pictures=span.pictures[middle + 1 :], nearby=span.before)
            )
        spans = halves


def _needs_a_look(span: Span) -> bool:
    before, after, other = span.before, span.after, span.nearby
    if not (span.pictures and before and after):
        return bool(span.pictures and (before or after))
    if (gap_s := after.time_s - before.time_s) < _MIN_GAP_S:
        return False
    visible = (np.maximum(before.confidence, after.confidence)[MAIN, None] > 0.5) / after.size
    move = (after.image_xy - before.image_xy)[MAIN] * visible
    if other is None or np.abs(move).max() > _MAX_MOVE:
        return True
    # How far the parabola through the three looks strays from a line, half-way across the span.
    slope = (other.image_xy - before.image_xy)[MAIN] * visible / (other.time_s - before.time_s)
    swerve = (slope - move / gap_s) / (other.time_s - after.time_s) * gap_s**2 / 4
    return bool(np.linalg.norm(swerve, axis=1).max() > _MAX_SWERVE)


def _middle(span: Span) -> Look:
    picture = span.pictures[len(span.pictures) // 2]
    ends = [body for body in (span.before, span.after) if body]
    share = (picture.time_s - ends[0].time_s) / (ends[-1].time_s - ends[0].time_s or 1)
    own, others = span.key_look.own, span.key_look.others
    own = own and own._replace(image_xy=(1 - share) * ends[0].image_xy + share * ends[-1].image_xy)
    return Look(picture, ends[0].region.towards(ends[-1].region, share), own, others)
