"""OpenPose's layouts: which point is which, and the joints that follow from them in a picture."""

import numpy as np

from kinescore_ml.errors import BadInputError
from kinescore_ml.motion.anatomy import KNUCKLES, length, unit, usual
from kinescore_ml.motion.conversion import DERIVED
from kinescore_ml.motion.limits import MissingOptionError
from kinescore_ml.pose.skeleton import INDEX, JOINTS, SIDES, both, pair
from kinescore_ml.types import Floats

_ARMS = tuple(f"{side}_{part}" for side in SIDES[::-1] for part in ("shoulder", "elbow", "wrist"))
_LEGS = tuple(f"{side}_{part}" for side in SIDES[::-1] for part in ("hip", "knee", "ankle"))
_FACE = ("right_eye", "left_eye", "right_ear", "left_ear")
_FEET = tuple(f"{side}_{part}" for side in SIDES for part in ("foot_index", "small_toe", "heel"))
_ORDERS = {
    "body_25": ("nose", "neck", *_ARMS, "pelvis", *_LEGS, *_FACE, *_FEET),
    "body_25b": (
        *("nose", *both("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")),
        *("neck", "head", *_FEET),
    ),
    "coco": ("nose", "neck", *_ARMS, *_LEGS, *_FACE),
}
LAYOUTS = tuple(_ORDERS)

_BONES = {
    ("eye", "ear"): 0.04,
    ("ear", "shoulder"): 0.13,
    ("shoulder", "elbow"): 0.17,
    ("elbow", "wrist"): 0.15,
}
_BONES |= {
    ("shoulder", "hip"): 0.29,
    ("hip", "knee"): 0.245,
    ("knee", "ankle"): 0.245,
    ("ankle", "heel"): 0.03,
}
"""As shares of height."""
_CLEARLY_BETTER = 0.5
_MAX_SAMPLES = 500


def find_layout(points: Floats, given: str | None) -> str:
    """Of people [N, K, 3]: the one in which their bones are those of a body."""
    fitting = [layout for layout, order in _ORDERS.items() if len(order) == points.shape[1]]
    if not fitting:
        raise BadInputError(
            f"The OpenPose files have {points.shape[1]} points a person; BODY_25, BODY_25B or COCO is needed."
        )
    if len(fitting) > 1:
        some = points[:: 1 + len(points) // _MAX_SAMPLES]
        misfits = {layout: _misfit(_in_our_order(some, layout)) for layout in fitting}
        best, other = sorted(fitting, key=misfits.__getitem__)
        fitting = [best] if misfits[best] < _CLEARLY_BETTER * misfits[other] else fitting
    if given is None and len(fitting) > 1:
        raise MissingOptionError(
            f"The OpenPose files don't show which model made them. Give --layout {' or '.join(fitting)}.",
            "layout",
        )
    if given is not None and given not in fitting:
        raise BadInputError(f"The OpenPose points make no body as {given}. They fit {' or '.join(fitting)}.")
    return given or fitting[0]


def heights_px(joints: Floats) -> Floats:
    """[N] From the longer leg, which bending and stepping shorten least in a picture, or else the trunk."""
    trunk, thigh, shin = (
        _bone(joints, *ends) for ends in (("shoulder", "hip"), ("hip", "knee"), ("knee", "ankle"))
    )
    by_leg = np.fmax.reduce(thigh + shin, axis=1) / (_BONES["hip", "knee"] + _BONES["knee", "ankle"])
    by_trunk = np.fmax.reduce(trunk, axis=1) / _BONES["shoulder", "hip"]
    return np.asarray(np.where(np.isnan(by_leg), by_trunk, by_leg))


def as_joints(points: Floats, layout: str) -> Floats:
    """[N, J, 3] x, y and confidence, with what OpenPose lacks, or didn't see, of the face and hands."""
    joints = _in_our_order(points, layout)
    height_px = heights_px(joints)[:, None]

    def at(name: str) -> Floats:
        return joints[:, INDEX[name], :2]

    def derive(name: str, xy: Floats) -> None:
        rows = np.isnan(at(name)[:, 0]) & np.isfinite(xy).all(axis=1)
        joints[rows, INDEX[name], :2], joints[rows, INDEX[name], 2] = xy[rows], DERIVED

    for side, other in (SIDES, SIDES[::-1]):
        derive(f"{side}_eye", at(f"{other}_eye"))  # It is hidden behind the other.
    eyes = (at("left_eye") + at("right_eye")) / 2
    for side, other in (SIDES, SIDES[::-1]):
        outwards = at(f"{side}_eye") - eyes
        derive(f"{side}_ear", at(f"{other}_ear") + 4 * outwards)
        derive(f"{side}_eye_inner", eyes + 0.6 * outwards)
        derive(f"{side}_eye_outer", eyes + 1.4 * outwards)
        derive(f"mouth_{side}", 2.2 * at("nose") - 1.2 * eyes + 0.7 * outwards)
        forearm = unit(at(f"{side}_wrist") - at(f"{side}_elbow"))
        for part, share in KNUCKLES.items():
            derive(f"{side}_{part}", at(f"{side}_wrist") + share * height_px * forearm)
    return joints


def _in_our_order(points: Floats, layout: str) -> Floats:
    joints = np.full((len(points), len(JOINTS), 3), np.nan, points.dtype)
    for column, name in enumerate(_ORDERS[layout]):
        if name in INDEX:
            joints[:, INDEX[name]] = points[:, column]
    return joints


def _bone(joints: Floats, start: str, end: str) -> Floats:
    """[N, 2] Its length on the left and on the right."""
    return length(joints[:, pair(start), :2] - joints[:, pair(end), :2])


def _misfit(joints: Floats) -> float:
    """How much of the bones' length would have to move from one to another to make a body. NaN with few."""
    lengths = np.concatenate([_bone(joints, *ends) for ends in _BONES], axis=1)
    shares = np.where(np.isnan(lengths), np.nan, np.repeat(list(_BONES.values()), 2))
    enough = np.isfinite(lengths).sum(axis=1) >= len(_BONES) / 2
    measured, expected = (
        of[enough] / (np.nansum(of[enough], axis=1, keepdims=True) + 1e-9) for of in (lengths, shares)
    )
    return usual(np.nansum(np.abs(measured - expected), axis=1))
