"""The moments at which one body was looked at without a break."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kinescore_ml.types import Floats

NETWORK_HEIGHT_M = 1.6
"""The network gives everybody, child or adult, much the same size in metres."""

IMAGE, SHAPE, CONFIDENCE = slice(0, 2), slice(2, 5), 5
"""Where each of a body's arrays stands on the last axis of `Track.joints`."""


@dataclass(frozen=True, eq=False)
class Track:
    time_s: Floats
    """[N]"""
    joints: Floats
    """[N, J, 6]"""
    size: Floats
    """[N] Standing height in pixels."""

    def part(self, start: int, stop: int) -> Self:
        return type(self)(self.time_s[start:stop], self.joints[start:stop], self.size[start:stop])


def in_order(tracks: Sequence[Track]) -> list[Track]:
    """One after the other: where two overlap, the earlier one counts."""
    kept: list[Track] = []
    for track in sorted(tracks, key=lambda track: track.time_s[0]):
        start = int(np.searchsorted(track.time_s, kept[-1].time_s[-1], "right")) if kept else 0
        if start < len(track.time_s):
            kept.append(track.part(start, len(track.time_s)))
    return kept
