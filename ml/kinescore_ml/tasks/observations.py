"""What passes between machine, rater and score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self

Status = Literal["scored", "partial", "unscorable"]

NO_RESPONSE = "none"
"""The child was in view, and made no response. That is not the same as `None`, which is "not seen"."""
UNRATED = "unrated"
"""Of a segment that stands for the whole performance, until a person gives it a band."""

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

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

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
        if not reason:
            return self
        segments = tuple(replace(segment, needs_review=True) for segment in self.segments)
        status: Status = "unscorable" if self.status == "unscorable" else "partial"
        return type(self)(status, f"{self.reason} {reason}" if self.reason else reason, segments)
