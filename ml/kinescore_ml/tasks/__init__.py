"""The tasks: their forms, their cues, and the way from a pose to scores."""

from kinescore_ml.tasks.base import Cue, Measure, Observation, Prediction, Segment, Status, Task
from kinescore_ml.tasks.cues import check_cues_fit, parse_cues, read_cues
from kinescore_ml.tasks.registry import all_tasks, get_task

__all__ = [
    "Cue",
    "Measure",
    "Observation",
    "Prediction",
    "Segment",
    "Status",
    "Task",
    "all_tasks",
    "check_cues_fit",
    "get_task",
    "parse_cues",
    "read_cues",
]
