"""Kinect, TRC, C3D and BVH files: real ones, ones saved again, and damaged ones."""

import contextlib
import io
import pickle
import re
import struct
import warnings

import c3d
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinescore_ml.errors import BadInputError
from kinescore_ml.motion import MAX_BYTES, MissingOptionError, is_motion, read_motion
from kinescore_ml.motion.bvh import bvh_points
from kinescore_ml.motion.kinect import INFERRED, V2_JOINTS
from kinescore_ml.pose.projection import seen_from
from kinescore_ml.pose.skeleton import FEET, INDEX, pair
from tests.ml.test_motion_conversion import COLUMNS, NAMES, TIME_S, assert_same_body, at, moving

# Frames and seconds to the last one, counted in the files themselves.
SAMPLES = {
    "cmu-walk.bvh": (523, 522 / 120),
    "kinder-gator-337-toes.csv": (204, None),
    "kinect2-wave.csv": (154, None),
    "opencap-walk.trc": (222, 221 / 60),
    "pose2sim-balance.trc": (100, 99 / 60),
    "qualisys.c3d": (340, 339 / 200),
}
WALK = moving((0, 0, 2)) + np.array([0, 0, 0.5])
KINECT_NAMES = [
    part + side
    for part in ("Shoulder", "Elbow", "Wrist", "Hip", "Knee", "Ankle", "Foot")
    for side in ("Left", "Right")
]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("upload") / "3f9a"

    def read(content, suffix, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_motion(path, suffix=suffix, **options)

    return read


@pytest.fixture(scope="module")
def formats(shared_data):
    return shared_data / "formats"


def as_csv(stamps=TIME_S, xyz=WALK, time="Timestamp", column="{}{}"):
    header = [time, *(column.format(name, axis) for name in KINECT_NAMES for axis in "XYZ")]
    rows = [[stamp, *frame.round(6).ravel()] for stamp, frame in zip(stamps, xyz, strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in [header, *rows])


def as_trc(names, xyz, times=TIME_S):
    lines = ["PathFileType\t4\t(X/Y/Z)\tAda.trc", "DataRate\tNumFrames\tUnits", f"30\t{len(xyz)}\tmm"]
    lines += ["Frame#\tTime\t" + "\t\t\t".join(names), "\t\tX1\tY1\tZ1", ""]
    for number, frame in enumerate(xyz):
        lines.append("\t".join(map(str, [number + 1, times[number], *(1000 * frame).round(3).ravel()])))
    return "\n".join(lines).replace("nan", "") + "\n"


@pytest.mark.parametrize("name", SAMPLES)
def test_real_files_give_a_body_that_stands_and_faces_the_camera(formats, name):
    pose = read_motion(formats / name)
    frames, last_s = SAMPLES[name]
    if last_s is None:
        stamps = re.findall(r"^[\d.]+", (formats / name).read_text(), re.MULTILINE)
        last_s = (float(stamps[-1]) - float(stamps[0])) / (1e7 if "kinect2" in name else 1e3)
    assert (len(pose.time_s), pose.time_s[-1]) == (frames, pytest.approx(last_s, abs=1e-3))
    assert np.isfinite(pose.xyz_m).all()
    assert (pose.doubt, pose.depth) == (None, "measured")
    assert pose.made_by in ("BVH", "Kinect CSV", "TRC", "C3D")

    heights = [pose.xyz_m[0, pair(part), 1].mean() for part in ("ankle", "knee", "hip", "shoulder", "ear")]
    assert heights == sorted(heights)
    assert (0.9 < heights[-1] < 1.3) if "kinder" in name else (1.3 < heights[-1] < 1.85)
    assert np.median(pose.xyz_m[:, FEET, 1].min(axis=1)) == pytest.approx(0, abs=0.02)
    assert np.median((at(pose, "left_shoulder") - at(pose, "right_shoulder"))[:, 0]) > 0.2
    assert np.median((pose.xyz_m[:, pair("foot_index")] - pose.xyz_m[:, pair("heel")])[..., 2]) > 0.06


@pytest.mark.parametrize("name", ["cmu-walk.bvh", "opencap-walk.trc", "qualisys.c3d"])
def test_real_walkers_go_forwards_on_a_level_floor(formats, name):
    side = seen_from(read_motion(formats / name), "side")
    assert np.diff(at(side, "left_hip")[[0, -1], 0]) > 1.5
    assert np.median((at(side, "nose") - at(side, "left_ear"))[:, 0]) > 0.05
    for stretch in np.array_split(side.xyz_m[:, FEET, 1].min(axis=1), 4):
        assert np.median(stretch) == pytest.approx(0, abs=0.025)


def test_the_wave_is_of_the_hand_that_the_file_names(formats):
    rows = np.loadtxt(formats / "kinect2-wave.csv", delimiter=",", usecols=range(101))
    left_y, right_y = rows[:, [2 + 4 * 6, 2 + 4 * 10]].T
    wrists_y = read_motion(formats / "kinect2-wave.csv").xyz_m[:, pair("wrist"), 1]
    assert np.ptp(wrists_y, axis=0) == pytest.approx([np.ptp(left_y), np.ptp(right_y)], abs=0.03)


def test_c3d_agrees_with_its_bytes(formats):
    data = (formats / "qualisys.c3d").read_bytes()
    start = (struct.unpack_from("<H", data, 16)[0] - 1) * 512
    markers_mm = np.frombuffer(data, "<f4", 55 * 4, start).reshape(55, 4)[:, :3]
    pose = read_motion(formats / "qualisys.c3d")
    left_heel, right_heel = markers_mm[[22, 34]] / 1000
    heels = at(pose, "left_heel")[0] - at(pose, "right_heel")[0]
    assert np.linalg.norm(heels) == pytest.approx(np.linalg.norm(left_heel - right_heel), abs=1e-4)
    assert heels[1] == pytest.approx(left_heel[2] - right_heel[2], abs=0.005)


def test_a_negative_residual_in_c3d_is_a_gap(read):
    writer, file = c3d.Writer(point_rate=30), io.BytesIO()
    points = np.concatenate([1000 * WALK, np.zeros((*WALK.shape[:2], 2))], axis=2).astype(np.float32)
    points[4, 2, 3] = -1
    writer.add_frames([(frame, np.zeros((0, 0))) for frame in points])
    writer.set_point_labels(NAMES)
    with warnings.catch_warnings(action="ignore"):
        writer.write(file)
    assert np.argwhere(np.isnan(read(file.getvalue(), ".C3D").confidence[:, COLUMNS])).tolist() == [[4, 2]]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        lambda text: ("Zoë's walk,,\n\n" + text.upper() + ",,,\n").encode("utf-8-sig"),
        lambda text: ("Zoë\r" + text.replace("\n", ",\r")).encode("cp1252"),
        lambda text: re.sub(r"[^,\n]+", lambda cell: f'"{cell[0].replace(".", ",")}"', text),
        lambda text: text.replace("\n", "\n(s),m,m,m\n", 1),
        lambda text: text + text.splitlines()[-1],
        lambda _: as_csv(TIME_S * 1e3 + 5e7, column="{}_{} (m)"),
        lambda _: as_csv(TIME_S * 1e6, time="time_us", column="{}.Position.{}"),
        lambda _: as_csv((TIME_S * 1e7).round() + 9e10, time="RelativeTime"),
        lambda _: as_csv([f"2024-05-01 09:59:{59 + time_s:.6f}" for time_s in TIME_S]),
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(read, saved):
    pose = read(saved(as_csv()), "csv")
    assert_same_body(pose, WALK, atol=1e-4)
    np.testing.assert_allclose(pose.time_s, TIME_S, atol=1e-5)


def test_a_csv_without_times_asks_for_the_rate(read):
    text = as_csv(range(len(WALK)), time="Frame")
    with pytest.raises(MissingOptionError, match="--fps") as refusal:
        read(text, ".csv")
    assert pickle.loads(pickle.dumps(refusal.value)).missing == "fps"
    assert read(text, ".csv", fps=15).duration_s == pytest.approx(2)
    assert read(as_csv(), ".csv", fps=15).duration_s == pytest.approx(1)


@pytest.mark.parametrize("headed", [False, True])
def test_kinect_states_become_gaps_and_confidence(read, formats, headed):
    rows = [line.split(",") for line in (formats / "kinect2-wave.csv").read_text().splitlines()[:5]]
    left_wrist_state = 4 + 4 * 6
    rows[1][left_wrist_state], rows[2][left_wrist_state] = ("NotTracked", "Inferred") if headed else "01"
    header = ["Time", *(f"{joint}_{of}" for joint in V2_JOINTS for of in ("X", "Y", "Z", "TrackingState"))]
    pose = read("\n".join(map(",".join, [header] * headed + rows)), ".csv")
    np.testing.assert_allclose(pose.confidence[:3, INDEX["left_wrist"]], [1, np.nan, INFERRED])


def test_of_two_bodies_the_smaller_is_followed(read):
    adult = 1.5 * WALK + 1
    header, *small = as_csv().splitlines()
    large = as_csv(xyz=adult).splitlines()[1:]
    rows = [f"{row},{body}" for both in zip(large, small, strict=True) for body, row in enumerate(both)]
    names = [f"{subject}:{name}" for subject in ("Mum", "Ada") for name in NAMES] + ["Ball:Top"]
    for pose in (
        read("\n".join([f"{header},TrackingId", *rows]), ".csv"),
        read(as_trc(names, np.hstack([adult, WALK, WALK[:, :1]])), ".trc"),
    ):
        assert_same_body(pose, WALK, atol=1e-4)
        assert pose.doubt == "The file has 2 people. The smallest was taken to be the child."


@pytest.mark.parametrize("trimmed", [False, True])
def test_trc_keeps_gaps_in_their_columns_and_mends_rounded_times(read, trimmed):
    xyz = WALK.copy()
    xyz[2, 3] = xyz[-1, -1] = np.nan
    text = as_trc(NAMES, xyz, TIME_S.round(2))
    pose = read(re.sub(r"\t+\n", "\n", text) if trimmed else text, ".trc")
    np.testing.assert_array_equal(np.isnan(pose.xyz_m[:, COLUMNS]), np.isnan(xyz))
    np.testing.assert_allclose(pose.time_s, TIME_S)


def arm_bvh(order, rows):
    return (
        f"""HIERARCHY
        ROOT Top {{ OFFSET 0 0 0
          CHANNELS 6 Xposition Yposition Zposition {" ".join(f"{axis}rotation" for axis in order)}
          JOINT Middle {{ OFFSET 1 0 0
            CHANNELS 3 Zrotation Yrotation Xrotation
            End Site {{ OFFSET 0 2 0 }} }} }}
        MOTION
        Frames: {len(rows)}
        Frame Time: .04
        """.encode()
        + "\n".join(rows).encode()
    )


@pytest.mark.parametrize(
    ("order", "middle", "end"),
    # Z then X: x goes to y, and the bent bone's -x to -y. X then Z: x goes to z, and -x to -z.
    [("ZXY", (10, 21, 30), (10, 19, 30)), ("XZY", (10, 20, 31), (10, 20, 29))],
)
def test_bvh_turns_in_the_order_of_its_channels(order, middle, end):
    names, time_s, xyz = bvh_points(arm_bvh(order, ["10 20 30 90 90 0 90 0 0"] * 2))
    assert (names, time_s.tolist()) == (["Top", "Middle", "Middle End"], [0, 0.04])
    np.testing.assert_allclose(xyz[0], [(10, 20, 30), middle, end], atol=1e-9)


@pytest.mark.parametrize(("first_deg", "frames"), [(40, 4), (1, 5)])
def test_a_rest_pose_is_dropped_only_if_the_body_leaps_from_it(first_deg, frames):
    rows = ["0 0 0" + f" {angle}" * 6 for angle in (0, *range(first_deg, first_deg + 4))]
    assert len(bvh_points(arm_bvh("ZXY", rows))[1]) == frames


def test_our_own_file_comes_back_as_it_was(read):
    pose, file = read(as_csv(), ".csv"), io.BytesIO()
    pose.save(file)
    again = read(file.getvalue(), ".npz")
    np.testing.assert_array_equal(again.xyz_m, pose.xyz_m)
    assert again.depth == "measured"


def test_motion_is_told_by_suffix_or_folder(tmp_path):
    assert [is_motion(path) for path in ("a.TRC", "a.c3d", tmp_path, "a.mp4", "csv")] == [True] * 3 + [
        False
    ] * 2


@pytest.mark.parametrize(
    ("content", "suffix", "cause"),
    [
        ("", ".trc", "empty"),
        ("time_s,cue\n1.5,head\n", ".csv", "no skeleton"),
        (b"\x00\x01\x02\x03\xff", ".csv", "not text"),
        (as_csv().splitlines()[0], ".csv", "no frames"),
        (as_csv(TIME_S[:1], WALK[:1]), ".csv", "fewer than two"),
        (as_csv()[:-100], ".csv", "Line 31 .* cut short"),
        (as_csv().replace(".", ","), ".csv", "Line 2 .* more than the 43"),
        (as_csv().replace("0.13", "#REF!"), ".csv", "“#REF!” is not a number"),
        (as_csv(TIME_S[::-1]), ".csv", "frame 2"),
        (as_csv([*TIME_S[:-1], 1e6]), ".csv", "4 hours"),
        (as_csv().splitlines()[0] + "".join(f"\n{n}" for n in range(200_001)), ".csv", "limit is 200,000"),
        (as_csv(), ".trc", "not a TRC"),
        (as_csv(), ".c3d", "not a C3D"),
        (as_csv(), ".bvh", "not a BVH"),
        (as_csv(), ".npz", "not an intact"),
        (as_csv(), ".xlsx", "ends in one of"),
        (as_trc(NAMES, WALK)[:-50], ".trc", "cut short"),
    ],
    ids=lambda value: str(value)[:15],
)
def test_bad_files_are_refused_with_the_cause(read, content, suffix, cause):
    with pytest.raises(BadInputError, match=cause):
        read(content, suffix)


def test_missing_and_huge_files_are_refused(tmp_path):
    with pytest.raises(BadInputError, match="No such file"):
        read_motion(tmp_path / "huge.c3d")
    with (tmp_path / "huge.c3d").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(BadInputError, match="limit is 200 MB"):
        read_motion(tmp_path / "huge.c3d")


@pytest.mark.parametrize("name", ["cmu-walk.bvh", "pose2sim-balance.trc", "qualisys.c3d"])
def test_half_a_file_is_not_scored_as_the_whole(read, formats, name):
    data = (formats / name).read_bytes()
    with pytest.raises(BadInputError, match="cut short"):
        read(data[: len(data) // 2], name[-4:])


@pytest.mark.parametrize("name", ["cmu-walk.bvh", "kinect2-wave.csv", "pose2sim-balance.trc", "qualisys.c3d"])
@given(damage=st.dictionaries(st.integers(0, 5000), st.integers(0, 255), min_size=1, max_size=3))
def test_damage_never_ends_in_another_kind_of_error(read, formats, name, damage):
    data = bytearray((formats / name).read_bytes())
    for position, value in damage.items():
        data[position] = value
    with contextlib.suppress(BadInputError):
        assert not np.isinf(read(data, name[-4:]).xyz_m).any()
