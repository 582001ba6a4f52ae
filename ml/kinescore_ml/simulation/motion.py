"""What an act directs: the figure's channels, and its props.

X is the figure's left, Y is up and Z is forward, as it stands at the origin before it turns.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kinescore_ml.pose.skeleton import SIDES
from kinescore_ml.simulation.child import Child, Colour
from kinescore_ml.simulation.timeline import Channel

OTHER = {"left": "right", "right": "left"}
OUT = {"left": 1, "right": -1}
"""The sign of X on each side."""


@dataclass(frozen=True)
class Reach:
    place: str
    start_s: float
    duration_s: float
    share: float
    offset_m: ArrayLike
    palm: ArrayLike | None
    fingers: ArrayLike | None
    elbow: ArrayLike | None
    arc: float


class Hand:
    def __init__(self, side: str) -> None:
        self.out = OUT[side]
        self.reaches: list[Reach] = []
        self.offset_m = Channel((0, 0, 0))
        """Added to the hand's goal, on axes that turn with the pelvis."""
        self.swing_deg = Channel()
        """Swings the whole arm forward about the shoulder."""
        self.spread_deg = Channel()
        """Swings a hanging arm out to its side."""
        self.flex_deg = Channel()
        """Bends the wrist towards the palm; the wrist stays where it is."""
        self.roll_deg = Channel()
        """Turns the palm towards the thumb's side: from down to inward to up."""
        self.curl = Channel((0.25,) * 5)
        """From thumb to little finger: 0 is straight, 1 a fist."""
        self.opposition = Channel((0,) * 4)
        """From index to little finger: at 1, its tip and the thumb's meet."""
        self.pointing = Channel()
        """At 1, the index finger points, and its tip goes to the goal instead of the palm."""

    def to(
        self,
        place: str | ArrayLike,
        start_s: float = 0.0,
        duration_s: float = 0.0,
        share: float = 1.0,
        *,
        offset_m: ArrayLike = (0, 0, 0),
        palm: ArrayLike | None = None,
        fingers: ArrayLike | None = None,
        elbow: ArrayLike | None = None,
        arc: float = 1.0,
    ) -> float:
        """Go a share of the way to a named place or a point in the room, and return when that ends.

        `palm`, `fingers` and `elbow` are the directions that those face, where the place's own won't do.
        An `arc` of 0 makes the path straight. Without times, the hand starts there.
        """
        if not isinstance(place, str):
            place, offset_m = "room", np.add(place, offset_m)
        self.reaches.append(Reach(place, start_s, duration_s, share, offset_m, palm, fingers, elbow, arc))
        return start_s + duration_s


class Foot:
    def __init__(self, side: str, child: Child) -> None:
        self.out = OUT[side]
        self.home_m = np.array([self.out * 0.06, 0, 0.035]) * child.height_m
        """Where it stands under a pelvis at the origin."""
        self.place_m = Channel(self.home_m)
        """The middle of the sole in the room, were the foot flat. Y is its lift off the floor."""
        self.yaw_deg = Channel(self.out * 6)
        """In the room, to the left."""
        self.pitch_deg = Channel()
        """Above 0 the toes rise, about the heel. Below 0 the heel rises, about the ball of the foot."""
        self.knee_out_deg = Channel()

    def step(self, place_m: ArrayLike, start_s: float, duration_s: float, lift_m: float) -> float:
        """The foot leaves the floor at the start, and lands at the time returned."""
        self.place_m.bump((0, lift_m, 0), start_s, duration_s)
        return self.place_m.to(place_m, start_s, duration_s)


class Ball:
    def __init__(self, side: str, radius_m: float = 0.035, colour: Colour = (190, 225, 40)) -> None:
        self.radius_m, self.colour = radius_m, colour
        self.hand = Channel(SIDES.index(side))
        """0 in the left palm, 1 in the right, and on the line between them otherwise."""
        self.offset_m = Channel((0, 0, 0))
        """Added in the room, for a toss or a drop. The floor stops the ball."""

    def to(self, side: str, start_s: float, duration_s: float, rise_m: float = 0.0) -> float:
        if rise_m:
            self.offset_m.bump((0, rise_m, 0), start_s, duration_s)
        return self.hand.to(SIDES.index(side), start_s, duration_s)


class Motion:
    """A figure that stands at ease until its channels are told otherwise."""

    def __init__(self, child: Child) -> None:
        self.child, self.body = child, child.body
        self.pelvis_m = Channel((0, 0, 0))
        """X and Z in the room; Y from its usual height. It sinks by itself where a leg would be too short."""
        self.yaw_deg = Channel()
        """The pelvis turns left."""
        self.bend_deg = Channel()
        """The trunk bends forward, and the hips go back to balance it."""
        self.lean_deg = Channel()
        """The trunk leans left."""
        self.twist_deg = Channel()
        """The shoulders turn left."""
        self.head_deg = Channel((0, 0, 0))
        """The head nods down, turns left and tilts left."""
        self.hands = {side: Hand(side) for side in SIDES}
        self.feet = {side: Foot(side, child) for side in SIDES}
        self.seat_m: float | None = None
        """The height of the hips, when seated."""
        self.ball: Ball | None = None
        self.target_m: Channel | None = None
        """A knob on a stand, in the room. Hands reach it as the place `target`."""

    def sit(self) -> None:
        """On a stool throughout, with level thighs, and the hands on them."""
        self.seat_m = self.body.shin_m + self.body.ankle_height_m
        for side, foot in self.feet.items():
            foot.home_m = foot.home_m + np.array([0.01 * foot.out, 0, 1.05 * self.body.thigh_m])
            foot.place_m.set(foot.home_m)
            self.hands[side].to("thigh")
