"""The scores of a repeated movement, from the times of its repetitions."""

import math
from collections.abc import Collection, Sequence
from itertools import pairwise
from statistics import fmean, pstdev

from kinescore_ml.tasks.base import Scores
from kinescore_ml.tasks.observations import Observation

SIZE = "size_pct"

_TO_COMPARE = 4
"""The fewest values whose halves are worth comparing."""


def counted(
    observations: Sequence[Observation], repetitions: Collection[str], within_s: float
) -> list[list[Observation]]:
    """The repetitions within a time of the first, in order, split wherever something wasn't seen."""
    stretches: list[list[Observation]] = [[]]
    until_s = math.inf
    for at in sorted(observations, key=lambda at: at.start_s):
        if at.start_s >= until_s:
            break
        if at.observed is None:
            stretches.append([])
        elif at.observed in repetitions:
            until_s = min(until_s, at.start_s + within_s)
            stretches[-1].append(at)
    return stretches


def pace_scores(stretches: Sequence[Sequence[Observation]]) -> Scores:
    """No interval is taken across a time that wasn't seen."""
    done = [at for stretch in stretches for at in stretch]
    if not done:
        return {"count": 0, "rate_hz": 0.0} if len(stretches) == 1 else {}
    steps_s = [b.start_s - a.start_s for stretch in stretches for a, b in pairwise(stretch)]
    intervals_s = [step_s for step_s in steps_s if step_s > 0]
    sizes = [at.measures[SIZE] for at in done if at.measures.get(SIZE)]
    scores: Scores = {"count": len(done)}
    if intervals_s:
        scores["rate_hz"] = round(1 / fmean(intervals_s), 2)
    if len(intervals_s) > 1:
        scores["regularity_pct"] = round(100 * max(1 - pstdev(intervals_s) / fmean(intervals_s), 0.0), 1)
    if len(intervals_s) >= _TO_COMPARE:
        scores["slowing_pct"] = _drop_pct(*(1 / mean_s for mean_s in _halves(intervals_s)))
    if len(sizes) >= _TO_COMPARE:
        scores["shrinking_pct"] = _drop_pct(*_halves(sizes))
    return scores


def _halves(values: Sequence[float]) -> tuple[float, float]:
    half = len(values) // 2
    return fmean(values[:half]), fmean(values[-half:])


def _drop_pct(first: float, second: float) -> float:
    return round(100 * (1 - second / first), 1)
