"""Feet that follow rapid taps: a second pass over a video whose pose is known."""

from kinescore_ml.feet.estimate import VERSION, add_feet

__all__ = ["VERSION", "add_feet"]
