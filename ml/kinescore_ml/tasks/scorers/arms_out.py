"""Standing with both arms stretched out, to the sides or in front: the longest unbroken hold."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from kinescore_ml.tasks.base import Measure
from kinescore_ml.tasks.figure import UPRIGHT, Figure
from kinescore_ml.tasks.observations import NO_RESPONSE, Segment
from kinescore_ml.tasks.scorers.holds import (
    CUT_SHORT,
    HOLD,
    SWAY,
    Hold,
    HoldForm,
    HoldTask,
    is_cut_short,
    observation_of,
    resemblance_of,
    sway_in,
)
from kinescore_ml.tasks.signals import bridged, lengths, runs, sureness
from kinescore_ml.types import Floats, Mask

_STRAIGHT = 0.78
"""From shoulder to wrist, as a share of the arm's length: an elbow that is open by 100° or more."""
_FORESHORTENED = 0.12
"""How much less than that an arm may seem to reach when it points at the camera."""
_ON_THE_LINE = 0.3
_FLICKER_S = 0.2
_MIN_S = 0.5
_SETTLING_S = 0.5
_CLEAR_DEG = 12
_LOOKING_DOWN_DEG = 8
"""An arm that points at the camera looks this much lower than it is."""


class ArmsOutForm(HoldForm, frozen=True, kw_only=True):
    within_deg: Annotated[float, Meta(ge=10, le=60)] = 30
    """How far from level an arm may be."""


class ArmsOut(HoldTask):
    form: ArmsOutForm
    version = 3
    activity = "holding the arms out"
    responses = {HOLD: "Both arms out", NO_RESPONSE: "Arms not out"}
    qualities = {CUT_SHORT: "Start or end not seen"}
    _of_the_longest = (Measure("drift_deg", "Drift of the arms (down is negative)", "°"), SWAY)
    _needed = {"elbow": "arms", "shoulder": "shoulders"}
    _raised = "the arms"

    def resemblance(self, figure: Figure) -> float:
        return resemblance_of(self._holds(figure))

    def _visible(self, figure: Figure) -> Mask:
        return np.asarray(figure.in_picture("elbow") & figure.in_picture("shoulder"))

    def _holds(self, figure: Figure) -> list[Hold]:
        rise_deg, off_deg, reach = _arms(figure)
        visible, limit_deg = self._visible(figure), self.form.within_deg
        standing = visible & (figure.trunk_height > UPRIGHT / 2)
        out = standing & (off_deg < limit_deg) & (reach > _STRAIGHT)
        nearly = standing & (off_deg < limit_deg + _CLEAR_DEG / 2) & (reach > 0.8 * _STRAIGHT)
        holds = []
        # Once the arms are out, only a clear drop or bend ends the hold.
        for run in runs(bridged(figure.time_s, nearly, _FLICKER_S)):
            hits = run.start + np.flatnonzero(out[run])
            if len(hits) < (run.stop - run.start) / 2:
                continue
            frames = slice(int(hits[0]), int(hits[-1]) + 1)
            if figure.seconds(frames) < _MIN_S:
                continue
            cut_short = is_cut_short(frames, visible)
            measures = sway_in(figure, frames) | _drift(figure.time_s[frames], rise_deg[frames])
            observation = observation_of(figure, frames, HOLD, [CUT_SHORT] * cut_short, measures)
            usual_deg = float(np.median(off_deg[frames]))
            # Arms that sink slowly past the limit leave the end of the hold in doubt.
            around = figure.frames(observation.start_s - 1, observation.end_s + 1)
            at_limit = np.abs(off_deg[around] - self.form.within_deg) < _CLEAR_DEG / 3
            margin = min(
                (self.form.within_deg - usual_deg) / _CLEAR_DEG,
                (float(np.median(reach[frames])) - _STRAIGHT) / 0.12,
                2 - 2 * float((figure.ends_s - figure.time_s)[around] @ at_limit),
            )
            evidence = f"Both arms out for {observation.duration_s:.1f} s, about {usual_deg:.0f}° from level."
            holds.append(
                Hold(frames, cut_short, Segment.judged(observation, sureness(max(margin, 0)), evidence))
            )
        return holds


def _arms(figure: Figure) -> tuple[Floats, Floats, Floats]:
    """[T] The arms' mean angle above level; and, of the worse arm, how far from level and how straight it is.

    The angle goes by heights alone, which a camera sees well also of arms that point at it.
    """
    shoulder, elbow, wrist = (figure.in_space(part) for part in ("shoulder", "elbow", "wrist"))
    bones = np.linalg.norm(elbow - shoulder, axis=2) + np.linalg.norm(wrist - elbow, axis=2)
    at_shoulder, at_elbow, at_wrist = (figure.points(part) for part in ("shoulder", "elbow", "wrist"))
    length = max(float(np.percentile(bones[figure.seen], 90)), 1e-6)
    arm = (at_wrist - at_shoulder) / length
    rise_deg = np.degrees(np.arcsin(arm[..., 1].clip(-1, 1)))
    towards = np.sqrt((1 - lengths(arm) ** 2).clip(0)) * (figure.pose.depth != "measured")
    # An estimated depth can make a bent arm look straight, but its elbow then hangs below the line.
    # It can also bend a straight arm that points at the camera, whose elbow then stays on the line.
    off_line = np.abs(at_elbow - (at_shoulder + at_wrist) / 2) / (length / 2)
    allowed = _FORESHORTENED * towards * (lengths(off_line) < _ON_THE_LINE)
    reach = np.minimum(
        lengths(wrist - shoulder) / (bones + 1e-6) + allowed, np.sqrt(1 - off_line[..., 1].clip(0, 1) ** 2)
    )
    off_deg = np.abs(rise_deg + _LOOKING_DOWN_DEG * towards)
    return rise_deg.mean(axis=1), off_deg.max(axis=1), reach.min(axis=1)


def _drift(time_s: Floats, rise_deg: Floats) -> dict[str, float]:
    """Along the straight line that fits best, leaving out the arms' way up and down."""
    held = (time_s > time_s[0] + _SETTLING_S) & (time_s < time_s[-1] - _SETTLING_S)
    if held.sum() < 5:
        return {}
    slope, _ = np.polyfit(time_s[held] - time_s[0], rise_deg[held], 1)
    return {"drift_deg": round(float(slope * np.ptp(time_s[held])), 1)}


SCORER = ArmsOut
