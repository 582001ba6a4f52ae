"""From stored poses to a prediction. It takes milliseconds, and needs neither the video nor a network."""

from collections.abc import Sequence
from typing import NamedTuple

from kinescore_ml.pose import PoseSequence
from kinescore_ml.tasks import Cue, Prediction, Task
from kinescore_ml.tasks.calibration import calibrated
from kinescore_ml.tasks.likeness import mistaken_task
from kinescore_ml.views.prediction import predict_from_both


class SidePose(NamedTuple):
    pose: PoseSequence
    offset_s: float
    """Front time = side time + offset."""


def predict(
    task: Task,
    pose: PoseSequence,
    cues: Sequence[Cue] = (),
    *,
    side: SidePose | None = None,
    doubt: str | None = None,
) -> Prediction:
    """`task.predict`, calibrated, and checked for being the right task. `doubt` is one about the cues."""
    prediction = predict_from_both(task, cues, pose, *side) if side else task.predict(pose, cues)
    return calibrated(prediction, task.form.scorer).doubted(doubt).doubted(mistaken_task(task, pose))
