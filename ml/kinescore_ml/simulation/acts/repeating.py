"""The timing of all rapid movements: children tire, hesitate, give up, and start on the wrong side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from kinescore_ml.simulation.child import Child
from kinescore_ml.simulation.motion import OTHER
from kinescore_ml.simulation.timeline import Curve
from kinescore_ml.tasks import Observation
from kinescore_ml.tasks.scorers.rapid import RapidForm
from kinescore_ml.types import Floats

_RATES_HZ = (1.5, 5.0)


class Cycle(NamedTuple):
    """One repetition, from leaving contact to the next contact."""

    side: str
    start_s: float
    contact_s: float
    size: float
    """As a share of the child's first ones."""


@dataclass(frozen=True)
class Attempt:
    form: RapidForm
    cycles: Sequence[Cycle]
    duration_s: float
    echo: float
    """The share of each movement that the other side makes as well."""
    skew: float
    """Above 1, a limb rises slowly and falls fast."""

    @classmethod
    def drawn(cls, form: RapidForm, child: Child, rng: np.random.Generator, usual_hz: float) -> Self:
        """`usual_hz` is that of a child of seven."""
        rate_hz = float(np.clip(usual_hz * child.speed * rng.lognormal(0, 0.2), *_RATES_HZ))
        slowing, shrinking = rng.uniform(-0.05, 0.3), rng.uniform(-0.1, 0.45)
        in_contact = rng.uniform(0.03, 0.3)
        lasts_s = form.duration_s + rng.uniform(0.2, 1.2)
        if gives_up := rng.random() < 0.25 * child.fidgeting:
            lasts_s *= rng.uniform(0.4, 0.8)
        turns = [(OTHER[form.side] if rng.random() < 0.15 * child.error_rate else form.side, lasts_s)]
        if turns[0][0] == form.side and rng.random() < 0.25 * child.self_correction_rate:
            turns.insert(0, (OTHER[form.side], 4.5 / rate_hz))

        cycles, now_s = [], rng.uniform(0.8, 1.6)
        for side, length_s in turns if rng.random() > 0.08 * child.error_rate else ():
            began_s = now_s
            while (tired := (now_s - began_s) / form.duration_s) < length_s / form.duration_s:
                period_s = rng.lognormal(0, 0.04 + 0.16 * child.sloppiness) / rate_hz / (1 - slowing * tired)
                size = (1 - shrinking * tired) * np.exp(rng.uniform(-1, 1) * (0.1 + 0.3 * child.sloppiness))
                cycles.append(Cycle(side, now_s, now_s + (1 - in_contact) * period_s, float(size)))
                now_s += period_s + rng.uniform(0.25, 1.1) * (rng.random() < 0.07 * child.sloppiness)
            now_s += rng.uniform(0.5, 1)
        if gives_up or not cycles:
            now_s = max(now_s, form.duration_s + 2.5)
        return cls(form, cycles, now_s, rng.uniform(0, 0.3) * child.sloppiness, rng.uniform(0.9, 1.4))

    def lifts(
        self, side: str, shape: Callable[[Floats], Floats] | None = None, sizes: Floats | None = None
    ) -> Curve:
        """How far one side is from contact: about 1 at the top of a lift, unless `shape` says otherwise.

        `shape` is a function of how much of a cycle is done, and `sizes` scales each cycle further.
        """
        starts_s, contacts_s = (np.array([at[column] for at in self.cycles] or [column]) for column in (1, 2))
        heights = np.array([at.size * (1 if at.side == side else self.echo) for at in self.cycles] or [0])
        heights = heights * (sizes if sizes is not None and self.cycles else 1)

        def curve(time_s: Floats) -> Floats:
            cycle = (np.searchsorted(starts_s, time_s) - 1).clip(0)
            done = np.clip((time_s - starts_s[cycle]) / (contacts_s - starts_s)[cycle], 0, 1)
            return np.asarray(heights[cycle] * (shape(done) if shape else arch(done**self.skew)))

        return curve

    def truth(self, observed: Sequence[str]) -> list[Observation]:
        """Given what each cycle is. One lasts from its contact to the middle of the next lift."""
        return [
            Observation(
                at.contact_s,
                at.contact_s + 0.6 * (at.contact_s - at.start_s),
                None,
                word if at.side == self.form.side else "other_side",
            )
            for at, word in zip(self.cycles, observed, strict=True)
        ] or [Observation(0, self.duration_s, None, "none")]

    def measures(self, counts: Sequence[bool] | None = None) -> dict[str, float]:
        """`counts` says which of the cycles are done well enough to count; all, without it."""
        cycles = [at for n, at in enumerate(self.cycles) if counts is None or counts[n]]
        own_s = [at.contact_s for at in cycles if at.side == self.form.side]
        own_s = [at_s for at_s in own_s if at_s < own_s[0] + self.form.duration_s]
        rate_hz = (len(own_s) - 1) / (own_s[-1] - own_s[0]) if len(own_s) > 1 else 0
        return {"count": len(own_s), "rate_hz": rate_hz}


def arch(done: Floats) -> Floats:
    """From 0 to 1 and back, arriving with some speed, as a tap does. 0 outside."""
    return np.asarray(np.abs(np.sin(np.pi * done.clip(0, 1))) ** 1.5)


def scaled(curve: Curve, by: Floats | float) -> Curve:
    return lambda time_s: np.multiply.outer(curve(time_s), by)
