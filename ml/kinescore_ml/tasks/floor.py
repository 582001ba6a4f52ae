"""A walker as seen from above. A place is a complex number of body heights: rightwards + i × nearer."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kinescore_ml.pose.region import within
from kinescore_ml.pose.skeleton import pair
from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.signals import bridged
from kinescore_ml.types import Floats, Mask

Places = NDArray[np.complex128]

LOOKING_DOWN = 0.3
"""How far a foot rises in the picture by going one length further off: a camera 1 m up and 3 to 4 m away."""

_FACING_OVER_S = 1.0
# As wide as the network sees each when it lies across the picture.
_FOOT, _FACE, _SHOULDERS = 0.115, 0.06, 0.21


class Floor:
    """In a video, distance from the camera shows only as height in the picture, and so does a lifted foot."""

    def __init__(self, figure: Figure) -> None:
        self.figure, self.time_s = figure, figure.time_s
        self.measured = figure.pose.depth == "measured"
        self.has_soles = self.has("heel") and self.has("foot_index")
        parts = [self.part(name) for name in ("ankle", "heel", "foot_index")[: 3 if self.has_soles else 1]]
        middles = np.mean(parts, axis=0)
        self.heights: Floats = np.min(parts, axis=0)[..., 1]
        """[T, 2] Of each foot's lowest point."""
        nearer = middles[..., 2] if self.measured else -self.heights / LOOKING_DOWN
        self.feet: Places = middles[..., 0] + 1j * nearer
        """[T, 2] Which is the left one can't be trusted from the side."""
        hips = self.part("hip").mean(axis=1)
        nearer = hips[:, 2] if self.measured else averaged(self.time_s, nearer.max(axis=1), _FACING_OVER_S)
        self.body: Places = hips[:, 0] + 1j * nearer
        self.facing = self._facing()
        """[T] Of length 1."""

    def has(self, part: str) -> bool:
        return bool(np.isfinite(self.figure.pose.image_xy[:, pair(part), 0]).any(axis=0).all())

    def part(self, name: str) -> Floats:
        return self.figure.in_space(name) if self.measured else self.figure.points(name)

    @cached_property
    def soles(self) -> Floats:
        """[T, 2, 2 or 3] From each heel to its toes."""
        return self.part("foot_index") - self.part("heel")

    @cached_property
    def side_on(self) -> Floats:
        """[T] The share of a length along the way that the camera sees."""
        return np.ones(len(self.time_s)) if self.measured else np.abs(self.facing.real)

    @cached_property
    def in_view(self) -> Mask:
        """[T, 2] For each foot."""
        pose = self.figure.pose
        inside = within(pose.image_xy[:, pair("ankle")], pose.image_size)
        steady = np.column_stack([bridged(self.time_s, foot, 0.15) for foot in inside.T])
        return np.asarray(steady & (self.figure.seen & ~self.figure.feet_hidden)[:, None])

    def _facing(self) -> Places:
        if self.measured:
            hips = self.part("hip")[..., ::2] @ [1, 1j]
            facing = 1j * (hips[:, 0] - hips[:, 1])
        else:
            pointers = [self.soles[..., 0].mean(axis=1) / _FOOT] * 2 if self.has_soles else []
            if self.has("ear"):
                head = self.figure.placed(self.figure.pose.image_xy[:, [0, *pair("ear")]])[..., 0]
                pointers.append(np.nan_to_num(head @ [1, -0.5, -0.5]) / _FACE)
            towards = self.part("shoulder")[..., 0] @ [1, -1] / _SHOULDERS
            facing = sum(pointers) / max(len(pointers), 1) + 1j * towards
        facing = averaged(self.time_s, facing.real, _FACING_OVER_S) + 1j * averaged(
            self.time_s, facing.imag, _FACING_OVER_S
        )
        return np.asarray(np.exp(1j * np.angle(facing)))


def averaged(time_s: Floats, values: Floats, over_s: float) -> Floats:
    """Each of [T] values as the mean of those around it."""
    starts = np.searchsorted(time_s, time_s - over_s / 2)
    stops = np.searchsorted(time_s, time_s + over_s / 2, "right")
    sums = np.append(0, np.cumsum(values))
    return np.asarray((sums[stops] - sums[starts]) / (stops - starts))
