"""In HTKS a right response earns 2 points, a self-corrected one 1, and a wrong one none."""

import pytest
from django.urls import reverse

from kinescore.review.models import Rating
from tests.backend.support import finish, front_of, predict

OUT_OF_VIEW = "the child is out of the picture from 0:01"


@pytest.fixture
def rate(client_of):
    rater = client_of("rater")

    def rate(recording, index, observed, **more):
        url = reverse("api-rate", args=[recording.prediction.segments.get(index=index).pk])
        return rater.post(url, {"observed": observed, **more}, "application/json").json()

    return rate


@pytest.fixture
def accept(lead):
    return lambda recording: lead.post(reverse("api-accept", args=[recording.prediction.pk])).json()


@pytest.fixture
def partial(queued):
    return finish(queued, [("head", "toes"), ("toes", None), ("head", None)], "partial", OUT_OF_VIEW)


def test_a_correction_changes_the_score_and_keeps_the_machines(scored, rate):
    answer = rate(scored, 1, "head", qualities=["self_corrected"])
    segment = answer["segments"][1]
    assert (answer["scores"]["total"], answer["machine_scores"]["total"]) == (5, 4)
    assert (segment["points"], segment["rated"], segment["needs_review"]) == (1, True, False)
    assert segment["machine"] == {"start_s": 1, "end_s": 2, "observed": "toes", "qualities": [], "points": 0}


def test_the_newest_rating_counts_and_the_older_stays(scored, rate, people):
    rate(scored, 1, "head")
    assert rate(scored, 1, "none")["scores"]["total"] == 4
    history = [(rating.observed, rating.by) for rating in Rating.objects.all()]
    assert history == [("none", people["rater"]), ("head", people["rater"])]


def test_a_walks_band_is_given_to_the_whole_and_never_in_place_of_a_step(submit, rate):
    walk = finish(submit("natural-walk"), [(None, "step"), (None, "step"), (None, "unrated")])
    assert (list(rate(walk, 0, "full")), list(rate(walk, 2, "step"))) == (["observed"], ["observed"])
    answer = rate(walk, 2, "full")
    assert (answer["scores"]["steps"], answer["scores"]["band"]) == (2, 2)
    assert [(at["whole"], at["responses"]) for at in answer["segments"][1:]] == [
        (False, ["step", "none"]),
        (True, ["unrated", "early", "middle", "full"]),
    ]
    stepless = finish(submit("natural-walk"), [(None, "none")])
    assert rate(stepless, 0, "early")["scores"]["band"] == 0


def test_a_score_is_provisional_until_every_segment_is_rated(scored, rate):
    assert [rate(scored, index, "head")["provisional"] for index in range(3)] == [True, True, False]


def test_accepting_all_leaves_corrections_alone_and_is_marked_as_bulk(scored, rate, accept):
    rate(scored, 1, "head")
    accept(scored)
    answer = accept(scored)
    assert (answer["scores"]["total"], answer["provisional"]) == (6, False)
    assert sorted(Rating.objects.values_list("segment__index", "in_bulk")) == [
        (0, True),
        (1, False),
        (2, True),
    ]


def test_before_scoring_there_is_no_prediction_to_accept(queued, read):
    assert read(queued)["prediction_id"] is None


def test_accepting_all_is_refused_from_a_change_on_and_never_reaches_a_newer_prediction(
    scored, lead, read, put
):
    seen = reverse("api-accept", args=[read(scored)["prediction_id"]])
    put("api-set-mirrored", front_of(scored), mirrored=True)
    while_scoring = lead.post(seen)
    predict(scored, [("head", "head"), ("toes", "toes"), ("toes", "toes")])
    for refusal in (while_scoring, lead.post(seen)):
        assert refusal.status_code == 400
        assert "has changed since you saw" in refusal.json()["non_field_errors"][0]
    assert not Rating.objects.exists()


def test_a_partial_recording_is_scored_once_its_gaps_are_rated(partial, rate):
    halfway = rate(partial, 1, "head")
    assert (halfway["status"], halfway["reason"]) == (
        "partial",
        "The child's response can't be seen in segment 3.",
    )
    done = rate(partial, 2, "toes")
    assert (done["status"], done["reason"], done["scores"]["total"]) == ("scored", None, 6)


def test_accepting_a_gap_does_not_fill_it(partial, accept):
    answer = accept(partial)
    assert (answer["status"], answer["reason"], answer["scores"]["total"]) == ("partial", OUT_OF_VIEW, None)


def test_a_rater_can_say_that_a_response_cannot_be_seen(scored, rate):
    assert [rate(scored, index, None)["status"] for index in range(3)] == ["partial", "partial", "unscorable"]


def test_a_hold_follows_the_raters_times(submit, rate):
    recording = submit("one-foot-left")
    finish(recording, [(None, None)], "unscorable", "nobody is in the picture")
    assert rate(recording, 0, "hold", start_s=0.5, end_s=2.75)["scores"]["hold_s"] == 2.25
    answer = rate(recording, 0, "hold", start_s=1)
    assert (answer["status"], answer["scores"]["hold_s"]) == ("scored", 1.75)


def test_a_list_does_not_round_a_hold_up_into_the_next_band(submit, rate, lead):
    recording = finish(submit("one-foot-left"), [(None, "hold")])
    rate(recording, 0, "hold", end_s=2.96)
    assert "<strong>2.96</strong>" in lead.get(recording.session.get_absolute_url()).text


def test_a_hold_stays_partial_for_as_long_as_it_is_cut_short(submit, rate):
    recording = finish(submit("one-foot-left"), [(None, "hold")], "partial", "the foot is still up")
    recording.prediction.segments.update(qualities=["cut_short"], measures={"sway_pct": 1})
    assert rate(recording, 0, "hold", qualities=["cut_short"], end_s=2)["reason"] == "the foot is still up"
    assert rate(recording, 0, "hold")["status"] == "scored"


def test_ratings_cannot_make_up_for_missing_cues(queued, rate):
    finish(queued, [(None, "head")], "partial", "there are no cues")
    answer = rate(queued, 0, "toes")
    assert (answer["status"], answer["reason"]) == ("partial", "there are no cues")


@pytest.mark.parametrize(
    ("rating", "cause"),
    [
        ({"observed": "elbow"}, "not a response"),
        ({"observed": "head", "qualities": ["graceful"]}, "not a quality"),
        ({"observed": "head", "start_s": 2, "end_s": 1}, "before it starts"),
        ({"observed": "head", "end_s": 99}, "ends at 3.00 s"),
        ({"observed": "head", "start_s": -1}, "0 s or later"),
    ],
)
def test_a_senseless_rating_is_refused(rating, cause, scored, rate):
    (messages,) = rate(scored, 0, **rating).values()
    assert cause in messages[0]
    assert not Rating.objects.exists()
