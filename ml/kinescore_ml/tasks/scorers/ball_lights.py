"""Ball lights: pass the ball on green, raise and lower it on yellow, and keep it still on red."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Literal

from kinescore_ml.tasks.movements.ball_moves import HOLD, PASS, RAISE, Move
from kinescore_ml.tasks.observations import NO_RESPONSE, Observation, Segment
from kinescore_ml.tasks.scorers.ball_task import BallTask, segment_of
from kinescore_ml.tasks.scorers.rhythm import GoNoGoTask, RhythmForm
from kinescore_ml.tasks.signals import sureness

_MEANS = {"green": PASS, "yellow": RAISE, "red": HOLD}
_UNDER_WAY_S = 0.1
"""A move that is a quarter done this long before a cue began may still be an eager answer to it."""
_LATE_S = 0.6
"""Cues that were timed at the end of their words, or tapped by hand, are about this late."""


class BallLightsForm(RhythmForm, frozen=True, kw_only=True):
    cued_by: Literal["voice", "picture"]


class BallLights(BallTask, GoNoGoTask):
    form: BallLightsForm
    version = 2
    responses = {PASS: "Passed", RAISE: "Raised", HOLD: "Kept still", NO_RESPONSE: "Busy with something else"}
    beats_a_cue = 2
    no_go = "red"

    @property
    def cues(self) -> tuple[str, ...]:
        return tuple(_MEANS)

    @property
    def spoken(self) -> Mapping[str, Sequence[str]]:
        return super().spoken if self.form.cued_by == "voice" else {}

    def expected(self, cue: str | None) -> str | None:
        return None if cue is None else _MEANS[cue]

    def _responses(
        self, items: Sequence[Observation], moves: Sequence[Move], beat_s: float
    ) -> list[tuple[Segment, tuple[float, float]]]:
        sooner = [replace(item, start_s=item.start_s - _LATE_S) for item in items]
        as_given, if_late = (self._answers(timed, moves, beat_s) for timed in (items, sooner))
        wrong, wrong_if_late = (
            sum(not self.points(segment.observation) for segment, _ in answers)
            for answers in (as_given, if_late)
        )
        if 2 * wrong_if_late + 1 >= wrong:
            return as_given
        doubt = "Many moves fit the next cue, and start before it. Are the cues' times late?"
        return [(segment.flagged(doubt), watch_s) for segment, watch_s in as_given]

    def _answers(
        self, items: Sequence[Observation], moves: Sequence[Move], beat_s: float
    ) -> list[tuple[Segment, tuple[float, float]]]:
        responses = []
        for item, following in zip_longest(items, items[1:]):
            due_s = item.start_s + self.beats_a_cue * beat_s
            # Putting the ball away after the last cue is no response.
            end_s = following.start_s if following else due_s + beat_s / 2
            own = [move for move in moves if item.start_s <= move.start_s + _UNDER_WAY_S < end_s]
            responses.append((self._response(item, own, beat_s), (item.start_s, min(due_s, end_s))))
        return responses

    def _response(self, item: Observation, moves: Sequence[Move], beat_s: float) -> Segment:
        made = [move for move in moves if move.kind != HOLD]
        if not made:
            nearly = min(moves, key=lambda move: move.chances[HOLD], default=None)
            sure, words = (nearly.chances[HOLD], nearly.words) if nearly else (1, "The hands keep still")
            return Segment.judged(replace(item, observed=HOLD), sure, f"{words}.")

        move = max(made, key=lambda move: (move.start_s > item.start_s, move.kind == PASS, move.lift))
        # The ball may set off on the second beat, or land on it: either way, it is on its way then.
        second_s = item.start_s + beat_s
        left_s, arrived_s = move.second_part_s
        timing = self.timing(min(max(second_s, left_s), arrived_s), second_s, beat_s)
        way = "across" if move.kind == PASS else "down"
        words = f". It goes {way} {timing.words.replace('the beat', 'the second beat')}."
        confidence = sureness((move.start_s - item.start_s + _UNDER_WAY_S) / 0.2)
        if any(other.kind != move.kind for other in made):
            confidence, words = 0.6, f"{words} There are {len(made)} moves before the next cue."
        return segment_of(item, move, timing, confidence, words)


SCORER = BallLights
