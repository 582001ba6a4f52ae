"""Marching, on real videos and motion capture."""

from collections.abc import Iterator

from benchmarks.accuracy.checks import Check, Data, on_time, same, share
from kinescore_ml.motion.packs import Pack
from kinescore_ml.tasks import get_task
from kinescore_ml.tasks.figure import Figure

TASK = "march-fast"

_LIFTS = ("high_knees_side.mp4", "jog_on_spot_front.mp4", "hands_behind_head_knee_lifts.mp4")
_NO_STEPS = (
    "arms_out_circles.mp4",
    "squat_hands_on_knees.mp4",
    "squats_no_touch_5fps.mp4",
    "toe_touch_side.mp4",
    "toe_touch_dark.mp4",
)
_LIKE_MARCHING = ("Walk-in-place", "Run-in-place", "Climb")
"""Climbing an imaginary ladder lifts each knee in turn, so it is neither a march nor a mistake."""


def checks(data: Data) -> Iterator[Check]:
    for file in _LIFTS:
        truth, result = data.truth[file], data.scored(file, TASK)
        yield same(file, TASK, "steps", truth["knee_lifts"], result.scores["steps"])
        highest_s = [
            at_s for name, times_s in truth.items() if name.endswith("highest_s") for at_s in times_s
        ]
        middles_s = [(at.observation.start_s + at.observation.end_s) / 2 for at in result.prediction.segments]
        yield on_time(file, TASK, "middle of each lift", highest_s, middles_s, truth["tolerance_s"])
    for file in _NO_STEPS:
        yield same(file, TASK, "steps", 0, data.scored(file, TASK).scores["steps"])

    cmu = data.pack("cmu-3")
    marches = [
        at for at, clip in enumerate(cmu.clip) if clip.startswith("138_") and cmu.label[at] == "Marching"
    ]
    yield share("CMU", TASK, "subject 138's marches recognised", _recognised(cmu, marches), 1)
    walks = [at for at, label in enumerate(cmu.label) if label.lower() == "walk"]
    yield share("CMU", TASK, "walks not taken for marching", [not at for at in _recognised(cmu, walks)], 0.95)

    gator = data.pack("kinder-gator")
    in_place = [at for at, label in enumerate(gator.label) if "in-place" in label]
    yield share("Kinder-Gator", TASK, "walks and runs in place recognised", _recognised(gator, in_place), 0.9)
    others = [at for at, label in enumerate(gator.label) if not label.startswith(_LIKE_MARCHING)]
    passed_over = [not at for at in _recognised(gator, others)]
    yield share("Kinder-Gator", TASK, "other actions not taken for marching", passed_over, 0.95)


def _recognised(pack: Pack, clips: list[int]) -> list[bool]:
    return [get_task(TASK).resemblance(Figure(pack.pose(clip))) > 0.5 for clip in clips]
