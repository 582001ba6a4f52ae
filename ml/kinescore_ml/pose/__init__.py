"""The pose type. `kinescore_ml.pose.estimate` makes one from video, and is the only way to the networks."""

from kinescore_ml.pose.sequence import PoseSequence
from kinescore_ml.pose.skeleton import BONES, JOINTS

__all__ = ["BONES", "JOINTS", "PoseSequence"]
