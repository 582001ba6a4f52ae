"""Somebody who walks up and down the room's Z axis, one footfall at a time."""

import numpy as np

from kinescore_ml.pose.skeleton import SIDES
from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.child import Child
from kinescore_ml.simulation.motion import OTHER, OUT, Motion
from kinescore_ml.simulation.timeline import wander
from kinescore_ml.tasks import Observation
from kinescore_ml.types import Floats

_PHASES = np.linspace(0, 1, 21)
_SAMPLE_S = 0.02


class Walker:
    """`side` is the foot that steps next, and `now_s` the time of the last footfall."""

    def __init__(self, child: Child, rng: np.random.Generator, *, toes_out_deg: float) -> None:
        self.child, self.rng, self.motion = child, rng, Motion(child)
        self.side = str(rng.choice(SIDES))
        self.now_s = rng.uniform(0.8, 1.8)
        self.way = 1
        """The sign of Z that is forwards."""
        self.truth: list[Observation] = []
        self.places_m = {side: foot.home_m for side, foot in self.motion.feet.items()}
        self._toes_out_deg = toes_out_deg
        self._swing_deg = 0.0
        for foot in self.motion.feet.values():
            foot.yaw_deg.set(foot.out * toes_out_deg)

    def stand(self, side: str, x_m: float, z_m: float) -> None:
        """Where a foot is at the start."""
        self.places_m[side] = np.array([x_m, 0, z_m])
        self.motion.feet[side].place_m.set(self.places_m[side])

    def carry_arms(self, style: str) -> None:
        """`swinging`, `out` for balance, on the `hip` or at `rest`."""
        self._swing_deg = self.rng.uniform(10, 32) * (style == "swinging")
        spread_deg = self.rng.uniform(25, 85) * (style == "out")
        for hand in self.motion.hands.values():
            hand.to("hip" if style == "hip" else "rest")
            hand.spread_deg.to(spread_deg, 0.2, 0.8)
            hand.spread_deg.add(wander(self.rng, 0.5, 0.15 * spread_deg))

    def step(
        self,
        ahead_m: float,
        out_m: float,
        step_s: float,
        swing_s: float,
        *,
        lift_m: float,
        pitch_deg: tuple[float, float, float],
        observed: str | None = None,
    ) -> None:
        """The next foot lands so far ahead of the other, and so far out from the line.

        `pitch_deg` is the foot's as it leaves the floor, as it lands, and once it bears weight.
        """
        side, foot = self.side, self.motion.feet[self.side]
        landed_s = self.now_s + step_s
        start_s = landed_s - swing_s
        self._swing(
            np.array([self.way * foot.out * out_m, 0, self._ahead(ahead_m)]), start_s, swing_s, lift_m
        )
        leaving, landing, bearing = pitch_deg
        foot.pitch_deg.to(leaving, start_s - 0.28, 0.36)
        foot.pitch_deg.to(landing, start_s + 0.15 * swing_s, 0.85 * swing_s)
        foot.pitch_deg.to(bearing, landed_s, 0.14)
        sway_m = self.way * self.places_m[OTHER[side]][0] * min(swing_s, 0.8)
        self.motion.pelvis_m.bump((self.way * sway_m, 0, 0), start_s - 0.1, swing_s + 0.2)
        for arm, share in ((OTHER[side], 1), (side, -0.7)):
            self.motion.hands[arm].swing_deg.bump(
                share * self._swing_deg, landed_s - 1.2 * swing_s, 2.4 * swing_s
            )
        if observed:
            # A plain step is over when it lands; one that is judged, when the foot has taken the weight.
            end_s = landed_s if observed == "step" else landed_s + swing_s / 2
            self.truth.append(Observation(start_s + swing_s / 2, end_s, None, observed))
        self.now_s, self.side = landed_s, OTHER[side]

    def close(self, step_s: float) -> None:
        """The rear foot comes up beside the other, which is no step forwards."""
        height_m, other_m = self.child.height_m, self.places_m[OTHER[self.side]]
        out_m = self.rng.uniform(0.08, 0.12) * height_m + self.way * OUT[self.side] * other_m[0]
        ahead_m = self.rng.uniform(-0.025, 0.025) * height_m
        self.step(
            ahead_m, out_m, step_s, min(0.8 * step_s, 0.6), lift_m=0.025 * height_m, pitch_deg=(-20, 0, 0)
        )

    def turn(self) -> None:
        """About, in four small steps on the spot. The feet must be side by side."""
        rng, motion = self.rng, self.motion
        centre_m = np.mean(list(self.places_m.values()), axis=0)
        step_s, sense, start_deg = rng.uniform(0.4, 0.6), OUT[self.side], 90 * (1 - self.way)
        motion.yaw_deg.to(start_deg + 180 * sense, self.now_s + 0.1, 4 * step_s)
        for turned_deg in start_deg + sense * np.array([80, 100, 180, 180]):
            foot, angle = motion.feet[self.side], np.radians(turned_deg)
            beside_m = foot.out * 0.055 * self.child.height_m * np.array([np.cos(angle), 0, -np.sin(angle)])
            self._swing(
                centre_m + beside_m, self.now_s + 0.2 * step_s, 0.8 * step_s, 0.02 * self.child.height_m
            )
            foot.yaw_deg.to(
                turned_deg + foot.out * self._toes_out_deg, self.now_s + 0.2 * step_s, 0.8 * step_s
            )
            self.now_s, self.side = self.now_s + step_s, OTHER[self.side]
        self.way = -self.way

    def act(self, measures: dict[str, float]) -> Act:
        """The hips follow the middle of the feet, without its jerks."""
        duration_s = self.now_s + self.rng.uniform(1, 1.8)
        time_s = np.arange(-1, duration_s + 1, _SAMPLE_S)
        middle_m = np.mean([foot.place_m(time_s) for foot in self.motion.feet.values()], axis=0) * [1, 0, 1]
        window = np.hanning(31) / np.hanning(31).sum()
        steady_m = np.column_stack([np.convolve(axis, window, "valid") for axis in middle_m.T])
        behind_m = 0.035 * self.child.height_m * np.cos(np.radians(self.motion.yaw_deg(time_s[15:-15])))
        self.motion.pelvis_m.follow(time_s[15:-15], steady_m - np.outer(behind_m, [0, 0, 1]))
        truth = self.truth or [Observation(0.0, duration_s, None, "none")]
        return Act(self.motion, duration_s, truth=truth, measures=measures)

    def _ahead(self, ahead_m: float) -> float:
        return float(self.places_m[OTHER[self.side]][2] + self.way * ahead_m)

    def _swing(self, place_m: Floats, start_s: float, swing_s: float, lift_m: float) -> None:
        path_m = np.outer(_PHASES**2 * (3 - 2 * _PHASES), place_m - self.places_m[self.side])
        path_m[:, 1] = lift_m * np.sin(np.pi * _PHASES ** self.rng.uniform(0.6, 1))
        # A foot that is in line with the other has to go round it.
        apart_m = abs(place_m[0] + self.places_m[self.side][0] - 2 * self.places_m[OTHER[self.side]][0]) / 2
        round_m = max(0.08 * self.child.height_m - apart_m, 0)
        path_m[:, 0] += self.way * OUT[self.side] * round_m * np.sin(np.pi * _PHASES)
        self.motion.feet[self.side].place_m.follow(start_s + swing_s * _PHASES, path_m)
        self.places_m[self.side] = place_m


def steps_taken(asked: int, child: Child, rng: np.random.Generator) -> int:
    """Most take as many as they are asked to. Some lose count, and a few don't start."""
    if rng.random() < 0.08 * child.error_rate:
        return 0
    return max(asked + int(rng.choice([-3, -2, -1, 1, 2])), 1) if rng.random() < child.error_rate else asked
