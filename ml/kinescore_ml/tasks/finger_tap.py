"""Finger tap: the index finger taps the thumb."""

from kinescore_ml.tasks.fingers import TOUCHING, FingerTask, Hand
from kinescore_ml.tasks.rapid import NOT_COUNTED
from kinescore_ml.tasks.repetitions import Trace

_LEAST_OPENING = 0.15
_FIST = 0.55
"""A finger that is less straight is curled into the palm, where it lies near the thumb as well."""


class FingerTap(FingerTask):
    version = 1
    responses = {"tap": "Tap"} | NOT_COUNTED
    repetitions = ("tap",)

    def _trace(self, hand: Hand) -> Trace:
        gap = hand.gaps[:, 0]
        astray = (gap > TOUCHING) | (hand.straightness[:, 0] < _FIST) | hand.turning
        return Trace(hand.time_s, gap, _LEAST_OPENING, astray)


SCORER = FingerTap
