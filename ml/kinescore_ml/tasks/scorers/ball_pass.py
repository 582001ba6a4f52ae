"""Ball pass: the ball goes from hand to hand, once a beat."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kinescore_ml.tasks.base import BEAT, Measure, Scores
from kinescore_ml.tasks.movements.ball_moves import PASS, Move
from kinescore_ml.tasks.observations import NO_RESPONSE, Observation, Segment
from kinescore_ml.tasks.scorers.ball_task import DROPPED, BallTask, segment_of
from kinescore_ml.tasks.scorers.rhythm import ON_BEAT, SEEN_MEASURES, meeting
from kinescore_ml.types import Floats

_AS_GOOD = 0.15
_LAGS = np.arange(-0.3, 0.91, 0.05).tolist()
"""In beats: a child may aim to catch on the beat, or may only set off when it sounds."""


class BallPass(BallTask):
    version = 1
    responses = {PASS: "Passed", NO_RESPONSE: "No pass"}

    @property
    def cues(self) -> tuple[str, ...]:
        return (BEAT,)

    @property
    def _measures(self) -> tuple[Measure, ...]:
        return (
            Measure("total", "Beats with a pass", "points", self.form.items),
            Measure("rhythm", "Passes caught on the beat", "points", self.form.items),
            Measure("passes", "Passes"),
            *SEEN_MEASURES,
        )

    def expected(self, cue: str | None) -> str:
        return PASS

    def points(self, observation: Observation) -> int | None:
        if observation.cue is None or observation.observed is None:
            return None
        return int(observation.observed == PASS and DROPPED not in observation.qualities)

    def _scores(self, observations: Sequence[Observation]) -> Scores:
        scores = self._all_seen(observations)
        if any(at.observed for at in observations):
            scores["passes"] = sum(at.observed == PASS for at in observations)
        if scores.get("total") is not None:
            scores["rhythm"] = sum(self.points(at) == 1 and ON_BEAT in at.qualities for at in observations)
        return scores

    def _responses(
        self, items: Sequence[Observation], moves: Sequence[Move], beat_s: float
    ) -> list[tuple[Segment, tuple[float, float]]]:
        passes = [move for move in moves if move.kind == PASS]
        caught_s = [move.second_part_s[1] for move in passes]
        beats_s = np.array([item.start_s for item in items])
        best, *others = sorted(
            (_fit(caught_s, beats_s, beat_s, lag) for lag in _LAGS), key=lambda fit: -fit.merit
        )
        rivals = [fit for fit in others if fit.merit > best.merit - _AS_GOOD]
        responses = []
        for n, (item, due_s, met) in enumerate(zip(items, best.due_s, best.met, strict=True)):
            if met is None:
                near = [move for move in moves if abs(move.second_part_s[1] - due_s) < 0.6 * beat_s]
                confidence = min((max(1 - move.chances[PASS], 0.5) for move in near), default=0.97)
                segment = Segment.judged(
                    replace(item, observed=NO_RESPONSE), confidence, "No pass for this beat."
                )
            else:
                timing = self.timing(caught_s[met], item.start_s, beat_s)
                segment = segment_of(item, passes[met], timing, 1, f", {timing.words}.")
            if any((rival.met[n] is None) != (met is None) for rival in rivals):
                doubt = "A pass falls between two beats, and may belong to either."
                segment = Segment.judged(segment.observation, 0.6, f"{segment.evidence} {doubt}")
            responses.append((segment, (due_s - beat_s / 2, due_s + beat_s / 2)))
        return responses


class _Fit(NamedTuple):
    """Passes matched to beats, for a child who is behind the beat by one and the same time."""

    merit: float
    due_s: list[float]
    met: list[int | None]


def _fit(caught_s: Sequence[float], beats_s: Floats, beat_s: float, lag: float) -> _Fit:
    """Each pass that fits adds up to 1. Between lags that fit as many, the commoner one wins."""
    due_s = (beats_s + lag * beat_s).tolist()
    met = meeting(caught_s, due_s, beat_s)
    offsets = [(caught_s[at] - due) / beat_s for due, at in zip(due_s, met, strict=True) if at is not None]
    return _Fit(sum(1 - 3 * offset**2 for offset in offsets) - 0.4 * abs(lag - 0.2), due_s, met)


SCORER = BallPass
