"""A movement in front of a camera: as the pose that it truly has, and as video."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

import cv2
import numpy as np

from kinescore_ml.pose import JOINTS, PoseSequence
from kinescore_ml.pose.sequence import BODY_COLUMNS, HAND_COLUMNS
from kinescore_ml.pose.skeleton import pair
from kinescore_ml.simulation.child import Child
from kinescore_ml.simulation.drawing import draw
from kinescore_ml.simulation.encoding import sound_track, write_video
from kinescore_ml.simulation.figure import Capsule, figure
from kinescore_ml.simulation.filming import Camera, Filming
from kinescore_ml.simulation.geometry import Y, rotation
from kinescore_ml.simulation.rig import ALL_JOINTS, Posed
from kinescore_ml.simulation.room import backdrop, bystander
from kinescore_ml.simulation.timeline import wander
from kinescore_ml.tasks import Cue
from kinescore_ml.types import Floats, Image

_JITTER, _DRIFT = 0.002, 0.004
"""An estimator's quick and slow errors across the picture, in heights."""
_WORSE_IN_DEPTH = (1, 1, 4)
_FINGER_SHARE = 0.25
"""A finger's own error, against that of the wrist on which it hangs."""
_GRAIN_ROWS = 64


@dataclass(frozen=True, eq=False)
class Footage:
    seed: int
    child: Child
    filming: Filming
    camera: Camera
    time_s: Floats
    posed: Posed
    props: Sequence[Capsule]
    cues: tuple[Cue, ...]
    beats_s: tuple[float, ...]
    fingers: bool

    @property
    def duration_s(self) -> float:
        return len(self.time_s) / self.filming.frames_a_second

    def pose(self, noise: float = 0.0) -> PoseSequence:
        """The true joints. A `noise` of 1 adds errors like an estimator's; nothing is ever hidden."""
        names = ALL_JOINTS if self.fingers else JOINTS
        joints_m = self.posed.joints_m[:, : len(names)]
        if noise:
            joints_m = joints_m + noise * self._errors_m()[:, : len(names)]
        image_xy, xyz_m = self.camera.project(joints_m)[..., :2], self.camera.upright(joints_m)
        inside = self._inside(image_xy)
        for hand in HAND_COLUMNS if self.fingers else ():
            lost = inside[:, hand].mean(axis=1) < 0.5
            image_xy[lost, hand], xyz_m[lost, hand], inside[lost, hand] = np.nan, np.nan, 0
        ball_xy = None
        if self.posed.ball_m is not None:
            ball_xy = self.camera.project(self.posed.ball_m)[:, :2]
            ball_xy[self._inside(ball_xy) == 0] = np.nan
        return PoseSequence(
            time_s=self.time_s,
            image_xy=image_xy,
            xyz_m=xyz_m,
            confidence=0.99 * inside,
            image_size=self.filming.size,
            duration_s=self.duration_s,
            made_by="simulation",
            joints=names,
            ball_xy=ball_xy,
        )

    def frames(self) -> Iterator[Image]:
        """RGB pictures."""
        rng, joints_m, filming = np.random.default_rng([self.seed, 1]), self.posed.joints_m, self.filming
        capsules = [*figure(joints_m if self.fingers else joints_m[:, BODY_COLUMNS], self.child), *self.props]
        if adult := filming.bystander:
            capsules += figure(
                bystander(adult, self.camera, joints_m, self.time_s, rng)[:, BODY_COLUMNS], adult
            )
        room = backdrop(self.camera, filming, joints_m)
        grain = rng.normal(0, filming.sensor_noise, (len(room) + _GRAIN_ROWS, *room.shape[1:]))
        brighter, darker = (np.rint(sign * grain).clip(0, 255).astype(np.uint8) for sign in (1, -1))
        for picture in draw(capsules, self.camera, repeat(room), filming.light):
            cv2.GaussianBlur(picture, (3, 3), 0, picture)
            if filming.sensor_noise:
                first = rng.integers(_GRAIN_ROWS)
                cv2.add(picture, brighter[first : first + len(room)], picture)
                cv2.subtract(picture, darker[first : first + len(room)], picture)
            yield picture

    def render(self, path: Path | str, sound: Floats | None = None, rate: int = 16_000) -> Path:
        """Write an H.264 MP4 file. `sound` is mono, from -1 to 1, with `rate` samples a second."""
        if sound is not None or self.beats_s:
            sound = sound_track(sound, rate, self.beats_s, self.duration_s)
        write_video(Path(path), self.frames(), self.filming, sound, rate)
        return Path(path)

    def _inside(self, image_xy: Floats) -> Floats:
        return np.asarray(((image_xy >= 0) & (image_xy < self.filming.size)).all(axis=-1), float)

    def _errors_m(self) -> Floats:
        rng = np.random.default_rng([self.seed, 2])
        size_m = self.child.height_m * np.tile(_WORSE_IN_DEPTH, (len(ALL_JOINTS), 1))
        errors = wander(rng, 3, _JITTER * size_m)(self.time_s) + wander(rng, 0.3, _DRIFT * size_m)(
            self.time_s
        )
        for hand, wrist in zip(HAND_COLUMNS, pair("wrist"), strict=True):
            errors[:, hand] = errors[:, [wrist]] + _FINGER_SHARE * errors[:, hand]
        return errors @ rotation(Y, self.camera.yaw_deg).T
