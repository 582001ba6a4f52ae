"""Following hands from frame to frame, before it is known whose they are."""

import math
from array import array
from dataclasses import dataclass, field

import numpy as np

from kinescore_ml.hands.arms import Arms
from kinescore_ml.hands.hand import ANCHORS, Hand, find_palms, settle
from kinescore_ml.pose.networks import Runtime
from kinescore_ml.pose.region import Region
from kinescore_ml.pose.sequence import HAND_PARTS
from kinescore_ml.types import Floats
from kinescore_ml.video import Picture

_MAX_HANDS = 4
_ON_THE_ARM = 0.5
_NEAR_THE_ARM = 1.5
"""Both in hand lengths."""
_SEARCH_GAP_S = 0.2
_EAGER_S = 0.5
"""For this long after a hand is lost, every frame is searched."""
_TILE_SIDE = 2.0
"""Of the tile around a wrist, in sides of the hand's own framing."""


@dataclass(eq=False)
class HandTrack:
    """One hand in consecutive frames, packed, since hours of them would not fit as objects."""

    start: int
    _joints: "array[float]" = field(default_factory=lambda: array("f"))
    _traits: "array[float]" = field(default_factory=lambda: array("f"))

    def add(self, hand: Hand) -> None:
        self._joints.frombytes(np.hstack([hand.image_xy, hand.depth_px]).astype(np.float32).tobytes())
        self._traits.extend([hand.presence, hand.rightness, hand.m_per_px])

    @property
    def frames(self) -> slice:
        return slice(self.start, self.start + len(self.presence))

    @property
    def joints(self) -> Floats:
        """[N, 21, 3] In pixels: right, down and away."""
        return np.asarray(self._joints).reshape(-1, len(HAND_PARTS), 3)

    @property
    def presence(self) -> Floats:
        return np.asarray(self._traits)[::3]

    @property
    def rightness(self) -> Floats:
        return np.asarray(self._traits)[1::3]

    @property
    def m_per_px(self) -> Floats:
        return np.asarray(self._traits)[2::3]


class HandTracker:
    def __init__(self, runtime: Runtime, arms: Arms) -> None:
        self.tracks: list[HandTrack] = []
        self._runtime = runtime
        self._arms = arms
        self._followed: dict[HandTrack, Hand] = {}
        self._searched_s = self._lost_s = -math.inf

    def advance(self, frame: int, picture: Picture) -> None:
        before, self._followed = self._followed, {}
        found = settle(self._runtime, picture, [hand.region for hand in before.values()])
        for track, hand in zip(before, found, strict=True):
            if hand and self._is_wanted(frame, hand):
                self._followed[track] = hand
            else:
                self._lost_s = picture.time_s
        if picture.time_s - self._lost_s < _EAGER_S or picture.time_s - self._searched_s >= _SEARCH_GAP_S:
            self._searched_s = picture.time_s
            self._search(frame, picture)
        for track, hand in self._followed.items():
            track.add(hand)

    def _search(self, frame: int, picture: Picture) -> None:
        if self._arms.seen[frame]:
            for side in (0, 1):
                self._search_arm(frame, picture, side)
        if self._arms.close_up and len(self._followed) < 2:
            tiles = _whole(picture.display.width, picture.display.height)
            self._try(frame, picture, find_palms(self._runtime, picture, tiles))

    def _search_arm(self, frame: int, picture: Picture, side: int) -> None:
        rough = self._arms.region(frame, side)
        if not rough or self._is_on_arm(frame, side):
            return
        tile = rough._replace(side=_TILE_SIDE * rough.side)
        self._try(frame, picture, find_palms(self._runtime, picture, [tile]))
        if not self._is_on_arm(frame, side):  # The detector misses many fists, and hands seen edge on.
            self._try(frame, picture, [rough])

    def _try(self, frame: int, picture: Picture, regions: list[Region]) -> None:
        for region in regions[:_MAX_HANDS]:
            if any(known.region.misfit(region) < 0.25 for known in self._followed.values()):
                continue
            (hand,) = settle(self._runtime, picture, [region])
            if hand and self._is_wanted(frame, hand):
                self.tracks.append(HandTrack(frame))
                self._followed[self.tracks[-1]] = hand

    def _is_on_arm(self, frame: int, side: int) -> bool:
        """Whether this arm has its hand. One that is nearer to the other arm doesn't count."""
        misses = (self._arms.misses(frame, hand.image_xy[ANCHORS]) for hand in self._followed.values())
        return any(miss[side] < _ON_THE_ARM and miss.argmin() == side for miss in misses)

    def _is_wanted(self, frame: int, hand: Hand) -> bool:
        known = list(self._followed.values())
        astray = self._arms.misses(frame, hand.image_xy[ANCHORS]).min() > _NEAR_THE_ARM
        return len(known) < _MAX_HANDS and not hand.is_among(known) and (self._arms.close_up or not astray)


def _whole(width: int, height: int) -> list[Region]:
    """The whole picture and, since the detector sees a long one small, a square at each of its ends."""
    short, long = sorted((width, height))
    tiles = [Region(width / 2, height / 2, long)]
    if long > 1.5 * short:
        tiles += [Region(short / 2, short / 2, short), Region(width - short / 2, height - short / 2, short)]
    return tiles
