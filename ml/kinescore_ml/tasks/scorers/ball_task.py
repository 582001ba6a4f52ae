"""What the two ball tasks share: finding the moves, and saying what couldn't be seen."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kinescore_ml.tasks.base import NO_CUES, ends_too_soon
from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.movements.ball_handling import Handling
from kinescore_ml.tasks.movements.ball_moves import HOLD, PASS, RAISE, Move, moves_of
from kinescore_ml.tasks.observations import NO_RESPONSE, Observation, Prediction, Segment
from kinescore_ml.tasks.scorers.rhythm import ASYNCHRONY, ON_BEAT, RhythmTask, Timing
from kinescore_ml.wording import clock

DROPPED = "dropped"

_SIDE_ON = "The child is seen from the side, where hands can't be seen to meet. Film from the front."
_LEAST_FACING = 0.42
_GLANCE_S = 0.3


class BallTask(RhythmTask):
    domain = "ball"
    activity = "passing a ball from hand to hand"
    qualities = {ON_BEAT: "On the beat", DROPPED: "Ball dropped"}
    closer_look = "ball"

    def resemblance(self, figure: Figure) -> float:
        return _resemblance(Handling(figure))

    def performance(self, prediction: Prediction) -> float:
        moved = sum(at.observation.observed in (PASS, RAISE) for at in prediction.segments)
        return min(2 * moved / max(len(prediction.segments), 1), 1)

    def _watch(self, figure: Figure, items: Sequence[Observation]) -> Prediction:
        handling = Handling(figure)
        moves = moves_of(handling, raises=RAISE in self.responses)
        doubt = _SIDE_ON if handling.facing < _LEAST_FACING else None
        # Hands meet for many reasons, so a pass without a ball needs the rest of the task round it.
        if not handling.handovers and _resemblance(handling) < 0.5:
            moves = [replace(at, chances=at.chances | {PASS: min(at.chances[PASS], 0.7)}) for at in moves]
        if not items:
            return Prediction("partial", NO_CUES, tuple(self._uncued(figure, moves))).doubted(doubt)
        beat_s = self.beat_s(items)
        read = [
            self._as_far_as_seen(handling, segment, watch_s)
            for segment, watch_s in self._responses(items, moves, beat_s)
        ]
        return Prediction.of([segment for segment, _ in read], [problem for _, problem in read]).doubted(
            doubt
        )

    @abstractmethod
    def _responses(
        self, items: Sequence[Observation], moves: Sequence[Move], beat_s: float
    ) -> list[tuple[Segment, tuple[float, float]]]:
        """For each item its segment, and the time that must have been in view to say so."""

    def _uncued(self, figure: Figure, moves: Sequence[Move]) -> list[Segment]:
        segments = []
        for move in moves:
            if move.kind != HOLD and move.kind in self.responses:
                end_s = min(max(move.second_part_s[1], move.start_s), figure.pose.duration_s)
                seen = Observation(move.start_s, end_s, None, move.kind, frozenset([DROPPED] * move.dropped))
                segments.append(Segment.judged(seen, move.chances[move.kind], f"{move.words}."))
        still = Observation(
            0.0, figure.pose.duration_s, None, HOLD if HOLD in self.responses else NO_RESPONSE
        )
        return segments or [Segment.judged(still, 0.9, "The ball was not seen to change hands.")]

    def _as_far_as_seen(
        self, handling: Handling, segment: Segment, watch_s: tuple[float, float]
    ) -> tuple[Segment, str | None]:
        """A pass that was seen stands. Anything less may have gone on out of view."""
        figure, found = handling.figure, segment.observation
        frames = figure.frames(*watch_s)
        problem, missed_s = _absence(figure, frames)
        if (cut_s := watch_s[1] - figure.pose.duration_s) > 0.25 * (watch_s[1] - watch_s[0]):
            problem = ends_too_soon(figure)
            missed_s += cut_s
        if problem:
            unmoved = found.observed not in (PASS, RAISE)
            if unmoved and missed_s > 0.5 * (watch_s[1] - watch_s[0]):
                return Segment.unseen(
                    Observation(found.start_s, found.end_s, found.cue, None), problem
                ), problem
            return segment.flagged(problem), problem
        if found.observed not in (PASS, RAISE) and handling.stooping[frames].any():
            fetching = replace(found, observed=NO_RESPONSE)
            return Segment.judged(fetching, 0.7, "The child bends down, perhaps for the ball."), None
        return segment, None


def segment_of(item: Observation, move: Move, timing: Timing, confidence: float, words: str) -> Segment:
    """Of a pass or a raise."""
    qualities = frozenset([DROPPED] if move.dropped else [ON_BEAT] * timing.on_beat)
    measures = {ASYNCHRONY: round(timing.offset_s, 2), "lift_pct": round(100 * move.lift, 1)}
    observation = replace(item, observed=move.kind, qualities=qualities, measures=measures)
    segment = Segment.judged(observation, min(confidence, move.chances[move.kind]), f"{move.words}{words}")
    return segment.flagged("The ball seems to be dropped.") if move.dropped else segment


def _resemblance(handling: Handling) -> float:
    """Trunk and feet stay put, while both hands are held ready, both move, and they keep coming together."""
    shoulders, ankles = (handling.figure.points(part) for part in ("shoulder", "ankle"))
    still = np.column_stack([shoulders.reshape(-1, 4), 1.5 * np.diff(ankles[..., 1])])
    restless = np.ptp(np.percentile(still, [15, 85], axis=0), axis=0).max()
    meetings = sum(handling.ready[at.top] > 0.5 and handling.gap[at.top] < 0.29 for at in handling.closings())
    lesser, greater = sorted(np.linalg.norm(handling.hands.std(axis=0), axis=1))
    signs = [
        meetings / 3,
        2.5 * handling.ready.mean() - 0.6,
        5 * lesser / (greater + 1e-6) - 1,
        3 - restless / 0.03,
    ]
    return float(np.clip(signs, 0, 1).prod())


def _absence(figure: Figure, frames: slice) -> tuple[str | None, float]:
    """In words, what is missing from these frames, and for how long. The feet aren't needed."""
    lasts_s = (figure.ends_s - figure.time_s)[frames]
    missing = ~figure.in_picture("wrist")[frames]
    if (missed_s := float(lasts_s[missing].sum())) <= _GLANCE_S:
        return None, missed_s
    first = frames.start + int(missing.argmax())
    words = "The hands are out of the picture" if figure.seen[first] else "The child is not in view"
    return f"{words} from {clock(figure.time_s[first])}.", missed_s
