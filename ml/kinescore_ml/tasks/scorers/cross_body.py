"""Cross your body: the child touches a part on one side with the hand of the other."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from kinescore_ml.pose.skeleton import SIDES
from kinescore_ml.tasks.base import NO_CUES, BodyTask, Measure, Scores, ends_too_soon
from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.form import Form, check_pairs
from kinescore_ml.tasks.movements.crossings import PARTS, Touch, touches_of
from kinescore_ml.tasks.observations import NO_RESPONSE, Observation, Prediction, Segment
from kinescore_ml.tasks.scorers.htks import SELF_CORRECTED
from kinescore_ml.tasks.signals import sureness

Part = Literal["ears", "shoulders", "hips", "knees"]

CROSSED = "crossed"

_REACTION_S = 0.15
_STAYS = 0.6
"""The share of a window for which hands must stay where they were, for that to be the response."""
_A_REACH = 0.1
"""In body heights."""
_HELD_S = 0.25
_IN_PASSING_S = 0.5
_MIN_WINDOW_S = 1.0
_AMPLE_WINDOW_S = 2.5
_ON_THE_WAY_TO = {"shoulders": ("ears",), "hips": ("ears", "shoulders", "knees")}
_NEEDED = {"ear": "ears", "wrist": "hands", "knee": "knees"}


class CrossBodyForm(Form, frozen=True, kw_only=True):
    pairs: Annotated[tuple[tuple[Part, Part], ...], Meta(max_length=2)] = ()
    """Told either part of a pair, the child must touch the other. Any other part is touched as named."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_pairs(self.pairs)


class CrossBody(BodyTask):
    form: CrossBodyForm
    version = 1
    domain = "cross_body"
    activity = "touching across the body"
    responses = {**{part: part.capitalize() for part in PARTS}, NO_RESPONSE: "No touch"}
    qualities = {CROSSED: "Across the midline", SELF_CORRECTED: "Self-corrected"}
    max_points = 1

    @property
    def cues(self) -> tuple[str, ...]:
        return PARTS

    @property
    def _measures(self) -> tuple[Measure, ...]:
        return (
            Measure("total", "Total", "points", self.form.items),
            Measure("items_seen", "Items seen"),
            Measure("points_seen", "Points on items seen", "points"),
            Measure("right_parts", "Right parts, crossed or not"),
            Measure("crossed_pct", "Touches across the midline", "%", 100),
            Measure("self_corrections", "Self-corrections"),
            Measure("mean_latency_s", "Mean time to touch", "s"),
        )

    def expected(self, cue: str | None) -> str | None:
        return next((b for pair in self.form.pairs for a, b in (pair, pair[::-1]) if a == cue), cue)

    def points(self, observation: Observation) -> int | None:
        if observation.cue is None or observation.observed is None:
            return None
        return int(
            observation.observed == self.expected(observation.cue) and CROSSED in observation.qualities
        )

    def _scores(self, observations: Sequence[Observation]) -> Scores:
        touches = [at for at in observations if at.observed in PARTS]
        latencies_s = [at.measures["latency_s"] for at in touches if "latency_s" in at.measures]
        scores: Scores = {
            "crossed_pct": round(100 * fmean(CROSSED in at.qualities for at in touches), 1)
            if touches
            else None,
            "mean_latency_s": round(fmean(latencies_s), 2) if latencies_s else None,
        }
        if seen := [at for at in observations if self.points(at) is not None]:
            earned = [at for at in seen if self.points(at)]
            scores |= {
                "total": len(earned) if len(seen) == len(observations) else None,
                "items_seen": len(seen),
                "points_seen": len(earned),
                "right_parts": sum(at.observed == self.expected(at.cue) for at in seen),
                "self_corrections": sum(SELF_CORRECTED in at.qualities for at in earned),
            }
        return scores

    def resemblance(self, figure: Figure) -> float:
        """Folded arms cross too, but always on the same part."""
        parts = {at.part for at in touches_of(figure) if at.crossed and _margin(at) > 0.8}
        return min(len(parts) / 3, 1)

    def _watch(self, figure: Figure, items: Sequence[Observation]) -> Prediction:
        touches = _meant(touches_of(figure))
        if not items:
            whole = Observation(0.0, figure.pose.duration_s, None, None)
            segments = [_segment(replace(whole, start_s=at.start_s, end_s=at.end_s), at) for at in touches]
            return Prediction(
                "partial", NO_CUES, tuple(segments or [_read(figure, _no_touch(figure, whole))[0]])
            )
        read = [_read(figure, self._response(figure, item, touches)) for item in items]
        return Prediction.of([segment for segment, _ in read], [problem for _, problem in read])

    def _response(self, figure: Figure, item: Observation, touches: Sequence[Touch]) -> Segment:
        moves = [at for at in touches if item.start_s + _REACTION_S < at.start_s < item.end_s]
        if not moves:
            return _without_a_move(figure, item, touches)
        # Hands on their own hips are also a way to stand and wait, and arms uncross as they let go.
        crossed = {at.part for at in moves if at.crossed}
        final = ([at for at in moves if at.crossed or at.part not in {"hips", *crossed}] or moves)[-1]
        alike = [at for at in moves if _same(at, final)]
        others = [at for at in moves if not _same(at, final)]
        segment = _segment(item, max(alike, key=_margin))
        measures = {"latency_s": round(alike[0].start_s - item.start_s, 2)}
        observation = replace(segment.observation, measures=measures)
        confidence, evidence = segment.confidence or 0, segment.evidence
        earlier = [at for at in others if at.start_s < alike[0].start_s and _is_held(at)]
        if earlier and self.points(observation):
            observation = replace(observation, qualities=observation.qualities | {SELF_CORRECTED})
            evidence += f" Before that: {_described(earlier[-1]).lower()}"
        elif others and not self.points(observation):
            confidence = min(confidence, 0.6)
            evidence += f" Also: {_described(others[-1]).lower()}"
        return Segment.judged(observation, confidence, evidence)


def _meant(touches: Sequence[Touch]) -> list[Touch]:
    """Without what the free hand does meanwhile, and without brief halts on the way there and back."""
    return [
        touch
        for n, touch in enumerate(touches)
        if not any(_explains(other, touch) for other in touches[max(n - 4, 0) : n + 5] if other is not touch)
    ]


def _explains(other: Touch, touch: Touch) -> bool:
    shared_s = min(touch.end_s, other.end_s) - max(touch.start_s, other.start_s)
    if shared_s > min(touch.duration_s, other.duration_s) / 2:
        return _rank(other) > _rank(touch)
    on_the_way = other.part in _ON_THE_WAY_TO.get(touch.part, ()) or (
        other.crossed and other.part == touch.part
    )
    return on_the_way and not _is_held(touch) and _is_held(other) and touch.meets(other, _IN_PASSING_S)


def _rank(touch: Touch) -> tuple[bool, bool, bool, float]:
    """Of two touches at once, the one that takes more doing is the response."""
    return touch.crossed, touch.crossed and touch.part == "ears", touch.part != "hips", _margin(touch)


def _read(figure: Figure, segment: Segment) -> tuple[Segment, str | None]:
    """The segment as far as it can be trusted, and what kept it from being seen in full."""
    item, duration_s = segment.observation, figure.pose.duration_s
    touched, unseen = item.observed != NO_RESPONSE, Observation(item.start_s, item.end_s, item.cue, None)
    if not touched and duration_s - item.start_s < _AMPLE_WINDOW_S and item.cue:
        ended = ends_too_soon(figure)
        # A clip that is short altogether still says what it shows; one that was stopped early doesn't.
        shown = item.start_s < _MIN_WINDOW_S < duration_s - item.start_s
        return segment.flagged(ended) if shown else Segment.unseen(unseen, ended), ended
    if item.duration_s < _MIN_WINDOW_S and item.cue:
        segment = segment.flagged("There is less than a second to respond: is a cue's time wrong?")
    problem = figure.first_absence(figure.frames(item.start_s, item.end_s), _NEEDED, 0.4)
    if not problem:
        return segment, None
    return segment.flagged(problem) if touched else Segment.unseen(unseen, problem), problem


def _without_a_move(figure: Figure, item: Observation, touches: Sequence[Touch]) -> Segment:
    """Hands that rest on a part when the cue comes, and stay there, have touched it."""
    resting = [at for at in touches if at.start_s <= item.start_s + _REACTION_S < at.end_s]
    for touch in resting:
        if touch.end_s - item.start_s > _STAYS * item.duration_s:
            segment = _segment(item, touch)
            return Segment.judged(segment.observation, 0.7, f"{segment.evidence} That is before the cue.")
    return _no_touch(figure, item)


def _no_touch(figure: Figure, item: Observation) -> Segment:
    wrists = figure.points("wrist")[figure.frames(item.start_s, item.end_s)]
    if len(wrists) and np.ptp(wrists, axis=0).max() > _A_REACH:
        return Segment.judged(
            replace(item, observed=NO_RESPONSE), 0.6, "The hands moved, but stopped on no part."
        )
    return Segment.judged(replace(item, observed=NO_RESPONSE), 0.95, "The hands reached for no part.")


def _segment(item: Observation, touch: Touch) -> Segment:
    observation = replace(item, observed=touch.part, qualities=frozenset([CROSSED] * touch.crossed))
    return Segment.judged(observation, sureness(_margin(touch)), _described(touch))


def _same(one: Touch, other: Touch) -> bool:
    return (one.part, one.crossed) == (other.part, other.crossed)


def _is_held(touch: Touch) -> bool:
    return touch.duration_s > _HELD_S


def _margin(touch: Touch) -> float:
    return min(touch.on_the_part, touch.on_that_side, touch.visibility / 0.6, touch.duration_s / _HELD_S)


def _described(touch: Touch) -> str:
    hand, *others = touch.hands
    if others:
        what = f"hands are on the {touch.part}, {'crossed' if touch.crossed else 'uncrossed'},"
    else:
        what = f"{SIDES[hand]} hand is on the {SIDES[hand ^ touch.crossed]} {touch.part.removesuffix('s')}"
    return f"The {what} at {touch.start_s:.1f} s."


SCORER = CrossBody
