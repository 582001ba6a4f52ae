"""How a pose's metres lie in its picture."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.skeleton import MAIN
from kinescore_ml.types import Floats

_DOWN_TO_UP = np.array([1, -1])


@dataclass(frozen=True, eq=False)
class Camera:
    """A pose is stood upright, and flipped if it was mirrored, so its axes aren't quite the picture's."""

    axes: Floats
    """[3, 3] The picture's right, up and near, as rows, in the pose's axes."""
    pixels_per_m: Floats
    """[T] At the person's distance; NaN where nobody is seen."""

    @classmethod
    def of(cls, pose: PoseSequence) -> Self:
        """Somebody must be seen in the pose."""
        xyz_m, image_xy = (_centred(points[:, MAIN]) for points in (pose.xyz_m, pose.image_xy))
        whole = np.isfinite(xyz_m).all(axis=(1, 2)) & np.isfinite(image_xy).all(axis=(1, 2))
        flat = (
            image_xy * _DOWN_TO_UP / _spread(image_xy)[:, None, None] * _spread(xyz_m[..., :2])[:, None, None]
        )
        points, shown = xyz_m[whole].reshape(-1, 3), flat[whole].reshape(-1, 2)
        # The ridge leaves depth out of the picture for a body that has none to go by.
        fit = np.linalg.solve(points.T @ points + 1e-5 * (len(points) + 1) * np.eye(3), points.T @ shown)
        left, _, right = np.linalg.svd(fit, full_matrices=False)
        across = (left @ right).T
        near = np.cross(*across)
        axes = np.vstack([across, near if near[2] > 0 else -near])
        return cls(axes, _spread(image_xy) / _spread(xyz_m @ across.T))

    def project(self, offsets_m: Floats, pixels_per_m: Floats) -> Floats:
        """[T, J, 2] How far offsets [T, J, 3] move a joint in the picture, at these scales [T]."""
        return np.asarray(offsets_m @ self.axes[:2].T * _DOWN_TO_UP * pixels_per_m[:, None, None])


def _centred(points: Floats) -> Floats:
    return np.asarray(points - points.mean(axis=1, keepdims=True))


def _spread(points: Floats) -> Floats:
    return np.asarray(np.linalg.norm(points, axis=(1, 2)) + 1e-9)
