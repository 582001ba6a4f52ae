"""Which of the people in a scene is the child: the one who does the task, and of those the small one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from kinescore_ml.pose.scene import Scene
from kinescore_ml.pose.sequence import PoseSequence
from kinescore_ml.pose.skeleton import FEET, MAIN, pair
from kinescore_ml.pose.track import IMAGE, Track
from kinescore_ml.types import Floats
from kinescore_ml.wording import clock

_CAMERA_HEIGHT = 0.75
"""As a share of the nearest person's height. It places the horizon, and so tells small from far away."""
_SMALLER = 0.85
_AS_TALL = 0.98
_CLEAR_LEAD = 1.0
_MAX_TOGETHER_S = 0.5


Performance: TypeAlias = Callable[[PoseSequence], float]
"""Says, from 0 to 1, how far a pose looks like somebody doing the task."""


class Choice(NamedTuple):
    people: tuple[int, ...]
    """The child first, then anybody who may be the child again."""
    doubt: str | None


def liveliness(pose: PoseSequence) -> float:
    """From 0 to 1: how much the limbs leave their usual places. It stands in where no task is named."""
    limbs = pose.xyz_m[pose.seen][:: 1 + len(pose.time_s) // 2000]
    limbs = limbs[:, MAIN, :2] - limbs[:, pair("hip"), :2].mean(axis=1, keepdims=True)
    low, high = np.percentile(limbs, [3, 97], axis=0)
    return float(np.clip((np.linalg.norm(high - low, axis=1).max() - 0.08) / 0.2, 0, 1))


def choose_child(scene: Scene, performance: Performance) -> Choice:
    if len(scene.people) < 2:
        return Choice(tuple(range(len(scene.people))), None)
    people = [_Outline.of(tracks) for tracks in scene.people]
    heights = _relative_heights(people)
    in_view_s = np.array([person.in_view_s for person in people]) + 0.1
    performed = np.array([performance(scene.pose([person])) for person in range(len(people))])
    merit = 3 * performed + 1.5 * np.log(in_view_s) + _looks_the_part(people, heights)
    child, *others = np.argsort(-merit, kind="stable").tolist()

    followed = [child]
    for other in others:
        alike = abs(np.log(heights[other] / heights[child])) < -np.log(_SMALLER)
        if alike and all(people[other].together_s(people[one]) < _MAX_TOGETHER_S for one in followed):
            followed.append(other)
    rivals = [other for other in others if other not in followed]

    def smaller(rival: int) -> bool:
        """On the floor; or else in the picture, unless far off or as tall on the floor."""
        on_the_floor, in_picture = heights[rival] / heights[child], people[rival].size / people[child].size
        return bool(on_the_floor < _SMALLER or (0.6 < in_picture < 0.9 and on_the_floor < _AS_TALL))

    doubt = None
    if any(merit[child] - merit[rival] < _CLEAR_LEAD for rival in rivals):
        doubt = "More than one person in the picture could be the child."
    elif any(smaller(rival) and in_view_s[rival] > in_view_s[child] / 2 for rival in rivals):
        doubt = "Somebody in the picture is smaller than the person who was followed."
    elif len(followed) > 1:
        change_s = sorted(people[one].spans_s[0][0] for one in followed)[1]
        doubt = f"The person in the picture from {clock(change_s)} may be somebody else."
    return Choice(tuple(followed), doubt)


@dataclass(frozen=True)
class _Outline:
    size: float
    feet_y: float
    turned_away: float
    """The share of the looks that show the back."""
    spans_s: list[tuple[float, float]]

    @classmethod
    def of(cls, tracks: Sequence[Track]) -> Self:
        size = np.concatenate([track.size for track in tracks])
        feet_y = np.concatenate([track.joints[:, FEET, IMAGE.stop - 1].max(axis=1) for track in tracks])
        left_x, right_x = np.concatenate(
            [track.joints[:, pair("shoulder"), IMAGE.start] for track in tracks]
        ).T
        turned_away = np.mean(right_x - left_x > 0.08 * size)
        spans_s = [(float(track.time_s[0]), float(track.time_s[-1])) for track in tracks]
        return cls(float(np.median(size)), float(np.median(feet_y)), float(turned_away), spans_s)

    @property
    def in_view_s(self) -> float:
        return sum(end - start for start, end in self.spans_s)

    def together_s(self, other: Self) -> float:
        return sum(max(0, min(a[1], b[1]) - max(a[0], b[0])) for a in self.spans_s for b in other.spans_s)


def _looks_the_part(people: Sequence[_Outline], heights: Floats) -> Floats:
    """The child is small, near the camera, and faces it. The examiner often has their back to it."""
    sizes = np.array([person.size for person in people])
    # Being small counts in full only if the picture shows it too, without the guess at the horizon.
    small = np.clip((0.93 - np.maximum(heights, np.sqrt(heights * sizes / sizes.max()))) / 0.15, 0, 1)
    turned_away = np.array([person.turned_away for person in people])
    return np.asarray(2 * small + 2.5 * np.log(sizes / heights) - 2.5 * turned_away)


def _relative_heights(people: Sequence[_Outline]) -> Floats:
    """As shares of the tallest. On one floor, height in the picture grows with depth below the horizon."""
    nearest = max(people, key=lambda person: person.feet_y)
    horizon_y = nearest.feet_y - _CAMERA_HEIGHT * nearest.size
    heights = np.array([at.size / max(at.feet_y - horizon_y, 1e-6) for at in people]) * _CAMERA_HEIGHT
    # The horizon is a guess, so nobody may come out a giant. Whoever stands above it is on a platform.
    most = [(1.4 if at.feet_y > horizon_y else 1) * at.size / nearest.size for at in people]
    heights = np.minimum(heights, np.maximum(most, 1))
    return np.asarray(heights / heights.max())
