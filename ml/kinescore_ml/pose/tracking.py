"""Following everybody in view, from one key frame to the next."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product

import numpy as np

from kinescore_ml.pose.body import Body, Look, colour_distance
from kinescore_ml.pose.detector import detect
from kinescore_ml.pose.erasing import Outline, palette_in
from kinescore_ml.pose.filling import Filler, Span
from kinescore_ml.pose.framing import follow, settle
from kinescore_ml.pose.networks import Runtime
from kinescore_ml.pose.person import OTHER_CLOTHES, Person
from kinescore_ml.pose.search import Search
from kinescore_ml.pose.sighting import Sighting, TrackRecorder
from kinescore_ml.types import Floats
from kinescore_ml.video import Picture

MAX_PEOPLE = 6

_MAX_KEY_FRAME_GAP_S = 0.14
_SAME_BODY = 0.08
_ARMS_LENGTH = 0.3
_CLARITY_TO_FIND = 0.68
_CLARITY_TO_FIND_AGAIN = 0.5
_CLARITY_TO_KEEP = 0.38
_MAX_LEAN = math.radians(100)  # Seen upside down, a pair of legs passes for a person with raised arms.
_RETRY_S = 1.5
_MAX_HIDDEN_S = 6.0
_LOOK_BACK_KEY_FRAMES = 45
_LOOK_BACK_BYTES = 100 * 10**6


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
        self._followed: list[Person] = []
        self._lost: list[Person] = []
        self._hidden_s: dict[Person, float] = {}
        """When each of the lost was last covered by somebody else."""
        depth = min(_LOOK_BACK_KEY_FRAMES, _LOOK_BACK_BYTES // first.size_bytes)
        self._past: deque[tuple[Picture, dict[Person, Body]]] = deque(maxlen=depth)

    def advance(self, between: Sequence[Picture], key: Picture) -> None:
        self._follow(between, key)
        known = len(self._followed)
        self._find_again(key)
        self._find_newcomers(key)
        if len(self._followed) > 1:
            for person in self._followed:
                person.palette = self._palette(person, key)
        for person in self._followed[known:]:
            self._recorders.append(person.recorder)
            person.recorder.add(person.body)
            before, look = self._trace_back(person), self._look_for(person, key)
            self._filler.add(Span(person.recorder, look, before, between, person.body))
        self._past.appendleft((key, {person: person.body for person in self._followed}))

    def finish(self) -> list[Sighting]:
        return [self._recorders.pop().finish() for _ in range(len(self._recorders))]

    @property
    def _bodies(self) -> list[Body]:
        return [person.body for person in self._followed]

    def _look_for(self, person: Person, key: Picture) -> Look:
        """Somebody who was lost behind another is taken to be there still."""
        people = [*self._followed, *self._hidden_s]
        return person.look(key, (other.outline(key.time_s) for other in people if other is not person))

    def _palette(self, person: Person, key: Picture) -> Floats:
        others = [other.outline(key.time_s) for other in self._followed if other is not person]
        return palette_in(key, person.body.region, person.outline(key.time_s), others)

    def _follow(self, between: Sequence[Picture], key: Picture) -> None:
        people, everybody = self._followed, [*self._followed, *self._hidden_s]
        looks = [self._look_for(person, key) for person in people]
        found = follow(self._runtime, looks, [person.size for person in people])
        # Where two tracks have run onto one body, it stays with the one that it resembles more.
        claims = sorted(zip(people, found, looks, strict=True), key=lambda claim: _unlikeness(*claim[:2]))
        self._followed = []
        for person, body, look in claims:
            clear = body and max(body.clarity, person.clarity) > _CLARITY_TO_KEEP
            if body and clear and person.may_be(body, everybody) and not _is_among(body, self._bodies):
                self._filler.add(Span(person.recorder, look, person.body, between, body, person.previous))
                person.move_to(body, everybody)
                self._followed.append(person)
            else:
                self._filler.add(Span(person.recorder, look, person.body, between, None))
                person.previous = None
                self._lost.append(person)

    def _find_again(self, key: Picture) -> None:
        for person in self._lost:
            covered = any(person.overlaps(other) and person.differs_from(other) for other in self._followed)
            if covered and key.time_s - person.body.time_s < _MAX_HIDDEN_S:
                self._hidden_s[person] = key.time_s
        for person in self._lost[:]:
            away_s = key.time_s - self._hidden_s.get(person, person.body.time_s)
            if away_s >= _RETRY_S or len(self._lost) > MAX_PEOPLE:
                self._stop_looking_for(person)
        found = settle(self._runtime, [self._look_for(person, key) for person in self._lost])
        for person, body in zip(self._lost[:], found, strict=True):
            if (
                body
                and _is_new(body, self._bodies, _CLARITY_TO_FIND_AGAIN)
                and person.may_be(body, self._followed)
            ):
                self._stop_looking_for(person)
                self._followed.append(person.found_again(body))

    def _stop_looking_for(self, person: Person) -> None:
        self._lost.remove(person)
        self._hidden_s.pop(person, None)

    def _find_newcomers(self, key: Picture) -> None:
        tiles = self._search.next_tiles(key, self._bodies, missing=bool(self._lost) or not self._followed)
        tried: list[Floats] = []
        known = len(self._followed)
        for detection in detect(self._runtime, key, tiles) if tiles else []:
            heads = [body.image_xy[0] for body in self._bodies] + tried
            if all(np.linalg.norm(detection.head_xy - head) > 0.06 * detection.region.side for head in heads):
                tried.append(detection.head_xy)
                look = Look(key, detection.region)
                if body := self._newcomer(look) or self._newcomer_beside_others(look):
                    self._start_following(body)
        # Of two heads side by side, the detector may report only the one that faces it.
        for found, side in product(self._bodies[known:], (-1, 1)):
            beside = found.region._replace(x=found.region.x + side * _ARMS_LENGTH * found.size)
            if body := self._newcomer_beside_others(Look(key, beside)):
                self._start_following(body)

    def _start_following(self, body: Body) -> None:
        self._followed.append(person := Person.of(body))
        for same in [hidden for hidden in self._hidden_s if not hidden.differs_from(person)]:
            self._stop_looking_for(same)

    def _newcomer(self, look: Look) -> Body | None:
        (body,) = settle(self._runtime, [look])
        upright = body and abs(body.region.angle) < _MAX_LEAN
        return body if body and upright and _is_new(body, self._bodies, _CLARITY_TO_FIND) else None

    def _newcomer_beside_others(self, look: Look) -> Body | None:
        time_s = look.picture.time_s
        if not any(person.outline(time_s).is_near(look.region) for person in self._followed):
            return None
        # These palettes aren't kept, since they may hold the colours of whoever is still to be found.
        others = [
            at.outline(time_s)._replace(palette=self._palette(at, look.picture)) for at in self._followed
        ]
        body = self._newcomer(look._replace(others=others))
        # What is left of somebody who was painted out can pass for a person.
        remains = body and any(
            person.body.distance(body) < 2 * _SAME_BODY and not person.differs_from(Person.of(body))
            for person in self._followed
        )
        return None if remains else body

    def _trace_back(self, person: Person) -> Body | None:
        """People are found a little after they appear. Returns this one in the last key frame, if there."""
        traced, earlier = [], replace(person)
        others = {other: other.body for other in self._followed}
        for picture, known in self._past:
            # While this person went unnoticed, whoever stood behind may have been read as half of each.
            others = known | {
                other: later
                for other, later in others.items()
                if other in known and known[other].clarity < later.clarity - 0.05 and other.overlaps(earlier)
            }
            outlines = (Outline(body.image_xy, other.size, other.palette) for other, body in others.items())
            (body,) = follow(self._runtime, [earlier.look(picture, outlines)], [earlier.size])
            if not (body and earlier.may_be(body, others) and _stands_apart(body, [*others.values()])):
                break
            earlier.move_to(body, others)
            known[person] = body
            traced.append(body)
        return traced[0] if traced else None


def _unlikeness(person: Person, body: Body | None) -> float:
    return (
        colour_distance(person.colours, body.colours) + person.body.distance(body) - body.clarity
        if body
        else np.inf
    )


def _is_among(body: Body, others: Sequence[Body]) -> bool:
    """Whether this is one of the others again, or the network's poor misreading of one of them."""
    return any(other.distance(body) < _SAME_BODY or _misreads(body, other) for other in others)


def _misreads(body: Body, other: Body) -> bool:
    distinct = (
        body.clarity > _CLARITY_TO_FIND_AGAIN and colour_distance(body.colours, other.colours) > OTHER_CLOTHES
    )
    near = math.dist(body.region[:2], other.region[:2]) < 0.2 * other.size
    return near and body.clarity < other.clarity - 0.15 and not distinct


def _is_new(body: Body, known: Sequence[Body], clarity: float) -> bool:
    return len(known) < MAX_PEOPLE and body.clarity > clarity and not _is_among(body, known)


def _stands_apart(body: Body, known: Sequence[Body]) -> bool:
    """Somebody who has been seen clear of the others is real, and needn't look as clear beside them."""
    apart = all(other.distance(body) >= _SAME_BODY for other in known)
    return (apart and body.clarity > _CLARITY_TO_FIND_AGAIN) or _is_new(body, known, _CLARITY_TO_KEEP)
