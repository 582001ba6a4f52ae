"""At which offset two recordings of one event are most alike, in time near-linear in their length."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from kinescore_ml.types import Floats, Mask

RATE_HZ = 100


class Trace(NamedTuple):
    """What happens in one recording, at `RATE_HZ` from its first frame."""

    values: Floats
    """[N, C] Zero while nothing happens, and where nothing is known; about 1 for a clear event."""
    known: Mask
    """[N, C], or [N, 1] for all channels alike."""


class Match(NamedTuple):
    offset_s: float
    score: float
    lead: float
    """Over the best score at any other peak."""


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

    def best(self, luck: float) -> Match:
        """A score is a correlation less what chance may add, which is `luck` for one eventful second."""
        scores = self.correlation - luck / np.sqrt(self.eventful_s)
        before, here, after = self.correlation[:-2], self.correlation[1:-1], self.correlation[2:]
        peaks = np.flatnonzero((here > before) & (here >= after))
        if not len(peaks):
            return Match(0.0, 0.0, 0.0)
        top, *others = peaks[np.argsort(-scores[peaks + 1])[:2]]
        between = (after[top] - before[top]) / (2 * here[top] - before[top] - after[top]) / 2
        score, rival = float(scores[top + 1]), max(float(scores[others[0] + 1]) if others else 0.0, 0.0)
        return Match(float(self.offset_s[top + 1] + between / RATE_HZ), score, score - rival)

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
    return np.asarray((trace.values**2).max(axis=1, keepdims=True).clip(max=1))
