"""Reading the landmark network's heat maps."""

import numpy as np

from kinescore_ml.types import Floats

_REACH = np.arange(-3, 4)
_CLEAR_PEAK = 0.5


def sharpen(points: Floats, logits: Floats, size: int) -> tuple[Floats, Floats]:
    """Move each point [N, 2] of a cut-out to the centre of the heat around it, where that has a clear peak.

    Also gives the height of the peaks [N]. `logits` is [H, H, N or more], and covers `size` pixels.
    """
    side = logits.shape[0]
    cells = (points * (side / size)).astype(int)[:, :, None] + _REACH
    inside = (cells >= 0) & (cells < side)
    columns, rows = cells[:, 0] % side, cells[:, 1] % side
    heat = sigmoid(logits[rows[:, :, None], columns[:, None, :], np.arange(len(points))[:, None, None]])
    heat *= inside[:, 1, :, None] & inside[:, 0, None, :]
    by_axis = np.stack([heat.sum(axis=1), heat.sum(axis=2)], axis=1)
    centres = (by_axis * cells).sum(axis=2) / (by_axis.sum(axis=2) + 1e-9) * (size / side)
    peaks = heat.max(axis=(1, 2))
    return np.where(peaks[:, None] >= _CLEAR_PEAK, centres, points), peaks


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)
