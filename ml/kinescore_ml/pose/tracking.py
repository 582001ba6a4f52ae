"""Following everybody in view, from one key frame to the next."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kinescore_ml.pose.body import Body, Look, colour_distance
from kinescore_ml.pose.detector import detect
from kinescore_ml.pose.filling import Span, fill
from kinescore_ml.pose.framing import second_looks, settle
from kinescore_ml.pose.networks import Runtime
from kinescore_ml.pose.region import Region
from kinescore_ml.pose.search import Search
from kinescore_ml.pose.sighting import Sighting, TrackRecorder
from kinescore_ml.types import Floats
from kinescore_ml.video import Picture

MAX_PEOPLE = 6

_KEY_FRAME_GAP_S = 0.09
_MOMENTUM = 0.5
_SAME_BODY = 0.08
_CLARITY_TO_FIND = 0.68
_CLARITY_TO_FIND_AGAIN = 0.5
_CLARITY_TO_KEEP = 0.38
_MAX_LEAN = math.radians(100)  # Seen upside down, a pair of legs passes for a person with raised arms.
_RETRY_S = 1.5
_LOOK_BACK_S = 2.0
_HELD_BYTES = 100 * 10**6


@dataclass
class _Followed:
    recorder: TrackRecorder
    body: Body
    colours: Floats
    size: float
    clarity: float
    """These three are averaged over the last moments."""
    previous: Body | None = None

    def expected(self, time_s: float) -> Region:
        """Where the body will be if it keeps most of its speed."""
        if self.previous is None:
            return self.body.region
        steps = min((time_s - self.body.time_s) / (self.body.time_s - self.previous.time_s), 1)
        return self.body.region.towards(self.previous.region, -_MOMENTUM * steps)

    def move_to(self, body: Body) -> None:
        self.recorder.add(body)
        self.previous, self.body = self.body, body
        self.colours = self.colours + 0.05 * (body.colours - self.colours)
        self.size += 0.1 * (body.size - self.size)
        self.clarity += 0.3 * (body.clarity - self.clarity)


def track_people(runtime: Runtime, pictures: Iterable[Picture]) -> list[Sighting]:
    tracker = None
    for *between, key in _up_to_key_frames(pictures):
        tracker = tracker or _Tracker(runtime, key)
        tracker.advance(between, key)
    return tracker.finish() if tracker else []


def _up_to_key_frames(pictures: Iterable[Picture]) -> Iterator[list[Picture]]:
    group, last_key_s = [], -np.inf
    for picture in pictures:
        group.append(picture)
        if picture.time_s - last_key_s >= _KEY_FRAME_GAP_S:
            yield group
            group, last_key_s = [], picture.time_s
    if group:
        yield group


class _Tracker:
    def __init__(self, runtime: Runtime, first: Picture) -> None:
        self._runtime = runtime
        self._search = Search(first.display.width, first.display.height)
        self._recorders: list[TrackRecorder] = []
        self._followed: list[_Followed] = []
        self._lost: list[Body] = []
        self._spans: list[Span] = []
        self._frame_bytes = sum(plane.buffer_size for plane in first.frame.planes)
        depth = min(round(_LOOK_BACK_S / _KEY_FRAME_GAP_S), _HELD_BYTES // self._frame_bytes)
        self._past: deque[tuple[Picture, list[Body]]] = deque(maxlen=depth)

    def advance(self, between: Sequence[Picture], key: Picture) -> None:
        self._follow(between, key)
        for body in self._newcomers(key):
            recorder = TrackRecorder()
            recorder.add(body)
            self._recorders.append(recorder)
            self._followed.append(_Followed(recorder, body, body.colours, body.size, body.clarity))
            self._spans.append(Span(recorder, self._trace_back(recorder, body), between, body))
        self._past.appendleft((key, self._bodies))
        held_bytes = sum(len(span.pictures) for span in self._spans) * self._frame_bytes
        if len(self._spans) >= self._runtime.batch_size or held_bytes > _HELD_BYTES:
            self._fill()

    def finish(self) -> list[Sighting]:
        self._fill()
        return [self._recorders.pop().finish() for _ in range(len(self._recorders))]

    def _fill(self) -> None:
        fill(self._runtime, self._spans)
        self._spans = []

    @property
    def _bodies(self) -> list[Body]:
        return [person.body for person in self._followed]

    def _follow(self, between: Sequence[Picture], key: Picture) -> None:
        looks = [Look(key, person.expected(key.time_s)) for person in self._followed]
        sizes = [person.size for person in self._followed]
        found = second_looks(self._runtime, looks, settle(self._runtime, looks), sizes)
        # Where two tracks have run onto one body, it stays with the one that it resembles more.
        claims = sorted(zip(self._followed, found, strict=True), key=lambda claim: _unlikeness(*claim))
        self._followed = []
        for person, body in claims:
            clear = body and max(body.clarity, person.clarity) > _CLARITY_TO_KEEP
            if body and clear and body.continues(person.body) and not _is_among(body, self._bodies):
                self._spans.append(Span(person.recorder, person.body, between, body, person.previous))
                person.move_to(body)
                self._followed.append(person)
            else:
                self._spans.append(Span(person.recorder, person.body, between, None))
                self._lost.append(person.body)

    def _newcomers(self, key: Picture) -> list[Body]:
        known = self._bodies
        self._lost = [body for body in self._lost[-MAX_PEOPLE:] if key.time_s - body.time_s < _RETRY_S]
        for lost, body in zip(
            self._lost[:], settle(self._runtime, [Look(key, at.region) for at in self._lost]), strict=True
        ):
            if body and _is_new(body, known, _CLARITY_TO_FIND_AGAIN) and body.continues(lost):
                known.append(body)
                self._lost.remove(lost)

        tiles = self._search.next_tiles(key, known, missing=bool(self._lost) or not known)
        tried: list[Floats] = []
        for detection in detect(self._runtime, key, tiles) if tiles else []:
            heads = [body.image_xy[0] for body in known] + tried
            if all(np.linalg.norm(detection.head_xy - head) > 0.06 * detection.region.side for head in heads):
                tried.append(detection.head_xy)
                (body,) = settle(self._runtime, [Look(key, detection.region)])
                if body and abs(body.region.angle) < _MAX_LEAN and _is_new(body, known, _CLARITY_TO_FIND):
                    known.append(body)
        return known[len(self._followed) :]

    def _trace_back(self, recorder: TrackRecorder, body: Body) -> Body | None:
        """People are found a little after they appear. Returns this one in the last key frame, if there."""
        traced = []
        for picture, others in self._past:
            (earlier,) = settle(self._runtime, [Look(picture, body.region)])
            if not (earlier and earlier.continues(body) and _is_new(earlier, others, _CLARITY_TO_KEEP)):
                break
            recorder.add(body := earlier)
            others.append(earlier)
            traced.append(earlier)
        return traced[0] if traced else None


def _unlikeness(person: _Followed, body: Body | None) -> float:
    return (
        colour_distance(person.colours, body.colours) + person.body.distance(body) - body.clarity
        if body
        else np.inf
    )


def _is_among(body: Body, others: Sequence[Body]) -> bool:
    """Whether this is one of the others again, or the network's poor misreading of one of them."""
    return any(
        other.distance(body) < _SAME_BODY
        or (
            body.clarity < other.clarity - 0.15
            and math.dist(body.region[:2], other.region[:2]) < 0.2 * other.size
        )
        for other in others
    )


def _is_new(body: Body, known: Sequence[Body], clarity: float) -> bool:
    return len(known) < MAX_PEOPLE and body.clarity > clarity and not _is_among(body, known)
