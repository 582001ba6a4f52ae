"""Many trials of every task, on all cores."""

import math
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle

from benchmarks.accuracy.trials import Trial
from kinescore_ml.tasks import all_tasks, get_task

TUNING_SEEDS = range(1000)
_LONG = {"sailor", "ball_lights", "cross_body"}
"""Their recordings have many items and take long to render, so they get half as many."""


def run_trials(first_seed: int, clips_a_scorer: int) -> dict[str, list[Trial]]:
    """By scorer. Its forms take turns, each at least twice, and no two trials of a scorer share a seed."""
    forms: dict[str, list[str]] = defaultdict(list)
    for task in all_tasks().values():
        forms[task.form.scorer].append(task.name)
    plan = [
        (name, first_seed + index)
        for scorer, names in forms.items()
        for count in [max(math.ceil(clips_a_scorer / (1 + (scorer in _LONG))), 2 * len(names))]
        for index, name in zip(range(count), cycle(names))
    ]
    with ProcessPoolExecutor() as pool:
        for done, _ in enumerate(pool.map(_prepare, plan), start=1):
            print(f"\r{done} of {len(plan)} recordings", end="", file=sys.stderr)
    print(file=sys.stderr)
    trials = defaultdict(list)
    for name, seed in plan:
        trials[get_task(name).form.scorer].append(Trial.of(get_task(name), seed))
    return trials


def _prepare(trial: tuple[str, int]) -> None:
    """Leaves the pose where `Trial.of` finds it again."""
    Trial.of(get_task(trial[0]), trial[1])
