"""The tasks: their forms, their cues, and the way from a pose to scores."""

from kinescore_ml.tasks.base import Measure, Task
from kinescore_ml.tasks.cues import check_cues_fit, parse_cues, read_cues
from kinescore_ml.tasks.observations import Cue, Observation, Prediction, Segment, Status
from kinescore_ml.tasks.registry import all_tasks, form_text, get_task, with_form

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
    "form_text",
    "get_task",
    "parse_cues",
    "read_cues",
    "with_form",
]
