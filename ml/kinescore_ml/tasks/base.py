"""What every task declares, and what passes between machine, rater and score."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, NamedTuple, Self

from kinescore_ml.errors import BadInputError
from kinescore_ml.pose import PoseSequence

Status = Literal["scored", "partial", "unscorable"]

NO_RESPONSE = "none"
"""The child was in view, and made no response. That is not the same as `None`, which is "not seen"."""

_REVIEW_BELOW = 0.8


class Cue(NamedTuple):
    time_s: float
    """The moment the deciding word or picture began."""
    cue: str


@dataclass(frozen=True)
class Observation:
    """What the child did in one segment. The machine or a rater supplies it; points follow from it alone."""

    start_s: float
    end_s: float
    cue: str | None
    observed: str | None
    """The final response, or None where it couldn't be seen."""
    qualities: frozenset[str] = frozenset()
    measures: Mapping[str, float] = field(default_factory=dict)
    """What the machine measured of this response, such as `latency_s`."""

    def corrected(
        self, *, start_s: float, end_s: float, observed: str | None, qualities: frozenset[str]
    ) -> Self:
        """A rater's version. The machine's measures stay only if they still describe the same response."""
        same = (start_s, end_s, observed) == (self.start_s, self.end_s, self.observed)
        measures = self.measures if same else {}
        return replace(
            self, start_s=start_s, end_s=end_s, observed=observed, qualities=qualities, measures=measures
        )


@dataclass(frozen=True)
class Segment:
    """An observation by the machine, with its grounds."""

    observation: Observation
    confidence: float | None
    needs_review: bool
    evidence: str

    @classmethod
    def judged(cls, observation: Observation, confidence: float, evidence: str) -> Self:
        return cls(observation, round(min(confidence, 0.99), 2), confidence < _REVIEW_BELOW, evidence)

    @classmethod
    def unseen(cls, observation: Observation, evidence: str) -> Self:
        return cls(observation, None, True, evidence)

    def flagged(self, why: str) -> Self:
        return replace(self, needs_review=True, evidence=f"{self.evidence} {why}")


@dataclass(frozen=True)
class Prediction:
    """What the machine made of one recording."""

    status: Status
    reason: str | None
    """Unless the status is `scored`: what was missing, in words that a person can act on."""
    segments: tuple[Segment, ...]

    @classmethod
    def of(cls, segments: Sequence[Segment], problems: Sequence[str | None]) -> Self:
        """The first problem, if there is one, is the reason."""
        reason = next(filter(None, problems), None)
        anything_seen = any(segment.observation.observed for segment in segments)
        status: Status = "unscorable" if not anything_seen else "partial" if reason else "scored"
        return cls(status, reason, tuple(segments))

    def doubted(self, reason: str | None) -> Self:
        """With a doubt about the whole recording, which changes no observation."""
        if not reason or self.status == "unscorable":
            return self
        segments = tuple(replace(segment, needs_review=True) for segment in self.segments)
        return type(self)("partial", f"{self.reason} {reason}" if self.reason else reason, segments)


@dataclass(frozen=True)
class Measure:
    """One of a task's scores."""

    name: str
    label: str
    unit: str = ""
    maximum: float | None = None


class Task(ABC):
    """A task as one form sets it up. Pages, API and exports know a task only through this declaration."""

    version: ClassVar[int]
    """Of `predict`; it goes up whenever the same pose could give another prediction."""
    responses: ClassVar[Mapping[str, str]]
    """The values of `observed`, with their labels."""
    qualities: ClassVar[Mapping[str, str]] = {}
    timed: ClassVar[bool] = False
    """Whether the score hangs on when a segment starts and ends."""
    needs_hands: ClassVar[bool] = False
    """Whether `predict` needs the fingers, which take a second pass over the video."""
    max_points: ClassVar[int | None] = None
    """For one segment; None where segments earn no points."""

    def __init__(self, name: str, form: Mapping[str, Any]) -> None:
        self.name = name
        self.title: str = form["title"]
        self.instructions: str = form["instructions"]
        self.form = f"{form['name']}@{form['version']}"
        self.scorer = f"{form['scorer']}@{self.version}"

    @property
    def cues(self) -> tuple[str, ...]:
        """The words that can be cues; none if the task has no cues."""
        return ()

    @property
    @abstractmethod
    def measures(self) -> tuple[Measure, ...]:
        """The keys of `scores`, the main one first."""

    def predict(self, pose: PoseSequence, cues: Sequence[Cue] = ()) -> Prediction:
        for cue in cues:
            if cue.cue not in self.cues:
                raise BadInputError(f"“{cue.cue}” is an unknown cue in {self.name}.")
        return self._predict(pose, sorted(cues)).doubted(pose.doubt)

    @abstractmethod
    def _predict(self, pose: PoseSequence, cues: Sequence[Cue]) -> Prediction: ...

    def performance(self, prediction: Prediction) -> float:
        """From 0 to 1: how far this person was doing the task at all, rightly or wrongly."""
        responses = sum(at.observation.observed not in (None, NO_RESPONSE) for at in prediction.segments)
        return min(2 * responses / max(len(prediction.segments), 1), 1)

    def expected(self, cue: str | None) -> str | None:
        """The right response to a cue."""
        return None

    def points(self, observation: Observation) -> int | None:
        return None

    @abstractmethod
    def scores(self, observations: Sequence[Observation]) -> dict[str, float | None]:
        """A value for each measure; None where it hangs on something that wasn't seen."""

    def check(self, observation: Observation) -> None:
        """Refuse an observation that makes no sense for this task."""
        if observation.observed is not None and observation.observed not in self.responses:
            known = ", ".join(self.responses)
            raise BadInputError(f"“{observation.observed}” is not a response in this task. Use: {known}.")
        if unknown := observation.qualities.difference(self.qualities):
            raise BadInputError(f"“{min(unknown)}” is not a quality of a response in this task.")
        if not 0 <= observation.start_s <= observation.end_s:
            raise BadInputError("A segment must start at 0 s or later, and can't end before it starts.")
