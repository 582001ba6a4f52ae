"""What the labels of the real videos say that a task must make of them. The cues are the tests' own."""

from typing import NamedTuple

import pytest

FOR = {"head": "toes", "toes": "head", "knees": "shoulders", "shoulders": "knees"}

TOUCHES = {
    "squat_hands_on_knees.mp4": ("knees", "both_hands_on_knees_s"),
    "toe_touch_side.mp4": ("toes", "both_hands_at_toes_s"),
    "toe_touch_dark.mp4": ("toes", "both_hands_at_toes_s"),
    "hands_behind_head_knee_lifts.mp4": ("head", "both_hands_on_head_s"),
}
NO_TOUCH = ("squats_no_touch_5fps.mp4", "bend_to_floor.mp4", "arms_out_circles.mp4")
STANCES = ("one_foot_each_side.mp4", "one_foot_tree_pose.mp4")
BEAM = tuple(f"beam_cam{number}.mp4" for number in (1, 2, 3, 4))
NO_STANCE = ("arms_out_circles.mp4", "squat_hands_on_knees.mp4")


class Case(NamedTuple):
    file: str
    task: str
    cues: tuple[tuple[float, str], ...] = ()
    observed: tuple[str, ...] | None = None
    hold_s: object = None

    @property
    def cues_csv(self):
        return "".join(f"{time_s},{cue}\n" for time_s, cue in self.cues)

    def check(self, report):
        if self.observed:
            assert tuple(segment["observed"] for segment in report["segments"]) == self.observed
            assert report["scores"]["total"] == 2 * sum(part != "none" for part in self.observed)
        else:
            assert report["scores"]["hold_s"] == self.hold_s


NAMES = [
    *((file, "htks-2") for file in (*TOUCHES, *NO_TOUCH)),
    *((file, f"one-foot-{side}") for file in STANCES for side in ("left", "right")),
    *((file, "one-foot-left") for file in (*BEAM, *NO_STANCE)),
]


def case(labels, file, task):
    truth = labels[file]["truth"]
    if task == "htks-2" and file in NO_TOUCH:
        return Case(file, task, ((0, "head"),), ("none",))
    if task == "htks-2":
        part, key = TOUCHES[file]
        # Each cue comes as the touch before it is half a second past.
        times_s = [0, *(end_s + 0.5 for _, end_s in truth[key][:-1])]
        return Case(file, task, tuple((time_s, FOR[part]) for time_s in times_s), (part,) * len(times_s))
    if file in BEAM:
        spans_s = [(truth["right_foot_lift_s"], truth["right_foot_landing_s"])]
    else:
        spans_s = truth.get(f"standing_on_{task.removeprefix('one-foot-')}_foot_s", [])
    hold_s = min(max((end - start for start, end in spans_s), default=0), 10)
    return Case(file, task, hold_s=pytest.approx(hold_s, abs=truth["tolerance_s"]))
