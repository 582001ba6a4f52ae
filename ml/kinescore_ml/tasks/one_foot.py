"""Standing on one foot: the longest unbroken hold, from lift-off to the next floor contact or hop."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from kinescore_ml.pose import PoseSequence
from kinescore_ml.tasks.base import NO_RESPONSE, Cue, Measure, Observation, Prediction, Segment, Task
from kinescore_ml.tasks.figure import NOBODY, Figure, too_few_frames
from kinescore_ml.tasks.signals import sureness
from kinescore_ml.tasks.stances import SIDES, Stance, stances_on
from kinescore_ml.wording import clock

HOLD, OTHER_FOOT = "hold", "other_foot"
BRACED, CUT_SHORT = "braced", "cut_short"

_MAX_SEGMENTS = 5
_AN_ATTEMPT_S = 2.0


class OneFoot(Task):
    version = 1
    responses = {HOLD: "On the named foot", OTHER_FOOT: "On the other foot", NO_RESPONSE: "On both feet"}
    qualities = {BRACED: "Foot braced on the leg", CUT_SHORT: "Start or end not seen"}
    timed = True

    def __init__(self, name: str, form: Mapping[str, Any]) -> None:
        super().__init__(name, form)
        self._side: str = form["side"]
        self._other_side = SIDES[1 - SIDES.index(self._side)]
        self._full_s: float = form["hold_s"]
        self._bands_s: list[float] = form["bands_s"]

    @property
    def measures(self) -> tuple[Measure, ...]:
        return (
            Measure("hold_s", "Longest hold", "s", self._full_s),
            Measure("band", "Band (0 early, 1 middle, 2 full)", maximum=len(self._bands_s)),
            Measure("sway_pct", "Sway of the hips", "% of height"),
        )

    def expected(self, cue: str | None) -> str:
        return HOLD

    def scores(self, observations: Sequence[Observation]) -> dict[str, float | None]:
        holds = [observation for observation in observations if observation.observed == HOLD]
        if not holds and (not observations or any(at.observed is None for at in observations)):
            return dict.fromkeys(measure.name for measure in self.measures)
        longest = max(holds, key=_seconds, default=None)
        hold_s = min(round(_seconds(longest), 2), self._full_s) if longest else 0.0
        band = bisect_right(self._bands_s, hold_s)
        # What wasn't seen can only have been longer, so the top band stands.
        in_doubt = any(
            at.observed is None or CUT_SHORT in at.qualities
            for at in observations
            if at.observed != OTHER_FOOT
        )
        return {
            "hold_s": hold_s,
            "band": None if in_doubt and band < len(self._bands_s) else band,
            "sway_pct": longest.measures.get("sway_pct") if longest else None,
        }

    def performance(self, prediction: Prediction) -> float:
        stances = [
            at.observation for at in prediction.segments if at.observation.observed in (HOLD, OTHER_FOOT)
        ]
        return min(max(map(_seconds, stances), default=0), 1)

    def _predict(self, pose: PoseSequence, cues: Sequence[Cue]) -> Prediction:
        whole = Observation(0.0, pose.duration_s, None, None)
        if not pose.seen.any():
            return Prediction.of([Segment.unseen(whole, "Nobody is in view.")], [NOBODY])
        figure = Figure(pose)
        segments = self._longest(figure, self._side, HOLD)[:_MAX_SEGMENTS]
        # A step into or out of the recording is no attempt that was cut short.
        segments[1:] = [
            at
            for at in segments[1:]
            if CUT_SHORT not in at.observation.qualities or _seconds(at.observation) > 1
        ]
        best_s = _seconds(segments[0].observation) if segments else 0
        absence = figure.first_absence(slice(0, len(pose.time_s)), {"ankle": "feet", "hip": "hips"}, 0.25)
        # Walking in before the task, or off after it, hides nothing that could have been the longest hold.
        hidden = figure.first_absence(
            slice(0, len(pose.time_s)), {"ankle": "feet", "hip": "hips"}, max(best_s, 0.25)
        )
        problem = None
        if best_s < self._full_s:
            cut = [at.observation for at in segments if CUT_SHORT in at.observation.qualities]
            problem = (absence or _at_an_end(cut[0])) if cut else hidden

        if not segments:
            if (figure.in_picture("ankle") & figure.in_picture("hip")).mean() < 0.5:
                return Prediction.of([Segment.unseen(whole, "The feet can't be seen.")], [absence or NOBODY])
            none = replace(whole, observed=NO_RESPONSE, qualities=frozenset([CUT_SHORT] if problem else []))
            segments = [Segment.judged(none, 0.9, f"The {self._other_side} foot was not seen to lift.")]
        for other in self._longest(figure, self._other_side, OTHER_FOOT)[:1]:
            if _seconds(other.observation) > max(best_s, _AN_ATTEMPT_S):
                evidence = f"{other.evidence} Is it the wrong foot, or a mirrored picture?"
                segments.append(replace(other, needs_review=True, evidence=evidence))
        segments.sort(key=lambda segment: segment.observation.start_s)
        return Prediction.of(segments, []).doubted(problem).doubted(too_few_frames(pose))

    def _longest(self, figure: Figure, side: str, observed: str) -> list[Segment]:
        stances = sorted(stances_on(figure, side), key=lambda stance: -figure.seconds(stance.frames))
        return [_segment(figure, stance, side, observed) for stance in stances]


def _segment(figure: Figure, stance: Stance, side: str, observed: str) -> Segment:
    start_s = float(figure.time_s[stance.frames.start])
    observation = Observation(
        start_s=start_s,
        end_s=start_s + figure.seconds(stance.frames),
        cue=None,
        observed=observed,
        qualities=frozenset([BRACED] * stance.braced + [CUT_SHORT] * stance.cut_short),
        measures={"sway_pct": round(100 * stance.sway, 2)},
    )
    evidence = (
        f"On the {side} foot for {_seconds(observation):.1f} s, "
        f"with the other raised by {stance.lift:.0%} of the child's height."
    )
    confidence = sureness((stance.lift - 0.025) / 0.04)
    if stance.ended_by_hop:
        return Segment.judged(observation, min(confidence, 0.7), f"{evidence} A hop ends it.")
    if stance.may_be_behind:
        doubt = "It may be standing behind the other instead."
        return Segment.judged(observation, min(confidence, 0.7), f"{evidence} {doubt}")
    return Segment.judged(observation, confidence, evidence)


def _at_an_end(hold: Observation) -> str:
    if hold.start_s == 0:
        return "The foot is already up when the recording begins. Start filming before it lifts."
    return f"The recording ends at {clock(hold.end_s)} with the foot still up. Film until it comes down."


def _seconds(observation: Observation) -> float:
    return observation.end_s - observation.start_s


SCORER = OneFoot
