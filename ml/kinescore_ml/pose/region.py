"""The turned square of a picture that a network is shown."""

import math
from typing import NamedTuple, Self

import numpy as np

from kinescore_ml.types import Floats, Mask

_MARGIN = 1.25


class Region(NamedTuple):
    x: float
    y: float
    """The centre, in displayed pixels."""
    side: float
    angle: float = 0.0
    """Clockwise, in radians."""

    @classmethod
    def around(cls, centre: Floats, top: Floats) -> Self:
        """As BlazePose was trained: hips in the middle, and upright towards a point that bounds the body."""
        x, y = centre.tolist()
        right, down = (top - centre).tolist()
        return cls(x, y, 2 * _MARGIN * math.hypot(right, down), math.atan2(right, -down))

    def to_display(self, size: float) -> Floats:
        """[2, 3] From the pixels of a cut-out with this side, to the picture's."""
        cos, sin = self.side * math.cos(self.angle), self.side * math.sin(self.angle)
        return np.array(
            [
                [cos / size, -sin / size, self.x - (cos - sin) / 2],
                [sin / size, cos / size, self.y - (sin + cos) / 2],
            ]
        )

    def towards(self, other: Self, share: float) -> Self:
        other = other._replace(angle=self.angle + math.remainder(other.angle - self.angle, math.tau))
        return type(self)(*(mine + share * (theirs - mine) for mine, theirs in zip(self, other, strict=True)))

    def misfit(self, other: Self) -> float:
        """Roughly how far a body's ends move in the cut-out from one region to the other, in sides."""
        shift = math.hypot(other.x - self.x, other.y - self.y) + 0.4 * abs(other.side - self.side)
        return shift / self.side + 0.2 * abs(math.remainder(other.angle - self.angle, math.tau))


def apply(matrix: Floats, points: Floats) -> Floats:
    return np.asarray(points @ matrix[:, :2].T + matrix[:, 2])


def within(points: Floats, image_size: tuple[int, int]) -> Mask:
    """Which of the points [..., 2] lie in the picture."""
    return np.asarray(((points >= 0) & (points < image_size)).all(axis=-1))
