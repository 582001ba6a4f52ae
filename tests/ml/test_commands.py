"""`kinescore score` and `kinescore pose`, as outside scripts use them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.ml.clips import HTKS, ONE_FOOT, frames, room, truth, write

KINESCORE = Path(sys.executable).with_name("kinescore")


def kinescore(*arguments, env=None):
    command = [KINESCORE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | (env or {}))


def score(*arguments):
    done = kinescore("score", *arguments, "--json")
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def cue_file(folder, cues):
    (path := folder / "cues.csv").write_text("time_s,cue\n" + "".join(f"{at},{cue}\n" for at, cue in cues))
    return path


@pytest.fixture(scope="module")
def lift(tmp_path_factory):
    """The example's first hold, of about 2.5 s on the left foot."""
    return write(tmp_path_factory.mktemp("lift") / "lift.mp4", frames(ONE_FOOT, 30, 135))


def test_the_htks_example_gives_the_true_response_for_every_cue(tmp_path):
    sheet = truth(HTKS)
    report = score(HTKS, "--task", "htks-2", "--cues", cue_file(tmp_path, sheet["cues"]))
    assert [{key: at[key] for key in ("observed", "points")} for at in report["segments"]] == sheet[
        "segments"
    ]
    assert (report["status"], report["reason"], report["scores"]["total"]) == ("scored", None, 12)
    first = {
        "index": 0,
        "start_s": 1.5,
        "end_s": 4.98,
        "cue": "head",
        "expected": "toes",
        "needs_review": False,
    }
    assert first.items() <= report["segments"][0].items()


def test_the_one_foot_example_gives_its_hold_on_every_run_and_from_its_pose(tmp_path):
    report = score(ONE_FOOT, "--task", "one-foot-left")
    assert report["scores"]["hold_s"] == pytest.approx(truth(ONE_FOOT)["scores"]["hold_s"], abs=0.4)
    assert kinescore("pose", ONE_FOOT, "--out", tmp_path / "pose.npz").returncode == 0
    assert score(tmp_path / "pose.npz", "--task", "one-foot-left") == report


def test_a_pose_file_has_the_promised_arrays(tmp_path, lift):
    done = kinescore("pose", lift, "--out", tmp_path / "pose.npz", "--height-cm", 115)
    assert (done.returncode, done.stdout) == (0, "")
    pose = np.load(tmp_path / "pose.npz")
    joint = pose["joints"].tolist().index
    assert pose["time_s"] == pytest.approx(np.arange(105) / 30)
    assert [pose[name].shape for name in ("image_xy", "xyz_m", "confidence")] == [
        (105, 33, 2),
        (105, 33, 3),
        (105, 33),
    ]
    shoes_y = np.nonzero(frames(lift, 0, 1)[0][300:, :, 2] > 170)[0] + 300  # Nothing else there is so light.
    assert pose["image_xy"][0, joint("left_foot_index"), 1] == pytest.approx(shoes_y.max(), abs=10)
    assert pose["image_xy"][0, joint("left_wrist"), 0] > pose["image_xy"][0, joint("right_wrist"), 0]
    assert pose["xyz_m"][0, joint("left_ear"), 1] == pytest.approx(1.05, abs=0.08)
    assert (tmp_path / "pose.npz").stat().st_mode & 0o077 == 0


def test_a_mirrored_recording_can_be_declared(tmp_path, lift):
    mirror = write(tmp_path / "mirror.mp4", [image[:, ::-1].copy() for image in frames(lift)])
    hold_s = score(lift, "--task", "one-foot-left")["scores"]["hold_s"]
    assert score(mirror, "--task", "one-foot-left")["scores"]["hold_s"] == 0
    declared = score(mirror, "--task", "one-foot-left", "--mirrored")
    assert declared["scores"]["hold_s"] == pytest.approx(hold_s, abs=0.15)


def test_a_side_view_supplies_the_feet_that_the_front_view_lacks(tmp_path, lift):
    front = write(tmp_path / "front.mp4", [image[:290].copy() for image in frames(lift)])
    side = write(tmp_path / "side.mp4", frames(lift)[6:])
    assert score(front, "--task", "one-foot-left")["status"] == "unscorable"
    both = score(front, "--task", "one-foot-left", "--side", side, "--side-offset", 0.2)
    assert both["scores"]["hold_s"] == pytest.approx(2.5, abs=0.2)


def test_nobody_in_view_exits_0_with_no_score(tmp_path):
    empty = write(tmp_path / "empty.mp4", [room(320, 240)] * 45)
    report = score(empty, "--task", "htks-1", "--cues", cue_file(tmp_path, [(0.2, "head")]))
    assert (report["status"], report["scores"]["total"]) == ("unscorable", None)
    assert "Nobody was found" in report["reason"]
    assert [(at["observed"], at["points"]) for at in report["segments"]] == [(None, None)]


def test_a_refused_video_does_not_stop_a_batch(tmp_path, lift):
    (bad := tmp_path / "bad.mp4").write_text("no video")
    done = kinescore("pose", bad, lift, "--out", tmp_path)
    assert (done.returncode, [path.name for path in tmp_path.glob("*.npz")]) == (2, ["lift.npz"])
    assert "bad.mp4: This file is not a video" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("score {lift} --task hopscotch", "no task “hopscotch”"),
        ("score {lift} --task htks-1 --cues {cues}", "“knees” is an unknown cue"),
        ("score {lift} --task htks-2 --cues {tmp}/missing.csv", "No such file"),
        ("score {lift} --task htks-2 --cues {lift}", "not text"),
        ("score {cues} --task htks-2", "holds no skeleton"),
        ("score {lift} --task htks-2 --person 2", "no person 2"),
        ("score {lift} --task htks-2 --height-cm 1.2", "between 60 and 230 cm"),
        ("pose {lift} --out {tmp}/missing/pose.npz", "Can't make"),
        ("pose {lift} --out {lift}", "end in .npz"),
    ],
)
def test_bad_input_exits_2_with_one_message(tmp_path, lift, arguments, cause):
    names = {"lift": lift, "tmp": tmp_path, "cues": cue_file(tmp_path, [(1, "knees")])}
    done = kinescore(*(word.format(**names) for word in arguments.split()))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


def test_scoring_loads_no_django_no_telemetry_and_writes_nothing(tmp_path, lift):
    env = {"HOME": str(tmp_path), "KINESCORE_HOME": str(tmp_path / "data"), "PYTHONPROFILEIMPORTTIME": "1"}
    done = kinescore("score", lift, "--task", "one-foot-left", env=env | {"CI": ""})
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "Longest hold: 2." in done.stdout
    assert imported & {"openvino", "django", "torch", "openvino_telemetry"} == {"openvino"}
    assert list(tmp_path.iterdir()) == []
