"""Ball pass: the ball goes from hand to hand, once a beat."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kinescore_ml.tasks.ball_moves import PASS, Move
from kinescore_ml.tasks.ball_task import DROPPED, BallTask, segment_of
from kinescore_ml.tasks.base import BEAT, Measure, Scores
from kinescore_ml.tasks.observations import NO_RESPONSE, Observation, Segment
from kinescore_ml.tasks.rhythm import ON_BEAT, SEEN_MEASURES, meeting
from kinescore_ml.tasks.signals import sureness

_LAGS = np.arange(-0.3, 0.91, 0.05)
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
        due_s = (beats_s + _usual_lag_s(caught_s, beats_s.tolist(), beat_s)).tolist()
        responses = []
        for item, at_s, met in zip(items, due_s, meeting(caught_s, due_s, beat_s), strict=True):
            if met is None:
                near = [move for move in moves if abs(move.second_part_s[1] - at_s) < 0.6 * beat_s]
                confidence = min((max(1 - move.chances[PASS], 0.5) for move in near), default=0.97)
                segment = Segment.judged(
                    replace(item, observed=NO_RESPONSE), confidence, "No pass for this beat."
                )
            else:
                timing = self.timing(caught_s[met], item.start_s, beat_s)
                confidence = sureness((0.5 - abs(caught_s[met] - at_s) / beat_s) / 0.15)
                segment = segment_of(item, passes[met], timing, confidence, f", {timing.words}.")
            responses.append((segment, (at_s - beat_s / 2, at_s + beat_s / 2)))
        return responses


def _usual_lag_s(caught_s: Sequence[float], beats_s: Sequence[float], beat_s: float) -> float:
    """How long after its beat this child's pass lands: the lag that the most passes fit, or else the least."""

    def fit(lag: float) -> float:
        due_s = [at_s + lag * beat_s for at_s in beats_s]
        met = zip(due_s, meeting(caught_s, due_s, beat_s), strict=True)
        offsets = [(caught_s[index] - at_s) / beat_s for at_s, index in met if index is not None]
        return sum(1 - 2 * offset**2 for offset in offsets) - 0.2 * abs(lag - 0.2)

    return max(_LAGS.tolist(), key=fit) * beat_s


SCORER = BallPass
