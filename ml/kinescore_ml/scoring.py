"""The whole way, in one call: from a file to a task's scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from kinescore_ml.errors import BadInputError
from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.estimate import survey
from kinescore_ml.pose.following import NO_HINTS, Followed, Hints, follow_child
from kinescore_ml.pose.networks import Runtime
from kinescore_ml.pose.scene import Scene
from kinescore_ml.tasks import Cue, Prediction, Task, check_cues_fit
from kinescore_ml.types import Progress
from kinescore_ml.views import align, predict_from_both


@dataclass(frozen=True)
class Result:
    task: Task
    prediction: Prediction

    @property
    def scores(self) -> dict[str, float | None]:
        return self.task.scores([segment.observation for segment in self.prediction.segments])

    def as_dict(self) -> dict[str, Any]:
        """What `kinescore score --json` prints."""
        return {
            "task": self.task.name,
            "form": self.task.form.label,
            "provisional": True,
            "status": self.prediction.status,
            "reason": self.prediction.reason,
            "scores": self.scores,
            "segments": [
                {
                    "index": index,
                    "start_s": round(segment.observation.start_s, 3),
                    "end_s": round(segment.observation.end_s, 3),
                    "cue": segment.observation.cue,
                    "expected": self.task.expected(segment.observation.cue),
                    "observed": segment.observation.observed,
                    "qualities": sorted(segment.observation.qualities),
                    "points": self.task.points(segment.observation),
                    "measures": dict(segment.observation.measures),
                    "confidence": segment.confidence,
                    "needs_review": segment.needs_review,
                    "evidence": segment.evidence,
                }
                for index, segment in enumerate(self.prediction.segments)
            ],
        }


class SideView(NamedTuple):
    path: Path
    offset_s: float | None = None
    """Front time = side time + offset. It is found from sound or movement unless it is given."""


def score_file(
    path: Path,
    task: Task,
    cues: Sequence[Cue] = (),
    hints: Hints = NO_HINTS,
    progress: Progress | None = None,
    *,
    side: SideView | None = None,
    runtime: Runtime | None = None,
) -> Result:
    """Score a video, or a pose in kinescore's own `.npz` file. `hints` are about `path`."""

    def pose_in(path: Path, cues: Sequence[Cue], hints: Hints) -> PoseSequence:
        if path.suffix.lower() != ".npz":
            scene = survey(path, progress, runtime=runtime)
            return pose_for_task(path, scene, task, cues, hints, progress, runtime=runtime).pose
        if hints != NO_HINTS:
            raise BadInputError(
                "A pose file has its person, sides and height already: give those with the video."
            )
        return PoseSequence.load(path)

    pose = pose_in(path, cues, hints)
    check_cues_fit(cues, pose.duration_s)
    if side is None:
        return Result(task, task.predict(pose, cues))
    side_pose, offset_s = pose_in(side.path, (), Hints(height_m=hints.height_m)), side.offset_s
    if offset_s is None:
        alignment = align(path, side.path, pose, side_pose)
        if not alignment.sure:
            raise BadInputError(
                "Neither sound nor movement shows how the two views line up. Give their offset."
            )
        offset_s = alignment.offset_s
    return Result(task, predict_from_both(task, cues, pose, side_pose, offset_s))


def pose_for_task(
    video: Path,
    scene: Scene,
    task: Task,
    cues: Sequence[Cue],
    hints: Hints = NO_HINTS,
    progress: Progress | None = None,
    *,
    runtime: Runtime | None = None,
) -> Followed:
    """The child, chosen with the help of who does the task. The video is read only for a closer look."""
    people, pose = follow_child(scene, hints, lambda pose: task.performance(task.predict(pose, cues)))
    if task.closer_look:
        add = getattr(import_module(f"kinescore_ml.{task.closer_look}"), f"add_{task.closer_look}")
        pose = add(video, pose, progress, mirrored=hints.mirrored, runtime=runtime)
    return Followed(people, pose)
