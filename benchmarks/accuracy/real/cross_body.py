"""No real recording shows the task. These are its near misses: the same parts, touched on the same side."""

from collections.abc import Iterator

from benchmarks.accuracy.checks import Check, Data, same, share
from benchmarks.accuracy.real.htks import cues_for
from kinescore_ml.tasks import Cue, Prediction, get_task

TASK = "cross-body"
UNCROSSED = (
    "squat_hands_on_knees.mp4",
    "hands_behind_head_knee_lifts.mp4",
    "side_steps.mp4",
    "arms_out_circles.mp4",
    "arms_out_sit_stand.mp4",
    "toe_touch_side.mp4",
    "toe_touch_dark.mp4",
    "squats_no_touch_5fps.mp4",
    "one_foot_tree_pose.mp4",
    "jog_on_spot_front.mp4",
)


def checks(data: Data) -> Iterator[Check]:
    for file in UNCROSSED:
        yield same(file, TASK, "crossed touches", 0, _crossed(data.scored(file, TASK).prediction))
    knees = [Cue(cue.time_s, "knees") for cue in cues_for(data, "squat_hands_on_knees.mp4")]
    for file, cues, parts in (
        ("squat_hands_on_knees.mp4", knees, ["knees", "knees"]),
        ("side_steps.mp4", [Cue(0, "hips")], ["hips"]),
        ("arms_out_circles.mp4", [Cue(0, "shoulders")], ["none"]),
    ):
        segments = data.scored(file, TASK, cues).prediction.segments
        yield same(file, TASK, "responses", parts, [at.observation.observed for at in segments])

    pack = data.pack("kinder-gator")
    predictions = [get_task(TASK).predict(pack.pose(clip)) for clip in range(len(pack))]
    yield share("Kinder-Gator", TASK, "no crossed touch", [not _crossed(at) for at in predictions], 0.95)
    akimbo = [
        any(segment.observation.observed == "hips" for segment in prediction.segments)
        for prediction, label in zip(predictions, pack.label, strict=True)
        if label.startswith("Put-your-hands-on-your-hips")
    ]
    yield share("Kinder-Gator", TASK, "hands on the hips are hips", akimbo, 0.9)


def _crossed(prediction: Prediction) -> int:
    return sum("crossed" in segment.observation.qualities for segment in prediction.segments)
