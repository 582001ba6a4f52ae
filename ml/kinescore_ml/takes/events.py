"""Rows of commands or responses, and how well one fits a form. Every fit is from 0 to 1."""

import math
from collections.abc import Container, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from kinescore_ml.types import Floats

_BY_CHANCE, _AS_GOOD_AS_WHOLE = 0.5, 0.95
"""How alike two orders of the same few words are."""
_A_BREAK = 1.4
"""Times the usual step from one event to the next."""
_MOST_BREAKS = 16
_NEARBY = 5


class Event(NamedTuple):
    """A command that was heard, or a response that was seen."""

    start_s: float
    end_s: float
    label: str


def steps_of(events: Sequence[Event]) -> Floats:
    """From the start of each to the start of the next."""
    return np.diff([event.start_s for event in events])


def rows(events: Sequence[Event], most_rest_s: float, also: Container[int] = ()) -> Iterator[slice]:
    """Every row that begins and ends at a break in the pace, or before one of the positions in `also`."""
    walls = [n for n, rest_s in enumerate(_rests_s(events), 1) if rest_s > most_rest_s]
    for first, stop in pairwise([0, *walls, len(events)] if events else []):
        steps_s = steps_of(events[first:stop]).tolist()
        breaks = [
            first + n + 1 for n in range(len(steps_s)) if first + n + 1 in also or _is_break(steps_s, n)
        ]
        edges = [first, *breaks, stop]
        for index, start in enumerate(edges):
            yield from (slice(start, end) for end in edges[index + 1 : index + _MOST_BREAKS])


def _is_break(steps_s: Sequence[float], n: int) -> bool:
    sides = steps_s[max(n - _NEARBY, 0) : n], steps_s[n + 1 : n + 1 + _NEARBY]
    return any(steps_s[n] > _A_BREAK * median(side) for side in sides if side)


def _rests_s(events: Sequence[Event]) -> list[float]:
    return [after.start_s - before.end_s for before, after in pairwise(events)]


def free_around(events: Sequence[Event], row: slice) -> tuple[float, float]:
    before_s = events[row.start - 1].end_s if row.start else -math.inf
    return before_s, events[row.stop].start_s if row.stop < len(events) else math.inf


def apartness(events: Sequence[Event], row: slice) -> float:
    """From 0.7 to 1: whether the rests around a row are longer than any within it."""
    own, (before_s, after_s) = events[row], free_around(events, row)
    within_s = max(_rests_s(own), default=0)
    around_s = [own[0].start_s - before_s, after_s - own[-1].end_s]
    return float(np.interp(np.divide(around_s, max(within_s, 0.5)), (0.5, 2), (0.7, 1)).mean())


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
    off = abs(math.log(max(float(np.percentile(steps_of(events), 40)), 0.01) / every_s))
    return float(np.interp(off, (0.1, 0.45), (1, 0)))
