"""A cohort for trying the product: one child does the whole battery, and the others a short one twice."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kinescore_ml.pose import PoseSequence
from kinescore_ml.simulation.child import Child
from kinescore_ml.simulation.simulating import simulate
from kinescore_ml.tasks import Cue, Task

_AGES_YEARS = (7.5, 4.3, 5.1, 5.9, 6.6, 8.4, 9.7)
_SHORT = ("htks-1", "htks-2", "htks-3", "one-foot-left", "tandem-gait")
_SEED = 16
"""With it, the first child makes a try at every task."""
_NOISE = 0.4


class Performance(NamedTuple):
    task: str
    cues: tuple[Cue, ...]
    pose: PoseSequence


@dataclass(frozen=True)
class Member:
    number: int
    child: Child
    visits: tuple[Sequence[Task], ...]

    def performances(self, visit: int) -> Iterator[Performance]:
        """A part is given only if the child earned enough in the one before, as an examiner would."""
        stopped: set[str] = set()
        for position, task in enumerate(self.visits[visit]):
            if task.domain not in stopped:
                simulation = simulate(task, _SEED + 1000 * self.number + 100 * visit + position, self.child)
                pose = simulation.pose(_NOISE)
                compact = pose.on_frames(pose.time_s, pose.duration_s, lambda rows: rows.astype(np.float32))
                yield Performance(task.name, simulation.cues, compact)
                if simulation.measures.get("total", 0) < getattr(task.form, "next_part_from", 0):
                    stopped.add(task.domain)


def cohort(tasks: Mapping[str, Task]) -> list[Member]:
    short = [tasks[name] for name in _SHORT]
    return [
        Member(
            number,
            Child.drawn(np.random.default_rng(number), age_years),
            (short, short) if number else (list(tasks.values()),),
        )
        for number, age_years in enumerate(_AGES_YEARS)
    ]
