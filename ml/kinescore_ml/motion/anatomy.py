"""From the points that a source has to BlazePose's joints. Lengths here are shares of the person's height."""

from typing import TypeAlias

import numpy as np

from kinescore_ml.pose.skeleton import ANKLE_TO_SHOULDER, SIDES
from kinescore_ml.types import Floats

Points: TypeAlias = dict[str, Floats]
"""[T, 3] for each part that is known."""

_SEGMENTS = {("shoulder", "hip"): 0.29, ("hip", "knee"): 0.245, ("knee", "ankle"): 0.245}
_UNDER_SKIN = {"knee": 0.028, "ankle": 0.022}
_UNDER_ACROMION = 0.02
_FROM_PELVIS = (0.36, 0.19, 0.30)
"""A hip lies this far out, back and down from between the front spines, in their widths (Bell, 1990)."""

# To the left, up and forwards from between the ears.
_FACE = {"ear": (0.04, 0, 0), "eye": (0.019, 0.012, 0.048), "mouth": (0.013, -0.027, 0.052)}
_FACE |= {"eye_inner": (0.011, 0.012, 0.05), "eye_outer": (0.026, 0.012, 0.045)}
_HEAD = _FACE | {"nose": (0, -0.005, 0.062), "head": (0, 0.01, 0.01), "shoulder": (0, -0.115, -0.015)}
_HEAD |= {"forehead": (0, 0.03, 0.04), "back_of_head": (0, 0.03, -0.04), "hip": (0, -0.405, -0.015)}
_HEAD_LINES = (
    *(("ear", "nose"), ("back_of_head", "forehead")),
    *(("shoulder", part) for part in ("ear", "eye", "nose", "head")),
    ("hip", "shoulder"),
)
"""From what to what shows how the head is tipped, best first."""

KNUCKLES = {"index": 0.05, "pinky": 0.045, "thumb": 0.035}
_ANKLE_OVER_SOLE = {"lab": (0.02, 0.04), "sensor": (0.02, 0.07)}
"""The least and the most, with the foot flat. A Kinect's ankle lies well up the shin."""
_HEEL_BEHIND_ANKLE = 0.025


def length(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(dot(vectors, vectors)))


def dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...i", a, b))


def unit(vectors: Floats) -> Floats:
    return vectors / (length(vectors)[..., None] + 1e-12)


def usual(values: Floats, percentile: float = 50) -> float:
    """Of the values that are known; NaN if none is."""
    known = values[np.isfinite(values)]
    return float(np.percentile(known, percentile)) if known.size else np.nan


def middle(points: Points, part: str) -> Floats | None:
    """A single part, or half-way between the left and the right one."""
    if f"left_{part}" in points and f"right_{part}" in points:
        return (points[f"left_{part}"] + points[f"right_{part}"]) / 2
    return points.get(part)


def leftwards(points: Points, *parts: str) -> Floats:
    """[T, 3] Unit vectors from the right to the left one of the first pair that is known."""
    part = next(part for part in parts if middle(points, part) is not None)
    return unit(points[f"left_{part}"] - points[f"right_{part}"])


def height(points: Points) -> float:
    """From the trunk and legs, or as much of them as is known. NaN if nothing is."""
    shares, total = 0.0, 0.0
    for (start, end), share in _SEGMENTS.items():
        for side in SIDES:
            ends = [_or_marker(points, side, part) for part in (start, end)]
            if ends[0] is not None and ends[1] is not None and (size := usual(length(ends[0] - ends[1]))) > 0:
                shares, total = shares + share, total + size
    return total / shares * sum(_SEGMENTS.values()) / ANKLE_TO_SHOULDER if shares else np.nan


def _or_marker(points: Points, side: str, part: str) -> Floats | None:
    marker = "acromion" if part == "shoulder" else f"outer_{part}"
    return points.get(f"{side}_{part}", points.get(f"{side}_{marker}"))


def joint_centres(points: Points) -> dict[str, tuple[Floats, str]]:
    """The hips, knees, ankles and shoulders that only skin markers show, each with its nearest marker."""
    given = set(points)
    centres = _hips(points)
    points = {name: place for name, (place, _) in centres.items()} | points
    if (hips := middle(points, "hip")) is None:
        return centres
    size, left = height(points), leftwards(points, "hip")
    for side, inwards in zip(SIDES, (-left, left), strict=True):
        for part, depth in _UNDER_SKIN.items():
            if (marker := f"{side}_outer_{part}") in points:
                centres[f"{side}_{part}"] = points[marker] + depth * size * inwards, marker
        if (top := middle(points, "acromion")) is not None:
            marker = f"{side}_acromion"
            centres[f"{side}_shoulder"] = points[marker] + _UNDER_ACROMION * size * unit(hips - top), marker
    return {name: centre for name, centre in centres.items() if name not in given}


def _hips(points: Points) -> dict[str, tuple[Floats, str]]:
    front, back = middle(points, "front_of_pelvis"), middle(points, "back_of_pelvis")
    back = points.get("sacrum") if back is None else back
    if front is None or back is None:
        if (centre := middle(points, "trochanter")) is None:
            return {}
        # The joint is about half as far from the body's midline as the skin over the trochanter.
        return {f"{s}_hip": ((points[f"{s}_trochanter"] + centre) / 2, f"{s}_trochanter") for s in SIDES}
    across = points["left_front_of_pelvis"] - points["right_front_of_pelvis"]
    down = unit(np.cross(across, front - back))
    backwards = unit(np.cross(across, down))
    # The axes may be mirrored, so only the rest of the body tells which way is down.
    for part, sign in (("knee", 1), ("shoulder", -1)):
        if (other := _or_marker(points, "left", part)) is not None:
            down = down * sign * np.sign(usual(dot(other - front, down)))
            break
    out, behind, below = _FROM_PELVIS
    centre = front + length(across)[:, None] * (behind * backwards + below * down)
    return {
        f"{side}_hip": (centre + sign * out * across, f"{side}_front_of_pelvis")
        for side, sign in zip(SIDES, (1, -1), strict=True)
    }


def derived(points: Points, height_m: float, from_a_sensor: bool) -> Points:
    """The face, knuckles and feet that the source lacks. The axes must be right-handed, with Y up."""
    found = _face(points, height_m)
    drops_m = np.multiply(_ANKLE_OVER_SOLE["sensor" if from_a_sensor else "lab"], height_m)
    for side in SIDES:
        own = {name.removeprefix(f"{side}_"): at for name, at in points.items() if name.startswith(side)}
        limbs = _knuckles(own, height_m) | _foot(own, leftwards(points, "hip"), height_m, drops_m)
        found |= {f"{side}_{part}": place for part, place in limbs.items()}
    return {name: place for name, place in found.items() if name not in points}


def _face(points: Points, height_m: float) -> Points:
    for start, end in _HEAD_LINES:
        if (base := middle(points, start)) is not None and (anchor := middle(points, end)) is not None:
            break
    else:
        return {}
    left = leftwards(points, "ear", "forehead", "eye", "shoulder", "hip")
    origin, template_base = (np.multiply(_HEAD[part], (0, 1, 1)) for part in (end, start))
    axes = height_m * _axes(anchor - base, origin - template_base, left)
    face = {"nose": np.array(_HEAD["nose"])}
    for side, sign in zip(SIDES, (1, -1), strict=True):
        face |= {f"{side}_{part}": np.multiply(place, (sign, 1, 1)) for part, place in _FACE.items()}
    return {name: anchor + (place - origin) @ axes for name, place in face.items()}


def _knuckles(arm: Points, height_m: float) -> Points:
    """All on the hand's midline: how the palm is turned is not made up."""
    if "wrist" not in arm:
        return {}
    beyond = next((arm[part] for part in ("hand", "index", "pinky") if part in arm), None)
    if beyond is None and "elbow" not in arm:
        return {}
    along = unit(arm["wrist"] - arm["elbow"] if beyond is None else beyond - arm["wrist"])
    return {part: arm["wrist"] + share * height_m * along for part, share in KNUCKLES.items()}


def _foot(leg: Points, hips_left: Floats, height_m: float, drops_m: Floats) -> Points:
    """A heel that is rigid with the ankle and toes, and level with the toes when the foot is flat."""
    if not {"knee", "ankle", "foot_index"} <= leg.keys():
        return {}
    foot = leg["foot_index"] - leg["ankle"]
    length_m = usual(length(foot))
    # Bounded, so that somebody who is on tiptoe throughout isn't taken to stand flat.
    drop_m = min(np.clip(usual(-foot[:, 1], 35), *drops_m), 0.97 * length_m)
    flat = np.array([0, -drop_m, np.sqrt(length_m**2 - drop_m**2)])
    left = np.cross(unit(leg["knee"] - leg["ankle"]), unit(foot)) + 0.5 * hips_left
    heel = np.array([0, -drop_m, -_HEEL_BEHIND_ANKLE * height_m])
    return {"heel": leg["ankle"] + heel @ _axes(foot, flat, left)}


def _axes(line: Floats, at_rest: Floats, left: Floats) -> Floats:
    """[T, 3, 3] Left, up and forwards of a part in which the direction `at_rest` now lies along `line`."""
    line = unit(line)
    left = unit(left - dot(left, line)[:, None] * line)
    _, rise, run = unit(at_rest)
    normal = np.cross(left, line)
    return np.stack([left, rise * line - run * normal, run * line + rise * normal], axis=1)
