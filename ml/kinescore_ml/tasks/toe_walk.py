"""Walking on the toes: a step is valid if the heel of the foot that landed stays off the floor."""

from collections.abc import Sequence
from statistics import median

import numpy as np

from kinescore_ml.tasks.base import Measure
from kinescore_ml.tasks.floor import FOOT, LOOKING_DOWN, Floor
from kinescore_ml.tasks.footfalls import Footfall
from kinescore_ml.tasks.form import Form, Share
from kinescore_ml.tasks.judged_steps import INVALID, VALID, JudgedSteps, Verdict
from kinescore_ml.tasks.observations import NO_RESPONSE

_CLEAR = 0.1
_LOW_POINT = 30
"""The percentile of the heel's height that stands for its lowest, since single frames are noisy."""
_LONGEST_S = 0.7


class ToeWalkForm(Form, frozen=True, kw_only=True):
    min_heel_lift: Share = 0.14
    """Over the toes, as a share of the foot's length."""


class ToeWalk(JudgedSteps):
    form: ToeWalkForm
    version = 1
    responses = {VALID: "Heel up", INVALID: "Heel down", NO_RESPONSE: "No step"}
    _judged_by = Measure("heel_lift_pct", "height of the heel", "% of the foot's length")

    def _verdicts(self, floor: Floor, steps: Sequence[Footfall]) -> list[Verdict]:
        # A child who stops may lower the heels, so no step is watched for longer than the usual one lasts.
        usual_s = min(median(step.until_s - step.landed_s for step in steps), _LONGEST_S)
        verdicts = []
        for step in steps:
            lift = _heel_lift(floor, step, min(step.until_s, step.landed_s + usual_s))
            evidence = f"At its lowest, the heel is {max(0.0, lift):.0%} of a foot's length above the toes."
            verdicts.append(
                Verdict((lift - self.form.min_heel_lift) / _CLEAR, 100 * max(0.0, lift), evidence)
            )
        return verdicts


def _heel_lift(floor: Floor, step: Footfall, until_s: float) -> float:
    frames = floor.figure.frames(step.landed_s, until_s)
    landed = np.abs((floor.feet[frames] - step.place) / step.heading).argmin(axis=1)
    soles = floor.soles[frames][np.arange(len(landed)), landed]
    # A flat foot that points away from the camera has its toes higher in the picture.
    slope = 0 if floor.measured else -LOOKING_DOWN * step.heading.imag / step.heading.real
    return float(np.percentile(slope * soles[:, 0] - soles[:, 1], _LOW_POINT)) / FOOT


SCORER = ToeWalk
