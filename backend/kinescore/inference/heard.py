"""A stored hearing, as a task reads it. This needs neither the video nor the speech model."""

from typing import NamedTuple

from kinescore.assessments.models import Recording
from kinescore_ml.speech import HeardCues, Hearing, cues_heard
from kinescore_ml.tasks import Cue, Task

_MARGIN_S = 0.05


class Omission(NamedTuple):
    start_s: float
    end_s: float
    text: str
    why: str
    cues: tuple[Cue, ...]


def heard_in(recording: Recording) -> HeardCues:
    front, task = recording.front, recording.task
    if not task.cues:
        return HeardCues(())
    if not front.hearing:
        return HeardCues((), doubt="The sound track hasn't been heard.")
    return cues_heard(front.load_hearing(), task)


def omissions(hearing: Hearing, task: Task) -> list[Omission]:
    """What was left out. Each is read again without the talk around it, for the cues that it would give."""
    return [
        Omission(*at, cues_heard(hearing, task, at.time_s - _MARGIN_S, at.end_s + _MARGIN_S).cues)
        for at in cues_heard(hearing, task).left_out
    ]
