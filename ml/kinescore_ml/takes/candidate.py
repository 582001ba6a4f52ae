"""A stretch of a take that may be a task, and how well a row of events fits that task's form."""

import math
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from kinescore_ml.pose import PoseSequence
from kinescore_ml.tasks import Cue, Task
from kinescore_ml.types import Floats

PLAUSIBLE = 0.3
"""The least merit of a candidate."""

_BY_CHANCE, _AS_GOOD_AS_WHOLE = 0.5, 0.95
"""How alike two orders of the same few words are."""
_A_BREAK = 1.4
"""Times the usual step from one event to the next."""
_MOST_BREAKS = 12


class Event(NamedTuple):
    """A command that was heard, or a response that was seen."""

    start_s: float
    end_s: float
    label: str


@dataclass(frozen=True, eq=False)
class Candidate:
    task: Task
    start_s: float
    end_s: float
    merit: float
    """About 1 for a whole, plain performance, and more if it was heard as well as seen."""
    size: float
    """From 0 to 1: how nearly it is as long as the form says."""
    evidence: str
    free_s: tuple[float, float] = (-math.inf, math.inf)
    """Beyond these times, a scorer would take other movements for a part of it."""
    cues: tuple[Cue, ...] = ()
    doubt: str | None = None
    on_grid: bool = False
    """It runs from about the first cue of a form with a set order and pace, to the end of the last item."""

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    def overlap_s(self, other: "Candidate") -> float:
        return min(self.end_s, other.end_s) - max(self.start_s, other.start_s)


def piece(pose: PoseSequence, start_s: float, end_s: float) -> PoseSequence | None:
    """On a clock that starts at `start_s`; None if there is next to nothing between the two times."""
    frames = slice(*np.searchsorted(pose.time_s, [start_s, end_s]))
    if frames.stop - frames.start < 3:
        return None
    return replace(
        pose,
        time_s=pose.time_s[frames] - start_s,
        image_xy=pose.image_xy[frames],
        xyz_m=pose.xyz_m[frames],
        confidence=pose.confidence[frames],
        duration_s=min(end_s, pose.duration_s) - start_s,
        doubt=None,
        ball_xy=None if pose.ball_xy is None else pose.ball_xy[frames],
    )


def steps_of(events: Sequence[Event]) -> Floats:
    """From the start of each to the start of the next."""
    return np.diff([event.start_s for event in events])


def rows(events: Sequence[Event], most_gap_s: float, also: Container[int] = ()) -> Iterator[slice]:
    """Every row that begins and ends at a break in the pace, or before one of the positions in `also`."""
    steps_s = steps_of(events)
    gaps_s = np.array(
        [after.start_s - before.end_s for before, after in zip(events, events[1:], strict=False)]
    )
    walls = [0, *(np.flatnonzero(gaps_s > most_gap_s) + 1).tolist(), len(events)]
    for first, stop in zip(walls, walls[1:], strict=False):
        breaks = [
            n
            for n in range(first + 1, stop)
            if n in also
            or steps_s[n - 1]
            > _A_BREAK
            * min(_usual(steps_s[max(n - 6, first) : n - 1]), _usual(steps_s[n : min(n + 5, stop - 1)]))
        ]
        edges = [first, *breaks, stop] if stop > first else []
        for index, start in enumerate(edges):
            yield from (slice(start, end) for end in edges[index + 1 : index + _MOST_BREAKS])


def _usual(steps_s: Floats) -> float:
    return sorted(steps_s.tolist())[len(steps_s) // 2] if len(steps_s) else math.inf


def free_around(events: Sequence[Event], row: slice) -> tuple[float, float]:
    before_s = events[row.start - 1].end_s if row.start else -math.inf
    return before_s, events[row.stop].start_s if row.stop < len(events) else math.inf


def apartness(events: Sequence[Event], row: slice) -> float:
    """From 0.7 to 1: whether the rests around a row are longer than any within it."""
    own, (before_s, after_s) = events[row], free_around(events, row)
    within_s = max((b.start_s - a.end_s for a, b in zip(own, own[1:], strict=False)), default=0)
    around_s = np.array([own[0].start_s - before_s, after_s - own[-1].end_s])
    return float(np.interp(around_s / max(within_s, 0.5), (0.5, 2), (0.7, 1)).mean())


def size_fit(found: float, wanted: float) -> float:
    """Children skip items, and add some."""
    return float(
        np.interp(found / wanted, (0.2, 0.4, 0.7, 1, 1.3, 1.6, 2.5), (0, 0.6, 0.9, 1, 0.92, 0.75, 0))
    )


def order_fit(found: Sequence[str], wanted: Sequence[str | None]) -> float:
    alike = SequenceMatcher(None, found, wanted, autojunk=False).ratio()
    return float(np.interp(alike, (_BY_CHANCE, _AS_GOOD_AS_WHOLE, 1), (0, 0.9, 1)))


def pace_fit(events: Sequence[Event], every_s: float) -> float:
    """Skipped items leave long steps, so the shorter ones tell the pace."""
    if len(events) < 3:
        return 0.0
    off = abs(math.log(max(np.percentile(steps_of(events), 40), 0.01) / every_s))
    return float(np.interp(off, (0.1, 0.45), (1, 0)))
