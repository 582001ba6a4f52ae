"""OpenPose's files: the layout, the rate, and which of the people is the child."""

import json
import shutil
import zipfile

import numpy as np
import pytest

from kinescore_ml.errors import BadInputError
from kinescore_ml.motion import DERIVED, MissingOptionError, read_motion
from kinescore_ml.pose.skeleton import INDEX

# In heights, to the right and up, of somebody who faces the camera. A capital is the right side.
BODY = {"s": (0.11, 0.82), "e": (0.14, 0.65), "w": (0.15, 0.5), "h": (0.06, 0.53), "k": (0.06, 0.285)}
BODY |= {"a": (0.06, 0.04), "y": (0.02, 0.94), "r": (0.045, 0.93), "t": (0.07, 0), "l": (0.09, 0.005)}
BODY |= {"c": (0.055, 0.015)}
BODY |= {part.upper(): (-x, y) for part, (x, y) in BODY.items()}
BODY |= {"0": (0, 0.92), "1": (0, 0.82), "2": (0, 0.53), "3": (0, 1)}
ORDERS = {
    "body_25": "01SEWsew2HKAhkaYyRrtlcTLC",
    "body_25b": "0yYrRsSeEwWhHkKaA13tlcTLC",
    "coco": "01SEWsewHKAhkaYyRr",
}


def person(x_px=300, height_px=400, layout="body_25", hidden=""):
    points = [
        (x_px + height_px * BODY[part][0], 700 - height_px * BODY[part][1], 0.8) for part in ORDERS[layout]
    ]
    seen = [[part not in hidden] for part in ORDERS[layout]]
    return {"person_id": [-1], "pose_keypoints_2d": (np.array(points) * seen).ravel().tolist()}


def write(folder, frames, name="Ada", first=0):
    for number, people in enumerate(frames, start=first):
        (folder / f"{name}_{number}_keypoints.json").write_text(json.dumps({"people": people}))
    return folder


def test_the_real_sample_reads_alike_as_folder_file_and_zip(shared_data, tmp_path):
    folder = shared_data / "formats" / "openpose"
    archive = shutil.make_archive(tmp_path / "frames", "zip", folder.parent, folder.name)
    with zipfile.ZipFile(archive, "a") as opened:
        opened.writestr("__MACOSX/openpose/._cam01.0000.json", b"\0\5")
    for path in (folder, folder / "cam01.0002.json", archive):
        pose = read_motion(path, fps=60)
        assert (pose.made_by, pose.depth) == ("OpenPose BODY_25B", "unknown")
        assert "more than one person" in pose.doubt
        np.testing.assert_allclose(pose.time_s, np.arange(5) / 60)
        assert pose.image_xy[0, INDEX["left_wrist"]] == pytest.approx((568.227, 720.712))
        assert np.isnan(pose.image_xy[:, INDEX["nose"], 0]).tolist() == [False] * 4 + [True]


@pytest.mark.parametrize("layout", ORDERS)
def test_the_layout_is_told_from_the_body(tmp_path, layout):
    pose = read_motion(write(tmp_path, [[person(layout=layout)]] * 3), fps=30)
    assert (pose.made_by, pose.doubt) == (f"OpenPose {layout.upper()}", None)
    for joint, part in {"left_wrist": "w", "right_knee": "K", "left_ear": "r", "right_eye": "Y"}.items():
        assert pose.image_xy[0, INDEX[joint]] == pytest.approx(
            np.multiply(BODY[part], (400, -400)) + np.array([300, 700])
        )
    shoulder, ankle = pose.xyz_m[0, [INDEX["left_shoulder"], INDEX["left_ankle"]]]
    assert shoulder - ankle == pytest.approx(1.6 * np.array([0.05, 0.78, 0]), abs=1e-3)
    assert pose.confidence[0, [INDEX["left_wrist"], INDEX["left_index"]]] == pytest.approx([0.8, DERIVED])


def test_what_the_files_leave_open_is_asked_for(tmp_path):
    write(tmp_path, [[person(hidden="SEWHKAYRTLCyrtlcew")]] * 3)
    for options, missing in (({"fps": 30}, "layout"), ({"layout": "BODY_25"}, "fps")):
        with pytest.raises(MissingOptionError, match=f"--{missing}") as refusal:
            read_motion(tmp_path, **options)
        assert refusal.value.missing == missing
    assert read_motion(tmp_path, fps=30, layout="body_25").seen.all()


def test_a_layout_that_makes_no_body_is_refused(tmp_path):
    with pytest.raises(BadInputError, match=r"They fit body_25\."):
        read_motion(write(tmp_path, [[person()]] * 3), fps=30, layout="body_25b")


def test_the_child_is_followed_past_an_adult_and_through_a_gap(tmp_path):
    child_x = 150 + 6 * np.arange(90)
    rng = np.random.default_rng(0)
    frames = [rng.permutation([person(x, 350), person(420, 600)]).tolist() for x in child_x]
    frames[40:50] = [[person(420, 600)]] * 10
    pose = read_motion(write(tmp_path, frames, first=5), fps=30)
    expected = np.where((np.arange(90) // 10) == 4, np.nan, child_x)
    np.testing.assert_allclose(pose.image_xy[:, INDEX["nose"], 0], expected)
    assert pose.doubt


def test_one_file_stands_only_for_its_own_recording(tmp_path):
    write(write(tmp_path, [[person()]] * 3), [[person()]] * 5, name="Ben")
    assert len(read_motion(tmp_path / "Ada_1_keypoints.json", fps=30).time_s) == 3
    with pytest.raises(BadInputError, match="more than one recording"):
        read_motion(tmp_path, fps=30)
    with pytest.raises(BadInputError, match="zip of the whole folder"):
        read_motion(tmp_path / "Ada_1_keypoints.json", fps=30, suffix=".json")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"notes.txt": ""}, "no OpenPose files"),
        ({"0.json": '{"people": ['}, "frame 0 is damaged"),
        ({"0.json": "[" * 10**5}, "damaged"),
        ({"0.json": '{"people": []}'}, "nobody"),
        ({"0.json": json.dumps({"people": [{"pose_keypoints_2d": [0.5] * 75}]})}, "not in pixels"),
        ({"0.json": json.dumps({"people": [{"pose_keypoints_2d": [50] * 45}]})}, "15 points"),
        ({"0.json": " " * (10**6 + 1)}, "more than 1 MB"),
        (dict.fromkeys((f"{number}.json" for number in range(201)), " " * 10**6), "limit is 200 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_zips_are_refused_with_the_cause(tmp_path, files, cause):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    with pytest.raises(BadInputError, match=cause):
        read_motion(tmp_path / "a.zip", fps=30)
