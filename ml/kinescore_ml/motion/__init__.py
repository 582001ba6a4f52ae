"""Motion files from depth sensors, motion capture and other pose estimators, as the one pose type."""

from kinescore_ml.motion.conversion import DERIVED, from_joints

__all__ = ["DERIVED", "from_joints"]
