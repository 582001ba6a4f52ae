"""Walking heel to toe: a step is valid if its heel comes down at the toes of the other foot.

Toes behind a heel are hard to see, so the gap is taken as the step's length less the foot's.
"""

import math
from collections.abc import Sequence

import numpy as np

from kinescore_ml.tasks.base import Measure
from kinescore_ml.tasks.form import Form, Share
from kinescore_ml.tasks.movements.floor import FOOT, Floor
from kinescore_ml.tasks.movements.footfalls import Footfall
from kinescore_ml.tasks.observations import NO_RESPONSE
from kinescore_ml.tasks.scorers.judged_steps import INVALID, VALID, JudgedSteps, Verdict
from kinescore_ml.types import Floats

# All in foot lengths.
_CLEAR = 0.12
_HEEL_TO_TOE = 0.8
"""Between the network's points for them."""
_TOUCHING = (0.75, 1.25)
"""The steps that may be heel to toe, given how little is known of the foot's length."""
_NEAR_MISS = 1.4
_USUAL_TOUCHING = 1.03
_RUN_TOGETHER = 0.85
"""Feet that touch are drawn together in the network's view, so a step this short is still no overlap."""
_AGREEING = 0.4
_HALF_WIDTH = 0.2
"""A heel this far to the side still meets the toes."""


class TandemForm(Form, frozen=True, kw_only=True):
    max_gap: Share = 0.25
    """Between heel and toes, as a share of the foot's length."""


class Tandem(JudgedSteps):
    form: TandemForm
    version = 1
    responses = {VALID: "Heel to toe", INVALID: "Heel away from the toes", NO_RESPONSE: "No step"}
    _judged_by = Measure("gap_pct", "gap between heel and toes", "% of the foot's length")

    def _verdicts(self, floor: Floor, steps: Sequence[Footfall]) -> list[Verdict]:
        verdicts = []
        for step, length in zip(steps, _in_foot_lengths(floor, steps).tolist(), strict=True):
            aside = max(min(abs(reach.imag) for reach in _reaches(step)) / FOOT - _HALF_WIDTH, 0)
            ahead = length - 1 if length > 1 else min(length - _RUN_TOGETHER, 0)
            gap = math.hypot(ahead, aside)
            where = "to the side of" if aside > abs(ahead) else "behind" if ahead < 0 else "ahead of"
            evidence = f"The heel lands {gap:.0%} of a foot's length {where} the other foot's toes."
            margin = (self.form.max_gap - gap) / _CLEAR * floor.side_on[step.frames.start]
            verdicts.append(Verdict(float(margin), 100 * gap, evidence))
        return verdicts


def _reaches(step: Footfall) -> tuple[complex, complex]:
    """Two measures of a step, with different errors: from the other foot, and from where that one landed."""
    agree = step.onwards is not None and abs((step.onwards - step.reach).real) < _AGREEING * FOOT
    return step.reach, step.onwards if step.onwards and agree else step.reach


def _in_foot_lengths(floor: Floor, steps: Sequence[Footfall]) -> Floats:
    """How far ahead of the other foot each step lands."""
    if floor.measured:
        lengths = np.array([step.reach.real for step in steps]) / FOOT
    else:
        across = [abs((sum(_reaches(step)) / 2 * step.heading).real) for step in steps]
        lengths = across / _foot_across_picture(floor, steps)
    # Steps that touch measure the child's own foot, unless they are only the shortest of many near misses.
    touching = lengths[(lengths > _TOUCHING[0]) & (lengths < _TOUCHING[1])]
    trust = len(touching) / (np.sum((lengths > _TOUCHING[0]) & (lengths < _NEAR_MISS)) + 2)
    return np.asarray(lengths / (np.median(touching) / _USUAL_TOUCHING) ** trust if trust else lengths)


def _foot_across_picture(floor: Floor, steps: Sequence[Footfall]) -> Floats:
    """For each step, from the foot as it is seen and from how the body is turned."""
    seen = np.array([np.abs(floor.soles[step.frames, step.foot, 0]).mean() for step in steps])
    turned = np.array([floor.side_on[step.frames].mean() for step in steps])
    lengths = np.sqrt(seen / _HEEL_TO_TOE * turned * FOOT).clip(FOOT / 4)
    # Along a straight line, perspective foreshortens a foot by as much again as it shrinks the whole child.
    sizes = floor.figure.height_px[[step.frames.start for step in steps]]
    return np.asarray(sizes * np.mean(lengths / sizes))


SCORER = Tandem
