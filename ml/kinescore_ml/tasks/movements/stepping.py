"""What the march and the sailor step share in watching the feet."""

import numpy as np

from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.movements.stances import feet_visible
from kinescore_ml.tasks.observations import Observation, Segment
from kinescore_ml.types import Floats

A_GLIMPSE_S = 0.3


def forwards(figure: Figure) -> Floats:
    """[T, 3] The way the trunk faces, along the floor."""
    x, _, z = -np.diff(figure.in_space("hip") + figure.in_space("shoulder"), axis=1)[:, 0].T
    return np.asarray(np.column_stack([-z, 0 * x, x]) / np.maximum(np.hypot(x, z), 1e-6)[:, None])


def crossing_s(time_s: Floats, values: Floats, level: float) -> float:
    """When values that start below a level first reach it, between two frames if need be."""
    reached = int(np.argmax(values >= level))
    around = slice(max(reached - 1, 0), reached + 1)
    return float(np.interp(level, values[around], time_s[around]))


def legs_absent(figure: Figure, start_s: float = 0.0, end_s: float = np.inf) -> str | None:
    """In words, when the legs first can't be watched for long enough to miss a step."""
    return figure.first_absence(figure.frames(start_s, end_s), {"ankle": "feet", "hip": "hips"}, A_GLIMPSE_S)


def without_a_step(figure: Figure, observed: str) -> Segment:
    """The only segment of a recording that has neither cues nor steps."""
    if feet_visible(figure).mean() < 0.5:
        return Segment.unseen(Observation(0.0, figure.pose.duration_s, None, None), "The feet can't be seen.")
    return Segment.judged(Observation(0.0, figure.pose.duration_s, None, observed), 0.9, "No step was seen.")


def not_seen(item: Observation, reason: str) -> Segment:
    """A cue's segment, without whatever had been made of it."""
    return Segment.unseen(Observation(item.start_s, item.end_s, item.cue, None), reason)
