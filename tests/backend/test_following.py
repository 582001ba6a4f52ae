"""Who is followed, and what people can say about it, through the real pipeline."""

from pathlib import Path

import numpy as np
import pytest
from django.urls import reverse

from kinescore.inference.lease import Lease
from kinescore.inference.models import Job, Prediction
from kinescore.inference.work import run_job
from kinescore.review.corrections import set_mirrored
from kinescore_ml.scoring import score_file
from tests.backend.support import chunks_of, front_of, run_jobs, stored_files
from tests.browser import clips


@pytest.fixture(scope="module")
def with_adult(tmp_path_factory):
    return clips.two_people(tmp_path_factory.mktemp("adult"))


@pytest.fixture
def recording(score, with_adult):
    return score(with_adult)


def followed(answer):
    return [person["number"] for person in answer["views"][0]["people"] if person["followed"]]


def responses(answer):
    return [segment["observed"] for segment in answer["segments"]]


def joint(recording, name):
    pose = front_of(recording).pose.load()
    return np.nanmedian(pose.image_xy[:, pose.joints.index(name)], axis=0)


def test_the_child_is_followed_and_scored_as_by_the_command(recording, with_adult, read, lead):
    answer = read(recording)
    assert responses(answer) == ["head", "shoulders"]
    assert answer["scores"] == score_file(with_adult.video, recording.task, recording.cues).scores

    data = b"".join(chunks_of(lead.get(answer["views"][0]["boxes_url"])))
    left, _, right, _ = np.frombuffer(data, "<f4").reshape(-1, 2, 4)[20].T
    (child,) = followed(answer)
    assert left[child - 1] < 170 < right[child - 1] < left[2 - child] < 460 < right[2 - child]


def test_another_person_is_scored_without_the_video_and_with_the_history_kept(recording, read, put):
    view, (child,) = front_of(recording), followed(read(recording))
    Path(view.original.path).write_text("opening this would fail the job")
    files = len(stored_files())

    waiting = put("api-set-people", view, people=[3 - child]).json()
    assert (waiting["job"]["state"], waiting["outdated"]) == ("queued", True)
    run_jobs()

    answer = read(recording)
    assert (followed(answer), responses(answer), answer["outdated"]) == ([3 - child], ["none", "none"], False)
    assert joint(recording, "nose")[0] == pytest.approx(460, abs=20)
    (change,) = answer["changes"]
    assert (change["what"], change["by"]) == (f"Chose person {3 - child} as the child in the video", "rater")
    assert (Prediction.objects.count(), len(stored_files())) == (2, files)

    put("api-set-people", view, people=[2, 1])
    run_jobs()
    assert front_of(recording).pose.people == [0, 1]


def test_what_was_accepted_of_one_person_does_not_count_for_another(recording, read, put, lead):
    view, (child,) = front_of(recording), followed(read(recording))

    def follow(*people):
        put("api-set-people", view, people=people, despite_ratings=True)
        run_jobs()
        answer = read(recording)
        return responses(answer), answer["provisional"]

    follow(3 - child)
    lead.post(reverse("api-accept", args=[read(recording)["prediction_id"]]))
    assert follow(child) == (["head", "shoulders"], True)
    assert follow(3 - child) == (["none", "none"], False)


def test_confirming_a_doubted_choice_clears_the_doubt(score, tmp_path, read, put):
    recording = score(clips.two_people(tmp_path, twins=True))
    doubted = read(recording)
    assert (doubted["status"], doubted["views"][0]["doubt"]) == ("partial", doubted["reason"])

    put("api-set-people", front_of(recording), people=followed(doubted))
    run_jobs()

    answer = read(recording)
    assert (answer["status"], answer["views"][0]["doubt"]) == ("scored", None)
    assert answer["changes"][0]["what"].startswith("Confirmed person")


def test_a_change_during_scoring_is_not_missed(recording, put, people, monkeypatch):
    """The child faces the camera, so their left hip is on the picture's right unless it is mirrored."""
    finishing = Lease.finishing

    def change_then_finish(lease):
        set_mirrored(view=front_of(recording), mirrored=True, by=people["lead"])
        return finishing(lease)

    assert joint(recording, "left_hip")[0] > joint(recording, "right_hip")[0]
    put("api-set-cues", recording, cues="0.3,head")
    with monkeypatch.context() as patch:
        patch.setattr(Lease, "finishing", change_then_finish)
        run_job(recording.jobs.get(kind=Job.Kind.SCORING).pk)
    assert Prediction.objects.count() == 1

    run_jobs()
    assert joint(recording, "left_hip")[0] < joint(recording, "right_hip")[0]
    assert front_of(recording).recording.prediction.segments.count() == 1


def test_the_sessions_height_sizes_the_skeleton(recording, lead, read):
    def nose_m(height_cm):
        lead.post(reverse("edit-height", args=[recording.session_id]), {"height_cm": height_cm})
        run_jobs()
        return front_of(recording).pose.load().xyz_m[5, 0, 1]

    assert nose_m(100) / nose_m(140) == pytest.approx(100 / 140, abs=0.01)
    assert read(recording)["changes"][0]["what"] == "Set the child's height to 140 cm"


def test_a_page_that_is_a_moment_behind_still_gets_the_pose(recording, lead, read):
    earlier = read(recording)["views"][0]["pose_url"]
    lead.post(reverse("edit-height", args=[recording.session_id]), {"height_cm": 120})
    run_jobs()
    assert read(recording)["views"][0]["pose_url"] != earlier
    assert lead.get(lead.get(earlier).json()["frames_url"]).status_code == 200
