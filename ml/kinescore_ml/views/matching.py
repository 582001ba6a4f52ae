"""At which offset two recordings of one event are most alike, in time near-linear in their length."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from kinescore_ml.types import Floats, Mask

RATE_HZ = 100

_SLIGHT_EDGE = 0.1


class Trace(NamedTuple):
    """What happens in one recording, at `RATE_HZ` from its first frame."""

    values: Floats
    """[N, C] Zero while nothing happens, and where nothing is known; about 1 for a clear event."""
    known: Mask
    """[N, C], or [N, 1] for all channels alike."""

    @property
    def eventful_s(self) -> float:
        return float(_eventful(self).sum()) / RATE_HZ


class Standard(NamedTuple):
    """What a match must meet. Its score is its correlation, less what chance may have added."""

    luck: float
    """What chance may add over one eventful second."""
    least_s: float
    """An overlap with fewer eventful seconds is not considered."""
    min_score: float
    min_lead: float
    """Over every other peak."""


class Match(NamedTuple):
    offset_s: float
    score: float
    eventful_s: float
    clear: bool
    """Whether it meets the standard."""


@dataclass(frozen=True, eq=False)
class Likeness:
    """For every offset at which the traces overlap, from the lowest up."""

    offset_s: Floats
    correlation: Floats
    eventful_s: Floats
    """For how long something happens within the overlap, in the quieter of the two."""

    @classmethod
    def of(cls, front: Trace, side: Trace) -> Self:
        lags = np.arange(1 - len(side.values), len(front.values))
        size = 1 << len(lags).bit_length()

        def slid(first: Floats | Mask, second: Floats | Mask) -> Floats:
            """The sum of their products at each lag. A channel at a time, to keep the memory small."""
            total = np.zeros(size // 2 + 1, complex)
            for one, other in zip(first.T, second.T, strict=True):
                total += np.fft.rfft(one.astype(float), size) * np.fft.rfft(other.astype(float), size).conj()
            return np.fft.irfft(total, size)[lags]

        energies = slid(_power(front, side), side.known) * slid(front.known, _power(side, front))
        correlation = slid(front.values, side.values) / np.sqrt(energies.clip(min=1e-3))
        eventful = np.minimum(
            slid(_eventful(front), _present(side)),
            slid(_present(front), _eventful(side)),
        )
        return cls(lags / RATE_HZ, correlation, eventful.clip(min=1e-6) / RATE_HZ)

    def best(self, standard: Standard) -> Match:
        before, here, after = self.correlation[:-2], self.correlation[1:-1], self.correlation[2:]
        peaks = np.flatnonzero(
            (here > before) & (here >= after) & (self.eventful_s[1:-1] >= standard.least_s)
        )
        if not len(peaks):
            return Match(0.0, 0.0, 0.0, False)
        scores = here[peaks] - standard.luck / np.sqrt(self.eventful_s[peaks + 1])
        winner = scores.argmax()
        top = peaks[winner]
        # A beat fits as well one beat on. That the overlap is then a little shorter is no reason to choose.
        leads = np.maximum(here[top] - here[peaks], scores[winner] - scores - _SLIGHT_EDGE)
        between = (after[top] - before[top]) / (2 * here[top] - before[top] - after[top]) / 2
        return Match(
            float(self.offset_s[top + 1] + between / RATE_HZ),
            float(scores[winner]),
            float(self.eventful_s[top + 1]),
            bool(
                scores[winner] > standard.min_score and (np.delete(leads, winner) > standard.min_lead).all()
            ),
        )

    def at(self, offset_s: float) -> tuple[float, float]:
        """The correlation and the eventful seconds."""
        correlation, eventful_s = (
            float(np.interp(offset_s, self.offset_s, of, 0, 0)) for of in (self.correlation, self.eventful_s)
        )
        return correlation, eventful_s


def _power(trace: Trace, other: Trace) -> Floats:
    """With as many channels as the other's `known` has."""
    squares = trace.values**2
    return squares if other.known.shape[1] > 1 else np.asarray(squares.sum(axis=1, keepdims=True))


def _present(trace: Trace) -> Mask:
    return np.asarray(trace.known.any(axis=1, keepdims=True))


def _eventful(trace: Trace) -> Floats:
    """[N, 1] From 0 to 1. Noise counts for nothing, or a long quiet recording would pass for a busy one."""
    return np.asarray((2 * np.abs(trace.values).max(axis=1, keepdims=True) - 1).clip(0, 1))
