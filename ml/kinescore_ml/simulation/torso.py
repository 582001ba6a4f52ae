"""From a motion's channels to where the pelvis, legs, trunk and head are."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kinescore_ml.pose.skeleton import SIDES
from kinescore_ml.simulation.child import Body
from kinescore_ml.simulation.geometry import X, Y, Z, rotation, turned, two_bones
from kinescore_ml.simulation.motion import OUT, Foot, Motion
from kinescore_ml.types import Floats

SOLE = 0.13
"""The radius of the shoe, and so the height of the heel's and the toe's joints, in foot lengths."""
_HEEL, _ANKLE, _BALL, _TOE = -0.41, -0.26, 0.2, 0.43
"""Ahead of the middle of the sole, in foot lengths."""
_STRAIGHT = 0.998
"""A standing leg's share of its full length."""

FACE = {
    "nose": (0, -0.15, 1.1),
    **{
        name: (OUT[side] * x, y, z)
        for side in SIDES
        for name, (x, y, z) in {
            f"{side}_eye_inner": (0.2, 0.17, 0.95),
            f"{side}_eye": (0.35, 0.17, 0.92),
            f"{side}_eye_outer": (0.5, 0.17, 0.85),
            f"{side}_ear": (0.75, 0, 0.15),
            f"mouth_{side}": (0.22, -0.55, 0.85),
        }.items()
    },
}
"""From the middle of the head, in its radii."""


@dataclass(frozen=True)
class Torso:
    """The body without its arms."""

    joints: dict[str, Floats]
    """[T, 3] each: the pose's joints, and `pelvis`, `neck` and `head`."""
    heading: Floats
    """[T, 3, 3] The pelvis's axes, which stay upright."""
    chest: Floats
    head: Floats

    @classmethod
    def of(cls, motion: Motion, time_s: Floats) -> Self:
        body, bend_deg = motion.body, motion.bend_deg(time_s)
        heading = rotation(Y, motion.yaw_deg(time_s))
        feet = {side: _foot(foot, body, time_s) for side, foot in motion.feet.items()}
        to_hips = {side: heading[..., X] * OUT[side] * body.hip_width_m / 2 for side in SIDES}

        pelvis = motion.pelvis_m(time_s)
        if motion.seat_m is None:
            pelvis -= heading[..., Z] * 0.3 * body.trunk_m * np.sin(np.radians(bend_deg.clip(0, 90)))[:, None]
            pelvis[:, Y] += _STRAIGHT * body.leg_m + np.min([at["ankle"][:, Y] for at in feet.values()], 0)
        else:
            pelvis[:, Y] += motion.seat_m
        for side, foot in feet.items():
            away = (pelvis + to_hips[side] - foot["ankle"])[:, [X, Z]]
            above = np.sqrt(np.maximum((_STRAIGHT * body.leg_m) ** 2 - (away**2).sum(axis=1), 0))
            pelvis[:, Y] = np.minimum(pelvis[:, Y], foot["ankle"][:, Y] + above)

        spine = heading @ rotation(X, bend_deg) @ rotation(Z, -motion.lean_deg(time_s))
        chest = spine @ rotation(Y, motion.twist_deg(time_s))
        # A bent back is rounded, which shortens the line from hips to shoulders.
        neck = pelvis + spine[..., Y] * body.trunk_m * (1 - 0.08 * (bend_deg[:, None] / 100) ** 2)
        nod, turn, tilt = motion.head_deg(time_s).T
        head = chest @ rotation(Y, turn) @ rotation(X, nod - 0.25 * bend_deg) @ rotation(Z, -tilt)
        middle = neck + (chest[..., Y] + head[..., Y]) * body.neck_m / 2

        joints = {"pelvis": pelvis, "neck": neck, "head": middle}
        joints |= {name: middle + body.head_radius_m * turned(head, at) for name, at in FACE.items()}
        for side, foot in feet.items():
            hip, channels = pelvis + to_hips[side], motion.feet[side]
            facing = rotation(Y, channels.yaw_deg(time_s) + OUT[side] * channels.knee_out_deg(time_s))
            knee, _ = two_bones(hip, foot["ankle"], body.thigh_m, body.shin_m, turned(facing, (0, 0.1, 1)))
            shoulder = neck + chest[..., X] * OUT[side] * body.shoulder_width_m / 2
            parts = foot | {"hip": hip, "knee": knee, "shoulder": shoulder}
            joints |= {f"{side}_{part}": at for part, at in parts.items()}
        return cls(joints, heading, chest, head)


def _foot(foot: Foot, body: Body, time_s: Floats) -> dict[str, Floats]:
    place, pitch_deg = foot.place_m(time_s), foot.pitch_deg(time_s)
    place[:, Y] = np.maximum(place[:, Y], 0)
    flat = rotation(Y, foot.yaw_deg(time_s))
    pitched = flat @ rotation(X, -pitch_deg)
    pivot = np.where(pitch_deg > 0, _HEEL, _BALL)[:, None]
    origin = place + body.foot_m * (flat[..., Z] * pivot + [0, SOLE, 0])

    def along(ahead: float) -> Floats:
        return np.asarray(origin + pitched[..., Z] * body.foot_m * (ahead - pivot))

    toes_m = body.foot_m * (_TOE - _BALL)
    # Toes bend against the floor, and hang in line with the foot once they are clear of it.
    toes_deg = np.maximum(pitch_deg, -np.degrees(np.arcsin(np.minimum(0.5 * place[:, Y] / toes_m, 1))))
    return {
        "heel": along(_HEEL),
        "ankle": along(_ANKLE) + pitched[..., Y] * (body.ankle_height_m - SOLE * body.foot_m),
        "foot_index": along(_BALL) + (flat @ rotation(X, -toes_deg))[..., Z] * toes_m,
    }
