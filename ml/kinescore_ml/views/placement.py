"""Where the side camera stands, found from the body that both cameras see."""

import numpy as np

from kinescore_ml.pose.lifting import DEPTH_DOUBT
from kinescore_ml.types import Floats

_ANGLES = np.radians(np.arange(-180, 180, 0.5))


def doubt_along(near: Floats) -> Floats:
    """[3, 3] The covariance of a view's errors, for a camera in this direction."""
    return np.asarray(np.eye(3) + (DEPTH_DOUBT - 1) * np.outer(near, near))


def turn_between(front_m: Floats, side_m: Floats, front_near: Floats, side_near: Floats) -> Floats:
    """[3, 3] The turn about the vertical that best takes points [N, 3] of the side view to the front view's.

    A plain least-squares fit would trust the depths, and be pulled by the network's habit of flattening them.
    """
    moments = np.hstack([front_m, side_m]).astype(float)
    moments = moments.T @ moments / len(moments)

    def misfit(turn: Floats) -> float:
        """The log-likelihood's negative, with the size of the errors left free."""
        apart = np.hstack([np.eye(3), -turn])
        doubt = doubt_along(front_near) + doubt_along(turn @ side_near)
        errors = np.trace(np.linalg.solve(doubt, apart @ moments @ apart.T))
        return float(3 * np.log(max(errors, 1e-12)) + np.linalg.slogdet(doubt)[1])

    return min(map(_about_vertical, _ANGLES), key=misfit)


def _about_vertical(angle: float) -> Floats:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
