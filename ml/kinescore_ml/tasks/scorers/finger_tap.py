"""Finger tap: the index finger taps the thumb."""

from collections.abc import Sequence

import numpy as np

from kinescore_ml.tasks.movements.strokes import Stroke, Trace
from kinescore_ml.tasks.scorers.fingers import FingerTask, Hand
from kinescore_ml.tasks.scorers.rapid import NOT_COUNTED, Verdict
from kinescore_ml.tasks.signals import filled_in

_LEAST_OPENING = 0.15
_TOUCHING, _AS_CLOSE = 0.7, 0.27
"""The most between fingertips that meet, in all and beyond their least. The network may place them apart."""
_FIST, _PINCH = 0.5, 0.27
"""A finger that is less straight lies in the palm, near the thumb, unless the two are in a pinch."""
_BARELY_OPEN = 0.4
"""As a share of the way from the usual touch to the usual opening."""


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

    def _verdicts(self, trace: Trace, strokes: Sequence[Stroke]) -> list[Verdict]:
        """Fingertips that rest together flicker, but stay near where they touch."""
        if not strokes:
            return []
        touches = filled_in(trace.time_s, trace.lift)[[at.frame for at in strokes]]
        openings = touches + [at.size for at in strokes]
        least = (1 - _BARELY_OPEN) * np.median(touches) + _BARELY_OPEN * np.median(openings)
        barely = Verdict("tap", 0.3, "The fingers barely open, and may only be resting together.")
        return [
            barely if opening < least else Verdict("tap", at.margin, "")
            for at, opening in zip(strokes, openings, strict=True)
        ]


SCORER = FingerTap
