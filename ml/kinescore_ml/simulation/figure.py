"""The stylised, clothed figure as capsules, from joint positions alone."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kinescore_ml.pose import JOINTS
from kinescore_ml.pose.sequence import FINGERS, HAND_JOINTS, HAND_PARTS
from kinescore_ml.pose.skeleton import SIDES
from kinescore_ml.simulation.child import Child, Colour
from kinescore_ml.simulation.geometry import square_to, turned, unit
from kinescore_ml.simulation.motion import OUT
from kinescore_ml.simulation.torso import FACE, SOLE
from kinescore_ml.types import Floats

_WHITE, _DARK = (250, 250, 250), (22, 20, 20)


class Capsule(NamedTuple):
    """A rod with round ends [T, 3]; a sphere if they are the same."""

    start_m: Floats
    end_m: Floats
    start_radius_m: float
    end_radius_m: float
    colour: Colour


def figure(joints_m: Floats, child: Child) -> list[Capsule]:
    """From a pose's joints [T, 33 or 75, 3]. The child gives the colours and the thickness of the limbs."""
    at = dict(zip(JOINTS + HAND_JOINTS, joints_m.swapaxes(0, 1), strict=False))
    capsules = [*_trunk(at, child), *_head(at, child)]
    for side in SIDES:
        own = {name.removeprefix(f"{side}_"): joint for name, joint in at.items() if name.startswith(side)}
        capsules += [*_limbs(own, child), *(_hand if "hand_wrist" in own else _mitten)(own, child)]
    return capsules


def _between(start: Floats, end: Floats, share: float) -> Floats:
    return start + (end - start) * share


def _trunk(at: dict[str, Floats], child: Child) -> Iterator[Capsule]:
    tall = child.height_m
    hips, shoulders = ((at[f"right_{part}"], at[f"left_{part}"]) for part in ("hip", "shoulder"))
    up = tall * unit(_between(*shoulders, 0.5) - _between(*hips, 0.5))
    for low, high in ((0.2, 0.26), (0.5, 0.5), (0.8, 0.74)):
        waist, chest = _between(*hips, low) + 0.07 * up, _between(*shoulders, high) - 0.03 * up
        yield Capsule(waist, chest, 0.052 * tall, 0.055 * tall, child.shirt)
    yield Capsule(*shoulders, 0.03 * tall, 0.03 * tall, child.shirt)
    seat = [_between(*hips, share) + 0.012 * up for share in (0.15, 0.85)]
    yield Capsule(seat[0], seat[1], 0.053 * tall, 0.053 * tall, child.trousers)


def _head(at: dict[str, Floats], child: Child) -> Iterator[Capsule]:
    radius_m, middle = child.body.head_radius_m, _between(at["left_ear"], at["right_ear"], 0.5)
    left = unit(at["left_ear"] - at["right_ear"])
    # The ears are level with a point half-way between the eyes and the tip of the nose.
    forward = square_to(
        left, _between(at["nose"], _between(at["left_eye"], at["right_eye"], 0.5), 0.47) - middle
    )
    axes = radius_m * np.stack([left, np.cross(forward, left), forward], axis=-1)
    middle = middle - radius_m * FACE["left_ear"][2] * forward

    def part(
        start: tuple[float, ...], end: tuple[float, ...], radii: tuple[float, ...], colour: Colour
    ) -> Capsule:
        ends = middle + turned(axes, start), middle + turned(axes, end)
        return Capsule(*ends, radii[0] * radius_m, radii[-1] * radius_m, colour)

    red, green, blue = child.skin
    lips = (round(0.78 * red), round(0.45 * green), round(0.52 * blue))
    neck_m = 0.025 * child.height_m
    yield Capsule(
        _between(at["left_shoulder"], at["right_shoulder"], 0.5), middle, neck_m, neck_m, child.skin
    )
    yield part((0, 0.05, 0.02), (0, -0.33, 0.12), (0.96, 0.83), child.skin)
    yield part((0, 0.26, -0.12), (0, 0.26, -0.12), (0.99,), child.hair)
    yield part((0, 0.08, 0.93), (0, -0.17, 0.99), (0.08, 0.15), child.skin)
    yield part((-0.19, -0.54, 0.88), (0.19, -0.54, 0.88), (0.075,), lips)
    for out in OUT.values():
        yield part((out * 0.3, 0.17, 0.82), (out * 0.41, 0.17, 0.79), (0.14,), _WHITE)
        yield part((out * 0.36, 0.17, 0.91), (out * 0.36, 0.17, 0.91), (0.085,), _DARK)
        yield part((out * 0.2, 0.41, 0.9), (out * 0.53, 0.4, 0.77), (0.05,), child.hair)
        yield part((out * 0.97, 0.06, 0), (out * 0.93, -0.12, 0.02), (0.17, 0.13), child.skin)


def _limbs(at: dict[str, Floats], child: Child) -> Iterator[Capsule]:
    tall, sole = child.height_m, SOLE * child.body.foot_m / child.height_m
    # The heel's and the toe's joints lie nearer to the ends of the shoe than the centres of its curves.
    heel, toe = (_between(at["heel"], at["foot_index"], share) for share in (0.045, 0.94))
    for start, end, start_radius, end_radius, colour in (
        (at["hip"], at["knee"], 0.045, 0.034, child.trousers),
        (at["knee"], _between(at["knee"], at["ankle"], 0.97), 0.034, 0.024, child.trousers),
        (heel, toe, sole, sole, child.shoes),
        (_between(at["ankle"], heel, 0.3), _between(heel, toe, 0.65), 0.021, sole, child.shoes),
        (at["shoulder"], _between(at["shoulder"], at["elbow"], 0.45), 0.034, 0.03, child.shirt),
        (at["shoulder"], at["elbow"], 0.026, 0.023, child.skin),
        (at["elbow"], at["wrist"], 0.023, 0.015, child.skin),
    ):
        yield Capsule(start, end, start_radius * tall, end_radius * tall, colour)


def _mitten(at: dict[str, Floats], child: Child) -> Iterator[Capsule]:
    hand_m = child.body.hand_m
    middle = _between(at["index"], at["pinky"], 0.5)
    for name, spread, radius in (("index", 0.45, 0.115), ("pinky", 0.45, 0.11), ("thumb", 0.9, 0.07)):
        end = _between(at["wrist"], _between(middle, at[name], spread), 1.7)
        yield Capsule(at["wrist"], end, 0.13 * hand_m, radius * hand_m, child.skin)


def _hand(at: dict[str, Floats], child: Child) -> Iterator[Capsule]:
    hand_m, wrist = child.body.hand_m, at["hand_wrist"]
    for finger, girth in zip(FINGERS, (1.2, 1, 1.02, 0.96, 0.86), strict=True):
        chain = [at[f"hand_{part}"] for part in HAND_PARTS if part.startswith(finger)]
        radii_m = hand_m * girth * np.array([0.09 if finger == "thumb" else 0.056, 0.053, 0.047, 0.041])
        yield Capsule(_between(wrist, chain[0], 0.2), chain[0], 0.115 * hand_m, 1.25 * radii_m[0], child.skin)
        for bone in range(3):
            yield Capsule(chain[bone], chain[bone + 1], radii_m[bone], radii_m[bone + 1], child.skin)
