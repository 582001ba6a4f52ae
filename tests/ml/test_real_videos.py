"""Real adults, against model-made labels. This is no clinical validation."""

from copy import copy

import numpy as np
import pytest

from kinescore_ml.pose.estimate import survey
from kinescore_ml.pose.following import follow_child
from kinescore_ml.pose.skeleton import pair
from kinescore_ml.scoring import pose_for_task, score_file
from kinescore_ml.tasks import get_task
from kinescore_ml.video import pictures, probe
from tests.ml import real
from tests.ml.test_commands import cue_file, score


@pytest.mark.parametrize(("file", "task"), real.NAMES)
def test_the_command_agrees_with_the_labels(shared_data, labels, tmp_path, file, task):
    case = real.case(labels, file, task)
    case.check(score(shared_data / "video" / file, "--task", task, "--cues", cue_file(tmp_path, case.cues)))


@pytest.mark.parametrize("file", real.TOUCHES)
def test_without_cues_the_labelled_touches_are_found_and_no_others(shared_data, labels, file):
    part, key = real.TOUCHES[file]
    truth = labels[file]["truth"]
    segments = score_file(shared_data / "video" / file, get_task("htks-2")).as_dict()["segments"]
    assert [segment["observed"] for segment in segments] == [part] * len(truth[key])
    starts_s = [start_s for start_s, _ in truth[key]]
    assert [segment["start_s"] for segment in segments] == pytest.approx(starts_s, abs=truth["tolerance_s"])


def test_phone_and_browser_files_keep_their_shape_and_times_and_show_nobody(shared_data, labels):
    entries = [entry for name, entry in labels.items() if name.startswith("formats/")]
    assert entries
    for entry in entries:
        path, truth = shared_data / "video" / entry["file"], entry["truth"]
        scene = survey(path)
        steps_s = np.diff(scene.time_s)
        assert (scene.image_size, len(scene.time_s)) == ((entry["width"], entry["height"]), entry["frames"])
        interval_s = [truth["frame_interval_s"][end] for end in ("min", "max")]
        assert [steps_s.min(), steps_s.max()] == pytest.approx(interval_s, abs=truth["tolerance_s"])
        assert (scene.people, probe(path).duration_s) == ((), pytest.approx(entry["duration_s"], abs=0.05))
        if "upright" in truth:
            image = next(pictures(path)).whole((8, 16))
            assert image[:4].mean() > image[-4:].mean() + 30


@pytest.mark.parametrize("file", ["people_one_by_one.mp4", "toe_touch_dark.mp4"])
def test_there_is_a_pose_while_somebody_is_in_view_and_only_then(shared_data, labels, file):
    truth = labels[file]["truth"]
    pose = follow_child(survey(shared_data / "video" / file)).pose

    def during(margin_s):
        return np.any(
            [
                (pose.time_s > a - margin_s) & (pose.time_s < b + margin_s)
                for a, b in truth["person_in_view_s"]
            ],
            0,
        )

    assert pose.seen[during(-truth["tolerance_s"])].all()
    assert not pose.seen[~during(truth["tolerance_s"])].any()
    assert bool(pose.doubt) == (truth["people"] > 1)


def test_two_people_who_pass_each_other_stay_two(shared_data, labels):
    truth = labels["outdoor_two_people.mp4"]["truth"]
    scene = survey(shared_data / "video" / "outdoor_two_people.mp4")
    jumper, walker = (scene.pose([person]) for person in range(len(scene.people)))
    in_view_s = walker.time_s[walker.seen][[0, -1]]
    assert in_view_s == pytest.approx(truth["walker_in_view_s"][0], abs=truth["tolerance_s"])
    assert jumper.seen[0]
    assert jumper.seen.mean() > 0.85


def test_a_task_that_needs_fingers_gets_them_also_with_only_a_hand_in_view(shared_data):
    task, video = copy(get_task("one-foot-left")), shared_data / "video" / "hand_gestures_cam0.mp4"
    scene = survey(video)
    assert not pose_for_task(video, scene, task, ()).pose.has_hands
    task.closer_look = "hands"
    pose = pose_for_task(video, scene, task, ()).pose
    assert np.isfinite(pose.image_xy[:, pose.joints.index("right_hand_index_tip")]).mean() > 0.9


@pytest.mark.parametrize("file", ["beam_cam1.mp4", "beam_cam2.mp4", "beam_two_people.mp4"])
def test_the_man_on_the_beam_is_followed_and_not_those_who_watch(shared_data, file):
    pose = follow_child(survey(shared_data / "video" / file)).pose
    feet_apart = np.abs(np.diff(pose.image_xy[:, pair("ankle"), 0]))
    assert pose.seen.all()
    assert feet_apart.max() > 200  # Only he swings a leg out.


def test_each_clip_of_one_person_has_one_who_is_followed_throughout(shared_data, labels):
    files = [name for name, entry in labels.items() if entry["truth"].get("people") == 1]
    with_a_body = [name for name in files if not name.startswith("hand_gestures")] + [
        "beam_cam3.mp4",
        "beam_cam4.mp4",
    ]
    assert len(with_a_body) > 10
    for name in with_a_body:
        scene, truth = survey(shared_data / "video" / name), labels[name]["truth"]
        assert len(scene.people) == 1, name
        pose = scene.pose([0])
        for start_s, end_s in truth.get("nobody_in_view_s", []):
            assert not pose.seen[(pose.time_s > start_s + 0.4) & (pose.time_s < end_s)].any(), name
        if not {"nobody_in_view_s", "person_in_view_s"} & set(truth):
            assert pose.seen.mean() > 0.95, name
