"""Two feet from heat maps that don't say which is which."""

import numpy as np

from kinescore_ml.types import Floats

_BACKGROUND = 0.2
"""The share of a map's peak up to which its heat is ignored."""
_SPREAD_CELLS = 1.2
_FOOT_CELLS = 8
_ROUNDS = 12


def two_feet(heat: Floats) -> tuple[Floats, float]:
    """[parts, 2, 2] Each part's column and row for both feet, and the height of the weakest part's peak.

    `heat` [rows, columns, parts] is that of the left and the right one together, with the ankles first.
    """
    places = np.array([_two_peaks(part) for part in np.moveaxis(heat, 2, 0)])
    apart = places[:, 0] - places[:, 1]
    crossed = apart @ apart[0] < 0
    places[crossed] = places[crossed, ::-1]
    # A part that is hidden leaves its peak to stray heat. It is then put as on the other foot.
    from_ankles = places - places[0]
    stray = np.linalg.norm(from_ankles, axis=2, keepdims=True) > _FOOT_CELLS
    places = places[0] + np.where(stray, from_ankles[:, ::-1], from_ankles)
    return places, float(heat.max(axis=(0, 1)).min())


def _two_peaks(heat: Floats) -> Floats:
    """[2, 2] The centres of two like blobs, which may overlap (expectation-maximisation)."""
    above = heat - _BACKGROUND * heat.max()
    rows, columns = np.nonzero(above >= 0)
    cells, weights = np.column_stack([columns, rows]).astype(float), above[rows, columns] + 1e-9
    first = cells[weights.argmax()]
    centres = np.array([first, cells[(weights * np.linalg.norm(cells - first, axis=1).clip(0, 5)).argmax()]])
    for _ in range(_ROUNDS):
        squares = ((cells[:, None] - centres) ** 2).sum(axis=2) / (2 * _SPREAD_CELLS**2)
        shares = np.exp(squares.min(axis=1, keepdims=True) - squares)
        shares *= (weights / shares.sum(axis=1))[:, None]
        # Heat far from both is somebody else's foot, or a shadow.
        shares *= 1 / (1 + (squares / 8) ** 2)
        centres = shares.T @ cells / shares.sum(axis=0)[:, None]
    return centres
