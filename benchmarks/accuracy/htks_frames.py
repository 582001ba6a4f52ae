"""HTKS frame by frame, counted as the CogniLearn paper counts: on touch frames, averaged over the parts.

Run alone, this fits the two constants of the paper's method on tuning seeds and the real clips.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from benchmarks.accuracy.checks import Data
from benchmarks.accuracy.real.htks import TOUCHES
from benchmarks.accuracy.trials import Trial
from kinescore_ml.pose import PoseSequence
from kinescore_ml.tasks import get_task
from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.movements.reaches import Reaches
from kinescore_ml.tasks.scorers.htks_paper import PARTS, classify
from kinescore_ml.types import Ints

NOTHING = len(PARTS)


class Frames(NamedTuple):
    figure: Figure
    truth: Ints
    """[T] Positions in `PARTS`, or `NOTHING`."""

    @classmethod
    def of(cls, pose: PoseSequence, touches: Sequence[tuple[float, float, str]]) -> Self:
        truth = np.full(len(pose.time_s), NOTHING)
        for start_s, end_s, part in touches:
            truth[(pose.time_s >= start_s) & (pose.time_s <= end_s)] = PARTS.index(part)
        return cls(Figure(pose), truth)

    @classmethod
    def of_trial(cls, trial: Trial) -> Self:
        return cls.of(trial.pose, trial.simulation.marks["touches"])


def ours(figure: Figure) -> Ints:
    """Like the paper's method, this must name a part for every frame: that of the nearest touch in time."""
    touches = [stop for stop in Reaches(figure).of_both_hands() if stop.touched]
    if not touches:
        return np.full(len(figure.time_s), NOTHING)
    away_s = [np.maximum(at.start_s - figure.time_s, figure.time_s - at.end_s) for at in touches]
    return np.array([PARTS.index(at.nearest) for at in touches])[np.argmin(away_s, axis=0)]


METHODS = {"Default": ours, "Paper": lambda figure: classify(figure)[0]}


def real_clips(data: Data) -> list[Frames]:
    return [
        Frames.of(data.pose(file, "htks-2"), [(*span_s, part) for span_s in data.truth[file][key]])
        for file, (part, key) in TOUCHES.items()
    ]


def confusion(clips: Sequence[Frames], found: Sequence[Ints]) -> Ints:
    """[true part, found part or nothing]"""
    counts = np.zeros((NOTHING + 1, NOTHING + 1), int)
    for clip, parts in zip(clips, found, strict=True):
        np.add.at(counts, (clip.truth, parts), 1)
    return counts[:NOTHING]


def error_pct(counts: Ints) -> float:
    totals = counts.sum(axis=1)
    return float(100 * np.mean(1 - counts.diagonal()[totals > 0] / totals[totals > 0]))


def main() -> None:
    clips = [Frames.of_trial(Trial.of(get_task("htks-2"), seed)) for seed in range(14)] + real_clips(Data())
    errors = {
        constants: error_pct(confusion(clips, [classify(clip.figure, *constants)[0] for clip in clips]))
        for constants in product(np.arange(0, 0.3, 0.02).round(2), np.arange(0, 0.11, 0.01).round(2))
    }
    best = [constants for constants, error in errors.items() if error == min(errors.values())]
    head_to_hip, bias = best[len(best) // 2]
    print(f"HEAD_TO_HIP = {head_to_hip}, SHOULDER_BIAS = {bias}: {errors[head_to_hip, bias]:.2f} % wrong")
    print(f"Without the rules: {errors[0, 0]:.2f} %")
    print(f"The default: {error_pct(confusion(clips, [ours(clip.figure) for clip in clips])):.2f} %")


if __name__ == "__main__":
    main()
