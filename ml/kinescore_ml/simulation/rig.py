"""From a motion to the joints of the whole figure, for all frames at once."""

from dataclasses import dataclass

import numpy as np

from kinescore_ml.pose import JOINTS
from kinescore_ml.pose.sequence import HAND_JOINTS, HAND_PARTS
from kinescore_ml.pose.skeleton import SIDES
from kinescore_ml.simulation.fingers import hand_joints
from kinescore_ml.simulation.geometry import X, Y, Z, length, rotation, square_to, turned, two_bones, unit
from kinescore_ml.simulation.motion import Motion
from kinescore_ml.simulation.places import Goal, place
from kinescore_ml.simulation.timeline import ease
from kinescore_ml.simulation.torso import Torso
from kinescore_ml.types import Floats

ALL_JOINTS = JOINTS + HAND_JOINTS

_PALM = np.array([0, 0.4, 0])
_FREELY, _EASED = 0.95, 0.046
_ON_THE_HAND = {
    "wrist": ["wrist"],
    "index": ["index_mcp"],
    "pinky": ["pinky_mcp"],
    "thumb": ["thumb_cmc", "thumb_ip", "index_mcp"],
}
"""The body's network puts each of its four points of a hand amid these."""


@dataclass(frozen=True, eq=False)
class Posed:
    """Where everything is in the room."""

    joints_m: Floats
    """[T, 75, 3] in the order of `ALL_JOINTS`."""
    ball_m: Floats | None = None

    def __getitem__(self, joint: str) -> Floats:
        return self.joints_m[:, ALL_JOINTS.index(joint)]


def posed(motion: Motion, time_s: Floats) -> Posed:
    torso = Torso.of(motion, time_s)
    joints, held = dict(torso.joints), []
    for side in SIDES:
        joints[f"{side}_elbow"], hand, axes = _arm(motion, side, torso, time_s)
        parts = dict(zip(HAND_PARTS, hand.swapaxes(0, 1), strict=True))
        joints |= {f"{side}_hand_{part}": at for part, at in parts.items()}
        joints |= {
            f"{side}_{name}": np.mean([parts[at] for at in amid], 0) for name, amid in _ON_THE_HAND.items()
        }
        if motion.ball:
            in_palm = motion.body.hand_m * np.array([0, 0.48, 0.07]) + [0, 0, motion.ball.radius_m]
            held.append(parts["wrist"] + turned(axes, in_palm))
    ball_m = None
    if motion.ball:
        left, right = held
        ball_m = left + (right - left) * motion.ball.hand(time_s)[:, None] + motion.ball.offset_m(time_s)
        ball_m[:, Y] = np.maximum(ball_m[:, Y], motion.ball.radius_m)
    return Posed(np.stack([joints[name] for name in ALL_JOINTS], axis=1), ball_m)


def _goal(motion: Motion, side: str, torso: Torso, time_s: Floats) -> Goal:
    """Each reach draws the hand from wherever the earlier ones have it."""
    hand, body = motion.hands[side], motion.body
    names = {"rest", *(reach.place for reach in hand.reaches)}
    places = {name: place(name, side, motion, torso, time_s) for name in names}
    goal = np.array(places["rest"][0])
    shoulder = torso.joints[f"{side}_shoulder"]
    for reach in sorted(hand.reaches, key=lambda reach: reach.start_s):
        usual, axes = places[reach.place]
        there = np.array(usual)
        there[0] += turned(axes, reach.offset_m)
        for row, direction in enumerate((reach.elbow, reach.palm, reach.fingers), 1):
            if direction is not None:
                there[row] = turned(axes, direction) * (20 if row == 3 else 1)
        done = ease(time_s, reach.start_s, reach.duration_s)[:, None]
        way = reach.share * (there - goal)
        goal += done * way
        # The path bows forward, round the body. A stooping trunk has cleared the way already.
        upright = torso.chest[:, Y, Y, None].clip(0) ** 2
        bow_m = np.minimum(0.42 * length(way[0]), 0.55 * body.arm_m) * reach.arc * upright
        goal[0] += 4 * done * (1 - done) * bow_m * turned(torso.heading, (0.2 * hand.out, 0, 1))

    swing = rotation(X, -hand.swing_deg(time_s)) @ rotation(Z, hand.out * hand.spread_deg(time_s))
    goal[0] += turned(torso.heading, hand.offset_m(time_s)) - shoulder
    point, elbow, palm, fingers = turned(torso.heading @ swing @ torso.heading.swapaxes(1, 2), goal)
    return Goal(shoulder + point, elbow, palm, fingers)


def _arm(motion: Motion, side: str, torso: Torso, time_s: Floats) -> tuple[Floats, Floats, Floats]:
    """The elbow [T, 3], the hand's joints [T, 21, 3], and its axes [T, 3, 3]."""
    hand, body, shoulder = motion.hands[side], motion.body, torso.joints[f"{side}_shoulder"]
    goal, pointing = _goal(motion, side, torso, time_s), hand.pointing(time_s)
    shape_m = body.hand_m * hand_joints(hand.curl(time_s), hand.opposition(time_s), pointing)
    palm_m = body.hand_m * _PALM
    contact_m = palm_m + (shape_m[:, HAND_PARTS.index("index_tip")] - palm_m) * pointing[:, None]

    # Solved first with a stiff wrist, to learn which way the hand would point if left to itself.
    lower_m = body.forearm_m + contact_m[:, [Y]]
    point_m = shoulder + _short_of_straight(goal.point_m - shoulder, body.upper_arm_m + lower_m)
    elbow, end = two_bones(shoulder, point_m, body.upper_arm_m, lower_m, goal.elbow)
    along = unit(unit(end - elbow) + goal.fingers)
    palm = square_to(along, goal.palm)
    axes = np.stack([hand.out * np.cross(palm, along), along, palm], axis=-1)
    wanted = point_m - turned(axes, contact_m)
    elbow, wrist = two_bones(shoulder, wanted, body.upper_arm_m, body.forearm_m, goal.elbow)

    axes = axes @ rotation(Y, hand.roll_deg(time_s)) @ rotation(X, hand.flex_deg(time_s))
    return elbow, wrist[:, None] + turned(axes[:, None], shape_m), axes


def _short_of_straight(reach_m: Floats, arm_m: Floats) -> Floats:
    """Eases into the arm's full length, where the elbow would otherwise snap straight."""
    share = length(reach_m) / arm_m
    eased = np.minimum(share, _FREELY) + _EASED * np.tanh(np.maximum(share - _FREELY, 0) / _EASED)
    return np.asarray(unit(reach_m) * arm_m * eased)
