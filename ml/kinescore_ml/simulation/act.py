"""One performance of a task: how the figure moves, and what is true of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from kinescore_ml.simulation.motion import Motion
from kinescore_ml.tasks import Cue, Observation


class Focus(NamedTuple):
    """An upright square in the room, which the picture must hold."""

    centre_m: ArrayLike
    extent_m: float


@dataclass(frozen=True)
class Act:
    motion: Motion
    duration_s: float
    cues: Sequence[Cue] = ()
    truth: Sequence[Observation] = ()
    """What really happened: one for each cue, in a task that has cues."""
    measures: Mapping[str, float] = field(default_factory=dict)
    """True raw values. They come from the choreography, and never from a scorer."""
    marks: Mapping[str, Any] = field(default_factory=dict)
    """Anything else that a benchmark needs. A `Curve` or a `Channel` becomes its value at each frame."""
    beats_s: Sequence[float] = ()
    """When the metronome clicks."""
    fingers: bool = False
    """Whether the pose has the hands' joints."""
    focus: Focus | None = None
    """Without it, the whole movement is framed; in a close view, that of the upper body and raised hands."""
    near_side: str | None = None
    """The side of the body that a side view must see."""
