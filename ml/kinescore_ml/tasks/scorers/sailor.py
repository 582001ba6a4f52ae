"""The sailor step: each picture tells the child to step right, to step left, or to stay."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from kinescore_ml.pose.region import within
from kinescore_ml.pose.skeleton import SIDES, pair
from kinescore_ml.tasks.base import NO_CUES, Measure, Scores, ends_too_soon
from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.movements.side_steps import SideStep, facing, outward_moves, usually_facing
from kinescore_ml.tasks.movements.stepping import A_GLIMPSE_S, legs_absent, not_seen, without_a_step
from kinescore_ml.tasks.observations import Observation, Prediction, Segment
from kinescore_ml.tasks.scorers.rhythm import ASYNCHRONY, ON_BEAT, GoNoGoTask
from kinescore_ml.tasks.signals import sureness
from kinescore_ml.wording import clock

STAY = "stay"
FALSE_START = "false_start"

_TIME_TO_STEP_S = 0.8
_REACTION_S = 0.15
_A_DANCE_STEPS = 3
_SIDE_ON = 0.45
_FROM_THE_SIDE = "The child is seen from the side, where steps to the side don't show. Film from the front."


class Sailor(GoNoGoTask):
    version = 2
    domain = "sailor"
    activity = "stepping from side to side"
    responses = {"right": "Steps right", "left": "Steps left", STAY: "Stays"}
    qualities = {ON_BEAT: "On the beat", FALSE_START: "False start, checked"}
    beats_a_cue = 2
    no_go = STAY

    @property
    def cues(self) -> tuple[str, ...]:
        return tuple(self.responses)

    @property
    def _measures(self) -> tuple[Measure, ...]:
        return (
            *super()._measures,
            Measure("steps", "Side steps"),
            Measure("false_starts", "False starts that were checked"),
            Measure("mean_latency_s", "Mean time to start a step", "s"),
        )

    def expected(self, cue: str | None) -> str | None:
        return cue

    def _scores(self, observations: Sequence[Observation]) -> Scores:
        if not any(at.observed for at in observations):
            return {}
        latencies_s = [at.measures["latency_s"] for at in observations if "latency_s" in at.measures]
        return super()._scores(observations) | {
            "steps": sum(at.observed in SIDES for at in observations),
            "false_starts": sum(FALSE_START in at.qualities for at in observations),
            "mean_latency_s": round(fmean(latencies_s), 2) if latencies_s else None,
        }

    def resemblance(self, figure: Figure) -> float:
        square_on = facing(figure) * np.sign(usually_facing(figure)) > _SIDE_ON
        if square_on[figure.pose.seen].mean() < 0.85:  # A walk crosses the picture too, but it has turns.
            return 0.0
        sides = [move.side for move in outward_moves(figure) if _clearness(move) > 0.8 and move.clearance > 1]
        both_ways = min(sides.count(side) for side in SIDES)
        return min(len(sides) / _A_DANCE_STEPS, (1 + both_ways) / 2, 1) ** 2

    def performance(self, prediction: Prediction) -> float:
        """Anybody who stands about gives the response `stay`."""
        steps = sum(segment.observation.observed in SIDES for segment in prediction.segments)
        return min(2 * steps / max(len(prediction.segments), 1), 1)

    def _watch(self, figure: Figure, items: Sequence[Observation]) -> Prediction:
        if abs(usually_facing(figure)) < _SIDE_ON:
            unseen = items or [Observation(0.0, figure.pose.duration_s, None, None)]
            return Prediction.of([not_seen(item, _FROM_THE_SIDE) for item in unseen], [_FROM_THE_SIDE])
        moves = outward_moves(figure)
        if not items:
            steps = [_uncued(move) for move in moves if move.clearance >= 1]
            return Prediction.of(steps or [without_a_step(figure, STAY)], [legs_absent(figure), NO_CUES])

        beat_s = self.beat_s(items)
        picture_s = self.beats_a_cue * beat_s
        answers = _shared_out(moves, items, beat_s, picture_s)
        responses = [self._response(item, own, beat_s) for item, own in zip(items, answers, strict=True)]
        read = [_as_far_as_seen(figure, _unless_astride(at, moves), picture_s) for at in responses]
        return Prediction.of([segment for segment, _ in read], [problem for _, problem in read])

    def _response(self, item: Observation, moves: Sequence[SideStep], beat_s: float) -> Segment:
        step = _final(moves)
        others = [move for move in moves if not step or move.halfway_s < step.halfway_s]
        checked = [move for move in others if not step or move.side != step.side]
        confidence = min(map(_clearness, checked), default=0.99)
        qualities = {FALSE_START} if checked else set()
        note = "".join(f" A start to the {at.side}, of {at.length:.0%}, is checked." for at in checked[-1:])
        if not step:
            stays = replace(item, observed=STAY, qualities=frozenset(qualities))
            return Segment.judged(stays, confidence, f"Neither foot steps out.{note}")

        beats = min(max(round((step.landed_s - item.start_s) / beat_s), 0), self.beats_a_cue)
        timing = self.timing(step.landed_s, item.start_s + beats * beat_s, beat_s)
        qualities |= {ON_BEAT} if timing.on_beat else set()
        measures = {"latency_s": round(step.start_s - item.start_s, 2), ASYNCHRONY: round(timing.offset_s, 3)}
        segment = Segment.judged(
            replace(item, observed=step.side, qualities=frozenset(qualities), measures=measures),
            min(confidence, _clearness(step)),
            f"{_describe(step)}, landing {timing.words}.{note}",
        )
        if any(move.clearance >= 1 for move in checked):
            return segment.flagged("Was the first step the answer?")
        return segment


def _shared_out(
    moves: Sequence[SideStep], items: Sequence[Observation], beat_s: float, picture_s: float
) -> list[list[SideStep]]:
    """A move answers the picture that shows when it is half done.

    A child who can see the pictures coming lands as each appears. Then the windows open half a beat sooner.
    """
    # Walking off, well after the last picture, is no answer to it.
    over_s = items[-1].start_s + 2 * picture_s if len(items) > 1 else np.inf

    def with_lead(lead_s: float) -> list[list[SideStep]]:
        opens_s = [item.start_s - lead_s for item in items]
        answers: list[list[SideStep]] = [[] for _ in items]
        for move in moves:
            index = bisect_right(opens_s, move.halfway_s) - 1
            if index >= 0 and move.halfway_s < over_s:
                answers[index].append(move)
        return answers

    def mistakes(answers: Sequence[Sequence[SideStep]]) -> int:
        steps = map(_final, answers)
        return sum((step.side if step else STAY) != item.cue for step, item in zip(steps, items, strict=True))

    usual, early = with_lead(0), with_lead(0.5 * beat_s + 0.1)
    # Steps that keep coming with the pictures would fall to either side of the usual edge by chance.
    with_the_pictures = [
        any(-0.25 * beat_s < move.halfway_s - item.start_s < _REACTION_S for item in items)
        for move in moves
        if move.clearance >= 1
    ]
    if sum(with_the_pictures) > max(0.7 * len(with_the_pictures), 2):
        return usual if 2 * mistakes(usual) + 1 < mistakes(early) else early
    return early if 2 * mistakes(early) + 1 < mistakes(usual) else usual


def _unless_astride(segment: Segment, moves: Sequence[SideStep]) -> Segment:
    """Doubt a `stay` that hangs on a step having gone to the picture before."""
    item = segment.observation
    if item.observed == STAY and any(
        move.clearance >= 1 and move.halfway_s < item.start_s < move.landed_s for move in moves
    ):
        return segment.flagged("A step is under way as the picture appears: which one does it answer?")
    return segment


def _final(moves: Sequence[SideStep]) -> SideStep | None:
    """The first step, unless it was taken back and one to the other side follows.

    A step back to the middle starts from the new place. A change of mind starts from the old one.
    """
    steps = [move for move in moves if move.clearance >= 1]
    final = steps[0] if steps else None
    for step in steps[1:]:
        if final and step.side != final.side and abs(step.start - final.start) < final.length / 3:
            final = step
    return final


def _uncued(step: SideStep) -> Segment:
    observation = Observation(step.start_s, step.landed_s, None, step.side)
    return Segment.judged(observation, _clearness(step), f"{_describe(step)}.")


def _as_far_as_seen(figure: Figure, segment: Segment, picture_s: float) -> tuple[Segment, str | None]:
    """A picture's segment, and what kept it from being seen in full. A step that was seen stands."""
    item = segment.observation
    span_s = item.start_s, min(item.end_s, item.start_s + picture_s)
    problem = legs_absent(figure, *span_s) or _over_the_edge(figure, figure.frames(*span_s))
    if item.observed == STAY and figure.pose.duration_s - item.start_s < _TIME_TO_STEP_S:
        problem = ends_too_soon(figure)
    if problem and item.observed == STAY:
        return not_seen(item, problem), problem
    return segment.flagged(problem) if problem else segment, problem


def _over_the_edge(figure: Figure, frames: slice) -> str | None:
    """Steps carry a child to the side of the picture, which one foot leaves before the other."""
    ankles = figure.pose.image_xy[frames, pair("ankle")]
    outside = ~within(ankles, figure.pose.image_size).all(axis=1) & np.isfinite(ankles).all(axis=(1, 2))
    if (figure.ends_s - figure.time_s)[frames][outside].sum() <= A_GLIMPSE_S:
        return None
    return f"A foot is out of the picture from {clock(figure.time_s[frames][outside][0])}."


def _clearness(move: SideStep) -> float:
    return min(sureness(abs(move.clearance - 1) / 0.4), 0.7 if move.both_feet else 1)


def _describe(step: SideStep) -> str:
    feet = "Both feet go" if step.both_feet else "A foot steps"
    return f"{feet} to the child's {step.side} by {step.length:.0%} of their height"


SCORER = Sailor
