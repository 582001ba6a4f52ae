"""Heel-toe tap: the foot rocks, so that heel and toes tap the floor in turn. One of each is a repetition."""

from collections.abc import Sequence

import numpy as np

from kinescore_ml.tasks.movements.strokes import Stroke, Trace
from kinescore_ml.tasks.scorers.foot_tap import FootTap
from kinescore_ml.tasks.scorers.rapid import NOT_COUNTED, Verdict

ROCK, TOES_ONLY = "rock", "toes_only"

_WITH_THE_TOES = 0.5
"""The most that the ankle rises with the toes, as a share of their lift, while the heel stays down."""
_LONGEST_S = 1.0
_LEAST_LIFT = 0.025
_OF_THE_USUAL = 0.25
"""The heel must lift by this much of the foot's length, and of the child's usual lift."""
_ROCKING = 0.04
"""A child whose usual lift is less is tapping the toes, and then only a plain lift is a rock."""


class HeelToeTap(FootTap):
    version = 1
    responses = {ROCK: "Heel and toes, once each", TOES_ONLY: "The toes alone"} | NOT_COUNTED
    repetitions = (ROCK,)

    def _verdicts(self, trace: Trace, strokes: Sequence[Stroke]) -> list[Verdict]:
        if not strokes:
            return []
        since_s = [-np.inf, *(at.top_s for at in strokes[:-1])]
        lifts = [_heel_lift(trace, at_s, at) for at_s, at in zip(since_s, strokes, strict=True)]
        usual = float(np.percentile(lifts, 60))
        least = max(_LEAST_LIFT, _OF_THE_USUAL * usual) if usual > _ROCKING else 2 * _ROCKING
        return [
            Verdict(
                ROCK if lift >= least else TOES_ONLY,
                0.8 * abs(lift / least - 1),
                f"The heel lifts by {lift:.0%} of the foot's length before the toes do.",
            )
            for lift in lifts
        ]


def _heel_lift(trace: Trace, since_s: float, stroke: Stroke) -> float:
    """How far the ankle rises while the toes are down, since from the front the heel is hidden."""
    first, top = np.searchsorted(trace.time_s, [max(since_s, stroke.top_s - _LONGEST_S), stroke.top_s])
    frames = slice(first, top + 1)
    toes, ankle = trace.lift[frames], trace.beside[frames, 0]
    toes = toes - np.fmin.reduce(toes)
    rise = ankle - np.minimum.accumulate(ankle) - _WITH_THE_TOES * toes
    return float(rise[toes < stroke.size / 2].max(initial=0))


SCORER = HeelToeTap
