"""Finger tap: the index finger taps the thumb."""

import numpy as np

from kinescore_ml.tasks.movements.strokes import Trace
from kinescore_ml.tasks.scorers.fingers import FingerTask, Hand
from kinescore_ml.tasks.scorers.rapid import NOT_COUNTED

_LEAST_OPENING = 0.15
_TOUCHING, _AS_CLOSE = 0.7, 0.27
"""The most between fingertips that meet, in all and beyond their least. The network may place them apart."""
_FIST, _PINCH = 0.5, 0.27
"""A finger that is less straight lies in the palm, near the thumb, unless the two are in a pinch."""


class FingerTap(FingerTask):
    version = 1
    responses = {"tap": "Tap"} | NOT_COUNTED
    repetitions = ("tap",)
    size_in = "the palm's length"

    def _trace(self, hand: Hand) -> Trace:
        gap = hand.gaps[:, 0]
        closed = np.percentile(known, 10) if len(known := gap[np.isfinite(gap)]) else 0
        apart = gap > min(closed + _AS_CLOSE, _TOUCHING)
        fist = (hand.straightness[:, 0] < _FIST) & (gap > _PINCH)
        return Trace(hand.time_s, gap, _LEAST_OPENING, apart | fist | hand.turning)


SCORER = FingerTap
