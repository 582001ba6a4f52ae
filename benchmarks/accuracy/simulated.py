"""The report's sections on rendered video."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import fmean, median

from benchmarks.accuracy.markdown import ratio, table
from benchmarks.accuracy.trials import TOLERANCES, Pair, Trial
from kinescore_ml.predicting import predict

Trials = Mapping[str, Sequence[Trial]]

_HEADER = (
    *("Task", "Clips", "Segments right", "Qualities right", "Measure within tolerance"),
    *("Needs review", "Errors caught", "Scoring again, ms (slowest)"),
)
_BINS = (0, 0.6, 0.8, 0.9, 0.97, 1)


def overview(rows: Trials, everything: Sequence[Trial]) -> str:
    return table(
        _HEADER, [*(_row(name, trials) for name, trials in rows.items()), _row("**All**", everything)]
    )


def title_of(trials: Sequence[Trial]) -> str:
    """Names that differ only in their ends stand as one."""
    names = sorted({trial.task.name for trial in trials})
    words = next(n for n in range(5, -1, -1) if len({tuple(name.split("-")[:n]) for name in names}) == 1)
    return f"`{'-'.join(names[0].split('-')[:words])}{'*' if len(names) > 1 else ''}`"


def _row(name: str, trials: Sequence[Trial]) -> list[object]:
    pairs = pairs_of(trials)
    qualities = [
        pair.truth.qualities == pair.segment.observation.qualities
        for trial in trials
        for pair in trial.pairs
        if trial.task.qualities and pair.right and pair.truth and pair.segment
    ]
    within = [
        f"`{measure}` ± {tolerance:g}: {sum(found)} of {len(found)}"
        for measure, tolerance in TOLERANCES.items()
        if (found := [at.within_tolerance[measure] for at in trials if measure in at.within_tolerance])
    ]
    times_ms = [_scoring_ms(trial) for trial in trials]
    return [
        name,
        len(trials),
        ratio([pair.right for pair in pairs]),
        ratio(qualities),
        "; ".join(within),
        ratio([pair.segment.needs_review for pair in pairs if pair.segment]),
        ratio([pair.flagged for pair in pairs if not pair.right]),
        f"{median(times_ms):.0f} ({max(times_ms):.0f})",
    ]


def pairs_of(trials: Sequence[Trial]) -> list[Pair]:
    return [pair for trial in trials for pair in trial.pairs]


def _scoring_ms(trial: Trial) -> float:
    start_s = time.process_time()
    predict(trial.task, trial.pose, trial.simulation.cues)
    return 1000 * (time.process_time() - start_s)


def reliability(trials: Sequence[Trial]) -> str:
    rated = [
        (pair.segment.confidence, pair.right)
        for pair in pairs_of(trials)
        if pair.segment and pair.segment.confidence is not None
    ]
    bins = [(low, high, [at for at in rated if low <= at[0] < high]) for low, high in pairwise(_BINS)]
    return table(
        ("Confidence", "Its mean", "Segments right"),
        [
            (
                f"{low:g} to {high:g}",
                f"{fmean(at for at, _ in found):.1%}",
                ratio([right for _, right in found]),
            )
            for low, high, found in bins
            if found
        ],
    )


def confusions(rows: Trials) -> Iterator[str]:
    for name, trials in rows.items():
        counts = Counter(
            (
                pair.truth.observed or "(unseen)" if pair.truth else "(nothing)",
                pair.segment.observation.observed or "(unseen)" if pair.segment else "(nothing)",
            )
            for pair in pairs_of(trials)
        )
        used = {label for pair in counts for label in pair}
        labels = [at for at in (*trials[0].task.responses, "(unseen)", "(nothing)") if at in used]
        yield table(
            (name, *labels), [(true, *(counts[true, found] or "" for found in labels)) for true in labels]
        )
