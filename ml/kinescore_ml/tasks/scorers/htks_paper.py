"""The frame classifier of the CogniLearn paper, as a baseline for HTKS.

It takes the part that is nearest to both hands, and has no class for touching nothing. The paper gives no
constants: these two were fitted by `python -m benchmarks.accuracy.htks_frames`.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.observations import Observation, Segment
from kinescore_ml.types import Floats

PARTS = ("head", "shoulders", "knees", "toes")

HEAD_TO_HIP = 0.06
"""Rule 1: with the head nearer to the hips than this, in body heights, the hands are on the toes."""
SHOULDER_BIAS = 0.0
"""Rule 2: added to the distance to the shoulders."""

_CLOSEST_PCT = 20


def classify(
    figure: Figure, head_to_hip: float = HEAD_TO_HIP, shoulder_bias: float = SHOULDER_BIAS
) -> tuple[NDArray[np.intp], Floats]:
    """[T] Each frame's position in `PARTS`, and the hands' distance from that part."""
    head = figure.points("ear").mean(axis=1, keepdims=True)
    targets = (head, *(figure.points(joint) for joint in ("shoulder", "knee", "ankle")))
    distances = np.column_stack(
        [np.linalg.norm(figure.points("wrist") - target, axis=2).mean(axis=1) for target in targets]
    )
    distances[:, PARTS.index("shoulders")] += shoulder_bias
    bent = np.linalg.norm(head[:, 0] - figure.points("hip").mean(axis=1), axis=1) < head_to_hip
    parts = np.where(bent, PARTS.index("toes"), distances.argmin(axis=1))
    return parts, distances[np.arange(len(parts)), parts]


def respond(figure: Figure, items: Sequence[Observation]) -> list[Segment]:
    """The paper stops at frames. Here a response is the commonest class while the hands are closest."""
    parts, distances = classify(figure)
    segments = []
    for item in items:
        frames = np.arange(len(parts))[figure.frames(item.start_s, item.end_s)]
        frames = frames[figure.seen[frames]]
        if not len(frames):
            segments.append(Segment.unseen(item, "The child is not in view."))
            continue
        closest = frames[distances[frames] <= np.percentile(distances[frames], _CLOSEST_PCT)]
        votes = np.bincount(parts[closest])
        part, agreeing = PARTS[votes.argmax()], float(votes.max() / len(closest))
        evidence = f"The paper's classifier says {part} in {agreeing:.0%} of the closest frames."
        segments.append(Segment.judged(replace(item, observed=part), agreeing, evidence))
    return segments
