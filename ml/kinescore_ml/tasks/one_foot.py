"""Standing on one foot: the longest unbroken hold, from lift-off to the next floor contact or hop."""

from collections.abc import Sequence
from dataclasses import replace

from kinescore_ml.tasks.base import BANDS, BodyTask, Measure, Scores
from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.form import Form, Seconds, Side
from kinescore_ml.tasks.observations import NO_RESPONSE, Observation, Prediction, Segment
from kinescore_ml.tasks.signals import bridged, runs, sureness
from kinescore_ml.tasks.stances import SIDES, Stance, feet_visible, stances_on
from kinescore_ml.wording import clock

HOLD, OTHER_FOOT = "hold", "other_foot"
BRACED, CUT_SHORT = "braced", "cut_short"

_MAX_SEGMENTS = 5
_AN_ATTEMPT_S = 2.0
_A_GLIMPSE_S = 0.6
_NEEDED = {"ankle": "feet", "hip": "hips"}


class OneFootForm(Form, frozen=True, kw_only=True):
    side: Side
    hold_s: Seconds


class OneFoot(BodyTask):
    form: OneFootForm
    version = 1
    domain = "gait_balance"
    activity = "standing on one foot"
    responses = {HOLD: "On the named foot", OTHER_FOOT: "On the other foot", NO_RESPONSE: "On both feet"}
    qualities = {BRACED: "Foot braced on the leg", CUT_SHORT: "Start or end not seen"}
    timed = True

    def __init__(self, name: str, form: OneFootForm) -> None:
        super().__init__(name, form)
        self._side = form.side
        self._other_side = SIDES[1 - SIDES.index(self._side)]
        self._full_s = form.hold_s

    @property
    def _measures(self) -> tuple[Measure, ...]:
        return (
            Measure("hold_s", "Longest hold", "s", self._full_s),
            Measure("sway_pct", "Sway of the hips", "% of height"),
        )

    def expected(self, cue: str | None) -> str:
        return HOLD

    def _scores(self, observations: Sequence[Observation]) -> Scores:
        holds = [observation for observation in observations if observation.observed == HOLD]
        if not holds and (not observations or any(at.observed is None for at in observations)):
            return {}
        longest = max(holds, key=_seconds, default=None)
        return {
            "hold_s": min(round(_seconds(longest), 2), self._full_s) if longest else 0.0,
            "sway_pct": longest.measures.get("sway_pct") if longest else None,
        }

    def _band(self, reached: int, observations: Sequence[Observation]) -> int | None:
        """What wasn't seen can only have been longer, so the top band stands."""
        in_doubt = any(
            at.observed is None or CUT_SHORT in at.qualities
            for at in observations
            if at.observed != OTHER_FOOT
        )
        return None if in_doubt and reached < len(BANDS) - 1 else reached

    def resemblance(self, figure: Figure) -> float:
        held_s = [figure.seconds(at.frames) for side in SIDES for at in stances_on(figure, side)]
        return min(max(held_s, default=0) / _AN_ATTEMPT_S, 1) ** 2

    def performance(self, prediction: Prediction) -> float:
        stances = [
            at.observation for at in prediction.segments if at.observation.observed in (HOLD, OTHER_FOOT)
        ]
        return min(max(map(_seconds, stances), default=0), 1)

    def _watch(self, figure: Figure, items: Sequence[Observation]) -> Prediction:
        whole = Observation(0.0, figure.pose.duration_s, None, None)
        stances = _longest_first(figure, self._side)
        if not stances and feet_visible(figure).mean() < 0.5:
            reason = figure.first_absence(slice(0, len(figure.time_s)), _NEEDED, 0)
            return Prediction.of([Segment.unseen(whole, "The feet can't be seen.")], [reason])

        segments = [_segment(figure, stance, self._side, HOLD) for stance in stances[:_MAX_SEGMENTS]]
        best_s = figure.seconds(stances[0].frames) if stances else 0
        unknown, problem = _room_for_a_longer_hold(figure, stances) if best_s < self._full_s else (None, None)
        if not segments:
            none = replace(whole, observed=NO_RESPONSE, qualities=frozenset([CUT_SHORT] if problem else []))
            segments = [Segment.judged(none, 0.9, f"The {self._other_side} foot was not seen to lift.")]
        elif unknown and not any(CUT_SHORT in at.observation.qualities for at in segments):
            segments.append(Segment.unseen(unknown, "A longer hold may have been missed here."))
        for other in _longest_first(figure, self._other_side)[:1]:
            if figure.seconds(other.frames) > max(best_s, _AN_ATTEMPT_S):
                segment = _segment(figure, other, self._other_side, OTHER_FOOT)
                segments.append(segment.flagged("Is it the wrong foot, or a mirrored picture?"))
        segments.sort(key=lambda segment: segment.observation.start_s)
        return Prediction.of(segments, []).doubted(problem)


def _longest_first(figure: Figure, side: str) -> list[Stance]:
    stances = sorted(stances_on(figure, side), key=lambda stance: -figure.seconds(stance.frames))
    # A step into or out of the picture is no attempt that was cut short.
    return stances[:1] + [at for at in stances[1:] if not at.cut_short or figure.seconds(at.frames) > 1]


def _room_for_a_longer_hold(
    figure: Figure, stances: Sequence[Stance]
) -> tuple[Observation | None, str | None]:
    """A stretch in which the child wasn't seen to stand on both feet, and what kept it from being seen."""
    best_s = figure.seconds(stances[0].frames) if stances else 0
    unknown = ~feet_visible(figure)
    for stance in stances:
        unknown[stance.frames] |= stance.cut_short
    for run in runs(bridged(figure.time_s, unknown, _A_GLIMPSE_S)):
        absence = figure.first_absence(run, _NEEDED, 0)
        if absence and figure.seconds(run) > max(best_s, 0.25):
            start_s = float(figure.time_s[run.start])
            return Observation(start_s, start_s + figure.seconds(run), None, None), absence

    ends = f"The recording ends at {clock(figure.pose.duration_s)}"
    for stance in stances:
        if stance.frames.start == 0:
            return None, "The foot is already up when the recording begins. Start filming before it lifts."
        if stance.frames.stop == len(figure.time_s):
            return None, f"{ends} with the foot still up. Film until it comes down."
    too_short = not stances and figure.pose.duration_s < _AN_ATTEMPT_S
    return None, f"{ends}, before there was time to try." if too_short else None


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


def _seconds(observation: Observation) -> float:
    return observation.end_s - observation.start_s


SCORER = OneFoot
