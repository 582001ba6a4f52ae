"""A stretch of a take that may be a task."""

import math
from dataclasses import dataclass, replace

import numpy as np

from kinescore_ml.pose import PoseSequence
from kinescore_ml.tasks import Cue, Task

PLAUSIBLE = 0.3
"""The least merit of a candidate."""


@dataclass(frozen=True, eq=False)
class Candidate:
    task: Task
    start_s: float
    end_s: float
    merit: float
    """About 1 for a whole, plain performance, and more if it was heard as well as seen."""
    size: float
    """From 0 to 1: how nearly it is as long as the form says."""
    evidence: str
    free_s: tuple[float, float] = (-math.inf, math.inf)
    """Beyond these times, a scorer would take other movements for a part of it."""
    cues: tuple[Cue, ...] = ()
    doubt: str | None = None
    more_room_s: float = 0.0
    """For an item at either end that may have been missed."""
    on_grid: bool = False
    """It runs from about the first cue of a form with a set order and pace, to the end of the last item."""

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    def overlap_s(self, other: "Candidate") -> float:
        return min(self.end_s, other.end_s) - max(self.start_s, other.start_s)


def piece(pose: PoseSequence, start_s: float, end_s: float) -> PoseSequence | None:
    """On a clock that starts at `start_s`; None if there is next to nothing between the two times."""
    frames = slice(*np.searchsorted(pose.time_s, [start_s, end_s]))
    if frames.stop - frames.start < 3:
        return None
    return replace(
        pose,
        time_s=pose.time_s[frames] - start_s,
        image_xy=pose.image_xy[frames],
        xyz_m=pose.xyz_m[frames],
        confidence=pose.confidence[frames],
        duration_s=min(end_s, pose.duration_s) - start_s,
        doubt=None,
        ball_xy=None if pose.ball_xy is None else pose.ball_xy[frames],
    )
