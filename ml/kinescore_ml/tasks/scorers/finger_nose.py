"""Finger to nose: the named hand touches the nose and a target in turn."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import log, sqrt
from statistics import fmean, median, median_low

import numpy as np

from kinescore_ml.pose.skeleton import SIDES
from kinescore_ml.tasks.base import BodyTask, Measure, Scores
from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.form import Form, Share, Side
from kinescore_ml.tasks.movements.pointing import Pointing, Visit
from kinescore_ml.tasks.observations import NO_RESPONSE, Observation, Prediction, Segment
from kinescore_ml.tasks.signals import runs, sureness
from kinescore_ml.wording import clock

VALID, MISSED, OTHER_SIDE = "valid", "missed", "other_side"

_CLEAR = {VALID: 3.0, MISSED: 1.8}
"""How many times nearer, or further, than the edge of a miss leaves no doubt. A miss along the line of sight
looks smaller than it is."""
_PLAIN_SWING, _SAME_TARGET = 0.14, 0.06
"""In body heights."""
_SKIPPED = 1.6
"""An interval of this many usual ones may hide a touch."""
_PLAINLY_REPEATED = 4
_ABSENT_S = 0.5
_A_TRIP_S = 2.5
_END_ON = "The hand stays in line with the nose, so touches may be missed. Hold the target more to the side."


class FingerNoseForm(Form, frozen=True, kw_only=True):
    side: Side
    missed_beyond: Share = 0.03
    """From the fingertip to the nose, as a share of the child's height."""


class FingerNose(BodyTask):
    form: FingerNoseForm
    version = 1
    domain = "finger_nose"
    activity = "touching the nose and a target in turn"
    responses = {
        VALID: "On the nose",
        MISSED: "Missed the nose",
        OTHER_SIDE: "With the other hand",
        NO_RESPONSE: "No touch",
    }

    @property
    def _measures(self) -> tuple[Measure, ...]:
        return (
            Measure("count", "Reaches to the nose"),
            Measure("accuracy_pct", "Reaches that land on the nose", "%", 100),
            Measure("nose_error_pct", "Mean distance from the nose", "% of height"),
            Measure("target_scatter_pct", "Scatter at the target", "% of height"),
            Measure("smoothness", "Smoothness (spectral arc length)"),
            Measure("rate_hz", "Rate", "Hz"),
        )

    def expected(self, cue: str | None) -> str | None:
        return VALID

    def _scores(self, observations: Sequence[Observation]) -> Scores:
        counted = [at for at in observations if at.observed in (VALID, MISSED)]
        if not counted:
            return {"count": 0} if observations and all(at.observed for at in observations) else {}
        misses, offs, arcs = (
            [at.measures[name] for at in counted if name in at.measures]
            for name in ("nose_error_pct", "off_target_pct", "smoothness")
        )
        starts_s = sorted({at.start_s for at in counted})
        intervals_s = [later - earlier for earlier, later in pairwise(starts_s)]
        return {
            "count": len(counted),
            "accuracy_pct": round(100 * fmean(at.observed == VALID for at in counted), 1),
            "nose_error_pct": round(fmean(misses), 1) if misses else None,
            "target_scatter_pct": round(sqrt(fmean(off**2 for off in offs)), 1) if offs else None,
            "smoothness": round(fmean(arcs), 2) if arcs else None,
            "rate_hz": round(1 / median(intervals_s), 2) if intervals_s else None,
        }

    def resemblance(self, figure: Figure) -> float:
        most = max(_in_a_row(Pointing(figure.pose, side).visits()) for side in (0, 1))
        return min(most / _PLAINLY_REPEATED, 1)

    def performance(self, prediction: Prediction) -> float:
        done = [at for at in prediction.segments if at.observation.observed not in (None, NO_RESPONSE)]
        return min(len(done) / _PLAINLY_REPEATED, 1)

    def _watch(self, figure: Figure, items: Sequence[Observation]) -> Prediction:
        side = SIDES.index(self.form.side)
        pointing = Pointing(figure.pose, side)
        own = pointing.visits()
        other = [
            visit
            for visit in Pointing(figure.pose, 1 - side).visits()
            if not any(at.start_s < visit.at_s < at.end_s for at in own)
        ]
        unseen = _unseen(figure, pointing, own)
        # The nose is placed by where most touches land, so it takes a majority to be sure of it.
        on_it = sum(at.miss < self.form.missed_beyond / 2 for at in own)
        at_most = 0.6 if pointing.end_on else 1 if on_it > max(len(own) / 2, 1) else 0.75
        judged = _with_doubts([self._segment(at, at_most) for at in own])
        segments = [*judged, *_wrong_hand(other, SIDES[1 - side]), *unseen]
        problems = [
            f"It is the {SIDES[1 - side]} hand that moves. Is it the wrong hand, or a mirrored picture?"
            if len(other) > len(own)
            else None,
            *(at.evidence for at in unseen),
            _END_ON if pointing.end_on else None,
            *(
                f"The hand leaves the picture before {clock(at.at_s)}. Keep the target in the picture."
                for at in own
                if not at.in_picture
            ),
        ]
        if not segments:
            segments = [self._no_touch(figure, pointing)]
            if figure.pose.duration_s < _A_TRIP_S:
                problems.append(f"The recording ends at {clock(figure.pose.duration_s)}, too soon for a try.")
        return Prediction.of(sorted(segments, key=lambda at: at.observation.start_s), problems)

    def _segment(self, visit: Visit, at_most: float) -> Segment:
        observed = MISSED if visit.miss > self.form.missed_beyond else VALID
        measures = {"nose_error_pct": round(100 * visit.miss, 1)}
        if visit.off_target is not None:
            measures["off_target_pct"] = round(100 * visit.off_target, 1)
        if visit.smoothness is not None:
            measures["smoothness"] = round(visit.smoothness, 2)
        from_the_edge = abs(log((visit.miss + 1e-6) / self.form.missed_beyond, _CLEAR[observed]))
        margin = min(from_the_edge, visit.swing / _PLAIN_SWING)
        return Segment.judged(
            Observation(visit.start_s, visit.end_s, None, observed, measures=measures),
            min(sureness(margin), at_most),
            f"At {visit.at_s:.1f} s the fingertip stops {visit.miss:.1%} of body height from the nose.",
        )

    def _no_touch(self, figure: Figure, pointing: Pointing) -> Segment:
        whole = Observation(0.0, figure.pose.duration_s, None, NO_RESPONSE)
        if pointing.comes_to_the_face:
            return Segment.judged(
                whole, 0.6, "The hand comes near the face, but not from a target or to one."
            )
        return Segment.judged(whole, 0.95, f"The {self.form.side} hand doesn't come to the nose.")


def _in_a_row(visits: Sequence[Visit]) -> int:
    """The longest run with a trip to the same target, and little else, between each visit and the next."""
    linked = [
        (later.off_target or 0) < _SAME_TARGET and later.start_s - at.end_s < 2 * (at.end_s - at.start_s)
        for at, later in pairwise(visits)
    ]
    return bool(visits) + max((run.stop - run.start for run in runs(np.array(linked, bool))), default=0)


def _wrong_hand(visits: Sequence[Visit], hand: str) -> list[Segment]:
    """One look tells a rater which hand it is."""
    segments = [
        Segment.judged(
            Observation(at.start_s, at.end_s, None, OTHER_SIDE),
            sureness(at.swing / _PLAIN_SWING),
            f"The {hand} hand comes to the nose at {at.at_s:.1f} s.",
        )
        for at in visits
    ]
    return [at.flagged("Is it the wrong hand?") for at in segments[:1]] + segments[1:]


def _with_doubts(segments: list[Segment]) -> list[Segment]:
    """Sends the rater to where a touch may be missing."""
    starts_s = [at.observation.start_s for at in segments]
    intervals_s = [later - earlier for earlier, later in pairwise(starts_s)]
    for n, interval_s in enumerate(intervals_s):
        if interval_s > _SKIPPED * median_low(intervals_s):
            longer = replace(segments[n].observation, end_s=starts_s[n + 1])
            evidence = f"{segments[n].evidence} There was time for another touch before the next."
            segments[n] = Segment.judged(longer, min(segments[n].confidence or 0, 0.75), evidence)
    return segments


def _unseen(figure: Figure, pointing: Pointing, visits: Sequence[Visit]) -> list[Segment]:
    """Where touches may have been missed. A child may come into view well before starting."""
    segments = []
    for run in runs(~(figure.seen & pointing.face_seen)):
        start_s, end_s = float(figure.time_s[run.start]), float(figure.ends_s[run.stop - 1])
        amid = not visits or (visits[0].at_s - _A_TRIP_S < end_s and start_s < visits[-1].at_s + _A_TRIP_S)
        if amid and end_s - start_s > _ABSENT_S:
            what = "The face is out of the picture" if figure.seen[run].any() else "The child is not in view"
            segments.append(
                Segment.unseen(Observation(start_s, end_s, None, None), f"{what} from {clock(start_s)}.")
            )
    return segments


SCORER = FingerNose
