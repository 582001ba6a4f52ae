"""The whole way, in one call: from a file to a task's scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from kinescore_ml.ball import add_ball
from kinescore_ml.errors import BadInputError
from kinescore_ml.feet import add_feet
from kinescore_ml.hands import add_hands
from kinescore_ml.legs import add_legs
from kinescore_ml.motion import is_motion, read_motion
from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.estimate import survey
from kinescore_ml.pose.following import NO_HINTS, Followed, Hints, follow_child
from kinescore_ml.pose.networks import Runtime
from kinescore_ml.pose.scene import Scene
from kinescore_ml.predicting import SidePose, predict
from kinescore_ml.speech import HeardCues, cues_heard
from kinescore_ml.tasks import Cue, Prediction, Task, check_cues_fit
from kinescore_ml.types import Progress
from kinescore_ml.views import align

_CLOSER_LOOKS = {"hands": add_hands, "ball": add_ball, "feet": add_feet, "legs": add_legs}


@dataclass(frozen=True)
class Result:
    task: Task
    prediction: Prediction
    heard: HeardCues | None = None
    """The cues, if they were taken from the sound track."""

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
            "left_out": [at._asdict() for at in self.heard.left_out] if self.heard else [],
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
    cues: Sequence[Cue] | None = None,
    hints: Hints = NO_HINTS,
    progress: Progress | None = None,
    *,
    side: SideView | None = None,
    fps: float | None = None,
    layout: str | None = None,
    fetching: Progress | None = None,
    runtime: Runtime | None = None,
) -> Result:
    """Score a video or a motion file. Unless `cues` are given, they are heard in a video's sound track.

    `hints` are about `path`; `fps` and `layout` are `read_motion`'s, and `fetching` is `hear`'s.
    """

    def pose_in(path: Path, cues: Sequence[Cue], hints: Hints) -> PoseSequence:
        if not is_motion(path):
            scene = survey(path, progress, runtime=runtime)
            return pose_for_task(path, scene, task, cues, hints, progress, runtime=runtime).pose
        if hints != NO_HINTS:
            raise BadInputError(
                "A motion file has its person, sides and height already: those options are for a video."
            )
        return read_motion(path, fps=fps, layout=layout)

    heard = None
    if cues is None:
        if task.cues and not is_motion(path):
            heard = _heard(path, task, progress, fetching)
        cues = heard.cues if heard else ()
    pose = pose_in(path, cues, hints)
    check_cues_fit(cues, pose.duration_s)
    side_pose = None
    if side:
        other = pose_in(side.path, (), Hints(height_m=hints.height_m))
        offset_s = _offset_s(path, side.path, pose, other) if side.offset_s is None else side.offset_s
        side_pose = SidePose(other, offset_s)
    return Result(
        task, predict(task, pose, cues, side=side_pose, doubt=heard.doubt if heard else None), heard
    )


def _heard(video: Path, task: Task, progress: Progress | None, fetching: Progress | None) -> HeardCues:
    from kinescore_ml.speech.listening import hear  # The hub's client is slow to import.

    try:
        return cues_heard(hear(video, progress, fetching), task)
    except BadInputError as error:  # Without a speech model, what can be seen is still given.
        return HeardCues((), doubt=str(error))


def _offset_s(front: Path, side: Path, front_pose: PoseSequence, side_pose: PoseSequence) -> float:
    alignment = align(front, side, front_pose, side_pose)
    if not alignment.sure:
        raise BadInputError("Neither sound nor movement shows how the two views line up. Give their offset.")
    return alignment.offset_s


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
    people, pose = choose(scene, task, cues, hints)
    return Followed(
        people, look_closer(video, pose, task, progress, mirrored=hints.mirrored, runtime=runtime)
    )


def choose(scene: Scene, task: Task, cues: Sequence[Cue], hints: Hints = NO_HINTS) -> Followed:
    """The child, chosen with the help of who does the task."""
    return follow_child(scene, hints, lambda pose: task.performance(task.predict(pose, cues)))


def look_closer(
    video: Path,
    pose: PoseSequence,
    task: Task,
    progress: Progress | None = None,
    *,
    mirrored: bool = False,
    runtime: Runtime | None = None,
) -> PoseSequence:
    """With what the task needs from a second pass over the video, if it needs anything."""
    if not task.closer_look:
        return pose
    return _CLOSER_LOOKS[task.closer_look](video, pose, progress, mirrored=mirrored, runtime=runtime)
