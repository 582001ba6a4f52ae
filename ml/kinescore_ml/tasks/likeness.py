"""Noticing a recording that was filed under the wrong task."""

from collections.abc import Iterable

from kinescore_ml.pose import PoseSequence
from kinescore_ml.tasks.base import Task
from kinescore_ml.tasks.figure import Figure, nothing_to_score
from kinescore_ml.tasks.registry import all_tasks

_UNLIKE, _LIKE = 0.3, 0.7


def resemblances(pose: PoseSequence, tasks: Iterable[Task] | None = None) -> dict[str, float]:
    """For each activity of these tasks, or of the whole battery, how much the pose looks like it."""
    if nothing_to_score(pose):
        return {}
    one_a_scorer = {type(task): task for task in tasks or all_tasks().values()}.values()
    figures: dict[str, Figure] = {}
    found: dict[str, float] = {}
    for task in one_a_scorer:
        view = task.view if pose.depth == "measured" else ""
        figures[view] = figures.get(view) or Figure(task.seen_best(pose))
        found[task.activity] = max(task.resemblance(figures[view]), found.get(task.activity, 0))
    return found


def mistaken_task(task: Task, pose: PoseSequence) -> str | None:
    """In words, what the recording looks like, if that is clearly something else than this task."""
    if resemblances(pose, [task]).get(task.activity, 1) > _UNLIKE:
        return None
    found = resemblances(pose)
    best = max(found, key=found.__getitem__)
    if found[best] < _LIKE or found[task.activity] > _UNLIKE or best in task.akin:
        return None
    return f"This looks like {best}, not {task.activity}. Is it the right task?"
