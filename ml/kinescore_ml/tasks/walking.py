"""What the walking tasks share: finding the steps, and knowing when some may have been missed."""

from abc import abstractmethod
from collections.abc import Sequence

from kinescore_ml.tasks.base import BodyTask
from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.floor import Floor
from kinescore_ml.tasks.footfalls import Footfall, footfalls
from kinescore_ml.tasks.observations import NO_RESPONSE, Observation, Prediction, Segment

_A_WALK = 4
"""Steps. Fewer may be somebody getting into place for another task."""
_A_STEP_S = 0.4
_NEEDED = {"ankle": "feet", "hip": "hips"}


class Walking(BodyTask):
    domain = "gait_balance"
    activity = "walking"
    view = "side"

    def resemblance(self, figure: Figure) -> float:
        return min(sum(step.follows for step in footfalls(Floor(figure))) / _A_WALK, 1) ** 2

    def performance(self, prediction: Prediction) -> float:
        steps = sum(at.observation.observed != NO_RESPONSE for at in prediction.segments)
        return min(steps / _A_WALK, 1) if prediction.status != "unscorable" else 0

    def _watch(self, figure: Figure, items: Sequence[Observation]) -> Prediction:
        floor = Floor(figure)
        if not (steps := footfalls(floor)):
            return _without_steps(floor)
        # A walker comes into the picture and leaves it, so only a gap between two steps hides any.
        walk = figure.frames(steps[0].landed_s, steps[-1].landed_s)
        problem = figure.first_absence(walk, _NEEDED, _A_STEP_S)
        if not all(step.travels for step in steps):
            problem = problem or (
                "The child strides without moving through the picture, so forwards and backwards look alike. "
                "Keep the camera still."
            )
        return self._judge(floor, steps).doubted(problem)

    @abstractmethod
    def _judge(self, floor: Floor, steps: Sequence[Footfall]) -> Prediction:
        """There is at least one step."""


def _without_steps(floor: Floor) -> Prediction:
    duration_s = floor.figure.pose.duration_s
    absence = floor.figure.first_absence(slice(0, len(floor.time_s)), _NEEDED, _A_STEP_S)
    if floor.in_view.any(axis=1).mean() < 0.5:
        unseen = Segment.unseen(Observation(0.0, duration_s, None, None), "The feet can't be seen.")
        return Prediction.of([unseen], [absence or "The feet are not in view."])
    none = Segment.judged(Observation(0.0, duration_s, None, NO_RESPONSE), 0.9, "No step forwards was seen.")
    return Prediction.of([none], []).doubted(absence)
