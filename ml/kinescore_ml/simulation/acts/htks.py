"""Head-Toes-Knees-Shoulders, with the ways in which children get it right, wrong, and right in the end."""

from dataclasses import replace

import numpy as np

from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.child import Child
from kinescore_ml.simulation.motion import Motion
from kinescore_ml.simulation.stooping import stoop
from kinescore_ml.tasks import Cue, Observation, Task

_LEVELS = {"head": 1.0, "shoulders": 0.8, "rest": 0.45, "knees": 0.25, "toes": -0.2}
"""The order of the places from top to bottom, spaced by how long the way takes."""
_PLACES = {"shoulders": "shoulder", "knees": "knee"}
_CREEP = 0.1
"""The share of a reach, at either end, in which the hand covers under 1 % of its way: it is in contact."""


def perform(task: Task, child: Child, rng: np.random.Generator) -> Act:
    player = _Player(child, rng)
    cues, responses, now_s = [], [], rng.uniform(1, 2)
    for word in task.form.order or rng.choice(task.cues, task.form.items or 10).tolist():
        cues.append(Cue(round(now_s, 2), word))
        response = player.respond(cues[-1], str(task.expected(word)), task.cues)
        responses.append(response)
        now_s = response.end_s + rng.uniform(0.2, 1)
    if player.place != "rest":
        now_s = player.go("rest", now_s) + 0.4
    ends_s = [*(cue.time_s for cue in cues[1:]), now_s]
    truth = [replace(response, end_s=end_s) for response, end_s in zip(responses, ends_s, strict=True)]
    corrected = [bool(at.qualities) for at in truth if at.observed == task.expected(at.cue)]
    measures = {"total": 2 * len(corrected) - sum(corrected), "self_corrections": sum(corrected)}
    return Act(player.motion, now_s, cues, truth, measures, marks={"touches": player.touches})


class _Player:
    def __init__(self, child: Child, rng: np.random.Generator) -> None:
        self.child, self.rng, self.motion = child, rng, Motion(child)
        self.place = "rest"
        self.touches: list[tuple[float, float, str]] = []
        self._touched_s: float | None = None
        self._knees = rng.uniform(0, 0.9)
        self._stays = rng.choice([0.0, 0.25, 0.85], p=[0.45, 0.3, 0.25])
        self._head = rng.uniform((0, -0.025, -0.01), (0.018, 0, 0.02)) * child.height_m

    def respond(self, cue: Cue, right: str, parts: tuple[str, ...]) -> Observation:
        """The observation ends when the child has come to rest."""
        child, rng = self.child, self.rng
        now_s = cue.time_s + 0.15 + child.lag_s * rng.lognormal(-0.2, 0.25)
        # The usual mistake is to do as told.
        wrong = cue.cue if rng.random() < 0.7 else str(rng.choice([part for part in parts if part != right]))
        errs = rng.random() < child.error_rate
        final, qualities = wrong if errs else right, frozenset[str]()
        if errs and rng.random() < 0.25:
            final = self.place
        elif (
            not errs
            and wrong != self.place
            and rng.random() * (1 - child.error_rate) < child.self_correction_rate
        ):
            now_s, qualities = self._start_wrongly(wrong, right, now_s), frozenset(["self_corrected"])
        elif final != self.place and rng.random() < 0.1 + 0.15 * child.sloppiness:
            now_s = self._hesitate(final, now_s)

        measures = {}
        if final == self.place and not qualities:
            now_s = self._fidget(now_s) + rng.uniform(0.8, 1.6)
        else:
            now_s = self.go(final, now_s) + rng.uniform(0.3, 1)
            measures["latency_s"] = round((self._touched_s or 0) - cue.time_s, 2)
        if final != "rest" and rng.random() >= self._stays:
            now_s = self.go("rest", now_s)
        return Observation(
            cue.time_s, now_s, cue.cue, "none" if final == "rest" else final, qualities, measures
        )

    def go(self, part: str, start_s: float, share: float = 1.0) -> float:
        child, rng = self.child, self.rng
        way = max(abs(_LEVELS[part] - _LEVELS[self.place]), 0.2) * share
        duration_s = (0.4 + 0.6 * way) / child.speed * rng.lognormal(0, 0.12)
        if self._touched_s is not None:
            self.touches.append((self._touched_s, start_s + _CREEP * duration_s, self.place))
        place = _PLACES.get(part, part)
        knees = float(np.clip(self._knees + rng.normal(0, 0.08), 0, 1))
        end_s = stoop(self.motion, place, start_s, duration_s, share, knees=knees)
        for hand in self.motion.hands.values():
            miss_m = rng.normal(0, 0.009 * child.sloppiness * child.height_m, 3) * (1, 1, 0.4)
            miss_m += self._head * (hand.out, 1, 1) * (part == "head")
            if _LEVELS[part] > _LEVELS["rest"]:
                # A hand that stops short does so out on its arc, and not against the chest.
                miss_m[2] += 0.6 * (1 - share) * child.height_m
            late_s = rng.uniform(0, 0.2 * child.sloppiness) * duration_s
            hand.to(place, start_s + late_s, duration_s - late_s, share, offset_m=miss_m)
        self._touched_s = end_s - _CREEP * duration_s if share == 1 and part != "rest" else None
        if share == 1:
            self.place = part
        return end_s

    def _start_wrongly(self, wrong: str, right: str, start_s: float) -> float:
        rng, home = self.rng, self.place
        if rng.random() < 0.4:
            return self.go(wrong, start_s) + rng.uniform(0.15, 0.5)
        share = rng.uniform(0.5, 0.85) if home == "rest" else rng.uniform(0.75, 0.9)
        now_s = self.go(wrong, start_s, share) + rng.uniform(-0.05, 0.2)
        # Where both parts lie the same way, only turning back shows that the child had meant the wrong one.
        if (_LEVELS[wrong] - _LEVELS[home]) * (_LEVELS[right] - _LEVELS[home]) > 0:
            now_s = self.go(home, now_s, rng.uniform(0.6, 0.9))
        return now_s

    def _hesitate(self, part: str, start_s: float) -> float:
        """A wait, before moving or just after setting out the right way."""
        if self.place == "rest" and self.rng.random() < 0.4:
            start_s = self.go(part, start_s, self.rng.uniform(0.1, 0.25))
        return start_s + self.rng.uniform(0.4, 1.3)

    def _fidget(self, start_s: float) -> float:
        if self.place == "rest":
            for hand in self.motion.hands.values():
                hand.swing_deg.bump(self.rng.normal(0, 12 * self.child.fidgeting), start_s, 1.2)
            self.motion.twist_deg.bump(self.rng.normal(0, 15 * self.child.fidgeting), start_s, 1.2)
        return start_s + 1.2
