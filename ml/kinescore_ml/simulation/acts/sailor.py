"""The sailor step, in the ways that children do it: with wrong steps, missed ones and false starts."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from kinescore_ml.pose.skeleton import SIDES
from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.child import Child
from kinescore_ml.simulation.motion import OTHER, OUT, Motion
from kinescore_ml.tasks.base import items_of

if TYPE_CHECKING:
    from kinescore_ml.tasks.scorers.sailor import Sailor

_MOVES = {"out_and_back": 2, "step_and_close": 2, "close_and_return": 4}
"""How many times a foot moves in each style."""
_PLAINLY_S = 0.05
"""How far from the edge of being on the beat a footfall must be for a rater to be sure of it."""
_QUICKEST_S = 0.2
_MOST_DRIFT = 0.9
"""In heights. A child who comes this near to the wall steps towards it no more than they are told to."""


@dataclass
class _Dancer:
    motion: Motion
    rng: np.random.Generator
    style: str
    length_m: float
    lift_m: float
    arms_deg: float
    middle_m: float = 0.0
    free_s: float = 0.0
    """When the last movement ends."""

    def step(self, side: str, start_s: float, move_s: float, until_s: float) -> None:
        """The foot lands `move_s` after the start, and the rest is done by about `until_s`."""
        child, landed_s = self.motion.child, start_s + move_s
        varied = np.clip(self.rng.lognormal(0, 0.06 + 0.15 * child.sloppiness), 0.75, 1.3)
        way_m = OUT[side] * self.length_m * varied
        each_s = max((until_s - landed_s) / (_MOVES[self.style] - 1), _QUICKEST_S)
        rest_s = min(each_s, 1.1 * move_s)
        self._move(side, way_m, start_s, move_s)
        self._shift(self.rng.uniform(0.2, 0.55) * way_m, start_s, 1.2 * move_s)
        self.motion.hands[side].spread_deg.bump(self.arms_deg, start_s, 2 * move_s)
        self.motion.lean_deg.bump(OUT[side] * self.rng.uniform(-2, 7), start_s, 2 * move_s)
        now_s = landed_s + self.rng.uniform(0, min(each_s - rest_s, 0.5))
        if self.style == "out_and_back":
            self._shift(0, now_s, rest_s)
            self.free_s = self._move(side, 0, now_s, rest_s)
            return
        self._shift(way_m, now_s - 0.2 * rest_s, 1.2 * rest_s)
        self.free_s = now_s = self._move(OTHER[side], way_m, now_s, rest_s)
        if self.style == "step_and_close":
            self.middle_m += way_m
            return
        self._shift(0, now_s, 2 * rest_s)
        self.free_s = self._move(side, 0, self._move(OTHER[side], 0, now_s, rest_s), rest_s)

    def false_start(self, side: str, start_s: float, duration_s: float) -> None:
        """The body leans and the foot sets off, but it comes back without being put down."""
        way_m = OUT[side] * self.length_m * self.rng.uniform(0.08, 0.3)
        self.motion.feet[side].place_m.bump((way_m, 0.7 * self.lift_m, 0), start_s, duration_s)
        self.motion.lean_deg.bump(OUT[side] * 6, start_s, duration_s)
        self.free_s = self.motion.pelvis_m.bump((0.5 * way_m, 0, 0), start_s, duration_s)

    def fidget(self, start_s: float, duration_s: float) -> None:
        """Without a step to the side: a bounce, a sway, a raised heel or a stamp."""
        height_m, foot = self.motion.child.height_m, self.motion.feet[str(self.rng.choice(SIDES))]
        channel, change = (
            (self.motion.pelvis_m, (0, -0.05 * height_m, 0)),
            (self.motion.pelvis_m, (0.05 * foot.out * height_m, 0, 0)),
            (foot.pitch_deg, -35),
            (foot.place_m, np.array([0, 0.07, 0.02]) * height_m),
        )[self.rng.integers(4)]
        self.free_s = channel.bump(change, start_s, duration_s)

    def _move(self, side: str, way_m: float, start_s: float, duration_s: float) -> float:
        foot, child = self.motion.feet[side], self.motion.child
        stray_m = self.rng.normal(0, 0.003 + 0.007 * child.sloppiness, 3) * (1, 0, 2) * child.height_m
        foot.pitch_deg.bump(-12, start_s, duration_s)
        place_m = foot.home_m + stray_m + (self.middle_m + way_m, 0, 0)
        return foot.step(place_m, start_s, duration_s, self.lift_m)

    def _shift(self, way_m: float, start_s: float, duration_s: float) -> None:
        self.motion.pelvis_m.to((self.middle_m + way_m, 0, 0), start_s, duration_s)


def perform(task: "Sailor", child: Child, rng: np.random.Generator) -> Act:
    beat_s = 60 / task.form.beats_a_minute
    picture_s, cues = task.beats_a_cue * beat_s, task.cues_from(rng.uniform(1, 2))
    duration_s = cues[-1].time_s + picture_s + rng.uniform(0.5, 1.2)
    dancer, keeps_time = _dancer(child, rng), rng.random() > 0.6 * child.sloppiness
    truth = []
    for item in items_of(cues, duration_s):
        observed, false_side = _choice(str(item.cue), dancer, rng)
        move_s = rng.uniform(0.3, 0.45) * min(beat_s**0.4 / child.speed, 1.2)
        start_s = max(item.start_s + 0.6 * child.lag_s * rng.lognormal(0, 0.2), dancer.free_s)
        # What follows the landing may run on while the child takes in the next picture.
        until_s = item.start_s + picture_s + 0.1
        latest_s = until_s - move_s - _QUICKEST_S * (_MOVES[dancer.style] - 1)
        qualities = set()
        if false_side and (observed == "stay" or start_s + 0.3 < latest_s):
            dancer.false_start(false_side, start_s, 0.3 if observed != "stay" else rng.uniform(0.35, 0.6))
            start_s, qualities = dancer.free_s, {"false_start"}
        if observed != "stay":
            aimed_s = item.start_s + beat_s * (1 + rng.normal(0, 0.05 + 0.2 * child.sloppiness)) - move_s
            start_s = min(max(start_s, aimed_s) if keeps_time else start_s, latest_s)
            landed_s = max(start_s, dancer.free_s, item.start_s + 0.15) + move_s
            later_s, on_beat = _plainly(landed_s - item.start_s, beat_s, task.form.on_beat_within)
            dancer.step(observed, landed_s - move_s, move_s + later_s, until_s)
            qualities |= {"on_beat"} if on_beat else set()
        elif not qualities and rng.random() < 0.6 * child.fidgeting:
            dancer.fidget(start_s, rng.uniform(0.4, 0.6))
        truth.append(replace(item, observed=observed, qualities=frozenset(qualities)))
    beats_s = [cue.time_s + beat * beat_s for cue in cues for beat in range(task.beats_a_cue)]
    return Act(dancer.motion, duration_s, cues, truth, beats_s=beats_s)


def _plainly(landed_s: float, beat_s: float, within: float) -> tuple[float, bool]:
    """How much later a foot must land to be clear of the rule's edge, and whether it is then on the beat."""
    off_s = (landed_s + beat_s / 2) % beat_s - beat_s / 2
    edge_s = float(np.copysign(within * beat_s, off_s))
    later_s = edge_s + _PLAINLY_S - off_s if abs(off_s - edge_s) < _PLAINLY_S else 0.0
    return later_s, abs(off_s + later_s) < within * beat_s


def _dancer(child: Child, rng: np.random.Generator) -> _Dancer:
    motion, arms = Motion(child), str(rng.choice(["rest", "hip", "swinging"]))
    apart_m = rng.uniform(-0.01, 0.03) * child.height_m
    for side in SIDES:
        motion.hands[side].to("hip" if arms == "hip" else "rest")
        foot = motion.feet[side]
        foot.home_m = foot.home_m + np.array([foot.out * apart_m, 0, 0])
        foot.place_m.set(foot.home_m)
    return _Dancer(
        motion=motion,
        rng=rng,
        style=str(rng.choice(list(_MOVES), p=[0.4, 0.4, 0.2])),
        length_m=rng.uniform(0.13, 0.36) * child.height_m,
        lift_m=rng.uniform(0.01, 0.06) * child.height_m,
        arms_deg=rng.uniform(25, 80) * (arms == "swinging"),
    )


def _choice(cue: str, dancer: _Dancer, rng: np.random.Generator) -> tuple[str, str | None]:
    """The response, and the side of a false start before it."""
    child = dancer.motion.child
    wrong_side = str(rng.choice(SIDES)) if cue == "stay" else OTHER[cue]
    if rng.random() < child.error_rate * (1.3 if cue == "stay" else 0.8):
        has_room = OUT[wrong_side] * dancer.middle_m < _MOST_DRIFT * child.height_m
        return wrong_side if has_room and (cue == "stay" or rng.random() < 0.6) else "stay", None
    return cue, wrong_side if rng.random() < child.self_correction_rate else None
