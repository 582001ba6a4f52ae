from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kinescore_ml.errors import BadInputError
from kinescore_ml.pose.skeleton import JOINTS, OPPOSITE, SIDES, pair
from kinescore_ml.simulation import Child, simulate
from kinescore_ml.simulation.motion import Motion
from kinescore_ml.simulation.stooping import stoop
from kinescore_ml.tasks import Cue, Observation, form_text, get_task, with_form
from kinescore_ml.tasks.figure import Figure
from tests.ml.puppet import hide
from tests.ml.stepping import assert_well_formed, column, filmed, filmings, kept, mirrored, report, spoilt

TASK = get_task("cross-body")
PARTS = ["ears", "shoulders", "hips", "knees"]
CUES = [Cue(1.0 + 3 * count, part) for count, part in enumerate(PARTS)]
CROSSED = [f"opposite_{part[:-1]}" for part in PARTS]
quick = settings(max_examples=12, deadline=None, derandomize=True)


def go(motion, place, start_s, hands=("left",)):
    stoop(motion, place, start_s, 0.6, side=hands[0])
    for side in hands:
        motion.hands[side].to(place, start_s, 0.6)


def touching(places, hands=("left",)):
    """Each is reached a second after its cue."""
    motion = Motion(Child())
    for cue, place in zip(CUES, places, strict=True):
        go(motion, place, cue.time_s + 0.4, hands)
        go(motion, "rest", cue.time_s + 1.8, hands)
    return motion


@cache
def all_crossed(hands=("left",)):
    return filmed(TASK, touching(CROSSED, hands), 13)


def answer(cue, observed, *qualities, **measures):
    return Observation(0, 1, cue, observed, frozenset(qualities), measures)


def test_scores_worked_by_hand():
    answers = [
        answer("ears", "ears", "crossed", latency_s=1.0),
        answer("hips", "hips", "crossed", "self_corrected", latency_s=2.0),
        answer("knees", "knees"),
        answer("shoulders", "ears", "crossed"),
        answer("ears", "none", "crossed"),
    ]
    assert [TASK.points(at) for at in answers] == [1, 1, 0, 0, 0]
    assert TASK.scores(answers) == {
        "total": 2,
        "items_seen": 5,
        "points_seen": 2,
        "right_parts": 3,
        "crossed_pct": 75,
        "self_corrections": 1,
        "mean_latency_s": 1.5,
    }
    with_a_gap = TASK.scores([*answers, answer("hips", None)])
    assert (with_a_gap["total"], with_a_gap["points_seen"]) == (None, 2)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cross-body", ["ears", "shoulders", "hips", "knees"]),
        ("cross-body-swap-1", ["knees", "shoulders", "hips", "ears"]),
        ("cross-body-swap-2", ["knees", "hips", "shoulders", "ears"]),
    ],
)
def test_later_rounds_swap_parts(name, expected):
    assert [get_task(name).expected(part) for part in PARTS] == expected


def test_a_part_is_in_one_pair_only():
    form = form_text("cross-body").replace("pairs = []", 'pairs = [["ears", "hips"], ["hips", "knees"]]')
    with pytest.raises(BadInputError, match="one pair only"):
        with_form("cross-body", form)


@quick
@given(filmings, st.sampled_from([("left",), ("right",), SIDES]), st.booleans())
def test_parts_and_sides_are_told_apart_from_anywhere(filming, hands, crossed):
    places = CROSSED if crossed else [part[:-1] for part in PARTS]
    found = report(TASK, filmed(TASK, touching(places, hands), 13, filming), CUES)
    assert column(found, "observed") == PARTS
    assert column(found, "qualities") == [["crossed"] * crossed] * 4
    assert found["scores"]["total"] == 4 * crossed
    assert found["scores"]["mean_latency_s"] == pytest.approx(1, abs=0.2)


def test_the_evidence_names_hand_and_side_and_a_mirror_exchanges_them():
    for pose, words in (
        (all_crossed(), "left hand is on the right"),
        (mirrored(all_crossed()), "right hand is on the left"),
    ):
        assert all(words in evidence for evidence in column(report(TASK, pose, CUES), "evidence"))


def test_hanging_hands_touch_no_hips():
    pose = filmed(TASK, Motion(Child()), 13)
    found = report(TASK, pose, CUES)
    assert (found["status"], found["scores"]["total"]) == ("scored", 0)
    assert column(found, "observed") == ["none"] * 4
    assert column(report(TASK, pose), "observed") == ["none"]
    assert TASK.resemblance(Figure(pose)) == 0


@pytest.mark.parametrize(
    ("places", "observed", "qualities"),
    [
        (["opposite_shoulder", "opposite_ear", "rest"], "ears", ["crossed", "self_corrected"]),
        (["ear", "opposite_ear", "rest"], "ears", ["crossed", "self_corrected"]),
        (["opposite_ear", "opposite_shoulder", "rest"], "shoulders", ["crossed"]),
        (["opposite_ear", "hip"], "ears", ["crossed"]),
    ],
)
def test_the_last_touch_counts_but_not_waiting_with_a_hand_on_the_hip(places, observed, qualities):
    motion = Motion(Child())
    for count, place in enumerate(places):
        go(motion, place, 1.4 + 1.2 * count)
    (segment,) = report(TASK, filmed(TASK, motion, 6), CUES[:1])["segments"]
    assert (segment["observed"], segment["qualities"]) == (observed, qualities)


def test_a_hand_that_stays_on_a_part_has_touched_it():
    motion = Motion(Child())
    go(motion, "opposite_ear", 1.4)
    found = report(TASK, filmed(TASK, motion, 7), [Cue(1, "ears"), Cue(4, "ears")])
    assert (column(found, "points"), column(found, "needs_review")) == ([1, 1], [False, True])


@pytest.mark.parametrize("hands", [("left",), SIDES])
def test_hands_that_the_network_swaps_are_put_back_on_their_elbows(hands):
    pose = all_crossed(hands)
    of_hands = [joint for part in ("wrist", "index", "pinky", "thumb") for joint in pair(part)]
    order = [OPPOSITE[joint] if joint in of_hands else joint for joint in range(len(JOINTS))]
    swapped = replace(pose, image_xy=pose.image_xy[:, order], xyz_m=pose.xyz_m[:, order])
    assert column(report(TASK, swapped, CUES), "points")[:3] == [1, 1, 1]


@pytest.mark.parametrize("depth", ["measured", "unknown"])
def test_motion_files_score_like_video(depth):
    pose = all_crossed()
    pose = replace(pose, depth=depth, xyz_m=pose.xyz_m * (1, 1, depth == "measured"))
    assert report(TASK, pose, CUES)["scores"]["total"] == 4


def test_a_sensor_tells_a_hand_in_front_of_a_part_from_one_on_it():
    motion = Motion(Child())
    motion.hands["left"].to("opposite_shoulder", 1.4, 0.6, offset_m=(0.04, 0, 0.2))
    pose = replace(filmed(TASK, motion, 4), depth="measured")
    assert column(report(TASK, pose, CUES[:1]), "observed") == ["none"]


def test_ten_frames_a_second_will_do():
    found = report(TASK, kept(all_crossed(), slice(None, None, 3)), CUES)
    assert (found["status"], found["scores"]["total"]) == ("scored", 4)


def test_without_cues_the_touches_are_given():
    found = report(TASK, all_crossed())
    assert (found["status"], column(found, "observed")) == ("partial", PARTS)
    assert (found["scores"]["total"], found["scores"]["crossed_pct"]) == (None, 100)
    assert TASK.resemblance(Figure(all_crossed())) == 1


def test_what_was_not_seen_is_not_zero():
    found = report(TASK, hide(filmed(TASK, touching(CROSSED), 13), 4.2, 6.8), CUES)
    assert (column(found, "points"), found["scores"]["total"]) == ([1, None, 1, 1], None)
    assert "not in view from 0:04" in found["reason"]
    found = report(TASK, kept(all_crossed(), slice(0, 310)), CUES)
    assert column(found, "points") == [1, 1, 1, None]
    assert "too soon after the last cue" in found["reason"]


def test_knees_out_of_the_picture_are_named():
    pose = all_crossed()
    found = report(TASK, replace(pose, image_size=(640, int(pose.image_xy[:, pair("knee"), 1].min()))), CUES)
    assert found["status"] == "partial"
    assert "knees are out of the picture" in found["reason"]


def test_simulated_children_are_scored_as_they_performed():
    task, right = get_task("cross-body-swap-2"), []
    for seed in range(5):
        sim = simulate(task, seed)
        found = report(task, sim.pose(noise=1), sim.cues)["segments"]
        for true, at in zip(sim.truth, found, strict=True):
            right.append((true.observed, task.points(true)) == (at["observed"], at["points"]))
    assert np.mean(right) >= 0.97


@pytest.mark.filterwarnings("error")
@settings(quick, max_examples=60)
@given(st.integers(0, 10**6), st.sampled_from([(), CUES]))
def test_no_pose_breaks_it(seed, cues):
    assert_well_formed(TASK, spoilt(all_crossed(SIDES), seed), cues)
