"""How a foot's ankle and toes move from one picture to the next, by optical flow."""

import cv2
import numpy as np

from kinescore_ml.pose.region import Region
from kinescore_ml.types import Floats
from kinescore_ml.video import Picture

_SIZE = 64
_PIXELS = np.stack(np.meshgrid(*[np.arange(_SIZE, dtype=np.float32)] * 2), axis=-1).reshape(-1, 2) + 0.5
# In heights.
_SIDE = 0.36
_SHIN, _HEEL = 0.08, 0.045
_REACH = 0.035
_SHORTEST_FOOT = 0.04

_FARNEBACK = (0.5, 2, 7, 2, 5, 1.1, 0)
"""In OpenCV's order: pyramid scale, levels, window, rounds, polynomial size and width, and flags."""
_STIFFNESS = 0.01
"""Makes ankle and toes move alike where the picture doesn't tell them apart."""


class FootWatcher:
    def __init__(self, side: int) -> None:
        self._side = side
        self._before: tuple[cv2.typing.MatLike, Floats] | None = None

    def moves(self, picture: Picture, feet_xy: Floats, height_px: float) -> Floats:
        """[2, 2] Of the ankle and the toes, in pixels since the last picture.

        `feet_xy` [2, 2, 2] is about where the ankle and the toes of each foot are.
        """
        centre_xy, side_px = feet_xy[self._side].mean(axis=0), _SIDE * height_px
        cut = picture.cut(
            Region(centre_xy[0], centre_xy[1], side_px).to_display(2 * _SIZE), (2 * _SIZE, 2 * _SIZE)
        )
        image = cv2.resize(
            cv2.cvtColor(cut, cv2.COLOR_RGB2GRAY), (_SIZE, _SIZE), interpolation=cv2.INTER_AREA
        )
        before, before_xy = self._before or (image, centre_xy)
        self._before = image, centre_xy

        flow = np.asarray(cv2.calcOpticalFlowFarneback(before, image, None, *_FARNEBACK), float).reshape(
            -1, 2
        )
        points = (_PIXELS / _SIZE - 0.5) * _SIDE
        feet = ((feet_xy - centre_xy) / height_px).astype(np.float32)
        (along, apart), (_, from_other) = (_place(points, feet[at]) for at in (self._side, 1 - self._side))
        # The floor around the foot stands still, so what changes from one picture to the next counts most.
        change = cv2.absdiff(image, before).ravel() + np.float32(1)
        weights = np.exp(-((apart / _REACH) ** 2) / 2) * (apart <= from_other) * change
        edges = [np.abs(cv2.Sobel(before, cv2.CV_32F, *axis)).ravel() + 1 for axis in ((1, 0), (0, 1))]
        ends = np.column_stack([_at_ends(along, flow[:, axis], weights * edges[axis]) for axis in (0, 1)])
        return np.asarray(ends * side_px / _SIZE + centre_xy - before_xy)


def _place(points: Floats, foot: Floats) -> tuple[Floats, Floats]:
    """For each point: how far along the foot it lies, from 0 to 1, and how far from foot, heel or shin."""
    offsets, axis = points - foot[0], foot[1] - foot[0]
    along = (offsets @ axis / max(axis @ axis, _SHORTEST_FOOT**2)).clip(0, 1)
    from_foot = np.hypot(*(offsets - along[:, None] * axis).T)
    from_shin = np.hypot(offsets[:, 0], offsets[:, 1] - offsets[:, 1].clip(-_SHIN, _HEEL))
    return along, np.minimum(from_foot, from_shin)


def _at_ends(along: Floats, flow: Floats, weights: Floats) -> Floats:
    """[2] The ends of the line that fits the flow along the foot best."""
    shares = np.stack([1 - along, along])
    weighted = shares * (weights / (weights.sum() + 1e-9))
    alike = _STIFFNESS * np.array([[1, -1], [-1, 1]]) + 1e-6 * np.eye(2)
    return np.asarray(np.linalg.solve(weighted @ shares.T + alike, weighted @ flow))
