"""What every task declares."""

import math
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from kinescore_ml.errors import BadInputError
from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.projection import seen_from
from kinescore_ml.tasks.figure import Figure, nothing_to_score
from kinescore_ml.tasks.form import Form
from kinescore_ml.tasks.observations import NO_RESPONSE, Cue, Observation, Prediction, Segment
from kinescore_ml.wording import clock

View = Literal["front", "side", "close"]
Domain = Literal["htks", "gait_balance", "synchrony", "ball", "sailor", "cross_body", "finger_nose", "rapid"]
CloserLook = Literal["hands", "ball", "feet", "legs"]
Scores = dict[str, float | None]

BANDS = ("early", "middle", "full")
NO_CUES = "There are no cues, so the responses can't be given points. Score it again with its cues."
BEAT = "beat"
"""The only cue of a task that is done to a metronome."""


@dataclass(frozen=True)
class Measure:
    """One of a task's scores."""

    name: str
    label: str
    unit: str = ""
    maximum: float | None = None


class Task(ABC):
    """A task as one form sets it up. Pages, API and exports know a task only through this declaration."""

    form: Form
    """A scorer with rules of its own annotates this again, with its subclass."""
    version: ClassVar[int]
    """Of `predict`; it goes up whenever the same pose could give another prediction."""
    domain: ClassVar[Domain]
    activity: ClassVar[str]
    """Completes "This looks like …". Scorers that can't be told apart by their movements share it."""
    akin: ClassVar[tuple[str, ...]] = ()
    """Other activities that a poor try at this one looks like."""
    responses: ClassVar[Mapping[str, str]]
    """The values of `observed`, with their labels."""
    qualities: ClassVar[Mapping[str, str]] = {}
    view: ClassVar[View] = "front"
    """Where the camera stands best."""
    min_frames_a_second: ClassVar[int] = 10
    timed: ClassVar[bool] = False
    """Whether the score hangs on when a segment starts and ends."""
    closer_look: ClassVar[CloserLook | None] = None
    """What `predict` gains from a second pass over the video. A motion file has only what it came with."""
    max_points: ClassVar[int | None] = None
    """For one segment; None where segments earn no points."""
    beats_a_cue: ClassVar[int] = 1

    def __init__(self, name: str, form: Form) -> None:
        self.name, self.form = name, form
        self.title, self.instructions = form.title, form.instructions
        self.scorer = f"{form.scorer}@{self.version}"

    @property
    def cues(self) -> tuple[str, ...]:
        """The words that can be cues; none if the task has no cues."""
        return ()

    @property
    def spoken(self) -> Mapping[str, Sequence[str]]:
        """For each cue that is spoken, its phrases, with a star before the deciding word."""
        return {cue: self.form.phrases.get(cue, (f"*{cue}",)) for cue in self.cues if cue != BEAT}

    @property
    def cue_every_s(self) -> float | None:
        return self.beats_a_cue * self.form.beat_s if self.form.beat_s else self.form.cue_every_s

    def cues_from(self, start_s: float) -> tuple[Cue, ...]:
        """The form's cues, of which the first comes at this time."""
        if not 0 <= start_s < math.inf:
            raise BadInputError("The first cue's time must be a number of seconds, 0 or more.")
        order = self.form.order or (self.cues * (self.form.items or 0) if self.cues == (BEAT,) else ())
        if not (order and self.cue_every_s):
            raise BadInputError(f"The form of {self.name} has no cues at a set pace.")
        return tuple(Cue(round(start_s + n * self.cue_every_s, 3), cue) for n, cue in enumerate(order))

    @property
    def measures(self) -> tuple[Measure, ...]:
        """The keys of `scores`, the main one first."""
        bands = [
            Measure(self._band_name(at.name), f"{at.label}: band (0 early, 1 middle, 2 full)", maximum=2)
            for at in self._measures
            if at.name in self.form.bands
        ]
        return (*self._measures, *bands)

    @property
    @abstractmethod
    def _measures(self) -> tuple[Measure, ...]:
        """The keys of `_scores`, the main one first."""

    def predict(self, pose: PoseSequence, cues: Sequence[Cue] = ()) -> Prediction:
        for cue in cues:
            if cue.cue not in self.cues:
                raise BadInputError(f"“{cue.cue}” is an unknown cue in {self.name}.")
        prediction = self._predict(self.seen_best(pose), sorted(cues))
        return prediction.doubted(self._too_few_frames(pose)).doubted(pose.doubt)

    def seen_best(self, pose: PoseSequence) -> PoseSequence:
        """A pose that was measured in space can be looked at from anywhere."""
        return seen_from(pose, self.view) if pose.depth == "measured" else pose

    @abstractmethod
    def _predict(self, pose: PoseSequence, cues: Sequence[Cue]) -> Prediction: ...

    @abstractmethod
    def resemblance(self, figure: Figure) -> float:
        """From 0 to 1: how much this looks like `activity`, done well or badly. It must be quick."""

    def performance(self, prediction: Prediction) -> float:
        """From 0 to 1: how far this person was doing the task at all, rightly or wrongly."""
        responses = sum(at.observation.observed not in (None, NO_RESPONSE) for at in prediction.segments)
        return min(2 * responses / max(len(prediction.segments), 1), 1)

    def expected(self, cue: str | None) -> str | None:
        """The right response to a cue."""
        return None

    def points(self, observation: Observation) -> int | None:
        return None

    def scores(self, observations: Sequence[Observation]) -> Scores:
        """A value for each measure; None where it hangs on something that wasn't seen."""
        scores = dict.fromkeys(measure.name for measure in self.measures) | self._scores(observations)
        for name, edges in self.form.bands.items():
            if (value := scores[name]) is not None:
                scores[self._band_name(name)] = self._band(bisect_right(edges, value), observations)
        return scores

    @abstractmethod
    def _scores(self, observations: Sequence[Observation]) -> Scores:
        """The raw measures. Those without a value can be left out."""

    def _band(self, reached: int, observations: Sequence[Observation]) -> int | None:
        """Bands mean nothing for another number of items than they were set for."""
        return reached if self.form.items in (None, len(observations)) else None

    def _band_name(self, measure: str) -> str:
        return "band" if measure == next(iter(self.form.bands)) else f"{measure}_band"

    def check(self, observation: Observation) -> None:
        """Refuse an observation that makes no sense for this task."""
        if observation.observed is not None and observation.observed not in self.responses:
            known = ", ".join(self.responses)
            raise BadInputError(f"“{observation.observed}” is not a response in this task. Use: {known}.")
        if unknown := observation.qualities.difference(self.qualities):
            raise BadInputError(f"“{min(unknown)}” is not a quality of a response in this task.")
        if not 0 <= observation.start_s <= observation.end_s:
            raise BadInputError("A segment must start at 0 s or later, and can't end before it starts.")

    def check_form(self) -> None:
        """Refuse a form that speaks of cues or measures which this task doesn't have."""
        measures = [measure.name for measure in self._measures]
        for field, known in (("order", self.cues), ("phrases", self.cues), ("bands", measures)):
            if unknown := [name for name in getattr(self.form, field) if name not in known]:
                raise BadInputError(
                    f"`{field}` has “{unknown[0]}”. It can have: {', '.join(known) or 'nothing'}."
                )

    def _too_few_frames(self, pose: PoseSequence) -> str | None:
        rate = len(pose.time_s) / pose.duration_s
        if rate > 0.95 * self.min_frames_a_second:
            return None
        return (
            f"The recording has {rate:.0f} frames a second, so quick movements may be missed. "
            f"Record at {self.min_frames_a_second} or more."
        )


class BodyTask(Task):
    """A task that is judged on a whole, upright body."""

    def _predict(self, pose: PoseSequence, cues: Sequence[Cue]) -> Prediction:
        items = items_of(cues, pose.duration_s)
        if reason := nothing_to_score(pose):
            whole = [] if self.cues else [Observation(0.0, pose.duration_s, None, None)]
            return Prediction.of([Segment.unseen(item, reason) for item in items or whole], [reason])
        return self._watch(Figure(pose), items)

    @abstractmethod
    def _watch(self, figure: Figure, items: Sequence[Observation]) -> Prediction:
        """`items` has a window for each cue, with nothing observed yet."""


def ends_too_soon(figure: Figure) -> str:
    return f"The recording ends at {clock(figure.pose.duration_s)}, too soon after the last cue."


def items_of(cues: Sequence[Cue], duration_s: float) -> list[Observation]:
    """A response's window runs to the next cue, or to the end of the recording."""
    ends_s = [*(cue.time_s for cue in cues[1:]), duration_s]
    return [
        Observation(at, max(at, min(end, duration_s)), cue, None)
        for (at, cue), end in zip(cues, ends_s, strict=False)
    ]
