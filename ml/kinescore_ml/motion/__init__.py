"""Motion files from depth sensors, motion capture and OpenPose, as the one pose type."""

from kinescore_ml.motion.conversion import DERIVED, from_joints
from kinescore_ml.motion.keypoints import LAYOUTS
from kinescore_ml.motion.limits import MAX_BYTES, MissingOptionError
from kinescore_ml.motion.reading import SUFFIXES, is_motion, read_motion

__all__ = [
    "DERIVED",
    "LAYOUTS",
    "MAX_BYTES",
    "SUFFIXES",
    "MissingOptionError",
    "from_joints",
    "is_motion",
    "read_motion",
]
