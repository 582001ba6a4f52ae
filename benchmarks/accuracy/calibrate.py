"""Fits the confidence curves on the tuning seeds: one slope, and an intercept for each scorer."""

import numpy as np

from benchmarks.accuracy.cohort import TUNING_SEEDS, run_trials
from kinescore_ml.tasks.calibration import CURVES, log_odds

_FIRST_SEED = TUNING_SEEDS[500]
_CLIPS_A_SCORER = 10
_SPREAD = 0.7
"""Of the scorers' intercepts about the common one. A scorer with few errors stays near that."""


def main() -> None:
    trials = run_trials(_FIRST_SEED, _CLIPS_A_SCORER)
    rows, right = [], []
    for scorer, of_scorer in trials.items():
        for trial in of_scorer:
            for pair in trial.pairs_with(trial.task.predict(trial.pose, trial.simulation.cues)):
                if pair.segment and pair.segment.confidence is not None:
                    rows.append([log_odds(pair.segment.confidence), 1, *(scorer == at for at in trials)])
                    right.append(pair.right)
    slope, intercept, *own = _logistic(
        np.array(rows), np.array(right), np.array([10, 10, *[_SPREAD] * len(trials)])
    )
    lines = [
        f"# Written by `python -m benchmarks.accuracy.calibrate`, from {len(right)} simulated segments.",
        *(f"slope = {slope:.2f}", f"intercept = {intercept:.2f}", "", "[intercepts]"),
        *(f"{scorer} = {intercept + shift:.2f}" for scorer, shift in zip(trials, own, strict=True)),
    ]
    CURVES.write_text("\n".join(lines) + "\n", encoding="utf-8")
    print(*lines, sep="\n")


def _logistic(features: np.ndarray, outcomes: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """The likeliest weights under normal priors about 0, by Newton's method."""
    weights, precision = np.zeros(len(spreads)), np.diag(spreads**-2.0)
    for _ in range(30):
        chance = 1 / (1 + np.exp(-features @ weights))
        curvature = (features.T * chance * (1 - chance)) @ features + precision
        weights += np.linalg.solve(curvature, features.T @ (outcomes - chance) - precision @ weights)
    return weights


if __name__ == "__main__":
    main()
