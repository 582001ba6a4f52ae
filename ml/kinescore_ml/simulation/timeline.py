"""Values that change over time, whatever the frame rate."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from kinescore_ml.types import Floats

Curve = Callable[[Floats], Floats]
"""From times [T] to values [T] or [T, N]."""


def ease(time_s: Floats, start_s: float, duration_s: float) -> Floats:
    """From 0 to 1 with minimum jerk, as people reach. A move of no duration is done at its start."""
    if duration_s <= 0:
        return np.asarray(time_s >= start_s, float)
    done = np.clip((time_s - start_s) / duration_s, 0, 1)
    return np.asarray(done**3 * (10 - 15 * done + 6 * done**2))


def wander(rng: np.random.Generator, rate_hz: float, size: ArrayLike) -> Curve:
    """Smooth noise around a frequency. `size` is its standard deviation, and gives its shape."""
    deviation, waves = np.asarray(size, float), 6
    rates_hz = rate_hz * rng.lognormal(0, 0.5, (*deviation.shape, waves))
    phases = rng.random(rates_hz.shape)

    def curve(time_s: Floats) -> Floats:
        cycles = np.multiply.outer(time_s, rates_hz) + phases
        return np.asarray(np.sin(2 * np.pi * cycles).sum(axis=-1) * deviation * np.sqrt(2 / waves))

    return curve


class Channel:
    """A number or a vector: keyframes, and curves that are added to them."""

    def __init__(self, initial: ArrayLike = 0.0) -> None:
        self._initial = np.asarray(initial, float)
        self._moves: list[tuple[float, float, Floats, float]] = []
        self._curves: list[Curve] = []

    def set(self, value: ArrayLike) -> None:
        """The value before the first move."""
        self._initial = np.broadcast_to(np.asarray(value, float), self._initial.shape)

    def to(self, value: ArrayLike, start_s: float, duration_s: float, share: float = 1.0) -> float:
        """Go a share of the way to a value, and return when that ends. A later move takes over smoothly."""
        self._moves.append((start_s, duration_s, np.asarray(value, float), share))
        return start_s + duration_s

    def bump(self, change: ArrayLike, start_s: float, duration_s: float) -> float:
        """Add a change that peaks half-way and is gone at the end, and return when that is."""
        peak = np.broadcast_to(np.asarray(change, float), self._initial.shape)

        def curve(time_s: Floats) -> Floats:
            done = np.clip((time_s - start_s) / duration_s, 0, 1)
            return np.asarray(np.multiply.outer((4 * done * (1 - done)) ** 2, peak))

        self.add(curve)
        return start_s + duration_s

    def add(self, curve: Curve) -> None:
        self._curves.append(curve)

    def follow(self, time_s: ArrayLike, values: ArrayLike) -> None:
        """Add samples, joined by straight lines. The first holds before them, and the last after."""
        known_s = np.asarray(time_s, float)
        columns, shape = np.reshape(values, (len(known_s), -1)).astype(float).T, self._initial.shape
        self.add(
            lambda at_s: np.array([np.interp(at_s, known_s, of) for of in columns]).T.reshape(-1, *shape)
        )

    def __call__(self, time_s: Floats) -> Floats:
        values: Floats = np.zeros((len(time_s), *self._initial.shape)) + self._initial
        for start_s, duration_s, goal, share in sorted(self._moves, key=lambda move: move[0]):
            values += ((goal - values).T * share * ease(time_s, start_s, duration_s)).T
        for curve in self._curves:
            values += curve(time_s)
        return values

    def at(self, time_s: float) -> Floats:
        return np.asarray(self(np.array([time_s]))[0])
