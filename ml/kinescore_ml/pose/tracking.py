"""Following everybody in view, from one key frame to the next."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from kinescore_ml.pose.body import Body, Look, colour_distance
from kinescore_ml.pose.detector import detect
from kinescore_ml.pose.filling import Filler, Span
from kinescore_ml.pose.framing import follow, settle
from kinescore_ml.pose.networks import Runtime
from kinescore_ml.pose.region import Region
from kinescore_ml.pose.search import Search
from kinescore_ml.pose.sighting import Sighting, TrackRecorder
from kinescore_ml.types import Floats
from kinescore_ml.video import Picture

MAX_PEOPLE = 6

_MAX_KEY_FRAME_GAP_S = 0.14
_MOMENTUM = 0.5
_SAME_BODY = 0.08
_CLARITY_TO_FIND = 0.68
_CLARITY_TO_FIND_AGAIN = 0.5
_CLARITY_TO_KEEP = 0.38
_MAX_LEAN = math.radians(100)  # Seen upside down, a pair of legs passes for a person with raised arms.
_RETRY_S = 1.5
_LOOK_BACK_KEY_FRAMES = 20
_LOOK_BACK_BYTES = 100 * 10**6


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
    with ThreadPoolExecutor(1) as thread:
        filler, tracker = Filler(runtime, thread), None
        for *between, key in _up_to_key_frames(pictures):
            tracker = tracker or _Tracker(runtime, filler, key)
            tracker.advance(between, key)
        filler.finish()
    return tracker.finish() if tracker else []


def _up_to_key_frames(pictures: Iterable[Picture]) -> Iterator[list[Picture]]:
    """Each group ends in the last frame that is near enough to the key frame before."""
    group: list[Picture] = []
    last_key_s = -math.inf
    for picture in pictures:
        if group and picture.time_s - last_key_s > _MAX_KEY_FRAME_GAP_S:
            yield group
            group, last_key_s = [], group[-1].time_s
        group.append(picture)
    if group:
        yield group


class _Tracker:
    def __init__(self, runtime: Runtime, filler: Filler, first: Picture) -> None:
        self._runtime, self._filler = runtime, filler
        self._search = Search(first.display.width, first.display.height)
        self._recorders: list[TrackRecorder] = []
        self._followed: list[_Followed] = []
        self._lost: list[Body] = []
        depth = min(_LOOK_BACK_KEY_FRAMES, _LOOK_BACK_BYTES // first.size_bytes)
        self._past: deque[tuple[Picture, list[Body]]] = deque(maxlen=depth)

    def advance(self, between: Sequence[Picture], key: Picture) -> None:
        self._follow(between, key)
        for body in self._newcomers(key):
            recorder = TrackRecorder()
            recorder.add(body)
            self._recorders.append(recorder)
            self._followed.append(_Followed(recorder, body, body.colours, body.size, body.clarity))
            self._filler.add(Span(recorder, self._trace_back(recorder, body), between, body))
        self._past.appendleft((key, self._bodies))

    def finish(self) -> list[Sighting]:
        return [self._recorders.pop().finish() for _ in range(len(self._recorders))]

    @property
    def _bodies(self) -> list[Body]:
        return [person.body for person in self._followed]

    def _follow(self, between: Sequence[Picture], key: Picture) -> None:
        looks = [Look(key, person.expected(key.time_s)) for person in self._followed]
        sizes = [person.size for person in self._followed]
        found = follow(self._runtime, looks, sizes)
        # Where two tracks have run onto one body, it stays with the one that it resembles more.
        claims = sorted(zip(self._followed, found, strict=True), key=lambda claim: _unlikeness(*claim))
        self._followed = []
        for person, body in claims:
            clear = body and max(body.clarity, person.clarity) > _CLARITY_TO_KEEP
            if body and clear and body.continues(person.body) and not _is_among(body, self._bodies):
                self._filler.add(Span(person.recorder, person.body, between, body, person.previous))
                person.move_to(body)
                self._followed.append(person)
            else:
                self._filler.add(Span(person.recorder, person.body, between, None))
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
            (earlier,) = follow(self._runtime, [Look(picture, body.region)], [body.size])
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
