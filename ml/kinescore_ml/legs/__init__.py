"""The feet of somebody who walks: a second pass over a video whose pose is known."""

from kinescore_ml.legs.estimate import VERSION, add_legs

__all__ = ["VERSION", "add_legs"]
