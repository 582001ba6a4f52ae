"""Touching ears, shoulders, hips and knees across the body: with one hand, each in turn, or both."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kinescore_ml.pose.skeleton import SIDES
from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.child import Child
from kinescore_ml.simulation.motion import OTHER, Motion
from kinescore_ml.simulation.stooping import stoop
from kinescore_ml.tasks import Cue, Observation, Task

_LEVELS = {"ears": 1.0, "shoulders": 0.8, "hips": 0.5, "rest": 0.45, "knees": 0.15}
"""Spaced by how long the way takes."""


def perform(task: Task, child: Child, rng: np.random.Generator) -> Act:
    player = _Player(child, rng)
    cues, responses, now_s = [], [], rng.uniform(1, 2)
    for word in task.form.order or rng.choice(task.cues, task.form.items or 12).tolist():
        cues.append(Cue(round(now_s, 2), word))
        responses.append(player.respond(cues[-1], str(task.expected(word)), task.cues))
        now_s = responses[-1].end_s + rng.uniform(0.15, 0.8)
    now_s = player.go("rest", (), now_s) + 0.3
    ends_s = [*(cue.time_s for cue in cues[1:]), now_s]
    truth = [replace(response, end_s=end_s) for response, end_s in zip(responses, ends_s, strict=True)]
    earned = [at for at in truth if at.observed == task.expected(at.cue) and "crossed" in at.qualities]
    corrected = sum("self_corrected" in at.qualities for at in earned)
    return Act(player.motion, now_s, cues, truth, {"total": len(earned), "self_corrections": corrected})


class _Player:
    def __init__(self, child: Child, rng: np.random.Generator) -> None:
        self.child, self.rng, self.motion = child, rng, Motion(child)
        self._part, self._hands = "rest", tuple[str, ...]()
        self._style = str(rng.choice(["both", "one", "in_turn"], p=[0.4, 0.3, 0.3]))
        self._lead = str(rng.choice(SIDES))
        self._knees, self._stays = rng.uniform(0, 0.7), rng.choice([0.0, 0.3, 0.85], p=[0.55, 0.25, 0.2])
        self._lifts_knee = self._style != "both" and rng.random() < 0.2
        self._habits = {part: rng.normal(0, 0.006 * child.height_m, 3) for part in _LEVELS}

    def respond(self, cue: Cue, right: str, parts: Sequence[str]) -> Observation:
        """The observation ends when the child has come to rest."""
        child, rng = self.child, self.rng
        now_s = cue.time_s + 0.15 + child.lag_s * rng.lognormal(-0.2, 0.25)
        others = [part for part in parts if part not in (right, self._part)]
        # Where parts are swapped, the usual mistake is to do as told.
        wrong = cue.cue if cue.cue in others and rng.random() < 0.7 else str(rng.choice(others))
        mistake = rng.choice(["part", "side", "both", "nothing"], p=[0.35, 0.4, 0.1, 0.15])
        slip = (wrong if mistake in ("part", "both") else right, mistake in ("part", "nothing"))
        errs = rng.random() < child.error_rate
        if errs and mistake == "nothing":
            now_s = self._fidget(self.go("rest", (), cue.time_s - 0.15))
            return Observation(cue.time_s, now_s + rng.uniform(0.3, 1.2), cue.cue, "none")

        part, crossed = slip if errs else (right, True)
        qualities = {"crossed"} if crossed else set()
        self._lead = OTHER[self._lead] if self._style != "both" and rng.random() < 0.8 else self._lead
        hands = SIDES if self._style == "both" else (self._lead,)
        if part == self._part:  # Hands that are there already let go, and touch again.
            now_s = self.go("rest", (), now_s)
        if not errs and mistake != "nothing" and rng.random() < child.self_correction_rate:
            now_s = self.go(slip[0], hands, now_s, crossed=slip[1]) + rng.uniform(0.2, 0.5)
            qualities.add("self_corrected")
        elif rng.random() < 0.1 + 0.15 * child.sloppiness:
            now_s += rng.uniform(0.3, 1.1)

        now_s = self.go(part, hands, now_s, crossed=crossed)
        measures = {"latency_s": round(now_s - cue.time_s, 2)}
        for _ in range(rng.integers(1, 4) if self._style == "in_turn" else 0):
            hands = (OTHER[hands[0]],)
            now_s = self.go(part, hands, now_s + rng.uniform(0.1, 0.35), crossed=crossed)
        now_s += rng.uniform(0.15, 0.5) if self._style == "in_turn" else rng.uniform(0.25, 0.9)
        if rng.random() >= self._stays or (self._lifts_knee and part == "knees"):
            now_s = self.go("rest", (), now_s)
        return Observation(cue.time_s, now_s, cue.cue, part, frozenset(qualities), measures)

    def go(self, part: str, hands: tuple[str, ...], start_s: float, *, crossed: bool = False) -> float:
        """These hands go to the part, and any other comes to rest."""
        child, rng, motion = self.child, self.rng, self.motion
        way = max(abs(_LEVELS[part] - _LEVELS[self._part]), 0.3)
        duration_s = (0.4 + 0.5 * way) / child.speed * rng.lognormal(0, 0.12)
        place = f"{'opposite_' * crossed}{part.removesuffix('s')}"
        self._carry_body(part, place, hands, start_s, duration_s)
        for side, hand in motion.hands.items():
            late_s = rng.uniform(0, 0.2 * child.sloppiness) * duration_s
            if side in hands:
                miss_m = self._habits[part] + rng.normal(0, 0.008 * child.sloppiness * child.height_m, 3)
                over = crossed and len(hands) == 2 and side == self._lead  # One arm lies over the other.
                elbow = (0.4 * hand.out, -0.5, 1.5) if over else None
                offset_m = miss_m * (hand.out, 1, 0.4)
                hand.to(place, start_s + late_s, duration_s - late_s, offset_m=offset_m, elbow=elbow)
            elif side in self._hands:
                hand.to("rest", start_s, duration_s - late_s, arc=rng.uniform(0.4, 1))
        self._part, self._hands = part, hands
        return start_s + duration_s

    def _carry_body(
        self, part: str, place: str, hands: tuple[str, ...], start_s: float, duration_s: float
    ) -> None:
        motion, lifted = self.motion, self._lifts_knee and part == "knees"
        knees = 0 if lifted else float(np.clip(self._knees + self.rng.normal(0, 0.08), 0, 1))
        if len(hands) == 2 or not hands:
            # Both arms can't have the help of a twist, so crossing them takes a deeper bend.
            stoop(motion, place.removeprefix("opposite_"), start_s, duration_s, knees=knees)
            if place == "opposite_knee":
                motion.bend_deg.to(motion.bend_deg.at(start_s + duration_s) + 10, start_s, duration_s)
        else:
            stoop(motion, place, start_s, duration_s, knees=knees, side=hands[0])
        if lifted:
            motion.bend_deg.to(22, start_s, duration_s)
            motion.pelvis_m.to((0, 0, 0), start_s, duration_s)
        for side, foot in motion.feet.items():
            up = lifted and (side in hands) != place.startswith("opposite")
            foot.place_m.to(
                foot.home_m + up * self.child.height_m * np.array([0, 0.13, 0.07]), start_s, duration_s
            )

    def _fidget(self, start_s: float) -> float:
        for hand in self.motion.hands.values():
            hand.swing_deg.bump(self.rng.normal(0, 12 * self.child.fidgeting), start_s, 1.2)
        self.motion.twist_deg.bump(self.rng.normal(0, 15 * self.child.fidgeting), start_s, 1.2)
        return start_s + 1.4
