"""What tasks share in which a posture is held for as long as possible."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from kinescore_ml.tasks.base import BANDS, BodyTask, Measure, Scores
from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.form import Form, Seconds
from kinescore_ml.tasks.observations import NO_RESPONSE, Observation, Prediction, Segment
from kinescore_ml.tasks.signals import bridged, runs
from kinescore_ml.types import Mask
from kinescore_ml.wording import clock

HOLD, CUT_SHORT = "hold", "cut_short"
AN_ATTEMPT_S = 2.0
SWAY = Measure("sway_pct", "Sway of the hips", "% of height")

_MAX_SEGMENTS = 12
_A_GLIMPSE_S = 0.6


class HoldForm(Form, frozen=True, kw_only=True):
    hold_s: Seconds
    """How long the child is asked to hold. A longer hold counts as this."""


@dataclass(frozen=True)
class Hold:
    frames: slice
    cut_short: bool
    """Its start or its end is out of sight."""
    segment: Segment


class HoldTask(BodyTask):
    form: HoldForm
    domain = "gait_balance"
    timed = True
    _of_the_longest: ClassVar[tuple[Measure, ...]]
    _needed: ClassVar[dict[str, str]]
    """The joints that must be in the picture, with their names; the deciding one first."""
    _raised: ClassVar[str]
    """Completes "The recording ends with … still up"."""

    @property
    def _measures(self) -> tuple[Measure, ...]:
        return (Measure("hold_s", "Longest hold", "s", self.form.hold_s), *self._of_the_longest)

    def expected(self, cue: str | None) -> str:
        return HOLD

    def _scores(self, observations: Sequence[Observation]) -> Scores:
        holds = [observation for observation in observations if observation.observed == HOLD]
        if not holds:
            return {"hold_s": 0.0} if observations and all(at.observed for at in observations) else {}
        longest = max(holds, key=lambda at: at.duration_s)
        measured = {at.name: longest.measures.get(at.name) for at in self._of_the_longest}
        return {"hold_s": min(round(longest.duration_s, 2), self.form.hold_s), **measured}

    def _band(self, reached: int, observations: Sequence[Observation]) -> int | None:
        """What wasn't seen can only have been longer, so the top band stands."""
        in_doubt = any(
            at.observed is None or (CUT_SHORT in at.qualities and at.observed in (HOLD, NO_RESPONSE))
            for at in observations
        )
        return None if in_doubt and reached < len(BANDS) - 1 else reached

    def performance(self, prediction: Prediction) -> float:
        tries = [at.observation for at in prediction.segments]
        return min(
            max((at.duration_s for at in tries if at.observed not in (None, NO_RESPONSE)), default=0), 1
        )

    @abstractmethod
    def _holds(self, figure: Figure) -> list[Hold]: ...

    @abstractmethod
    def _visible(self, figure: Figure) -> Mask:
        """[T] Where a hold would have been seen."""

    def _near_misses(self, figure: Figure, best_s: float) -> list[Segment]:
        """Stretches that earn nothing, but that a rater might judge otherwise."""
        return []

    def _watch(self, figure: Figure, items: Sequence[Observation]) -> Prediction:
        whole = Observation(0.0, figure.pose.duration_s, None, None)
        holds, visible = longest_first(self._holds(figure)), self._visible(figure)
        best_s = holds[0].segment.observation.duration_s if holds else 0
        # A limb that is mostly out of sight is guessed at, and the guesses jump about.
        guessed = best_s < AN_ATTEMPT_S / 2 and visible[figure.seen].sum() < figure.seen.sum() / 2
        if guessed or (not holds and visible.mean() < 0.5):
            reason = figure.first_absence(slice(0, len(visible)), self._needed, 0)
            unseen = f"The {next(iter(self._needed.values()))} can't be seen."
            return Prediction.of([Segment.unseen(whole, unseen)], [reason or unseen])

        segments = [hold.segment for hold in holds[:_MAX_SEGMENTS]]
        unknown, problem = None, None
        if best_s < self.form.hold_s:
            unknown, problem = self._room_for_a_longer_hold(figure, visible, holds, best_s)
        near_misses = self._near_misses(figure, best_s)
        if not segments and (problem or not near_misses):
            none = replace(whole, observed=NO_RESPONSE, qualities=frozenset([CUT_SHORT] if problem else []))
            # Children nearly always try, so this more often means a hold that wasn't seen.
            segments = [Segment.judged(none, 0.7, f"No hold was seen with {self._raised} up.")]
        elif unknown and not any(CUT_SHORT in at.observation.qualities for at in segments):
            segments.append(Segment.unseen(unknown, "A longer hold may have been missed here."))
        segments += near_misses
        segments.sort(key=lambda segment: segment.observation.start_s)
        return Prediction.of(segments, []).doubted(problem)

    def _room_for_a_longer_hold(
        self, figure: Figure, visible: Mask, holds: Sequence[Hold], best_s: float
    ) -> tuple[Observation | None, str | None]:
        """A stretch in which the child wasn't seen to be at rest, and what kept it from being seen."""
        unknown = ~visible
        for hold in holds:
            unknown[hold.frames] |= hold.cut_short
        for run in runs(bridged(figure.time_s, unknown, _A_GLIMPSE_S)):
            absence = figure.first_absence(run, self._needed, 0)
            if absence and figure.seconds(run) > max(best_s, 0.25):
                return observation_of(figure, run, None), absence

        ends = f"The recording ends at {clock(figure.pose.duration_s)}"
        for hold in holds:
            if hold.frames.start == 0:
                return None, f"The recording begins with {self._raised} already up. Start filming earlier."
            if hold.frames.stop == len(visible):
                return None, f"{ends} with {self._raised} still up. Film until the hold is over."
        too_short = not holds and figure.pose.duration_s < AN_ATTEMPT_S
        return None, f"{ends}, before there was time to try." if too_short else None


def longest_first(holds: Sequence[Hold]) -> list[Hold]:
    ranked = sorted(holds, key=lambda hold: -hold.segment.observation.duration_s)
    # A step into or out of the picture is no attempt that was cut short.
    return ranked[:1] + [at for at in ranked[1:] if not at.cut_short or at.segment.observation.duration_s > 1]


def is_cut_short(frames: slice, visible: Mask) -> bool:
    edges = (frames.start - 1, frames.stop)
    return not all(0 <= frame < len(visible) and visible[frame] for frame in edges)


def observation_of(
    figure: Figure,
    frames: slice,
    observed: str | None,
    qualities: Sequence[str] = (),
    measures: Mapping[str, float] | None = None,
) -> Observation:
    start_s, end_s = float(figure.time_s[frames.start]), float(figure.ends_s[frames.stop - 1])
    return Observation(start_s, end_s, None, observed, frozenset(qualities), measures or {})


def sway_in(figure: Figure, frames: slice) -> dict[str, float]:
    """The standard deviation of the hips' place across the picture."""
    return {SWAY.name: round(100 * float(figure.points("hip")[frames, :, 0].mean(axis=1).std()), 2)}


def resemblance_of(holds: Sequence[Hold]) -> float:
    """A step, or an arm on its way somewhere, is up for a moment too."""
    return min(max((at.segment.observation.duration_s for at in holds), default=0) / AN_ATTEMPT_S, 1) ** 2
