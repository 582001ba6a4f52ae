"""Finding a file's unit, its vertical, its handedness and its floor, from the body in it."""

import numpy as np

from kinescore_ml.motion.anatomy import Points, dot, leftwards, length, middle, unit, usual
from kinescore_ml.pose.skeleton import SIDES
from kinescore_ml.pose.track import NETWORK_HEIGHT_M
from kinescore_ml.types import Floats

_UP = np.array([0.0, 1.0, 0.0])
_HEIGHTS_M = (0.55, 2.2)
_UNITS_M = (1.0, 0.001, 0.0254 / 0.45, 0.0254, 0.01)
"""The third is that of CMU's BVH files. In this order, people of 1 m and more each get the right one."""
_LEVEL = np.cos(np.radians(15))
"""A body that stands this near to an axis shows that the axis is the vertical."""
_ON_THE_SPOT_M = 0.3
_MAX_SLOPE = {"lab": 0.06, "sensor": 0.2}
"""What is left of a calibration's error, or of a tilt that the body showed. Anything steeper is stairs."""
_MIRRORED = -0.02
"""In body heights: how far the toes, knees and face must lie behind, in sum, for a mirror to be blamed."""
_STRAIGHT_KNEE = 0.04
"""A Kinect puts a straight knee up to this far behind the line from hip to ankle."""
_HIP_HEIGHT = 0.53


def metres_per_unit(height: float, stated_m: float | None) -> float:
    """The unit that makes a person of this height. If none does, the size that a video's people are given."""
    units_m = [stated_m, *_UNITS_M] if stated_m else _UNITS_M
    fitting = (unit_m for unit_m in units_m if _HEIGHTS_M[0] <= unit_m * height <= _HEIGHTS_M[1])
    return next(fitting, NETWORK_HEIGHT_M / height)


def upright(points: Points, y_up: bool, tilted: bool) -> Floats:
    """[3, 3] The rotation of row vectors that makes Y the vertical. The points are in metres."""
    up = _standing_up(points)
    nearest = np.argmax(np.abs(up))
    axis = _UP if y_up else np.eye(3)[nearest] * np.sign(up[nearest])
    # Somebody who is further than 60 degrees from a stated vertical is lying down.
    level = up @ axis < 0.5 if tilted else y_up or up @ axis > _LEVEL
    rotation = _to_vertical(axis if level else up)
    turned: Points = {name: at @ rotation for name, at in points.items()}
    normal = _floor_normal(turned, _MAX_SLOPE["lab" if level else "sensor"])
    return np.asarray(np.matmul(rotation, _to_vertical(normal)))


def is_mirrored(points: Points, height_m: float) -> bool:
    """Whether toes, knees and face point backwards, were the axes right-handed."""
    left = leftwards(points, "hip")

    def lead(point: Floats, base: Floats, up: Floats) -> float:
        return usual(dot(point - base, np.cross(left, unit(up)))) / height_m

    leads = []
    for side in SIDES:
        hip, knee, ankle, toes = (points.get(f"{side}_{p}") for p in ("hip", "knee", "ankle", "foot_index"))
        if hip is not None and knee is not None and ankle is not None:
            bend = lead(knee, ankle, hip - ankle)
            leads += [bend] if abs(bend) > _STRAIGHT_KNEE else []
            leads += [] if toes is None else [lead(toes, ankle, knee - ankle)]
    if (neck := middle(points, "shoulder")) is not None:
        trunk = neck - (points["left_hip"] + points["right_hip"]) / 2
        faces = (middle(points, part) for part in ("nose", "eye", "forehead"))
        leads += [lead(face, neck, trunk) for face in faces if face is not None]
    return bool(np.nansum(leads) < _MIRRORED)


def floor_y(points: Points, height_m: float) -> float:
    """Where the lower foot usually is, allowing for jumps. Without feet, a leg's length under the hips."""
    lowest = _lowest(points)
    if lowest is None:
        return usual(points["left_hip"][:, 1]) - _HIP_HEIGHT * height_m
    return usual(lowest[:, 1], 30)


def _lowest(points: Points) -> Floats | None:
    """[T, 3] The lowest point of the feet."""
    feet = [at for name, at in points.items() if name.endswith(("t_ankle", "heel", "foot_index"))]
    if not feet:
        return None
    places = np.stack(feet, axis=1)
    lowest = np.nan_to_num(places[..., 1], nan=np.inf).argmin(axis=1)
    return np.asarray(places[np.arange(len(places)), lowest])


def _standing_up(points: Points) -> Floats:
    """From the feet to the shoulders, in the moments of standing tallest."""
    chain = [at for part in ("ankle", "knee", "hip", "shoulder") if (at := middle(points, part)) is not None]
    body = chain[-1] - chain[0]
    tall = body[length(body) >= 0.97 * usual(length(body), 90)]
    return unit(np.median(tall, axis=0)) if len(chain) > 1 and len(tall) else _UP


def _floor_normal(points: Points, max_slope: float) -> Floats:
    """People lean as they walk, but their feet trace the floor. Those who stay put leave it as it is."""
    lowest = _lowest(points)
    if lowest is None:
        return _UP
    spread = np.cov(lowest[np.isfinite(lowest).all(axis=1)].T, bias=True)
    variances, ways = np.linalg.eigh(spread[::2, ::2])
    walked = variances > _ON_THE_SPOT_M**2
    slope = ways[:, walked] @ (spread[1, ::2] @ ways[:, walked] / variances[walked])
    return unit(np.array([-slope[0], 1, -slope[1]])) if length(slope) < max_slope else _UP


def _to_vertical(up: Floats) -> Floats:
    across = unit(np.cross(up, np.eye(3)[2 if abs(up[2]) < 0.9 else 0]))
    return np.column_stack([across, up, np.cross(across, up)])
