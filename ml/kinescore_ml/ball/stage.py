"""The part of the picture in which a ball can be: a small window that travels with the person's trunk."""

import numpy as np

from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.skeleton import INDEX, pair
from kinescore_ml.pose.smoothing import running_median
from kinescore_ml.types import Floats, Image, Ints
from kinescore_ml.video import Picture

HEIGHT_PX = 170
"""How tall the person is in the window, which makes a tennis ball 7 pixels wide for an adult."""

_TRUNK = 0.29
_STEADY_S = 1.0
_BEFORE, _BEYOND = np.array([0.14, 0.14]), np.array([0.14, 0.26])
"""Room round the hands, in body heights. A ball that is dropped needs more below them."""
_FURTHEST = 0.75


class Stage:
    def __init__(self, pose: PoseSequence, frames: Ints) -> None:
        """The person must be seen in all of `frames`."""
        self.frames, self.time_s = frames, pose.time_s[frames]
        joints = pose.image_xy[frames].astype(float)
        shoulders, hips = (joints[:, pair(part)].mean(axis=1) for part in ("shoulder", "hip"))
        trunk_px = running_median(self.time_s, np.linalg.norm(shoulders - hips, axis=1), 8 * _STEADY_S)
        self._step = np.maximum(trunk_px, 1)[:, None] / _TRUNK / HEIGHT_PX
        middle = np.column_stack(
            [running_median(self.time_s, at, _STEADY_S) for at in (shoulders + hips).T / 2]
        )
        joints = (joints - middle[:, None]) / self._step[:, None]
        hands = (joints[:, pair("wrist")] + joints[:, pair("index")]) / 2
        # With the face in the window, there is always skin to tell the ball from.
        wanted = np.concatenate([hands, joints[:, [INDEX["nose"]]]], axis=1).reshape(-1, 2) / HEIGHT_PX
        low, high = np.percentile(wanted, [0.5, 99.5], axis=0).clip(-_FURTHEST, _FURTHEST)
        corner = (low - _BEFORE) * HEIGHT_PX
        width, height = ((high + _BEYOND) * HEIGHT_PX - corner).astype(int).tolist()
        self.size = (width, height)
        self._origin = middle + corner * self._step
        self.hands: Floats = hands - corner - 0.5
        """[N, 2, 2] In the window, counted from the middle of its first pixel."""
        self.heads: Floats = joints[:, pair("ear")].mean(axis=1) - corner - 0.5

    def cut(self, row: int, picture: Picture) -> Image:
        return picture.cut(np.column_stack([np.eye(2) * self._step[row], self._origin[row]]), self.size)

    def in_picture(self, points: Floats) -> Floats:
        """[N, 2] From the window to displayed pixels."""
        return np.asarray(self._origin + (points + 0.5) * self._step)
