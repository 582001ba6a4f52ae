from dataclasses import replace

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from kinescore_ml.errors import BadInputError
from kinescore_ml.pose import JOINTS
from kinescore_ml.scoring import Result
from kinescore_ml.tasks import Cue, Observation, form_text, get_task, with_form
from tests.ml.puppet import REST, Camera, film, hide, reach
from tests.ml.strategies import cameras

TASK = get_task("htks-2")
TOLD_FOR = {"head": "toes", "toes": "head", "knees": "shoulders", "shoulders": "knees"}
parts = st.sampled_from(sorted(TOLD_FOR))
speeds_s = st.floats(0.45, 1.2)


def touch(part, move_s=0.6):
    return [(1.2, None), (move_s, reach(part)), (0.8, None), (move_s, REST), (0.6, None)]


def score(pose, *cues):
    return Result(TASK, TASK.predict(pose, [Cue(*cue) for cue in cues])).as_dict()


def outcomes(report):
    return [(segment["observed"], segment["points"]) for segment in report["segments"]]


@pytest.mark.parametrize(
    ("cue", "observed", "qualities", "points"),
    [
        ("head", "toes", (), 2),
        ("shoulders", "knees", ("self_corrected",), 1),
        ("head", "head", (), 0),
        ("head", "knees", ("self_corrected",), 0),
        ("toes", "none", (), 0),
        ("toes", None, (), None),
    ],
)
def test_points_follow_the_rules(cue, observed, qualities, points):
    assert TASK.points(Observation(0, 3, cue, observed, frozenset(qualities))) == points


@given(parts, parts, speeds_s, cameras)
def test_a_plain_touch_is_read_whatever_it_passes(part, cue, move_s, camera):
    report = score(film(touch(part, move_s), camera), (0.5, cue))
    assert outcomes(report) == [(part, 2 if cue == TOLD_FOR[part] else 0)]
    assert report["status"] == "scored"
    assert report["segments"][0]["measures"]["latency_s"] == pytest.approx(0.7 + 0.85 * move_s, abs=0.25)


@settings(max_examples=100)
@given(parts, parts, st.floats(0.55, 1), speeds_s, cameras)
def test_turning_back_from_a_wrong_part_is_a_self_correction(wrong, right, share, move_s, camera):
    assume(wrong != right)
    moves = [(1.2, None), (move_s, reach(wrong, share)), (move_s, REST), *touch(right, move_s)[1:]]
    (segment,) = score(film(moves, camera), (0.5, TOLD_FOR[right]))["segments"]
    # Part of the way to the toes, the hands are on the knees: nobody could tell that from a right start.
    ambiguous = (wrong, right) in (("toes", "knees"), ("head", "shoulders")) and share < 0.95
    assert segment["observed"] == right
    assert segment["points"] == 1 or (ambiguous and segment["needs_review"])


@settings(max_examples=100)
@given(parts, parts, speeds_s, cameras)
def test_going_straight_on_from_a_wrong_touch_is_a_self_correction(wrong, right, move_s, camera):
    assume(wrong != right)
    moves = [(1.2, None), (move_s, reach(wrong)), (0.35, None), *touch(right, move_s)[1:]]
    assert outcomes(score(film(moves, camera), (0.5, TOLD_FOR[right]))) == [(right, 1)]


def test_a_pause_on_the_way_is_no_self_correction():
    moves = [(1.2, None), (0.5, reach("head", 0.4)), (0.6, None), *touch("head")[1:]]
    assert outcomes(score(film(moves), (0.5, "toes"))) == [("head", 2)]


def test_pushing_up_from_the_knees_does_not_undo_a_toe_touch():
    moves = [(1.2, None), (0.7, reach("toes")), (1, None), (0.5, reach("knees")), (0.5, REST), (1, None)]
    assert outcomes(score(film(moves), (0.5, "head"))) == [("toes", 2)]


def test_hands_that_stay_on_a_part_have_touched_it():
    report = score(film([(6, None)], start=reach("head")), (0.5, "toes"), (3, "head"))
    assert outcomes(report) == [("head", 2), ("head", 0)]


@given(parts, parts, cameras)
def test_leaving_the_last_items_part_is_no_self_correction(last, right, camera):
    assume(last != right)
    pose = film([(1.2, None), *touch(right, 0.9)[1:]], camera, start=reach(last))
    assert outcomes(score(pose, (0.5, TOLD_FOR[right]))) == [(right, 2)]


def test_one_hand_counts_but_is_left_for_review():
    one_handed = reach("head")
    right = [index for index, name in enumerate(film([(1, None)]).joints) if name.startswith("right_")]
    one_handed[right] = REST[right]
    (segment,) = score(film([(1, None), (0.6, one_handed), (1, None), (0.6, REST)]), (0.5, "toes"))[
        "segments"
    ]
    assert (segment["observed"], segment["needs_review"]) == ("head", True)


def test_standing_still_is_no_response_and_scores_zero():
    report = score(film([(4, None)]), (0.5, "head"))
    assert (outcomes(report), report["scores"]["total"], report["status"]) == ([("none", 0)], 0, "scored")


def test_an_item_out_of_view_is_missing_and_so_is_the_total():
    report = score(hide(film(touch("toes") + touch("head")), 4.2, 8), (0.5, "head"), (4, "toes"))
    assert outcomes(report) == [("toes", 2), (None, None)]
    assert (report["status"], report["reason"]) == ("partial", "The child is not in view from 0:04.")
    assert (report["scores"]["total"], report["scores"]["points_seen"]) == (None, 2)


def test_without_the_feet_a_toe_touch_is_unseen_but_a_head_touch_stands():
    pose = film(touch("head") + touch("toes"), Camera(image_size=(640, 365)))
    report = score(pose, (0.5, "toes"), (4, "head"))
    assert outcomes(report) == [("head", 2), (None, None)]
    assert (report["status"], report["reason"]) == ("partial", "The feet are out of the picture from 0:00.")


def test_cues_after_the_end_are_not_seen():
    report = score(film([*touch("toes"), (1, None)]), (0.5, "head"), (3.3, "toes"), (9, "head"))
    assert outcomes(report) == [("toes", 2), (None, None), (None, None)]
    assert "recording ends at 0:04" in report["reason"]


def test_no_touch_just_before_the_end_is_given_but_doubted():
    report = score(film([(2, None)]), (0.5, "head"))
    assert (outcomes(report), report["status"]) == ([("none", 0)], "partial")
    assert report["segments"][0]["needs_review"]


def test_without_cues_the_touches_are_given_but_no_points():
    report = score(film(touch("knees") + touch("head")))
    assert outcomes(report) == [("knees", None), ("head", None)]
    assert (report["status"], report["scores"]["total"]) == ("partial", None)


@pytest.mark.parametrize(
    "pose",
    [film(touch("toes"), Camera(rate=5)), replace(film(touch("toes")), doubt="It may be somebody else.")],
    ids=["few frames", "which person"],
)
def test_doubt_sets_only_the_status_and_the_flag(pose):
    report = score(pose, (0.5, "head"))
    assert (outcomes(report), report["scores"]["total"]) == ([("toes", 2)], 2)
    assert (report["status"], report["segments"][0]["needs_review"]) == ("partial", True)


def test_nobody_in_view_is_unscorable_with_no_score():
    report = score(hide(film(touch("toes")), 0, 99), (0.5, "head"))
    assert (report["status"], outcomes(report)) == ("unscorable", [(None, None)])
    assert set(report["scores"].values()) == {None}


def test_a_cue_of_another_part_is_refused():
    with pytest.raises(BadInputError, match="“knees” is an unknown cue in htks-1"):
        get_task("htks-1").predict(film([(1, None)]), [Cue(0, "knees")])


def test_the_papers_method_finds_touches_but_neither_stillness_nor_self_correction():
    paper = with_form("htks-2", f'method = "paper"\n{form_text("htks-2")}')
    corrected = [
        (1.2, None),
        (0.5, reach("knees", 0.7)),
        (0.5, REST),
        (0.6, reach("head")),
        (0.8, None),
        (0.6, REST),
    ]
    pose = film([*touch("shoulders"), *touch("toes"), *corrected, (3, None)])
    cues = [Cue(0.5, "knees"), Cue(4.3, "head"), Cue(8.1, "toes"), Cue(12, "head")]
    ours, theirs = (outcomes(Result(task, task.predict(pose, cues)).as_dict()) for task in (TASK, paper))
    assert ours == [("shoulders", 2), ("toes", 2), ("head", 1), ("none", 0)]
    assert theirs == [("shoulders", 2), ("toes", 2), ("head", 2), ("knees", 0)]


def test_measured_depth_tells_hands_in_front_of_the_shoulders_from_hands_on_them():
    in_front = reach("shoulders")
    in_front[JOINTS.index("left_wrist") : JOINTS.index("left_hip"), 2] += 0.25
    for posture, observed in ((reach("shoulders"), "shoulders"), (in_front, "none")):
        pose = replace(film([(1, None), (0.6, posture), (1, None), (0.6, REST), (1, None)]), depth="measured")
        assert outcomes(score(pose, (0.5, "knees")))[0][0] == observed


def test_a_short_clip_without_feet_says_so():
    report = score(film([(2.5, None)], Camera(image_size=(640, 350))), (0.2, "head"))
    assert report["reason"] == "The feet are out of the picture from 0:00."
