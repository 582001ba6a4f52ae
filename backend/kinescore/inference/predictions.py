"""Storing a prediction beside the earlier ones, and telling which of its segments still mean the same."""

import uuid
from collections import defaultdict

from kinescore.assessments.models import Recording
from kinescore.inference.models import Prediction, Segment
from kinescore_ml import tasks

SAME_STRETCH_S = 0.25
"""How far each end of a segment without a cue may move, with the segment still being the same item."""


def store_prediction(
    *, recording: Recording, prediction: tasks.Prediction, pose_model: str, used_side_view: bool = False
) -> Prediction:
    """Make this the recording's present prediction. Call it in a transaction."""
    earlier = _EarlierItems(recording)
    Prediction.objects.filter(present_for=recording).update(present_for=None)
    stored = Prediction.objects.create(
        recording=recording,
        present_for=recording,
        form=recording.task.form,
        scorer=recording.task.scorer,
        pose_model=pose_model,
        used_side_view=used_side_view,
        status=prediction.status,
        reason=prediction.reason or "",
    )
    Segment.objects.bulk_create(
        Segment(
            prediction=stored,
            index=index,
            item=earlier.take(segment.observation) or uuid.uuid4(),
            start_s=segment.observation.start_s,
            end_s=segment.observation.end_s,
            cue=segment.observation.cue or "",
            observed=segment.observation.observed,
            qualities=sorted(segment.observation.qualities),
            measures={name: float(value) for name, value in segment.observation.measures.items()},
            confidence=segment.confidence,
            needs_review=segment.needs_review,
            evidence=segment.evidence,
        )
        for index, segment in enumerate(prediction.segments)
    )
    return stored


class _EarlierItems:
    """The items of all earlier predictions, so that undoing a change brings their ratings back."""

    def __init__(self, recording: Recording) -> None:
        self._by_cue: dict[tasks.Cue | None, dict[uuid.UUID, Segment]] = defaultdict(dict)
        segments = Segment.objects.filter(prediction__recording=recording).order_by("prediction__created_at")
        for segment in segments:
            # An item is known by its first segment, so that many small moves can't add up.
            self._by_cue[cue_of(segment.observation)].setdefault(segment.item, segment)

    def take(self, observation: tasks.Observation) -> uuid.UUID | None:
        """The item that this is about, if there is one. Each is given out once."""
        candidates = self._by_cue[cue_of(observation)]
        for item, segment in candidates.items():
            moved_s = max(abs(segment.start_s - observation.start_s), abs(segment.end_s - observation.end_s))
            if observation.cue or moved_s <= SAME_STRETCH_S:
                del candidates[item]
                return item
        return None


def cue_of(observation: tasks.Observation) -> tasks.Cue | None:
    """A response's window opens with its cue."""
    return tasks.Cue(observation.start_s, observation.cue) if observation.cue else None
