"""Walking on the toes: a step is valid if the heel of the foot that landed stays off the floor."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta

from kinescore_ml.tasks.base import Measure
from kinescore_ml.tasks.floor import Floor
from kinescore_ml.tasks.footfalls import Footfall
from kinescore_ml.tasks.form import Form
from kinescore_ml.tasks.judged_steps import INVALID, VALID, JudgedSteps, Verdict
from kinescore_ml.tasks.observations import NO_RESPONSE

_CLEAR_DEG = 7.0


class ToeWalkForm(Form, frozen=True, kw_only=True):
    min_heel_lift_deg: Annotated[float, Meta(ge=5, le=45)] = 12.0
    """How steeply the foot must slope from its heel down to its toes."""


class ToeWalk(JudgedSteps):
    form: ToeWalkForm
    version = 1
    responses = {VALID: "Heel up", INVALID: "Heel down", NO_RESPONSE: "No step"}
    _judged_by = Measure("heel_lift_deg", "slope of the standing foot", "°")

    def _verdicts(self, floor: Floor, steps: Sequence[Footfall]) -> list[Verdict]:
        verdicts = []
        for step in steps:
            lift_deg = _heel_lift_deg(floor, step)
            margin = (lift_deg - self.form.min_heel_lift_deg) / _CLEAR_DEG
            evidence = f"The heel comes down to {max(lift_deg, 0):.0f}° above the toes."
            verdicts.append(Verdict(margin, lift_deg, evidence))
        return verdicts


def _heel_lift_deg(floor: Floor, step: Footfall) -> float:
    frames = floor.figure.frames(step.landed_s, step.until_s + 1e-3)
    nearest = np.abs(floor.feet[frames] - step.place).argmin(axis=1)
    soles = floor.soles[frames][np.arange(len(nearest)), nearest]
    run = np.linalg.norm(soles[:, ::2], axis=1) / floor.side_on[frames].clip(0.3)
    return float(np.percentile(np.degrees(np.arctan2(-soles[:, 1], run)), 35))


SCORER = ToeWalk
