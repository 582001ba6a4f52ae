"""The ball, for the tasks that have one: a second pass over a video whose pose is known."""

from kinescore_ml.ball.estimate import VERSION, add_ball

__all__ = ["VERSION", "add_ball"]
