"""Where the body's pose says that the child's hands are."""

import numpy as np

from kinescore_ml.hands.hand import region_along
from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.region import Region
from kinescore_ml.pose.skeleton import pair
from kinescore_ml.pose.track import NETWORK_HEIGHT_M
from kinescore_ml.tasks.figure import Figure
from kinescore_ml.types import Floats
from kinescore_ml.views.camera import Camera

_HAND_LENGTH = 0.108
"""From wrist to fingertip, as a share of a person's height."""
_CLOSE_UP_BELOW = 0.25
_SURE = 0.5


class Arms:
    def __init__(self, pose: PoseSequence) -> None:
        self.seen = pose.seen
        wrists, hips = (pose.confidence[:, pair(part)].max(axis=1) for part in ("wrist", "hip"))
        self._guessed = (wrists < _SURE) & (hips < _SURE)
        """[T] Close by, with the elbows out of the picture, the body's network may miss a hand altogether."""
        self.close_up = bool(self.seen.mean() < _CLOSE_UP_BELOW or self._guessed[self.seen].mean() > 0.5)
        """Whether hands were filmed without their arms. Otherwise, a hand on neither arm is a stranger's."""
        self.camera = Camera.of(pose) if self.seen.any() else None
        height_m = Figure(pose).height_m if self.camera else NETWORK_HEIGHT_M
        pixels_per_m = self.camera.pixels_per_m if self.camera else np.full(len(self.seen), np.nan)
        self._hand_px = _HAND_LENGTH * height_m * pixels_per_m
        whole = (pose.confidence[:, pair("ankle")] > _SURE).any()
        self.growth = height_m / NETWORK_HEIGHT_M if whole else 1.0
        """From an average adult's hand to this person's. Without legs, the pose's height is no guide."""
        self._pose = pose

    def misses(self, frames: int | slice, anchors_xy: Floats) -> Floats:
        """[..., 2] How far a hand's anchors [..., 2, 2] are from the left and right arm's, in hand lengths.

        NaN where the arms aren't seen.
        """
        ends = self._pose.image_xy[frames][..., [pair("wrist"), pair("index")], :]
        apart = np.linalg.norm(ends - anchors_xy[..., None, :], axis=-1).mean(axis=-2)
        return np.asarray(apart / np.where(self._guessed[frames], np.nan, self._hand_px[frames])[..., None])

    def region(self, frame: int, side: int) -> Region | None:
        """A rough framing of the left (0) or the right (1) hand, unless it is out of the picture."""
        wrist, index, pinky = (
            self._pose.image_xy[frame, pair(part)[side]] for part in ("wrist", "index", "pinky")
        )
        knuckles, length = (index + pinky) / 2, float(self._hand_px[frame])
        if not np.all((knuckles > -length / 2) & (knuckles < np.add(self._pose.image_size, length / 2))):
            return None
        return region_along(knuckles, knuckles - wrist, 1.6 * length)
