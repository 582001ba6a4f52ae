"""How a performance is filmed, and the camera that follows from that."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kinescore_ml.errors import BadInputError
from kinescore_ml.simulation.child import Child, Colour, one_of
from kinescore_ml.simulation.geometry import X, Y, Z, rotation
from kinescore_ml.tasks import Task
from kinescore_ml.types import Floats

_WALLS = ((222, 222, 214), (205, 216, 226), (228, 220, 196), (200, 214, 198), (186, 186, 190))
_FLOORS = ((165, 135, 100), (140, 142, 146), (188, 168, 134), (112, 130, 140), (128, 140, 116))
_CLOSE = 0.4
"""A close view's share of the distance."""


@dataclass(frozen=True)
class Filming:
    yaw_deg: float = 0.0
    """Off the task's best view, towards the figure's left."""
    side: str = "left"
    """The side of the body that a side view sees, unless the act chooses."""
    distance_m: float = 3.0
    camera_height_m: float = 1.0
    fill: float = 0.8
    """The share of the picture's height or width that the movement takes. Above 1, it is cut off."""
    off_centre: float = 0.0
    """From -1 to 1: how much of the spare width puts the figure to the left or right."""
    size: tuple[int, int] = (640, 480)
    frames_a_second: int = 30
    light: float = 1.0
    sensor_noise: float = 0.0
    """A standard deviation, in levels of 255."""
    wall: Colour = _WALLS[0]
    floor: Colour = _FLOORS[0]
    bystander: Child | None = None
    """An adult who stands beside and behind."""

    def __post_init__(self) -> None:
        if not all(16 <= side <= 4096 and side % 2 == 0 for side in self.size):
            raise BadInputError("A simulated picture's width and height are even, from 16 to 4096.")
        if not 1 <= self.frames_a_second <= 240:
            raise BadInputError("A simulated video has 1 to 240 frames a second.")

    @classmethod
    def drawn(cls, rng: np.random.Generator, task: Task | None = None) -> Self:
        """The frame rate falls below 30 only for a task that allows it."""
        rate = int(rng.choice([30, 24, 15], p=[0.7, 0.15, 0.15]))
        least = task.min_frames_a_second if task else 30
        adult = Child.drawn(rng, 30)
        return cls(
            yaw_deg=rng.uniform(-45, 45),
            side=str(rng.choice(["left", "right"])),
            distance_m=rng.uniform(2.2, 4),
            camera_height_m=rng.uniform(0.7, 1.4),
            fill=rng.uniform(0.6, 0.9),
            off_centre=rng.uniform(-0.5, 0.5),
            frames_a_second=rate if rate >= least else max(30, int(np.ceil(least))),
            light=rng.uniform(0.7, 1.1),
            sensor_noise=rng.uniform(0, 3),
            wall=one_of(rng, _WALLS),
            floor=one_of(rng, _FLOORS),
            bystander=adult if rng.random() < 1 / 6 else None,
        )


@dataclass(frozen=True, eq=False)
class Camera:
    """A pinhole that doesn't roll."""

    place_m: Floats
    yaw_deg: float
    tilt_deg: float
    """Downward."""
    focal_px: float
    centre_px: Floats
    size: tuple[int, int]

    @classmethod
    def framing(cls, points_m: Floats, filming: Filming, yaw_deg: float, *, close: bool = False) -> Self:
        """The camera whose picture holds all the points [N, 3]."""
        middle = (points_m.min(axis=0) + points_m.max(axis=0)) / 2
        backward, nearness = rotation(Y, yaw_deg)[:, Z], _CLOSE if close else 1
        # Whoever films a walk stands back from its nearest point.
        distance_m = nearness * filming.distance_m + ((points_m - middle) @ backward).max()
        above_m = nearness * (filming.camera_height_m - middle[Y])
        place_m = middle + distance_m * backward + [0, above_m, 0]
        tilt_deg = float(np.degrees(np.arctan2(above_m, distance_m)))

        seen = cls(place_m, yaw_deg, tilt_deg, 1, np.zeros(2), filming.size).project(points_m)[:, :2]
        low, high, size = seen.min(axis=0), seen.max(axis=0), np.array(filming.size)
        focal_px = float(filming.fill * (size / (high - low)).min())
        centre_px = (size - focal_px * (low + high)) / 2
        centre_px[0] += filming.off_centre * (size - focal_px * (high - low))[0] / 2
        return cls(place_m, yaw_deg, tilt_deg, focal_px, centre_px, filming.size)

    @property
    def axes(self) -> Floats:
        """[3, 3] Columns: the picture's right, its up, and towards the viewer."""
        return rotation(Y, self.yaw_deg) @ rotation(X, -self.tilt_deg)

    def project(self, points_m: Floats) -> Floats:
        """[..., 3] Pixels right and down, and metres from the camera."""
        seen = (points_m - self.place_m) @ self.axes
        depth_m = np.maximum(-seen[..., 2:], 0.05)
        return np.concatenate(
            [self.centre_px + self.focal_px * seen[..., :2] * [1, -1] / depth_m, depth_m], -1
        )

    def upright(self, points_m: Floats) -> Floats:
        """On a pose's axes: X to the right of the picture, Y up from the floor, Z towards the camera."""
        return points_m @ rotation(Y, self.yaw_deg)
