"""The sailor step, on real videos and motion capture. Kinder-Gator has no side steps."""

import re
from collections.abc import Iterator

from benchmarks.accuracy.checks import Check, Data, on_time, same, share
from kinescore_ml.tasks import Cue, Prediction, get_task

TASK = "sailor-fast"

_STEPS = "side_steps.mp4"
_NEAR_MISSES = ("squat_hands_on_knees.mp4", "hands_behind_head_knee_lifts.mp4", "jog_on_spot_front.mp4")
_ONE_STEP = re.compile(r"sidestep to (?:the )?(left|right)(?: and forward)?$")
"""The other side steps go up or down a ledge, or there and back."""
_ON_THE_SPOT = ("Walk-in-place", "Run-in-place", "Jump", "Bow", "Put-your-hands-on-your-hips-and-twist")


def checks(data: Data) -> Iterator[Check]:
    truth, uncued = data.truth[_STEPS], data.scored(_STEPS, TASK).prediction
    sides, widest_s = truth["step_directions"], truth["feet_widest_s"]
    yield same(_STEPS, TASK, "directions, without cues", sides, _responses(uncued))
    landings_s = [segment.observation.end_s for segment in uncued.segments]
    yield on_time(_STEPS, TASK, "feet widest", widest_s, landings_s, truth["tolerance_s"])
    for told in (sides, ["stay", "right", "left", "left"]):
        cues = [Cue(at_s - 0.6, cue) for at_s, cue in zip(widest_s, told, strict=True)]
        found = _responses(data.scored(_STEPS, TASK, cues).prediction)
        yield same(_STEPS, TASK, f"directions, when told {', '.join(told)}", sides, found)
    for file in _NEAR_MISSES:
        found = _responses(data.scored(file, TASK, [Cue(0.1, "right"), Cue(1.5, "left")]).prediction)
        yield same(file, TASK, "responses", ["stay", "stay"], found)

    task, cmu, gator = get_task(TASK), data.pack("cmu-2"), data.pack("kinder-gator")
    labelled = {at: match[1] for at, label in enumerate(cmu.label) if (match := _ONE_STEP.search(label))}
    right = [_responses(task.predict(cmu.pose(at))) == [side] for at, side in labelled.items()]
    yield share("CMU", TASK, "single side steps on a level floor, with their direction", right, 1)
    on_the_spot = [at for at, label in enumerate(gator.label) if label in _ON_THE_SPOT]
    stays = [_responses(task.predict(gator.pose(at))) == ["stay"] for at in on_the_spot]
    yield share("Kinder-Gator", TASK, "movements on the spot seen as `stay`", stays, 0.8)


def _responses(prediction: Prediction) -> list[str | None]:
    return [segment.observation.observed for segment in prediction.segments]
