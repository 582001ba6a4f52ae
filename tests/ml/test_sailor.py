from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kinescore_ml.simulation import Child, Filming, simulate
from kinescore_ml.simulation.motion import OTHER, OUT, Motion
from kinescore_ml.tasks import Cue, Observation, get_task
from kinescore_ml.tasks.figure import Figure
from tests.ml.puppet import hide
from tests.ml.stepping import (
    FRONT,
    assert_well_formed,
    column,
    filmed,
    filmings,
    kept,
    mirrored,
    report,
    spoilt,
)

TASK = get_task("sailor-slow")
TOLD = ["right", "right", "stay", "left", "right", "left"]
CUES = [Cue(1.0 + 2 * count, cue) for count, cue in enumerate(TOLD)]
MOVE_S = 0.3
STYLES = {
    "out and back": [("same", 1), ("same", -1)],
    "step and close": [("same", 1), ("other", 1)],
    "step, close and return": [("same", 1), ("other", 1), ("other", -1), ("same", -1)],
}


class Dance:
    """Feet that are moved one after the other, under hips that stay between them."""

    def __init__(self):
        self.motion, self.moved_m = Motion(Child()), {"left": 0.0, "right": 0.0}

    def move(self, side, way_m, landed_s):
        foot = self.motion.feet[side]
        self.moved_m[side] += way_m
        foot.step(np.add(foot.home_m, (self.moved_m[side], 0, 0)), landed_s - MOVE_S, MOVE_S, 0.04)
        self.motion.pelvis_m.to((sum(self.moved_m.values()) / 2, 0, 0), landed_s - MOVE_S, MOVE_S)

    def step(self, side, landed_s, style="out and back", length_m=0.3):
        for count, (foot, way) in enumerate(STYLES[style]):
            moved = side if foot == "same" else OTHER[side]
            self.move(moved, way * OUT[side] * length_m, landed_s + MOVE_S * count)

    def pose(self, filming=FRONT):
        return filmed(TASK, self.motion, 14, filming)


def danced(sides=TOLD, after_s=1.0, filming=FRONT, **manner):
    dance = Dance()
    for cue, side in zip(CUES, sides, strict=True):
        if side != "stay":
            dance.step(side, cue.time_s + after_s, **manner)
    return dance.pose(filming)


def answered(wrong_moves=0, wrong_stays=0, order=TASK.form.order):
    """Every step is on the beat, and the first few answers of each kind are wrong."""
    left, observations = {True: wrong_stays, False: wrong_moves}, []
    for at_s, cue in enumerate(order):
        left[cue == "stay"] -= 1
        observed = OTHER.get(cue, "left") if left[cue == "stay"] >= 0 else cue
        observations.append(Observation(at_s, at_s + 1, cue, observed, frozenset({"on_beat"})))
    return observations


@pytest.mark.parametrize("name", ["sailor-slow", "sailor-fast"])
def test_the_forms_have_12_steps_each_way_and_8_stays(name):
    assert Counter(get_task(name).form.order) == {"right": 12, "left": 12, "stay": 8}


@pytest.mark.parametrize(
    ("wrong_moves", "wrong_stays", "bands"),
    [(0, 0, (2, 2)), (2, 1, (2, 2)), (2, 2, (1, 1)), (13, 3, (1, 1)), (13, 4, (0, 0))],
)
def test_scores_and_band_edges(wrong_moves, wrong_stays, bands):
    scores = TASK.scores(answered(wrong_moves, wrong_stays))
    assert scores["total"] == 32 - wrong_moves - wrong_stays
    assert (scores["rhythm"], scores["inhibition"]) == (24 - wrong_moves, 8 - wrong_stays)
    assert (scores["band"], scores["inhibition_band"]) == bands


def test_another_number_of_stays_loses_the_inhibition_band():
    scores = TASK.scores(answered(order=["stay", *TASK.form.order[1:]]))
    assert (scores["inhibition"], scores["inhibition_band"], scores["band"]) == (9, None, 2)


def test_an_unseen_step_leaves_inhibition_standing():
    first, *rest = answered()
    scores = TASK.scores([replace(first, observed=None), *rest])
    names = ("total", "rhythm", "inhibition", "items_seen", "points_seen")
    assert [scores[name] for name in names] == [None, None, 8, 31, 31]


@settings(max_examples=20)
@given(filmings, st.sampled_from(list(STYLES)), st.floats(0.17, 0.4))
def test_every_style_of_step_is_read_in_the_childs_own_direction(filming, style, length_m):
    pose = danced(filming=filming, style=style, length_m=length_m)
    found = report(TASK, pose, CUES)
    assert (column(found, "observed"), found["status"], found["scores"]["rhythm"]) == (TOLD, "scored", 5)
    assert column(report(TASK, mirrored(pose), CUES), "observed") == [OTHER.get(at, at) for at in TOLD]


@pytest.mark.parametrize("depth", ["estimated", "measured", "unknown"])
@pytest.mark.parametrize("yaw_deg", [20, 180])
def test_directions_hold_from_behind_and_with_any_depth(yaw_deg, depth):
    pose = replace(danced(filming=Filming(yaw_deg=yaw_deg, frames_a_second=10)), depth=depth)
    pose.xyz_m[..., 2] *= depth != "unknown"
    assert column(report(TASK, pose, CUES), "observed") == TOLD


def test_wrong_and_missed_steps_lose_their_points():
    found = report(TASK, danced(["left", "stay", "right", "left", "right", "left"]), CUES)
    assert column(found, "points") == [0, 0, 0, 1, 1, 1]
    assert [found["scores"][name] for name in ("total", "rhythm", "inhibition", "band")] == [3, 3, 0, None]


@pytest.mark.parametrize(("after_s", "rhythm"), [(0, 5), (0.6, 0), (0.85, 5), (1.15, 5), (1.4, 0)])
def test_rhythm_goes_by_when_the_foot_lands(after_s, rhythm):
    scores = report(TASK, danced(after_s=after_s), CUES)["scores"]
    assert (scores["total"], scores["rhythm"]) == (6, rhythm)


def test_a_checked_false_start_is_noted_and_costs_nothing():
    dance = Dance()
    for start_s in (1.3, 5.3):
        dance.motion.feet["left"].place_m.bump((0.075, 0.03, 0), start_s, 0.4)
    dance.step("right", 2)
    found = report(TASK, dance.pose(), [CUES[0], CUES[2]])
    assert (column(found, "observed"), found["scores"]["false_starts"]) == (["right", "stay"], 2)


def test_a_whole_step_that_is_taken_back_for_the_other_side_needs_review():
    dance = Dance()
    dance.step("left", 1.6)
    dance.step("right", 2.3)
    (segment,) = report(TASK, dance.pose(), CUES[:1])["segments"]
    assert (segment["observed"], segment["needs_review"]) == ("right", True)


def test_a_hop_to_the_side_is_a_doubtful_step_and_a_jump_with_the_feet_apart_is_none():
    dance = Dance()
    for side in OUT:
        dance.move(side, -0.3, 2)
        dance.move(side, 0.2 * OUT[side], 4)
    found = report(TASK, dance.pose(), CUES[:2])
    assert (column(found, "observed"), column(found, "needs_review")[0]) == (["right", "stay"], True)


def test_walking_off_afterwards_is_no_answer_to_the_last_picture():
    dance = Dance()
    dance.step("left", 11, "step and close")
    assert column(report(TASK, dance.pose(), CUES[:3]), "observed") == ["stay"] * 3


def test_without_cues_the_steps_are_given():
    found = report(TASK, danced(style="step and close"))
    assert column(found, "observed") == [side for side in TOLD if side != "stay"]
    assert (found["status"], found["scores"]["steps"], found["scores"]["total"]) == ("partial", 5, None)


def test_standing_about_is_neither_the_dance_nor_doing_the_task():
    for pose, expected in ((danced(), 1), (Dance().pose(), 0)):
        assert TASK.resemblance(Figure(pose)) == TASK.performance(TASK.predict(pose, CUES)) == expected


def test_keeping_still_earns_nothing_unless_it_was_seen():
    hidden = report(TASK, hide(danced(), 5.2, 6.5), CUES)
    assert (column(hidden, "observed")[2], hidden["scores"]["inhibition"]) == (None, None)
    ended = report(TASK, kept(danced(), slice(160)), CUES[:3])
    assert (column(ended, "observed"), ended["status"]) == (["right", "right", None], "partial")


def test_a_foot_that_leaves_the_picture_is_reported():
    pose = danced(style="step and close")
    pose.image_xy[..., 0] -= pose.image_xy[165, 27:29, 0].mean()
    found = report(TASK, pose, CUES)
    assert (column(found, "observed")[2], found["status"]) == (None, "partial")
    assert "A foot is out of the picture" in found["reason"]


def test_a_view_from_the_side_cannot_be_scored():
    found = report(TASK, danced(filming=Filming(yaw_deg=90)), CUES)
    assert (found["status"], found["scores"]["inhibition"]) == ("unscorable", None)
    assert "Film from the front" in found["reason"]


def test_simulated_children_are_scored_as_they_stepped():
    right = []
    for seed in range(4):
        task = get_task(("sailor-slow", "sailor-fast")[seed % 2])
        simulation = simulate(task, seed)
        found = column(report(task, simulation.pose(noise=1), simulation.cues), "observed")
        right += [observed == true.observed for observed, true in zip(found, simulation.truth, strict=True)]
    assert np.mean(right) >= 0.97


@cache
def dancing():
    return danced()


@settings(max_examples=100)
@given(st.integers(0, 10**6), st.booleans())
def test_any_spoilt_pose_gives_a_well_formed_result(seed, cued):
    cues = [Cue(0.9 * count, cue) for count, cue in enumerate(TOLD * cued)]
    assert_well_formed(TASK, spoilt(dancing(), seed), cues)


@pytest.mark.parametrize("told", ["right", "left", "stay"])
def test_steps_that_come_with_the_pictures_each_go_to_their_own(told):
    dance = Dance()
    for cue, side, off_s in zip(CUES, ["right", "left"] * 3, [0.08, 0.22] * 3, strict=True):
        dance.step(side, cue.time_s + off_s)
    found = report(TASK, dance.pose(), [Cue(cue.time_s, told) for cue in CUES])
    assert column(found, "observed") == ["right", "left"] * 3


def test_a_stay_needs_review_if_a_step_was_under_way_as_it_appeared():
    dance = Dance()
    dance.step("right", 3.1)
    found = report(TASK, dance.pose(), [Cue(1, "right"), Cue(3, "stay"), Cue(5, "stay")])
    assert column(found, "observed") == ["right", "stay", "stay"]
    assert column(found, "needs_review") == [False, True, False]
