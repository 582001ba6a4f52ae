"""Fingers, for the tasks that need them: a second pass over a video whose pose is known."""

from kinescore_ml.hands.estimate import VERSION, add_hands

__all__ = ["VERSION", "add_hands"]
