"""Head-Toes-Knees-Shoulders: told to touch one part, the child must touch its pair."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Annotated, Literal

from msgspec import Meta

from kinescore_ml.tasks.base import NO_CUES, BodyTask, Measure, Scores, ends_too_soon
from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.form import Form, check_pairs
from kinescore_ml.tasks.movements.reaches import JOLT_S, REACH, Reaches, Stop
from kinescore_ml.tasks.observations import NO_RESPONSE, Observation, Prediction, Segment
from kinescore_ml.tasks.scorers import htks_paper
from kinescore_ml.tasks.signals import sureness

Part = Literal["head", "shoulders", "knees", "toes"]

SELF_CORRECTED = "self_corrected"

_REACTION_S = 0.1
_STAYS_S = 1.5
_IN_PASSING_S = 0.5
_MIN_WINDOW_S = 1.0
_AMPLE_WINDOW_S = 3.0
_NEEDED = {"ear": "ears", "wrist": "hands", "ankle": "feet"}


class HtksForm(Form, frozen=True, kw_only=True):
    pairs: Annotated[tuple[tuple[Part, Part], ...], Meta(min_length=1, max_length=2)]
    """Told either part of a pair, the child must touch the other."""
    next_part_from: Annotated[int, Meta(ge=0)] = 4
    """The points from which the next part is given."""
    method: Literal["movement", "paper"] = "movement"
    """`paper` is the published frame classifier, for comparison."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_pairs(self.pairs)


class Htks(BodyTask):
    form: HtksForm
    version = 2
    domain = "htks"
    activity = "touching parts of the body"
    responses = {**{part: part.capitalize() for part in REACH}, NO_RESPONSE: "No touch"}
    qualities = {SELF_CORRECTED: "Self-corrected"}
    max_points = 2

    def __init__(self, name: str, form: HtksForm) -> None:
        super().__init__(name, form)
        self._pairs: dict[str, str] = {told: meant for a, b in form.pairs for told, meant in ((a, b), (b, a))}

    @property
    def cues(self) -> tuple[str, ...]:
        return tuple(self._pairs)

    @property
    def _measures(self) -> tuple[Measure, ...]:
        return (
            Measure("total", "Total", "points"),
            Measure("items_seen", "Items seen"),
            Measure("points_seen", "Points on items seen", "points"),
            Measure("self_corrections", "Self-corrections"),
            Measure("mean_latency_s", "Mean time to touch", "s"),
        )

    def expected(self, cue: str | None) -> str | None:
        return None if cue is None else self._pairs[cue]

    def points(self, observation: Observation) -> int | None:
        if observation.cue is None or observation.observed is None:
            return None
        if observation.observed != self.expected(observation.cue):
            return 0
        return 1 if SELF_CORRECTED in observation.qualities else 2

    def _scores(self, observations: Sequence[Observation]) -> Scores:
        points = [earned for earned in map(self.points, observations) if earned is not None]
        latencies_s = [at.measures["latency_s"] for at in observations if "latency_s" in at.measures]
        if not points:
            return {}
        return {
            "total": sum(points) if len(points) == len(observations) else None,
            "items_seen": len(points),
            "points_seen": sum(points),
            "self_corrections": points.count(1),
            "mean_latency_s": round(fmean(latencies_s), 2) if latencies_s else None,
        }

    def resemblance(self, figure: Figure) -> float:
        return min(sum(bool(stop.touched) for stop in Reaches(figure).of_both_hands()) / 2, 1)

    def _watch(self, figure: Figure, items: Sequence[Observation]) -> Prediction:
        if items and self.form.method == "paper":
            everything = slice(0, len(figure.time_s))
            return Prediction.of(
                htks_paper.respond(figure, items), [figure.first_absence(everything, _NEEDED, 0.4)]
            )
        reaches = Reaches(figure)
        stops, of_each_hand = reaches.of_both_hands(), reaches.of_each_hand()
        if not items:
            touches = [_uncued(stop) for stop in stops if stop.touched]
            return Prediction("partial", NO_CUES, tuple(touches))
        read = [self._read(figure, item, _within(item, stops), _within(item, of_each_hand)) for item in items]
        return Prediction.of([segment for segment, _ in read], [problem for _, problem in read])

    def _read(
        self, figure: Figure, item: Observation, stops: Sequence[Stop], of_each_hand: Sequence[Stop]
    ) -> tuple[Segment, str | None]:
        """The item's segment, and what kept it from being seen in full."""
        segment = self._response(item, stops)
        if segment.observation.observed == NO_RESPONSE:
            single = self._response(item, [stop for stop in of_each_hand if _is_deliberate(stop)])
            if single.observation.observed != NO_RESPONSE:
                segment = Segment.judged(single.observation, 0.5, f"With one hand only. {single.evidence}")
        touched = segment.observation.observed != NO_RESPONSE

        frames = figure.frames(item.start_s, item.end_s)
        problem = figure.first_absence(frames, _NEEDED, 0.4)
        left_s = figure.pose.duration_s - item.start_s
        if not touched and left_s < _AMPLE_WINDOW_S:
            ended = ends_too_soon(figure)
            # A clip that is short altogether still says what it shows; one that was stopped early doesn't.
            if left_s < (2 * _MIN_WINDOW_S if item.start_s > _MIN_WINDOW_S else _MIN_WINDOW_S):
                return Segment.unseen(item, ended), problem or ended
            if not problem:
                return segment.flagged(ended), ended
        if item.end_s - item.start_s < _MIN_WINDOW_S:
            segment = segment.flagged("There is less than a second to respond: is a cue's time wrong?")
        if not problem:
            return segment, None
        # A touch in view stands, unless the hands may have gone on to another out of view.
        hands_unseen_s = (figure.ends_s - figure.time_s)[frames][~figure.in_picture("wrist")[frames]].sum()
        stooped = any(stop.effort < -1 for stop in stops)
        held = any(_is_held(stop) and stop.touched == segment.observation.observed for stop in stops)
        if (hands_unseen_s > 0.4 and not held) or (stooped and not touched):
            return Segment.unseen(item, problem), problem
        return segment.flagged(problem), problem

    def _response(self, item: Observation, stops: Sequence[Stop]) -> Segment:
        moves = [stop for stop in stops if stop.start_s > item.start_s + _REACTION_S]
        touches = [stop for stop in moves if stop.touched]
        if not touches:
            return _without_a_move(item, stops, moves)

        final = touches[-1]
        clear = _clearness(final)
        if len(touches) > 1 and _is_in_passing(final, touches[-2]):
            final, clear = touches[-2], 0.6
        evidence = f"{_describe(final)} at {final.start_s:.1f} s."
        qualities: frozenset[str] = frozenset()
        earlier = [stop for stop in moves if stop.start_s < final.start_s and stop.touched != final.touched]
        if final.touched == self.expected(item.cue) and earlier:
            wrong = max(earlier, key=_wrongness)
            clear = min(clear, sureness(abs(_wrongness(wrong) - 1) / 0.4))
            if _wrongness(wrong) > 1:
                qualities = frozenset({SELF_CORRECTED})
                way = f"to the {wrong.touched}" if wrong.touched else "up" if wrong.effort > 0 else "down"
                evidence += f" They first went {way}, at {wrong.start_s:.1f} s."
        if len(touches) > 1 and not qualities:
            clear = min(clear, 0.75)  # The hands changed their mind, or touched twice.
        latency = {"latency_s": round(final.start_s - item.start_s, 2)}
        return Segment.judged(
            replace(item, observed=final.touched, qualities=qualities, measures=latency), clear, evidence
        )


def _within(item: Observation, stops: Sequence[Stop]) -> list[Stop]:
    return [stop for stop in stops if stop.end_s > item.start_s and stop.start_s < item.end_s]


def _without_a_move(item: Observation, stops: Sequence[Stop], moves: Sequence[Stop]) -> Segment:
    """No touch was begun after the cue. Hands that rest on a part, and stay there, have touched it."""
    window_s = item.end_s - item.start_s
    clear = min((sureness((stop.distance - 1) / 0.3) for stop in moves), default=0.99)
    for resting in (stop for stop in stops if stop.touched):
        stayed_s = min(resting.end_s, item.end_s) - item.start_s
        if stayed_s > min(_STAYS_S, 0.6 * window_s):
            clear = _clearness(resting) if stayed_s > 0.9 * window_s else 0.6
            return Segment.judged(
                replace(item, observed=resting.touched), clear, f"{_describe(resting)} from before the cue."
            )
        clear = min(clear, 0.7)
    if any(stop.turn * stop.effort > 1 for stop in moves):
        return Segment.judged(
            replace(item, observed=NO_RESPONSE), min(clear, 0.7), "The hands moved, but stopped on no part."
        )
    return Segment.judged(replace(item, observed=NO_RESPONSE), clear, "The hands stopped on no part.")


def _uncued(touch: Stop) -> Segment:
    observation = Observation(touch.start_s, touch.end_s, None, touch.touched)
    return Segment.judged(observation, _clearness(touch), f"{_describe(touch)}.")


def _is_held(stop: Stop) -> bool:
    """Or is as far as the hands can go, so that they weren't on their way elsewhere."""
    return stop.end_s - stop.start_s > JOLT_S or stop.touched in ("head", "toes")


def _is_deliberate(stop: Stop) -> bool:
    """One hand often comes near a part by chance, so its touch must be close, reached for, and held."""
    reached = stop.effort < -1 if stop.nearest in ("knees", "toes") else stop.effort > 1
    return (
        reached
        and stop.distance < 0.6
        and stop.visibility > 0.7
        and stop.end_s - stop.start_s > _IN_PASSING_S
    )


def _is_in_passing(touch: Stop, earlier: Stop) -> bool:
    """A short pause on the way back to rest, as when a child pushes up from the knees."""
    on_the_way = (earlier.touched, touch.touched) in (("toes", "knees"), ("head", "shoulders"))
    brief = touch.end_s - touch.start_s < min(_IN_PASSING_S, earlier.end_s - earlier.start_s)
    return on_the_way and brief and (touch.turn == 0 or touch.start_s - earlier.end_s < _IN_PASSING_S)


def _wrongness(stop: Stop) -> float:
    """Above 1 for a move towards a wrong part: a stop on it, or a turn back from well on the way to it."""
    if stop.turn:
        return max(stop.turn * stop.effort, 2 - stop.distance)
    if stop.touched:
        return min(2 - stop.distance, 0.6 + 2.5 * (stop.end_s - stop.start_s))
    return min(abs(stop.effort), 0.9)  # A pause is no self-correction, but is worth a second look.


def _clearness(touch: Stop) -> float:
    return sureness(min((1 - touch.distance) / 0.25, touch.lead / 0.35, touch.visibility / 0.7))


def _describe(touch: Stop) -> str:
    return f"The hands are on the {touch.nearest}"


SCORER = Htks
