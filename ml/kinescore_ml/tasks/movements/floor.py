"""A walker as seen from above. A place is a complex number of body heights: rightwards, and nearer."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kinescore_ml.pose.region import within
from kinescore_ml.pose.skeleton import INDEX, pair
from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.signals import bridged
from kinescore_ml.tasks.swells import averaged
from kinescore_ml.types import Floats, Mask

Places = NDArray[np.complex128]

LOOKING_DOWN = 0.3
"""How far a foot rises in the picture by going one length further off: a camera 1 m up and 3 to 4 m away."""
FOOT = 0.165
"""The length of a foot in its shoe."""

_A_STRIDE_S = 1.0
_COURSE_OVER_S = {"measured": 3.0, "pictured": 12.0}
"""A picture shows the direction of travel too poorly for bends in it to be followed."""
_STANDING = 0.05
"""Somebody who moves less far in two strides' time is heading the way they face."""
# As wide as the network sees each when it lies across the picture.
_SOLE, _FACE, _SHOULDERS = 0.125, 0.06, 0.21


class Floor:
    """In a video, distance from the camera shows only as height in the picture, and so does a lifted foot."""

    def __init__(self, figure: Figure) -> None:
        self.figure, self.time_s = figure, figure.time_s
        self.measured = figure.pose.depth == "measured"
        self.has_soles = self._has("heel") and self._has("foot_index")
        ankles = self._part("ankle")
        heels, toes = (self._part(name) if self.has_soles else ankles for name in ("heel", "foot_index"))
        self.soles: Floats = toes - heels
        """[T, 2, 2 or 3] From each heel to its toes."""
        self.heights: Floats = np.minimum(heels, toes)[..., 1]
        """[T, 2] Of each foot's lowest point."""

        # Toes are often hidden by the heel in front of them, so they have no say in a foot's place.
        backs, hips = (ankles + heels) / 2, self._part("hip").mean(axis=1)
        nearer = backs[..., 2] if self.measured else -self.heights / LOOKING_DOWN
        self.feet: Places = np.asarray(backs[..., 0] + 1j * nearer, complex)
        """[T, 2] Which is the left one can't be trusted from the side."""
        nearer = hips[:, 2] if self.measured else averaged(self.time_s, nearer.max(axis=1), _A_STRIDE_S)
        self.body: Places = hips[:, 0] + 1j * nearer
        self.facing = self._facing()
        self.heading = self._heading()
        """[T] Of length 1: along the line that is walked, the way that the child faces."""
        self.side_on: Floats = np.ones(len(self.time_s)) if self.measured else np.abs(self.facing.real)
        """[T] The share of a length along the way that the camera sees."""

    @cached_property
    def in_view(self) -> Mask:
        """[T, 2] For each foot."""
        pose = self.figure.pose
        inside = within(pose.image_xy[:, pair("ankle")], pose.image_size)
        steady = np.column_stack([bridged(self.time_s, foot, 0.15) for foot in inside.T])
        return np.asarray(steady & (self.figure.seen & ~self.figure.feet_hidden)[:, None])

    def _has(self, part: str) -> bool:
        return bool(np.isfinite(self.figure.pose.image_xy[:, pair(part), 0]).any(axis=0).all())

    def _part(self, name: str) -> Floats:
        return self.figure.in_space(name) if self.measured else self.figure.points(name)

    def _facing(self) -> Places:
        if self.measured:
            leftwards = self._part("hip")[..., ::2] @ [1, 1j] @ [1, -1]
            return self._steady(np.asarray(1j * leftwards, complex), _A_STRIDE_S)
        pointers = [self.soles[..., 0].mean(axis=1) / _SOLE] * 2 if self.has_soles else []
        if self._has("ear"):
            head = self.figure.placed(self.figure.pose.image_xy[:, [INDEX["nose"], *pair("ear")]])[..., 0]
            pointers.append(np.nan_to_num(head @ [1, -0.5, -0.5]) / _FACE)
        # In space, since a picture that is declared a mirror image has the left shoulder on its wrong side.
        towards = self.figure.in_space("shoulder")[..., 0] @ [1, -1] / _SHOULDERS
        return self._steady(sum(pointers) / max(len(pointers), 1) + 1j * towards, _A_STRIDE_S)

    def _heading(self) -> Places:
        before, after = (np.interp(self.time_s + at * _A_STRIDE_S, self.time_s, self.body) for at in (-1, 1))
        # Squaring a direction makes it the same as its opposite, so there and back is one line.
        unbroken = averaged(self.time_s, 1.0 - self.figure.seen, 3 * _A_STRIDE_S) == 0
        squares = unbroken * (after - before) ** 2 + (_STANDING * self.facing) ** 2
        line = np.sqrt(self._steady(squares, _COURSE_OVER_S["measured" if self.measured else "pictured"]))
        return np.asarray(np.where((line / self.facing).real < 0, -line, line))

    def _steady(self, directions: Places, over_s: float) -> Places:
        right, near = (averaged(self.time_s, axis, over_s) for axis in (directions.real, directions.imag))
        return np.asarray(np.exp(1j * np.arctan2(near, right)))
