"""What the rapid movements share: one segment a repetition, and the scores of the first ten seconds."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.skeleton import SIDES
from kinescore_ml.tasks.base import Measure, Scores, Task
from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.form import Form, Seconds, Side
from kinescore_ml.tasks.movements.repetitions import repetitions_of
from kinescore_ml.tasks.movements.strokes import Stroke, Trace, strokes_of
from kinescore_ml.tasks.observations import NO_RESPONSE, Cue, Observation, Prediction, Segment
from kinescore_ml.tasks.scorers import rapid_doubts as doubts
from kinescore_ml.tasks.scorers.pace import SIZE, counted, pace_scores
from kinescore_ml.tasks.signals import sureness

OTHER_SIDE, CUT_SHORT = "other_side", "cut_short"
NOT_COUNTED = {OTHER_SIDE: "On the other side", NO_RESPONSE: "No repetition"}

_PLAINLY_REPEATED = 8
_FALSE_START = 3


class RapidForm(Form, frozen=True, kw_only=True):
    side: Side
    duration_s: Seconds


class Verdict(NamedTuple):
    """What kind of repetition a stroke is."""

    observed: str
    margin: float
    evidence: str


class Rapid(Task):
    form: RapidForm
    domain = "rapid"
    min_frames_a_second = 15
    qualities = {CUT_SHORT: "The recording ends too soon after it"}
    repetitions: ClassVar[tuple[str, ...]]
    """The responses that count."""
    limb: ClassVar[str]
    size_in: ClassVar[str]
    """Completes "a stroke of 12% of …"."""
    if_astray: ClassVar[str]
    """The doubt about a repetition whose trace is astray."""

    @abstractmethod
    def _traces(self, pose: PoseSequence) -> Sequence[Trace] | str:
        """Of the left and the right limb; or why there can be none."""

    def _verdicts(self, trace: Trace, strokes: Sequence[Stroke]) -> list[Verdict]:
        return [Verdict(self.repetitions[0], at.margin, "") for at in strokes]

    @property
    def _measures(self) -> tuple[Measure, ...]:
        return (
            Measure("count", f"Repetitions in {self.form.duration_s:g} s"),
            Measure("rate_hz", "Rate", "Hz"),
            Measure("regularity_pct", "Regularity", "%", 100),
            Measure("slowing_pct", "Slowing from the first half to the second", "%"),
            Measure("shrinking_pct", "Shrinking from the first half to the second", "%"),
        )

    def expected(self, cue: str | None) -> str | None:
        return self.repetitions[0] if len(self.repetitions) == 1 else None

    def _counted(self, observations: Sequence[Observation]) -> list[list[Observation]]:
        return counted(observations, self.repetitions, self.form.duration_s)

    def _scores(self, observations: Sequence[Observation]) -> Scores:
        return pace_scores(self._counted(observations)) if observations else {}

    def _band(self, reached: int, observations: Sequence[Observation]) -> int | None:
        """A site's bands are for the whole time."""
        cut_short = any(CUT_SHORT in at.qualities for at in observations)
        return None if cut_short or len(self._counted(observations)) > 1 else reached

    def resemblance(self, figure: Figure) -> float:
        traces = self._traces(figure.pose)
        most = 0 if isinstance(traces, str) else max(map(len, repetitions_of(traces)))
        return min(most / _PLAINLY_REPEATED, 1)

    def performance(self, prediction: Prediction) -> float:
        done = [at for at in prediction.segments if at.observation.observed not in (None, NO_RESPONSE)]
        return min(len(done) / _PLAINLY_REPEATED, 1)

    def _predict(self, pose: PoseSequence, cues: Sequence[Cue]) -> Prediction:
        whole = Observation(0.0, pose.duration_s, None, None)
        traces = self._traces(pose)
        if isinstance(traces, str):
            return Prediction.of([Segment.unseen(whole, traces)], [traces])
        side = SIDES.index(self.form.side)
        trace, other = traces[side], traces[1 - side]
        strokes, wrong = repetitions_of([trace, other])
        before = _before(strokes[0], trace, other) if strokes else wrong
        until_s = strokes[0].contact_s + self.form.duration_s if strokes else pose.duration_s
        in_time = [at for at in strokes if at.contact_s < until_s]

        segments = doubts.with_doubts(self._segments(trace, strokes, side), trace, strokes)
        if (ends_early := doubts.ends_early(pose, in_time, self.form.duration_s)) and segments:
            segments[-1] = _changed(segments[-1], qualities=frozenset([CUT_SHORT]))
        false_start = doubts.if_few(self._segments(other, before, 1 - side))
        segments += [_changed(at, observed=OTHER_SIDE) for at in false_start]
        unseen = doubts.unseen(pose, trace, in_time, until_s, f"{self.form.side} {self.limb}")
        segments = sorted(segments + unseen, key=lambda segment: segment.observation.start_s)
        problems = [
            *(at.evidence for at in unseen[:1]),
            doubts.too_coarse(pose, in_time),
            doubts.false_start(strokes, until_s),
            ends_early,
        ]
        reason = " ".join(filter(None, problems))
        if not segments:
            return self._nothing_repeated(whole, trace).doubted(reason)
        prediction = Prediction.of(segments, [reason])
        if len(wrong) <= len(strokes) or (strokes and strokes[0].top_s <= wrong[0].contact_s):
            return prediction
        return prediction.doubted(
            f"It is the {SIDES[1 - side]} {self.limb} that moves. "
            f"Is it the wrong {self.limb}, or a mirrored picture?"
        )

    def _segments(self, trace: Trace, strokes: Sequence[Stroke], side: int) -> list[Segment]:
        segments = []
        for stroke, verdict in zip(strokes, self._verdicts(trace, strokes), strict=True):
            measures = {SIZE: round(100 * stroke.size, 1)}
            observation = Observation(
                stroke.contact_s, stroke.end_s, None, verdict.observed, measures=measures
            )
            size = f"{SIDES[side].title()} {self.limb}: a stroke of {stroke.size:.0%} of {self.size_in}."
            margin, doubt = min(stroke.margin, verdict.margin), ""
            if trace.astray[stroke.frame]:
                margin, doubt = min(margin, 0.3), self.if_astray
            evidence = " ".join(filter(None, [verdict.evidence, size, doubt]))
            segments.append(Segment.judged(observation, sureness(margin), evidence))
        return segments

    def _nothing_repeated(self, whole: Observation, trace: Trace) -> Prediction:
        limb, none = f"{self.form.side} {self.limb}", replace(whole, observed=NO_RESPONSE)
        if sum(at.size >= trace.least for at in strokes_of(trace)) < trace.shortest_run:
            return Prediction.of([Segment.judged(none, 0.95, f"The {limb} doesn't repeat the movement.")], [])
        doubt = (
            f"The {limb} moves, but no run of repetitions shows. "
            "If the child does the task, film from where nothing hides it."
        )
        return Prediction.of([Segment.judged(none, 0.7, doubt)], [doubt])


def _before(first: Stroke, trace: Trace, other: Trace) -> list[Stroke]:
    """A false start, which is brief. Once the named limb has begun, the other may do as it likes."""
    lift = np.where(other.time_s < first.top_s, other.lift, np.nan)
    return repetitions_of([trace, replace(other, lift=lift, shortest_run=_FALSE_START)])[1]


def _changed(segment: Segment, **changes: Any) -> Segment:
    return replace(segment, observation=replace(segment.observation, **changes))
