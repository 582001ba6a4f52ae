"""The figure is checked against geometry, its truth against its own joints, and its look by the networks."""

from dataclasses import replace
from itertools import pairwise

import av
import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kinescore_ml.errors import BadInputError
from kinescore_ml.hands import add_hands
from kinescore_ml.pose.estimate import estimate_pose
from kinescore_ml.pose.skeleton import pair
from kinescore_ml.simulation import Child, Filming, simulate, simulate_take
from kinescore_ml.simulation.act import Act, Focus
from kinescore_ml.simulation.drawing import draw
from kinescore_ml.simulation.figure import Capsule
from kinescore_ml.simulation.filming import Camera
from kinescore_ml.simulation.motion import Ball, Motion
from kinescore_ml.simulation.rig import posed
from kinescore_ml.simulation.simulating import film
from kinescore_ml.simulation.timeline import Channel
from kinescore_ml.tasks import all_tasks, get_task

HTKS, ONE_FOOT = get_task("htks-2"), get_task("one-foot-left")
seeds = given(st.integers(0, 10**6))
quick = settings(max_examples=25, deadline=None, derandomize=True)


def apart(first, second):
    return np.linalg.norm(first - second, axis=-1)


def middle(where, part):
    return (where[f"left_{part}"] + where[f"right_{part}"]) / 2


def test_a_move_has_minimum_jerk():
    channel, time_s = Channel(1), np.linspace(0, 4, 4001)
    assert channel.to(3, 1, 2) == 3
    values = channel(time_s)
    assert values[[0, 2000, -1]] == pytest.approx([1, 2, 3])
    # Flash and Hogan, 1985: the peak speed is 1.875 times the mean.
    assert np.gradient(values, time_s).max() == pytest.approx(1.875, abs=1e-3)


@pytest.mark.parametrize("name", all_tasks())
def test_every_task_is_performed_by_a_whole_body_with_a_valid_truth(name):
    sim = simulate(get_task(name), 1)
    body, where = sim.child.body, sim.posed
    bones = {
        ("shoulder", "elbow"): body.upper_arm_m,
        ("elbow", "wrist"): body.forearm_m,
        ("hip", "knee"): body.thigh_m,
        ("knee", "ankle"): body.shin_m,
    }
    for side in ("left", "right"):
        for (start, end), length_m in bones.items():
            assert np.allclose(apart(where[f"{side}_{start}"], where[f"{side}_{end}"]), length_m, atol=0.003)
    assert where.joints_m[..., 1].min() > -0.02
    for observation in sim.truth:
        sim.task.check(observation)


def test_the_seed_decides_everything_and_the_filming_nothing_of_the_act():
    first, again, other = (simulate(HTKS, seed) for seed in (3, 3, 4))
    assert np.array_equal(first.pose(1).xyz_m, again.pose(1).xyz_m)
    assert np.array_equal(next(first.frames()), next(again.frames()))
    assert first.cues != other.cues
    slow, fast = (simulate(HTKS, 3, filming=Filming(frames_a_second=rate)) for rate in (15, 30))
    assert slow.truth == first.truth
    assert np.allclose(slow.posed.joints_m, fast.posed.joints_m[::2])


@quick
@seeds
def test_htks_hands_are_on_the_part_during_a_touch_and_feet_stay_planted(seed):
    sim = simulate(HTKS, seed)
    where, joints = sim.posed, {"head": "ear", "shoulders": "shoulder", "knees": "knee", "toes": "foot_index"}
    for start_s, end_s, part in sim.marks["touches"]:
        during = (sim.time_s >= start_s) & (sim.time_s <= end_s)
        away = {name: apart(middle(where, "index"), middle(where, at))[during] for name, at in joints.items()}
        assert away[part].max() < 0.13 * sim.child.height_m
        assert min(away, key=lambda name: away[name].mean()) == part
    for item in sim.truth:
        touched = [part for start_s, _, part in sim.marks["touches"] if start_s < item.end_s]
        assert item.observed in ("none", *touched[-1:])
    assert sim.measures["total"] == sum(map(HTKS.points, sim.truth))
    assert np.ptp(where["left_heel"], axis=0).max() < 1e-9
    assert sim.pose().confidence.min() > 0.9


def test_htks_errors_and_self_corrections_come_at_the_childs_rates():
    child, filming = Child(error_rate=0.2, self_correction_rate=0.3), Filming(frames_a_second=1)
    points = [HTKS.points(item) for seed in range(40) for item in simulate(HTKS, seed, child, filming).truth]
    assert np.bincount(points) / len(points) == pytest.approx([0.2, 0.3, 0.5], abs=0.07)


@quick
@seeds
def test_a_hold_is_when_only_the_named_foot_is_on_the_floor(seed):
    sim = simulate(ONE_FOOT, seed, filming=Filming(frames_a_second=60))
    heights = [np.minimum(sim.posed[f"{at}_heel"], sim.posed[f"{at}_foot_index"]) for at in ("left", "right")]
    left_up, right_up = (height[:, 1] > height[0, 1] + 0.002 for height in heights)
    edges = np.flatnonzero(np.diff(right_up & ~left_up)).reshape(-1, 2)
    longest_s = np.diff(edges).max(initial=0) / 60
    assert sim.measures["hold_s"] == pytest.approx(min(longest_s, 10), abs=0.1)


def test_young_children_are_shorter_larger_headed_and_less_able():
    rng = np.random.default_rng(0)
    young, old = ([Child.drawn(rng, age) for _ in range(50)] for age in (4, 11))
    assert np.mean([child.height_m for child in young]) == pytest.approx(1.02, abs=0.03)
    for trait in (
        lambda at: at.error_rate,
        lambda at: at.lag_s,
        lambda at: at.body.head_radius_m / at.height_m,
    ):
        assert np.mean(list(map(trait, young))) > 1.2 * np.mean(list(map(trait, old)))


def test_a_foot_pivots_on_its_toes_or_its_heel():
    motion = Motion(Child())
    motion.feet["left"].pitch_deg.follow([0, 1, 2], [0, -40, 30])
    where = posed(motion, np.arange(3.0))
    heel, toe = where["left_heel"], where["left_foot_index"]
    assert np.allclose(toe[1], toe[0])
    assert np.allclose(heel[2], heel[0])
    assert heel[1, 1] > heel[0, 1] + 0.05
    assert np.degrees(np.arcsin((toe - heel)[2, 1] / apart(toe, heel)[2])) == pytest.approx(30)


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_thumb_meets_each_finger_and_the_index_reaches_a_target(side):
    motion = Motion(Child())
    hand, motion.target_m = motion.hands[side], Channel((0, 0.9, 0.35))
    hand.opposition.follow(range(5), np.eye(5)[:, :4])
    hand.pointing.to(1, 3, 1)
    hand.to("target", 3, 1)
    where = posed(motion, np.arange(5.0))
    tips = np.array([where[f"{side}_hand_{name}_tip"] for name in ("index", "middle", "ring", "pinky")])
    gaps_m = apart(tips, where[f"{side}_hand_thumb_tip"])[:, :4]
    assert gaps_m.argmin(axis=0).tolist() == [0, 1, 2, 3]
    assert gaps_m.min(axis=0).max() < 0.015
    assert apart(tips[0, 4], np.array([0, 0.9, 0.35])) < 0.025


def test_the_camera_projects_as_opencv_does():
    points_m = np.random.default_rng(0).uniform(-1, 1, (20, 3))
    camera = Camera.framing(points_m, Filming(off_centre=0.4), 35)
    turn = (camera.axes * [1, -1, -1]).T
    lens = np.column_stack([camera.focal_px * np.eye(3)[:, :2], [*camera.centre_px, 1]])
    expected, _ = cv2.projectPoints(points_m, cv2.Rodrigues(turn)[0], -turn @ camera.place_m, lens, None)
    assert np.allclose(camera.project(points_m)[:, :2], expected[:, 0])
    assert ((expected > 0) & (expected < (640, 480))).all()


def test_the_nearer_sphere_hides_the_farther_and_has_its_area():
    camera = Camera(np.zeros(3), 0, 0, 400, np.array([100, 100]), (200, 200))
    near, far, gone = (np.array([[0, 0, z]]) for z in (-2, -4, np.nan))
    spheres = [
        Capsule(near, near, 0.1, 0.1, (200, 0, 0)),
        Capsule(far, far, 0.4, 0.4, (0, 200, 0)),
        Capsule(gone, gone, 1, 1, (0, 0, 200)),
    ]
    (picture,) = draw(spheres, camera, [np.zeros((200, 200, 3), np.uint8)])
    assert (picture > 0).sum(axis=(0, 1)) == pytest.approx(
        np.pi * np.array([20**2, 40**2 - 20**2, 0]), rel=0.02
    )


def test_the_ball_is_drawn_where_the_pose_has_it():
    motion = Motion(Child())
    motion.ball = Ball("left", colour=(0, 255, 0))
    motion.ball.to("right", 0, 1, 0.2)
    for hand in motion.hands.values():
        hand.to("forward", palm=(0, 1, 0))
    sim = film(HTKS, Act(motion, 1.2), 0, Filming(frames_a_second=5, camera_height_m=1.6))
    for picture, ball_xy in zip(sim.frames(), sim.pose().ball_xy, strict=True):
        green = np.argwhere((picture[..., 1] > 100) & (picture[..., 0] < 40))
        assert apart(green.mean(axis=0)[::-1], ball_xy) < 4


def test_a_video_has_its_frames_colours_and_clicks(tmp_path):
    sim = film(HTKS, Act(Motion(Child()), 1, beats_s=[0.25, 0.75]), 0, Filming(frames_a_second=15))
    path = sim.render(tmp_path / "clip.mp4", sound=np.full(100, 0.01))
    with av.open(path) as video:
        frames = list(video.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx(sim.time_s)
    assert np.abs(frames[0].to_ndarray(format="rgb24").astype(int) - next(sim.frames())).mean() < 3
    with av.open(path) as video:
        loud_s = [
            frame.time + sample / frame.sample_rate
            for frame in video.decode(audio=0)
            for sample in np.flatnonzero(frame.to_ndarray()[0] > 0.25)
        ]
    assert set(np.round(loud_s, 2)) == {0.25, 0.75}


@pytest.mark.parametrize(("age_years", "yaw_deg"), [(4, 0), (25, 40)])
def test_the_body_network_follows_the_figure(tmp_path, age_years, yaw_deg):
    motion = Motion(Child.drawn(np.random.default_rng(0), age_years))
    motion.hands["left"].to("head", 0.3, 1)
    motion.feet["right"].place_m.bump((0, 0.15, 0), 0.5, 1)
    sim = film(HTKS, Act(motion, 1.5), 0, Filming(yaw_deg=yaw_deg, frames_a_second=15))
    true_xy, seen_xy = sim.pose().image_xy, estimate_pose(sim.render(tmp_path / "clip.mp4")).image_xy
    for part in ("wrist", "heel", "foot_index"):
        assert np.median(apart(true_xy, seen_xy)[:, pair(part)]) < 0.04 * np.ptp(true_xy[..., 1])


def test_the_hand_network_follows_the_fingers(tmp_path):
    motion = Motion(Child())
    motion.hands["right"].to("raised")
    motion.hands["right"].opposition.bump((1, 0, 0, 0), 0.2, 0.8)
    act = Act(motion, 1.2, fingers=True, focus=Focus((-0.05, 1, 0.1), 0.45))
    sim = film(HTKS, act, 0, Filming(frames_a_second=15, distance_m=1.2))
    video = sim.render(tmp_path / "clip.mp4")
    gaps = [
        apart(*(pose.image_xy[:, pose.joints.index(f"right_hand_{name}_tip")] for name in ("thumb", "index")))
        for pose in (sim.pose(), add_hands(video, estimate_pose(video)))
    ]
    assert np.corrcoef(*gaps)[0, 1] > 0.9


def test_a_take_joins_its_parts_without_a_jump():
    take = simulate_take([ONE_FOOT, get_task("tandem-gait"), HTKS], 2, filming=Filming(), pause_s=[3, 15])
    pauses_s = [after.start_s - before.end_s for before, after in pairwise(take.parts)]
    assert pauses_s[0] >= 3
    assert pauses_s[1] == pytest.approx(15)
    assert take.parts[-1].end_s == pytest.approx(take.duration_s)
    assert all(part.start_s <= cue.time_s < part.end_s for part in take.parts for cue in part.cues)
    hips_m = middle(take.posed, "hip")
    assert apart(hips_m[1:], hips_m[:-1]).max() < 0.06
    assert take.pose().confidence.min() > 0.9


def test_what_cannot_be_simulated_is_refused():
    with pytest.raises(BadInputError, match="even"):
        Filming(size=(641, 480))
    with pytest.raises(BadInputError, match="tall"):
        replace(Child(), height_m=122)
    with pytest.raises(BadInputError, match="at least one"):
        simulate_take([], 0)
