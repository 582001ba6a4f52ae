"""No real recording shows the task. These are its near misses: hands near the face, moving or at rest."""

from collections.abc import Iterator

from benchmarks.accuracy.checks import Check, Data, same, share
from kinescore_ml.tasks import get_task

TASKS = ("finger-nose-left", "finger-nose-right")
NO_TOUCH = (
    "finger_tap_slow.mov",
    "finger_tap_fast_16fps.mov",
    "hands_behind_head_knee_lifts.mp4",
    "one_foot_tree_pose.mp4",
    "arms_out_circles.mp4",
    "jog_on_spot_front.mp4",
    "side_steps.mp4",
    "squats_no_touch_5fps.mp4",
)


def checks(data: Data) -> Iterator[Check]:
    for file in NO_TOUCH:
        for task in TASKS:
            yield same(file, task, "count", 0, data.scored(file, task).scores["count"])

    # The segments show what either hand does, so one task will do.
    pack, declared = data.pack("kinder-gator"), get_task(TASKS[1])
    unmoved = [not declared.performance(declared.predict(pack.pose(clip))) for clip in range(len(pack))]
    yield share("Kinder-Gator", TASKS[1], "no touch with either hand", unmoved, 0.95)
