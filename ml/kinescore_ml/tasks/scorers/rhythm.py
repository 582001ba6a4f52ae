"""What tasks that are done to a beat share: the tempo, being on the beat, and go/no-go scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta

from kinescore_ml.tasks.base import BodyTask, Measure, Scores
from kinescore_ml.tasks.form import Form
from kinescore_ml.tasks.observations import Observation

ON_BEAT = "on_beat"
ASYNCHRONY = "asynchrony_s"
"""The key of `Timing.offset_s` in an observation's measures."""

_SHORTEST_BEAT_S = 0.2
_CLEAR_OF_THE_EDGE_S = 0.07


class RhythmForm(Form, frozen=True, kw_only=True):
    beats_a_minute: Annotated[float, Meta(ge=10, le=300)]
    on_beat_within: Annotated[float, Meta(gt=0, le=0.5)] = 0.25
    """A share of the beat, on either side of it."""


@dataclass(frozen=True)
class Timing:
    """Of an event, against a beat."""

    offset_s: float
    """Negative before the beat."""
    within_s: float

    @property
    def on_beat(self) -> bool:
        return abs(self.offset_s) <= self.within_s

    @property
    def margin(self) -> float:
        """How far from the rule's edge, on either side, for `sureness`. Cameras err in seconds, not beats."""
        return abs(abs(self.offset_s) - self.within_s) / _CLEAR_OF_THE_EDGE_S

    @property
    def words(self) -> str:
        if round(self.offset_s, 2) == 0:
            return "exactly on the beat"
        return f"{abs(self.offset_s):.2f} s {'after' if self.offset_s > 0 else 'before'} the beat"


class RhythmTask(BodyTask):
    """Every cue is an item, however many the form has: another number only loses the bands."""

    form: RhythmForm
    max_points = 1

    def beat_s(self, items: Sequence[Observation]) -> float:
        """The cues' own spacing says what was played. The form's tempo serves where they don't."""
        spacings_s = np.diff([item.start_s for item in items]) / self.beats_a_cue
        spacings_s = spacings_s[spacings_s >= _SHORTEST_BEAT_S]
        # The lower median, so that a pause among few cues doesn't slow the tempo.
        typical = np.sort(spacings_s)[(len(spacings_s) - 1) // 2 :]
        return float(typical[0]) if typical.size else 60 / self.form.beats_a_minute

    def timing(self, event_s: float, beat_at_s: float, beat_s: float) -> Timing:
        return Timing(float(event_s - beat_at_s), self.form.on_beat_within * beat_s)

    def _all_seen(self, observations: Sequence[Observation]) -> Scores:
        """`total` needs every item; what was seen is given beside it."""
        points = [earned for earned in map(self.points, observations) if earned is not None]
        if not points:
            return {}
        offsets_s = [at.measures[ASYNCHRONY] for at in observations if ASYNCHRONY in at.measures]
        return {
            "total": sum(points) if len(points) == sum(at.cue is not None for at in observations) else None,
            "items_seen": len(points),
            "points_seen": sum(points),
            "mean_asynchrony_s": round(fmean(offsets_s), 3) if offsets_s else None,
        }


SEEN_MEASURES = (
    Measure("items_seen", "Items seen"),
    Measure("points_seen", "Points on items seen", "points"),
    Measure("mean_asynchrony_s", "Mean time after the beat (negative before it)", "s"),
)
"""With `total`, the keys of `RhythmTask._all_seen`."""


class GoNoGoTask(RhythmTask):
    """Some cues call for a movement on the beat, and one for keeping still. A scorer gives `expected`."""

    no_go: ClassVar[str]
    """The cue for keeping still."""

    @property
    def _measures(self) -> tuple[Measure, ...]:
        stops = self.form.order.count(self.no_go)
        return (
            Measure("total", "Right responses", "points", self.form.items),
            Measure("rhythm", "Right movements on the beat", "points", len(self.form.order) - stops or None),
            Measure("inhibition", "Kept still when told to", "points", stops or None),
            *SEEN_MEASURES,
        )

    def points(self, observation: Observation) -> int | None:
        if observation.cue is None or observation.observed is None:
            return None
        return int(observation.observed == self.expected(observation.cue))

    def _scores(self, observations: Sequence[Observation]) -> Scores:
        moves = [at for at in observations if at.cue not in (None, self.no_go)]
        stops = [at for at in observations if at.cue == self.no_go]
        scores = self._all_seen(observations)
        if moves and all(at.observed for at in moves):
            scores["rhythm"] = sum(self.points(at) == 1 and ON_BEAT in at.qualities for at in moves)
        if stops and all(at.observed for at in stops):
            scores["inhibition"] = sum(self.points(at) == 1 for at in stops)
        return scores

    def scores(self, observations: Sequence[Observation]) -> Scores:
        scores = super().scores(observations)
        stops = sum(at.cue == self.no_go for at in observations)
        if self.form.order and stops != self.form.order.count(self.no_go):
            for measure in {"inhibition", "rhythm"}.intersection(self.form.bands):
                scores[self._band_name(measure)] = None
        return scores


def meeting(events_s: Sequence[float], beats_s: Sequence[float], beat_s: float) -> list[int | None]:
    """For each beat, the index of its event: the closest of those that are nearer to it than to another.

    An event more than half a beat from every beat, as before the first or after the last, meets none.
    """
    met: list[int | None] = [None] * len(beats_s)
    if not beats_s:
        return met
    beats = np.asarray(beats_s)
    nearest = np.searchsorted((beats[1:] + beats[:-1]) / 2, events_s)
    off_s = np.abs(np.asarray(events_s) - beats[nearest])
    for event in np.argsort(-off_s).tolist():
        if off_s[event] <= beat_s / 2:
            met[nearest[event]] = event
    return met
