"""Looking between key frames, as closely as the movement needs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kinescore_ml.pose.body import Body, Look, look_at
from kinescore_ml.pose.networks import Runtime
from kinescore_ml.pose.sighting import TrackRecorder
from kinescore_ml.pose.skeleton import MAIN
from kinescore_ml.video import Picture

_MAX_MOVE = 0.07
"""In body heights. A joint that moves less between two looks is interpolated well."""
_MIN_GAP_S = 0.04


class Span(NamedTuple):
    """Frames that haven't been looked at, between two that have. At a track's end, one body is missing."""

    recorder: TrackRecorder
    before: Body | None
    pictures: Sequence[Picture]
    after: Body | None


def fill(runtime: Runtime, spans: Sequence[Span]) -> None:
    """Halve each span until the body moves little across it. All spans of one round make one batch."""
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
            halves.append(span._replace(pictures=span.pictures[:middle], after=body))
            halves.append(span._replace(pictures=span.pictures[middle + 1 :], before=body))
        spans = halves


def _needs_a_look(span: Span) -> bool:
    before, after = span.before, span.after
    if not (span.pictures and before and after):
        return bool(span.pictures and (before or after))
    moves = np.linalg.norm(after.image_xy[MAIN] - before.image_xy[MAIN], axis=1)
    visible = np.maximum(before.confidence[MAIN], after.confidence[MAIN]) > 0.5
    return after.time_s - before.time_s > _MIN_GAP_S and bool(
        (moves * visible).max() > _MAX_MOVE * after.size
    )


def _middle(span: Span) -> Look:
    picture = span.pictures[len(span.pictures) // 2]
    ends = [body for body in (span.before, span.after) if body]
    share = (picture.time_s - ends[0].time_s) / (ends[-1].time_s - ends[0].time_s or 1)
    return Look(picture, ends[0].region.towards(ends[-1].region, share))
