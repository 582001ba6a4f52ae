"""From the network's looks at a hand to smooth metres on the body's wrist."""

import numpy as np

from kinescore_ml.hands.arms import Arms
from kinescore_ml.hands.hand import WRIST
from kinescore_ml.hands.sides import Stretch
from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.skeleton import pair
from kinescore_ml.pose.smoothing import running_median, smooth_at
from kinescore_ml.tasks.signals import filled_in
from kinescore_ml.types import Floats

_MAX_STEP_TO_SMOOTH_S = 0.036
"""With frames further apart, smoothing would take more than a tenth off a tap at 5 Hz."""
_SCALE_WINDOW_S = 2.0
_FRAMES_AT_ONCE = 1024


def smoothed(time_s: Floats, joints: Floats) -> Floats:
    result = joints.copy()
    if len(time_s) > 1:
        # Near the ends, a fit would have frames on one side only.
        dense = 2 + np.flatnonzero(np.gradient(time_s)[2:-2] < _MAX_STEP_TO_SMOOTH_S)
        for start in range(0, len(dense), _FRAMES_AT_ONCE):
            rows = dense[start : start + _FRAMES_AT_ONCE]
            result[rows] = smooth_at(time_s, joints, time_s[rows])
    return result


def lifted(stretch: Stretch, pose: PoseSequence, arms: Arms, *, mirrored: bool) -> Floats:
    """[N, 21, 3] Without a body to hang on, the origin is the middle of the picture's lower edge."""
    time_s = pose.time_s[stretch.frames]
    m_per_px = running_median(time_s, stretch.m_per_px, _SCALE_WINDOW_S) * arms.growth
    width, height = pose.image_size
    facing = (stretch.joints - [width / 2, height, 0]) * [1, -1, -1] * m_per_px[:, None, None]
    xyz_m = facing @ (arms.camera.axes if arms.camera else np.diag([-1 if mirrored else 1, 1, 1]))

    shifts_m = pose.xyz_m[stretch.frames, pair("wrist")[stretch.side]] - xyz_m[:, WRIST]
    shifts_m = np.column_stack([filled_in(time_s, axis) for axis in shifts_m.T])
    return np.asarray(xyz_m + shifts_m[:, None])
