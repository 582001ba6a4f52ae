"""From a scene to the child's pose, with whatever a person knows better than the machine."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from kinescore_ml.errors import BadInputError
from kinescore_ml.pose.choice import Choice, Performance, choose_child, liveliness
from kinescore_ml.pose.scene import Scene
from kinescore_ml.pose.sequence import PoseSequence

MIN_HEIGHT_M, MAX_HEIGHT_M = 0.6, 2.3


@dataclass(frozen=True)
class Hints:
    people: tuple[int, ...] = ()
    """Which of the scene's people is the child; several if the child was taken for several."""
    mirrored: bool = False
    """The picture is a mirror image, as from some phones' front cameras."""
    height_m: float | None = None

    def __post_init__(self) -> None:
        if self.height_m is not None and not MIN_HEIGHT_M <= self.height_m <= MAX_HEIGHT_M:
            raise BadInputError(
                f"A height must be between {100 * MIN_HEIGHT_M:g} and {100 * MAX_HEIGHT_M:g} cm."
            )


NO_HINTS = Hints()


class Followed(NamedTuple):
    people: tuple[int, ...]
    pose: PoseSequence


def follow_child(scene: Scene, hints: Hints = NO_HINTS, performance: Performance = liveliness) -> Followed:
    if unknown := set(hints.people).difference(range(len(scene.people))):
        raise BadInputError(
            f"There is no person {min(unknown) + 1}: {len(scene.people)} were found in the video."
        )
    people, doubt = Choice(hints.people, None) if hints.people else choose_child(scene, performance)
    pose = scene.pose(people, mirrored=hints.mirrored, height_m=hints.height_m)
    return Followed(people, replace(pose, doubt=doubt))
