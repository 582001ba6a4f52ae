"""One person in one picture, by BlazePose's landmark network."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kinescore_ml.pose.erasing import Outline, erased
from kinescore_ml.pose.heatmaps import sharpen, sigmoid
from kinescore_ml.pose.networks import BODY, Runtime
from kinescore_ml.pose.region import Region, apply, within
from kinescore_ml.pose.skeleton import INDEX, JOINTS, MAIN, OPPOSITE, both, pair
from kinescore_ml.pose.track import NETWORK_HEIGHT_M
from kinescore_ml.types import Floats, Image
from kinescore_ml.video import Picture

_COUNT = len(JOINTS)
_MIN_PRESENCE = 0.5
_MAIN = np.array(MAIN)
_MAIN_OPPOSITE = np.array(OPPOSITE)[MAIN]
_ANKLES = pair("ankle")
_FEET_STAY = 0.08
_TELLING = np.array([*MAIN, *pair("eye"), *pair("ear")])


def _line(start: str, end: str) -> Floats:
    along = np.linspace(0.2, 0.8, 6)[:, None]
    return np.asarray((1 - along) * np.eye(_COUNT)[INDEX[start]] + along * np.eye(_COUNT)[INDEX[end]])


_PATCHES = np.array(
    [
        np.vstack([_line(start, end) for start, end in zip(starts, ends, strict=True)])
        for starts, ends in (
            (both("ear"), ("nose", "nose")),
            (both("shoulder"), both("hip")[::-1]),
            (both("hip"), both("knee")),
            (both("knee"), both("ankle")),
        )
    ]
)
"""[4, 12, J] The points at which each part's colour is taken, as weights of the joints."""


@dataclass(frozen=True, eq=False)
class Body:
    time_s: float
    image_xy: Floats
    """[J, 2]"""
    shape_m: Floats
    """[J, 3] About the hips, on the picture's axes: right, down and away."""
    confidence: Floats
    """[J]"""
    clarity: float
    """How strongly the heat maps bear the joints out: about 0.85 for a person, and 0.3 for a coat on a hook.

    The network's own sign of presence stays near 1 on almost anything that it has once locked on to.
    """
    size: float
    """How tall the person would stand, in pixels, whatever the posture."""
    colours: Floats
    """[4, 3] Of head, trunk, thighs and shins, from 0 to 1."""
    region: Region
    """Where this body is best looked at."""

    def distance(self, other: "Body") -> float:
        """How far apart the main joints typically are, in body heights. Left and right may be confused."""
        apart = [_lengths(self.image_xy[_MAIN] - other.image_xy[order]) for order in (_MAIN, _MAIN_OPPOSITE)]
        return float(np.sort(np.minimum(*apart))[len(MAIN) // 2] / self.size)

    def continues(self, other: "Body") -> bool:
        """Whether this can be the same person a moment later or earlier."""
        growth = abs(math.log(self.size / other.size))
        # A bend shows the camera other colours within a moment, but leaves the feet where they are.
        stayed = _lengths(self.image_xy[_ANKLES] - other.image_xy[_ANKLES]).min() < _FEET_STAY * self.size
        return growth / 0.4 + colour_distance(self.colours, other.colours) / (1 if stayed else 0.35) < 1


def colour_distance(first: Floats, second: Floats) -> float:
    return float(np.abs(first - second).max(axis=1).mean())


class Look(NamedTuple):
    picture: Picture
    region: Region
    own: Outline | None = None
    """Where the person who is wanted should be."""
    others: Sequence[Outline] = ()
    """Those whom the network is not to see."""


def look_at(runtime: Runtime, looks: Sequence[Look]) -> list[Body | None]:
    if not looks:
        return []
    cuts = [look.picture.cut(look.region.to_display(BODY.size), (BODY.size, BODY.size)) for look in looks]
    shown = [erased(cut, at.region, at.own, at.others) for at, cut in zip(looks, cuts, strict=True)]
    return [_read(*parts) for parts in zip(looks, cuts, *runtime.run(BODY, shown), strict=True)]


def _read(
    look: Look, cut: Image, landmarks: Floats, presence: Floats, heat: Floats, metres: Floats
) -> Body | None:
    if presence[0] < _MIN_PRESENCE:
        return None
    landmarks = landmarks.reshape(-1, 5)[: _COUNT + 2]  # After the joints come two points that frame them.
    in_cut, peaks = sharpen(landmarks[:, :2], heat, BODY.size)
    points = apply(look.region.to_display(BODY.size), in_cut)
    image_xy = points[:_COUNT]
    display = look.picture.display
    inside = within(image_xy, (display.width, display.height))
    shape_m = metres.reshape(-1, 3)[:_COUNT].copy()
    shape_m[:, :2] = shape_m[:, :2] @ look.region.to_display(look.region.side)[:, :2].T
    patches = (_PATCHES @ in_cut[:_COUNT]).clip(0, BODY.size - 1).astype(int)
    return Body(
        time_s=look.picture.time_s,
        image_xy=image_xy,
        shape_m=shape_m,
        confidence=sigmoid(landmarks[:_COUNT, 3]) * inside,
        clarity=float(peaks[_TELLING] @ inside[_TELLING] / max(inside[_TELLING].sum(), 6)),
        size=NETWORK_HEIGHT_M * _spread(image_xy[_MAIN]) / _spread(shape_m[_MAIN, :2]),
        colours=cut[patches[..., 1], patches[..., 0]].mean(axis=1) / 255,
        region=Region.around(*points[_COUNT:]),
    )


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.hypot(*vectors.T))


def _spread(points: Floats) -> float:
    return float(np.linalg.norm(points - points.mean(axis=0))) + 1e-6
