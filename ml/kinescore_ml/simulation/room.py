"""What surrounds the figure: floor and wall, props, and a bystander."""

from collections.abc import Iterator

import numpy as np

from kinescore_ml.simulation.child import Child
from kinescore_ml.simulation.figure import Capsule
from kinescore_ml.simulation.filming import Camera, Filming
from kinescore_ml.simulation.geometry import X, Y, Z, rotation
from kinescore_ml.simulation.liveliness import enliven
from kinescore_ml.simulation.motion import Motion
from kinescore_ml.simulation.rig import Posed, posed
from kinescore_ml.types import Floats, Image

_WOOD, _STEEL, _KNOB = (120, 84, 52), (110, 114, 120), (245, 130, 20)
_BOARD_M = 0.3


def backdrop(camera: Camera, filming: Filming, joints_m: Floats) -> Image:
    """A boarded floor, and a wall that faces the camera from behind all that happens."""
    x, y = (np.arange(size) + 0.5 - at for size, at in zip(camera.size, camera.centre_px, strict=True))
    rays = np.stack(np.broadcast_arrays(x, -y[:, None], -camera.focal_px), axis=-1) @ camera.axes.T
    wall_m = camera.upright(joints_m)[..., Z].min() - 2
    to_wall = (wall_m - camera.upright(camera.place_m)[Z]) / camera.upright(rays)[..., Z]
    height_m = camera.place_m[Y] + to_wall * rays[..., Y]
    across_m = camera.place_m[X] - rays[..., X] * camera.place_m[Y] / np.minimum(rays[..., Y], -1e-6)
    floor = np.multiply.outer(1 - 0.05 * (across_m // _BOARD_M % 2), filming.floor)
    wall = np.multiply.outer(np.where(height_m < 0.08, 0.8, 0.95 + 0.025 * height_m), filming.wall)
    picture = filming.light * np.where(height_m[..., None] < 0, floor, wall)
    return np.asarray(picture.clip(0, 255), np.uint8)


def props(motion: Motion, where: Posed, time_s: Floats) -> Iterator[Capsule]:
    still, tall = np.zeros((len(time_s), 3)), motion.body.height_m
    if motion.ball and where.ball_m is not None:
        radius_m = motion.ball.radius_m
        yield Capsule(where.ball_m, where.ball_m, radius_m, radius_m, motion.ball.colour)
    if motion.target_m:
        knob = motion.target_m(time_s)
        yield Capsule(knob, knob, 0.018, 0.018, _KNOB)
        yield Capsule(knob, knob * [1, 0, 1], 0.005, 0.008, _STEEL)
    if motion.seat_m is not None:
        top = np.array([[0, motion.seat_m - 0.06 * tall, 0]]) + still
        for z in np.linspace(-0.08, 0.06, 6):
            left, right = (top + tall * np.array([x, 0, z]) for x in (0.11, -0.11))
            yield Capsule(left, right, 0.016 * tall, 0.016 * tall, _WOOD)
        for corner in tall * np.array([(x, 0, z) for x in (0.1, -0.1) for z in (-0.075, 0.055)]):
            yield Capsule(top + corner, still + corner, 0.011 * tall, 0.011 * tall, _WOOD)


def bystander(
    adult: Child, camera: Camera, joints_m: Floats, time_s: Floats, rng: np.random.Generator
) -> Floats:
    """[T, 75, 3] Somebody who watches from behind the figure, on the side where the picture has more room."""
    motion, duration_s = Motion(adult), float(time_s[-1])
    enliven(motion, duration_s, rng)
    for start_s in np.arange(rng.uniform(0, 3), duration_s, rng.uniform(3, 7)):
        if rng.random() < 0.5:
            place = str(rng.choice(["rest", "rest", "hip", "opposite_hip"]))
            for hand in motion.hands.values():
                hand.to(place, start_s, 1)
        else:
            shift_m = np.array([rng.uniform(-0.12, 0.12), 0, rng.uniform(-0.1, 0.1)])
            motion.pelvis_m.to(shift_m, start_s, 1.1)
            for order, foot in enumerate(motion.feet.values()):
                foot.step(foot.home_m + shift_m, start_s + 0.55 * order, 0.5, 0.03)

    seen = camera.upright(joints_m)
    out = 1 if camera.project(joints_m)[..., 0].mean() < camera.size[0] / 2 else -1
    place_m = [
        seen[..., X].mean() + out * rng.uniform(0.75, 1.1),
        0,
        seen[..., Z].min() - rng.uniform(0.4, 0.9),
    ]
    standing = posed(motion, time_s).joints_m @ rotation(Y, -out * rng.uniform(0, 40)).T + place_m
    return np.asarray(standing @ rotation(Y, camera.yaw_deg).T)
