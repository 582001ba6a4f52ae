"""The named places that a hand can go to, on the moving body and in the room."""

from typing import NamedTuple

import numpy as np

from kinescore_ml.simulation.geometry import turned
from kinescore_ml.simulation.motion import OTHER, OUT, Motion
from kinescore_ml.simulation.torso import Torso
from kinescore_ml.types import Floats

_Vector = tuple[float, float, float]


class _Place(NamedTuple):
    """For the left hand."""

    joint: str
    axes: str
    offset: _Vector
    """In head radii on the head's axes, and otherwise in heights."""
    elbow: _Vector
    palm: _Vector
    fingers: _Vector = (0, 0, 0)
    """The longer it is, the less the hand keeps in line with the forearm."""


_PLACES = {
    "rest": _Place("{own}_shoulder", "heading", (0.04, -0.345, 0.025), (0.4, 0, -1), (-1, 0, -0.4)),
    "head": _Place("head", "head", (0.6, 1.15, 0.1), (1, 0, 0.35), (-0.5, -1, 0), (-0.8, 0.3, 0)),
    "nose": _Place("nose", "head", (0, 0, 0.2), (0.6, -1, 0.2), (-0.7, -0.3, -0.5), (-0.2, 0.3, -0.5)),
    "ear": _Place("{own}_ear", "head", (0.47, 0, -0.05), (0.7, -0.6, 0.5), (-1, 0, 0), (0, 0.6, -0.2)),
    "shoulder": _Place(
        "{own}_shoulder", "chest", (0, 0.042, 0.022), (0.8, -0.7, 0.6), (0, -1, -0.4), (-0.5, -0.1, -0.6)
    ),
    "hip": _Place("{own}_hip", "heading", (0.045, 0.035, 0.03), (1, 0, -0.4), (-1, 0, -0.4)),
    "thigh": _Place("{own}_thigh", "heading", (0, 0.04, 0.035), (0.5, -0.3, -1), (0, -1, -0.5), (0, 0, 0.6)),
    "knee": _Place("{own}_knee", "heading", (0, 0.015, 0.045), (1, 0, -0.5), (0, -0.2, -1)),
    "toes": _Place("{own}_foot_index", "heading", (0, 0.052, 0), (1, 0, -0.5), (0, -0.2, -1)),
    "opposite_ear": _Place("{other}_ear", "head", (-0.42, -0.15, 0.3), (0.1, -0.6, 1), (0.6, 0, -1)),
    "opposite_shoulder": _Place(
        "{other}_shoulder", "chest", (0.01, 0.01, 0.045), (0.2, -1, 0.9), (0, -0.3, -1)
    ),
    "opposite_hip": _Place("{other}_hip", "heading", (-0.01, 0.05, 0.065), (0.6, -0.2, 1), (0.2, 0, -1)),
    "opposite_knee": _Place("{other}_knee", "heading", (0, 0.02, 0.047), (1, 0, 0.3), (0, -0.2, -1)),
    "forward": _Place("{own}_shoulder", "heading", (0.01, 0, 0.37), (0.7, -1, 0), (0, -1, 0)),
    "sideways": _Place("{own}_shoulder", "heading", (0.37, 0, 0.02), (0, -0.5, -1), (0, -1, 0)),
    "raised": _Place("{own}_shoulder", "heading", (0.075, 0.05, 0.16), (0.4, -1, 0), (-0.3, 0, 1), (0, 1, 0)),
    "chest": _Place("neck", "chest", (0, 0, 0), (0.6, -1, -0.4), (-1, 0, 0)),
    "pelvis": _Place("pelvis", "heading", (0, 0, 0), (0.6, -1, -0.4), (-1, 0, 0)),
    "room": _Place("room", "room", (0, 0, 0), (0.6, -1, -0.3), (-0.3, -1, 0)),
    "target": _Place("target", "heading", (0, 0, -0.015), (0.6, -1, -0.2), (-0.5, -1, 0)),
}


class Goal(NamedTuple):
    """[T, 3] each, in the room."""

    point_m: Floats
    elbow: Floats
    palm: Floats
    fingers: Floats


def place(name: str, side: str, motion: Motion, torso: Torso, time_s: Floats) -> tuple[Goal, Floats]:
    """How a hand lies on a place, and the axes [T, 3, 3] on which an act's own offsets count there."""
    known = _PLACES[name]
    anchors = torso.joints | {
        "room": np.zeros((len(time_s), 3)),
        f"{side}_thigh": 0.35 * torso.joints[f"{side}_hip"] + 0.65 * torso.joints[f"{side}_knee"],
    }
    if motion.target_m and name == "target":
        anchors["target"] = motion.target_m(time_s)
    axes = np.tile(np.eye(3), (len(time_s), 1, 1)) if name == "room" else getattr(torso, known.axes)
    scale_m = motion.body.head_radius_m if known.axes == "head" else motion.body.height_m
    if name == "rest":  # Arms hang a little short of straight, whatever their length.
        scale_m = 0.985 * motion.body.arm_m / float(np.linalg.norm(known.offset))
    offset, elbow, palm, fingers = (turned(axes, np.multiply(of, (OUT[side], 1, 1))) for of in known[2:])
    anchor = anchors[known.joint.format(own=side, other=OTHER[side])]
    return Goal(anchor + scale_m * offset, elbow, palm, fingers), axes
