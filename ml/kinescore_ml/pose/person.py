"""What the tracker remembers of somebody, to find them in the next picture and tell them from others."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from kinescore_ml.pose.body import Body, Look, colour_distance
from kinescore_ml.pose.erasing import Outline, no_palette
from kinescore_ml.pose.region import Region
from kinescore_ml.pose.sighting import TrackRecorder
from kinescore_ml.types import Floats
from kinescore_ml.video import Picture

OTHER_CLOTHES = 0.1
"""A `colour_distance`."""

_MOMENTUM = 0.5
_TOUCHING = 0.05
_CLARITY_IF_COVERED = 0.6


@dataclass(eq=False)
class Person:
    body: Body
    colours: Floats
    size: float
    clarity: float
    """These three are averaged over the last moments."""
    previous: Body | None = None
    recorder: TrackRecorder = field(default_factory=TrackRecorder)
    palette: Floats = field(default_factory=no_palette)
    """Learnt only in company."""

    @classmethod
    def of(cls, body: Body) -> Self:
        return cls(body, body.colours, body.size, body.clarity)

    def found_again(self, body: Body) -> Self:
        """With a new track, since a gap stays a gap."""
        return replace(self, body=body, clarity=body.clarity, recorder=TrackRecorder())

    def move_to(self, body: Body, people: Iterable[Self]) -> None:
        self.recorder.add(body)
        self.previous, self.body = self.body, body
        trust = 0.2 if any(map(self.overlaps, people)) else 1
        self.colours = self.colours + 0.05 * trust * (body.colours - self.colours)
        self.size += 0.1 * trust * (body.size - self.size)
        self.clarity += 0.3 * (body.clarity - self.clarity)

    def look(self, picture: Picture, others: Iterable[Outline]) -> Look:
        return Look(picture, self._expected(picture.time_s), self.outline(picture.time_s), tuple(others))

    def outline(self, time_s: float) -> Outline:
        shift = np.subtract(self._expected(time_s)[:2], self.body.region[:2])
        return Outline(self.body.image_xy + shift, self.size, self.palette)

    def may_be(self, body: Body, people: Iterable[Self]) -> bool:
        """Whether the body is this person's, and neither a neighbour's nor a guess at what one covers."""
        neighbours = [other for other in people if self.overlaps(other) and self.differs_from(other)]
        covered = any(other.outline(body.time_s).covers(self.outline(body.time_s)) for other in neighbours)
        # Small changes add up, so a track could slide onto a neighbour. Their usual colours tell.
        unlike = colour_distance(self.colours, body.colours)
        slid = any(colour_distance(other.colours, body.colours) < 0.6 * unlike for other in neighbours)
        return body.continues(self.body) and not slid and not (covered and body.clarity < _CLARITY_IF_COVERED)

    def overlaps(self, other: Self) -> bool:
        if other is self:
            return False
        mine, theirs = self.body.image_xy, other.body.image_xy
        gap = np.maximum(mine.min(axis=0) - theirs.max(axis=0), theirs.min(axis=0) - mine.max(axis=0))
        return bool(gap.max() < _TOUCHING * self.size)

    def differs_from(self, other: Self) -> bool:
        return colour_distance(self.colours, other.colours) > OTHER_CLOTHES

    def _expected(self, time_s: float) -> Region:
        """Where the body will be if it keeps most of its speed."""
        if self.previous is None:
            return self.body.region
        steps = min((time_s - self.body.time_s) / (self.body.time_s - self.previous.time_s), 1)
        return self.body.region.towards(self.previous.region, -_MOMENTUM * steps)
