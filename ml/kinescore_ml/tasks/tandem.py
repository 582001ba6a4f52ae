"""Walking heel to toe: a step is valid if its heel comes down at the toes of the other foot."""

from collections.abc import Sequence

import numpy as np

from kinescore_ml.tasks.base import Measure
from kinescore_ml.tasks.floor import Floor
from kinescore_ml.tasks.footfalls import Footfall
from kinescore_ml.tasks.form import Form, Share
from kinescore_ml.tasks.judged_steps import INVALID, VALID, JudgedSteps, Verdict
from kinescore_ml.tasks.observations import NO_RESPONSE

_FOOT = 0.16
_CLEAR = 0.15


class TandemForm(Form, frozen=True, kw_only=True):
    max_gap: Share = 0.25
    """Between heel and toes, as a share of the foot's length."""


class Tandem(JudgedSteps):
    form: TandemForm
    version = 1
    responses = {VALID: "Heel to toe", INVALID: "Heel away from the toes", NO_RESPONSE: "No step"}
    _judged_by = Measure("gap_pct", "gap between heel and toes", "% of the foot's length")

    def _verdicts(self, floor: Floor, steps: Sequence[Footfall]) -> list[Verdict]:
        gaps = [abs(step.reach.real / _FOOT - 1) for step in steps]
        return [
            Verdict(
                (self.form.max_gap - gap) / _CLEAR,
                100 * gap,
                f"Heel {gap:.0%} of a foot's length from the toes.",
            )
            for gap in np.array(gaps).tolist()
        ]


SCORER = Tandem
