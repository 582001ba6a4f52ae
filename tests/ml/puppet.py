"""A stick figure of known movement, seen by a pinhole camera. It shares no number with the scorers."""

from dataclasses import dataclass

import numpy as np

from kinescore_ml.pose import JOINTS, PoseSequence

# The left side, in body heights: x to the person's left, y up and z forwards. Proportions after Drillis.
_LEGS = {
    "hip": (0.055, 0.53, 0),
    "knee": (0.055, 0.285, 0.01),
    "ankle": (0.055, 0.04, 0),
    "heel": (0.055, 0.01, -0.03),
    "foot_index": (0.065, 0.005, 0.11),
}
_POSTURES = {
    "rest": {"shoulder": (0.11, 0.82, 0), "ear": (0.04, 0.93, 0), "hand": (0.13, 0.44, 0.02)},
    "head": {"shoulder": (0.11, 0.83, 0), "ear": (0.04, 0.93, 0), "hand": (0.05, 0.99, 0)},
    "shoulders": {"shoulder": (0.11, 0.82, 0), "ear": (0.04, 0.93, 0), "hand": (0.11, 0.85, 0.03)},
    "knees": {"shoulder": (0.11, 0.66, 0.2), "ear": (0.04, 0.73, 0.29), "hand": (0.06, 0.3, 0.05)},
    "toes": {"shoulder": (0.11, 0.39, 0.2), "ear": (0.04, 0.33, 0.29), "hand": (0.06, 0.05, 0.1)},
}


def _posture(name):
    upper = {part: np.array(at) for part, at in _POSTURES[name].items()}
    hand, ear = upper["hand"], upper["ear"]
    elbow = (upper["shoulder"] + hand) / 2 + [0.15 if name in ("head", "shoulders") else 0.01, 0, 0]
    along = (hand - elbow) / np.linalg.norm(hand - elbow)
    left = _LEGS | upper | {"elbow": elbow, "wrist": hand - 0.03 * along}
    left |= dict.fromkeys(("index", "pinky", "thumb"), hand + 0.015 * along)
    face = ear * [0, 1, 1] + [0, 0, 0.05]
    return np.array(
        [
            np.multiply(left.get(name.partition("_")[2], face), [-1 if "right" in name else 1, 1, 1])
            for name in JOINTS
        ]
    )


def reach(part, share=1.0):
    """The posture part of the way from standing at ease to a touch."""
    return _posture("rest") + share * (_posture(part) - _posture("rest"))


def on_one_foot(side, lift=0.12, hop=0.0):
    joints = _posture("rest")
    raised = "right" if side == "left" else "left"
    for part in ("ankle", "heel", "foot_index"):
        joints[JOINTS.index(f"{raised}_{part}")] += [0, lift, -lift / 2]
    joints[JOINTS.index(f"{raised}_knee")] += [0, lift / 4, lift]
    return joints + np.array([0, hop, 0])


REST = reach("rest")


@dataclass(frozen=True)
class Camera:
    rate: float = 30
    yaw_deg: float = 0
    height_m: float = 1.15
    """The child's."""
    distance_m: float = 3
    noise: float = 0.002
    image_size: tuple[int, int] = (640, 480)
    seed: int = 0


def film(moves, camera=Camera(), start=REST):
    """Each move is (seconds, posture): a minimum-jerk path to that posture, or a wait if it is None."""
    knots_s = np.cumsum([0, *(seconds for seconds, _ in moves)])
    postures = [start]
    for _, posture in moves:
        postures.append(postures[-1] if posture is None else posture)
    time_s = np.arange(0, knots_s[-1] - 1e-6, 1 / camera.rate)
    move = np.searchsorted(knots_s, time_s, "right") - 1
    share = ((time_s - knots_s[move]) / np.diff(knots_s)[move])[:, None, None]
    eased = 10 * share**3 - 15 * share**4 + 6 * share**5
    joints = (1 - eased) * np.array(postures)[move] + eased * np.array(postures)[move + 1]
    joints += np.random.default_rng(camera.seed).normal(0, camera.noise, joints.shape)

    cos, sin = np.cos(np.radians(camera.yaw_deg)), np.sin(np.radians(camera.yaw_deg))
    xyz_m = camera.height_m * joints @ np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])
    image_xy = 600 * (xyz_m[..., :2] - [0, 0.8]) * [1, -1] / (camera.distance_m - xyz_m[..., 2:]) + [320, 240]
    confidence = np.ones(xyz_m.shape[:2])
    return PoseSequence(
        time_s=time_s,
        image_xy=image_xy,
        xyz_m=xyz_m,
        confidence=confidence,
        image_size=camera.image_size,
        duration_s=float(knots_s[-1]),
        made_by="puppet",
    )


def hide(pose, start_s, end_s):
    hidden = (pose.time_s >= start_s) & (pose.time_s < end_s)
    pose.image_xy[hidden] = pose.xyz_m[hidden] = pose.confidence[hidden] = np.nan
    return pose
