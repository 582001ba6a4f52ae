"""The rapid movements. Only finger taps are in real recordings; for the others there are near misses."""

from collections.abc import Iterator

from benchmarks.accuracy.checks import Check, Data, near, on_time, same, share
from kinescore_ml.scoring import Result
from kinescore_ml.tasks import get_task

_TAP, _OTHER_HAND, _OPPOSITION = "finger-tap-right", "finger-tap-left", "finger-opposition-right"
_NEAR_MISSES = {
    "hand_gestures_cam0.mp4": (_TAP, _OPPOSITION, "hand-pat-right"),
    "hand_gestures_cam1.mp4": (_TAP, _OPPOSITION, "hand-pat-right"),
    "finger_tap_slow.mov": ("hand-pat-right",),
    "jog_on_spot_front.mp4": ("foot-tap-left", "heel-toe-tap-right", "hand-pat-left"),
    "squat_hands_on_knees.mp4": ("hand-pat-left", "hand-pat-right"),
    "side_steps.mp4": ("foot-tap-left", "foot-tap-right"),
    "arms_out_circles.mp4": ("foot-tap-left", "heel-toe-tap-right"),
}
_WITHOUT_TAPS = ("foot-tap-left", "hand-pat-right")


def checks(data: Data) -> Iterator[Check]:
    for file in ("finger_tap_slow.mov", "finger_tap_fast_16fps.mov"):
        yield from _tapping(data, file)
    for file, tasks in _NEAR_MISSES.items():
        for task in tasks:
            yield same(file, task, "count", 0, data.scored(file, task).scores["count"])

    for source, pack, every in (
        ("Kinder-Gator", data.pack("kinder-gator"), 3),
        ("CMU", data.pack("cmu-1"), 12),
    ):
        poses = [pack.pose(clip) for clip in range(0, len(pack), every)]
        for task in map(get_task, _WITHOUT_TAPS):
            none = [not Result(task, task.predict(pose)).scores["count"] for pose in poses]
            yield share(source, task.name, "other actions without a repetition", none, 0.95)


def _tapping(data: Data, file: str) -> Iterator[Check]:
    truth, result = data.truth[file], data.scored(file, _TAP)
    taps_s = truth.get("tap_times_s") or [closed_s for closed_s, _ in truth["fingers_closed_s"]]
    found_s = [segment.observation.start_s for segment in result.prediction.segments]
    yield near(
        file,
        _TAP,
        "count",
        truth["thumb_index_taps"],
        result.scores["count"],
        truth.get("count_tolerance", 0),
    )
    yield on_time(file, _TAP, "contacts", taps_s, found_s, truth["tolerance_s"])
    # What the tolerance of the first and the last contact allows.
    span_s = taps_s[-1] - taps_s[0]
    rate_hz = (len(taps_s) - 1) / span_s
    allowed_hz = round(2 * truth["tolerance_s"] * rate_hz / span_s, 2)
    yield near(file, _TAP, "rate", round(rate_hz, 2), result.scores["rate_hz"], allowed_hz)

    other = data.scored(file, _OTHER_HAND)
    yield same(file, _OTHER_HAND, "count, with that hand out of view", None, other.scores["count"])
    yield same(file, _OTHER_HAND, "asks about the side", True, "mirrored" in (other.prediction.reason or ""))
    touched = {at.observation.observed for at in data.scored(file, _OPPOSITION).prediction.segments}
    yield same(file, _OPPOSITION, "fingers touched", ["index"], sorted(map(str, touched)))
