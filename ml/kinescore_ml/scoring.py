"""The whole way, in one call: from a file to a task's scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.estimate import survey
from kinescore_ml.pose.following import NO_HINTS, Followed, Hints, follow_child
from kinescore_ml.pose.scene import Scene
from kinescore_ml.tasks import Cue, Prediction, Task, check_cues_fit
from kinescore_ml.types import Progress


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
            "form": self.task.form,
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


def score_file(
    path: Path,
    task: Task,
    cues: Sequence[Cue] = (),
    hints: Hints = NO_HINTS,
    progress: Progress | None = None,
) -> Result:
    """Score a video, or a pose in kinescore's own `.npz` file."""
    if path.suffix.lower() == ".npz":
        pose = PoseSequence.load(path)
    else:
        pose = follow_performer(survey(path, progress), task, cues, hints).pose
    check_cues_fit(cues, pose.duration_s)
    return Result(task, task.predict(pose, cues))


def follow_performer(scene: Scene, task: Task, cues: Sequence[Cue], hints: Hints = NO_HINTS) -> Followed:
    """The child in a scene, chosen with the help of who does the task."""
    return follow_child(scene, hints, lambda pose: task.performance(task.predict(pose, cues)))
