"""Proposes the parts of a take, for a person to trim and confirm."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from kinescore_ml.pose import PoseSequence
from kinescore_ml.speech import Hearing
from kinescore_ml.takes.candidate import Candidate
from kinescore_ml.takes.choosing import choose
from kinescore_ml.takes.commands import commanded
from kinescore_ml.takes.metronome import Metronome
from kinescore_ml.takes.seen import seen
from kinescore_ml.takes.talk import Talk
from kinescore_ml.tasks import Cue, Task, all_tasks

_ROOM_S = 2.0


@dataclass(frozen=True)
class Part:
    task: str
    """A key of the tasks that were given."""
    start_s: float
    end_s: float
    cues: tuple[Cue, ...]
    """On the take's clock. There are none where the sound doesn't give them."""
    sure: bool
    """Of the task's name, and of its cues if it has any."""
    evidence: str
    """Why this was proposed and, unless it is sure, what to check, in whole sentences."""


def propose(
    pose: PoseSequence, hearing: Hearing | None = None, tasks: Mapping[str, Task] | None = None
) -> list[Part]:
    """In order, and not overlapping. `pose` is the child's, and `tasks` are the study's, or else all."""
    names = {task: name for name, task in (all_tasks() if tasks is None else tasks).items()}
    if not (known := list(names)):
        return []
    talk = Talk(hearing or Hearing(has_sound=False), known)
    metronome = Metronome(talk.hearing.beats_s)
    candidates = [
        *map(metronome.added_to, seen(pose, known)),
        *metronome.candidates(pose, known),
        *commanded(pose, talk, known),
        *talk.announced(pose.duration_s),
    ]
    chosen = choose(candidates, talk)
    between_s = [(one.end_s + other.start_s) / 2 for one, other in pairwise(chosen)]
    return [
        _part(names[candidate.task], candidate, earliest_s, latest_s)
        for candidate, earliest_s, latest_s in zip(
            chosen, [0, *between_s], [*between_s, pose.duration_s], strict=False
        )
    ]


def _part(name: str, candidate: Candidate, earliest_s: float, latest_s: float) -> Part:
    task, (before_s, after_s) = candidate.task, candidate.free_s
    # A cue that wasn't heard came before its response, and an item at either end may have had none.
    room_s = _ROOM_S + candidate.more_room_s
    room_s += task.cue_every_s or 0 if not (candidate.cues or candidate.on_grid) else 0
    start_s = max(candidate.start_s - room_s, min(before_s + 0.2, candidate.start_s), earliest_s)
    end_s = min(candidate.end_s + room_s, max((after_s + candidate.end_s) / 2, candidate.end_s), latest_s)
    cues = tuple(cue for cue in candidate.cues if start_s <= cue.time_s < end_s)
    uncued = "No cues were heard." if task.cues and not cues else None
    evidence = " ".join(filter(None, [candidate.evidence, uncued, candidate.doubt]))
    return Part(name, float(start_s), float(end_s), cues, not candidate.doubt, evidence)
