"""Named points in any unit and axes become the same pose, and a virtual camera shows it from any side."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinescore_ml.errors import BadInputError
from kinescore_ml.motion import DERIVED, from_joints
from kinescore_ml.motion.packs import Pack
from kinescore_ml.pose.projection import seen_from
from kinescore_ml.pose.skeleton import FEET, INDEX, JOINTS, both, pair

# The left side of a child of 1.2 m who faces +Z, in metres.
LEFT = {
    "shoulder": (0.13, 0.98, 0),
    "elbow": (0.16, 0.77, 0),
    "wrist": (0.16, 0.6, 0),
    "hip": (0.07, 0.63, 0),
    "knee": (0.07, 0.34, 0.01),
    "ankle": (0.07, 0.04, 0),
    "foot_index": (0.07, 0, 0.12),
}
NAMES = both(*LEFT)
COLUMNS = [INDEX[name] for name in NAMES]
STANDING = np.array([np.multiply(place, (sign, 1, 1)) for place in LEFT.values() for sign in (1, -1)])
TIME_S = np.arange(30) / 30

angles = st.floats(-180, 180)


def about(axis, degrees):
    """For row vectors."""
    turn, (a, b) = np.eye(3), [(axis + 1) % 3, (axis + 2) % 3]
    turn[a, a] = turn[b, b] = np.cos(np.radians(degrees))
    turn[a, b], turn[b, a] = np.sin(np.radians(degrees)), -np.sin(np.radians(degrees))
    return turn


def moving(by=(0, 0, 0), body=STANDING):
    return body + np.linspace(0, 1, len(TIME_S))[:, None, None] * by


def convert(xyz, names=NAMES, **options):
    return from_joints(names, TIME_S + 7, xyz, "test", **options)


def at(pose, joint):
    return pose.xyz_m[:, INDEX[joint]]


def assert_same_body(pose, xyz, atol):
    """But for where on the floor it is."""
    offsets = pose.xyz_m[:, COLUMNS] - xyz
    np.testing.assert_allclose(offsets - offsets.mean(axis=(0, 1)) * (1, 0, 1), 0, atol=atol)


@given(
    yaw=angles,
    axes=st.permutations(range(3)),
    signs=st.tuples(*[st.sampled_from([-1, 1])] * 3),
    per_m=st.sampled_from([1, 100, 1000, 1 / 0.0254, 0.45 / 0.0254]),
    shift=st.tuples(*[st.floats(-5, 5)] * 3),
)
def test_a_lab_may_use_any_axes_unit_and_handedness(yaw, axes, signs, per_m, shift):
    walk = moving((0, 0, 2))
    pose = convert(((walk @ about(1, yaw))[..., axes] * signs + shift) * per_m)
    assert_same_body(pose, walk, atol=1e-4)
    assert (pose.time_s[0], pose.duration_s, pose.depth) == (0, pytest.approx(1), "measured")


@given(yaw=angles, pitch=angles, roll=angles, mirror=st.sampled_from([-1, 1]))
def test_a_sensor_may_be_turned_any_way(yaw, pitch, roll, mirror):
    xyz = moving() * (mirror, 1, 1) @ about(1, yaw) @ about(0, pitch) @ about(2, roll) + 3
    assert_same_body(convert(xyz, tilted=True), moving(), atol=1e-4)


def test_the_floor_tells_a_tilted_sensor_from_a_walker_who_leans():
    leaning = STANDING + np.maximum(STANDING[:, 1:2] - 0.63, 0) * (0, 0, 0.3)
    walk = moving((0, 0, 3), leaning)
    assert_same_body(convert(walk @ about(0, 20), tilted=True), walk, atol=1e-3)


def test_a_rig_of_no_known_unit_gets_the_size_of_a_person():
    assert 1.2 < at(convert(moving() * 3), "left_ear")[0, 1] < 1.7


@pytest.mark.parametrize(
    "names",
    [
        "{Side}Shoulder {Side}Elbow {Side}Wrist {Side}Hip {Side}Knee {Side}Ankle {Side}Toe",
        "Shoulder{Side} Elbow{Side} Wrist{Side} Hip{Side} Knee{Side} Ankle{Side} Foot{Side}",
        "{S}Shoulder {S}Elbow {S}Wrist {S}Hip {S}Knee {S}Ankle {S}BigToe",
        "{Side}Arm {Side}ForeArm {Side}Hand {Side}UpLeg {Side}Leg {Side}Foot mixamorig:{Side}ToeBase",
        "upper_arm.{S} forearm.{S} hand.{S} thigh.{S} shin.{S} foot.{S} toe.{S}",
        "{S}SJC {S}EJC {S}WJC {S}HJC {S}KJC {S}AJC {S}TOE",
    ],
)
def test_joints_are_found_under_their_usual_names(names):
    names = [name.format(Side=side, S=side[0]) for name in names.split() for side in ("Left", "Right")]
    assert_same_body(convert(moving(), names), moving(), atol=1e-5)


@pytest.mark.parametrize("mirror", [1, -1])
def test_joint_centres_follow_from_skin_markers(mirror):
    left = {"ASI": (0.1, 0.69, 0.038), "PSI": (0.04, 0.69, -0.1), "SHO": (0.13, 1, 0), "TOE": (0.07, 0, 0.12)}
    left |= {"KNE": (0.11, 0.34, 0), "KNM": (0.03, 0.34, 0), "ANK": (0.097, 0.04, 0), "Thigh": (0.1, 0.5, 0)}
    left |= {"WRA": (0.16, 0.6, 0.02), "WRB": (0.16, 0.6, -0.02)}
    markers = np.array([np.multiply(place, (sign, 1, 1)) for place in left.values() for sign in (1, -1)])
    pose = convert(moving(body=markers * (mirror, 1, 1)), [side + name for name in left for side in "LR"])
    from_toe = pose.xyz_m[0] - at(pose, "left_foot_index")[0] + left["TOE"]
    # Spines 0.2 m apart put the hip 0.072 out, 0.06 down and 0.038 back.
    expected = {"hip": (0.072, 0.63, 0), "knee": (0.07, 0.34, 0), "ankle": (0.07, 0.04, 0)}
    for part, place in (expected | {"wrist": (0.16, 0.6, 0), "shoulder": (0.13, 0.976, 0)}).items():
        np.testing.assert_allclose(from_toe[INDEX[f"left_{part}"]], place, atol=0.002, err_msg=part)


def test_lacking_joints_are_placed_and_marked():
    pose = convert(moving())
    measured = np.isin(JOINTS, NAMES)
    assert np.all(pose.confidence == np.where(measured, 1, DERIVED))
    body = pose.xyz_m[0] - at(pose, "left_hip")[0] + LEFT["hip"]
    ear, nose, heel, index = (body[INDEX[name]] for name in ("left_ear", "nose", "left_heel", "left_index"))
    assert ear == pytest.approx((0.05, 1.12, 0.02), abs=0.02)
    assert nose == pytest.approx((0, 1.12, 0.09), abs=0.02)
    assert heel == pytest.approx((0.07, 0, -0.03), abs=0.002)
    assert index == pytest.approx((0.16, 0.54, 0), abs=0.002)


@pytest.mark.parametrize("first_on_tiptoe", [0, 20])
def test_a_derived_heel_rises_on_tiptoe(first_on_tiptoe):
    xyz = moving()
    ankle_from_toe = np.subtract(LEFT["ankle"], LEFT["foot_index"])
    xyz[first_on_tiptoe:, :-2] += ankle_from_toe @ about(0, 30) - ankle_from_toe
    # The heel is 0.15 m behind the toes, and sin 30° is a half.
    assert at(convert(xyz), "left_heel")[-1, 1] == pytest.approx(0.075, abs=0.012)


def test_gaps_and_absent_limbs_stay_unknown():
    xyz = moving()
    xyz[3, NAMES.index("left_wrist")], xyz[5] = 0, np.nan
    pose = convert(xyz)
    lost = [JOINTS[joint] for joint in np.flatnonzero(np.isnan(pose.confidence[3]))]
    assert lost == ["left_wrist", "left_pinky", "left_index", "left_thumb"]
    assert np.flatnonzero(~pose.seen).tolist() == [5]

    upper = convert(moving()[:, :8], NAMES[:8])
    assert np.isnan(upper.xyz_m[:, FEET + pair("knee")]).all()
    assert at(upper, "left_hip")[0, 1] == pytest.approx(0.63, abs=0.03)


def test_points_that_make_no_body_are_refused():
    with pytest.raises(BadInputError, match="No body"):
        convert(moving(), [f"M{number}" for number in range(len(NAMES))])


@given(yaw=angles, walked_m=st.sampled_from([0, 3, -3]))
def test_views_turn_the_person_and_keep_all_in_the_picture(yaw, walked_m):
    upright = convert(moving((0, 0, walked_m)))
    pose = replace(upright, xyz_m=upright.xyz_m @ about(1, yaw) + (4, 0, -2), doubt="Why")
    front, side = seen_from(pose, "close"), seen_from(pose, "side")
    np.testing.assert_allclose(front.xyz_m, upright.xyz_m, atol=1e-4)
    np.testing.assert_allclose(side.xyz_m, upright.xyz_m @ about(1, -90 if walked_m < 0 else 90), atol=1e-4)
    for view in (front, side):
        assert np.all((view.image_xy > 0) & (view.image_xy < view.image_size))
        (across_px, down_px), (x_m, y_m, _) = (of[0, 0] - of[-1, -1] for of in (view.image_xy, view.xyz_m))
        assert across_px / x_m == pytest.approx(-down_px / y_m, rel=1e-3)
        assert down_px < 0
        assert view.doubt == "Why"
        assert view.confidence is pose.confidence


def test_a_walk_there_and_back_is_seen_along_its_line():
    there = convert(moving((0, 0, 3)))
    back = (there.xyz_m[12:] * (-1, 1, -1)).astype(np.float32)
    pose = replace(there, xyz_m=np.concatenate([there.xyz_m[::2][:12], back]) @ about(1, 50))
    hips = seen_from(pose, "side").xyz_m[:, pair("hip")].mean(axis=1)
    assert np.ptp(hips[:, 2]) < 0.1
    assert hips[11, 0] > hips[0, 0] + 2


@pytest.mark.parametrize("name", ["kinder-gator", "cmu-1"])
def test_real_clips_have_toes_ahead_and_feet_on_the_floor(shared_data, name):
    pack = Pack.load(shared_data / "motion" / f"{name}.npz")
    chosen = [n for n, label in enumerate(pack.label) if label.casefold() in ("walk", "raise-your-hand")][:10]
    assert len(chosen) == 10
    for pose in map(pack.pose, chosen):
        feet = pose.xyz_m[:, pair("foot_index")] - pose.xyz_m[:, pair("ankle")]
        assert np.median(feet[..., 2]) > 0
        assert np.median((at(pose, "left_hip") - at(pose, "right_hip"))[:, 0]) > 0.08
        assert np.median(pose.xyz_m[:, FEET, 1].min(axis=1)) == pytest.approx(0, abs=0.02)


def test_a_file_that_is_no_pack_is_refused(tmp_path):
    np.savez(tmp_path / "other.npz", clip=["a"])
    with pytest.raises(BadInputError, match="subject"):
        Pack.load(tmp_path / "other.npz")
