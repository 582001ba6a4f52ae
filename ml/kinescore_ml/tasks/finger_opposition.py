"""Finger opposition: the thumb touches each finger in turn."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from kinescore_ml.tasks.base import Measure, Scores
from kinescore_ml.tasks.fingers import TOUCHING, FingerTask, Hand
from kinescore_ml.tasks.observations import Observation
from kinescore_ml.tasks.rapid import NOT_COUNTED, RapidForm, Verdict
from kinescore_ml.tasks.repetitions import Stroke, Trace

_LABELS = {
    "index": "Index finger",
    "middle": "Middle finger",
    "ring": "Ring finger",
    "pinky": "Little finger",
}
_LEAST_OPENING = 0.1
_FIST = 0.7
_CLEAR_LEAD = 0.2


class OppositionForm(RapidForm, frozen=True, kw_only=True):
    fingers: Annotated[
        tuple[Literal["index", "middle", "ring", "pinky"], ...], Meta(min_length=2, max_length=16)
    ]
    """One round, which is then repeated."""


class FingerOpposition(FingerTask):
    form: OppositionForm
    version = 1
    responses = _LABELS | NOT_COUNTED
    repetitions = tuple(_LABELS)

    @property
    def _measures(self) -> tuple[Measure, ...]:
        return (
            *super()._measures,
            Measure("in_order_pct", "Touches that follow in order", "%", 100),
            Measure("order_errors", "Touches out of order"),
            Measure("rounds", "Whole rounds in order"),
        )

    def _scores(self, observations: Sequence[Observation]) -> Scores:
        scores, order = super()._scores(observations), self.form.fingers
        stretches = [[at.observed for at in stretch] for stretch in self._counted(observations)]
        steps = set(pairwise([*order, order[0]]))
        follows = [step in steps for touched in stretches for step in pairwise(touched)]
        if follows:
            scores["in_order_pct"] = round(100 * sum(follows) / len(follows), 1)
        if scores:
            scores["order_errors"] = follows.count(False)
            scores["rounds"] = sum(" ".join(map(str, at)).count(" ".join(order)) for at in stretches)
        return scores

    def _trace(self, hand: Hand) -> Trace:
        gap = hand.gaps.min(axis=1)
        astray = (gap > TOUCHING) | hand.turning | (hand.straightness.max(axis=1) < _FIST)
        return Trace(hand.time_s, gap, _LEAST_OPENING, astray, beside=hand.gaps)

    def _verdicts(self, trace: Trace, strokes: Sequence[Stroke]) -> list[Verdict]:
        verdicts = []
        for stroke in strokes:
            gaps = np.nan_to_num(trace.beside[stroke.frame], nan=TOUCHING)
            nearest, next_nearest = np.argsort(gaps)[:2]
            finger, lead = self.repetitions[nearest], float(gaps[next_nearest] - gaps[nearest])
            evidence = (
                f"The thumb is nearest to the {_LABELS[finger].lower()}, by {lead:.0%} of the palm's length."
            )
            verdicts.append(Verdict(finger, lead / _CLEAR_LEAD, evidence))
        return verdicts


SCORER = FingerOpposition
