"""A second camera, through the real pipeline."""

from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from kinescore.inference.models import Alignment
from kinescore.reports.csv_export import scores_csv
from tests.backend.support import read_csv, run_jobs, stored_files
from tests.browser import clips
from tests.ml import clips as made


@pytest.fixture(scope="module")
def cameras(tmp_path_factory):
    return clips.two_cameras(tmp_path_factory.mktemp("cameras"))


@pytest.fixture
def add_side(lead):
    def add_side(recording, video):
        file = SimpleUploadedFile(video.name, video.read_bytes())
        return lead.post(reverse("api-upload-side", args=[recording.pk]), {"side_video": file})

    return add_side


def side_of(recording):
    return recording.views.get(angle="side")


def exported(recording):
    total = read_csv(b"".join(scores_csv(recording.study)))[0]
    return total["value"], total["side_view"]


def test_a_side_video_is_aligned_used_and_removed_with_its_files(score, cameras, add_side, read, lead):
    front, side_video = cameras
    recording = score(front)
    folder = Path(recording.views.get().original.path).parent
    assert exported(recording) == ("6", "false")

    assert add_side(recording, side_video).status_code == 201
    run_jobs()
    side = read(recording)["views"][1]
    offset_s = pytest.approx(clips.SIDE_STARTS_S, abs=1 / 15)
    assert side["timing"] == {"offset_s": offset_s, "method": "movement", "sure": True}
    assert lead.get(side["video_url"]).status_code == 200
    assert lead.get(side["pose_url"]).json()["width"] == 480
    assert exported(recording) == ("6", "true")

    lead.post(reverse("remove-side-view", args=[side["id"]]))
    run_jobs()
    assert set(stored_files()) == {folder.parent, folder, *folder.iterdir()}
    assert exported(recording) == ("6", "false")
    assert [change["what"] for change in read(recording)["changes"]] == [
        "Removed the side video",
        "Added a side video",
    ]


def test_an_unsure_alignment_counts_only_once_a_person_sets_it(score, cameras, add_side, read, put, tmp_path):
    """The front camera filmed an empty room, so there is nothing to align by, and only the side can score."""
    front, side_video = cameras
    nobody = made.write(tmp_path / "nobody.mp4", [made.room(160, 120)] * 150, rate=10)
    recording = score(clips.Clip(nobody, front.truth))
    add_side(recording, side_video)
    run_jobs()
    answer = read(recording)
    assert (answer["views"][1]["timing"]["sure"], answer["status"]) == (False, "unscorable")

    put("api-set-offset", side_of(recording), offset_s=clips.SIDE_STARTS_S)
    run_jobs()
    answer = read(recording)
    assert answer["views"][1]["timing"] == {"offset_s": clips.SIDE_STARTS_S, "method": "person", "sure": True}
    assert [segment["observed"] for segment in answer["segments"]][1:] == ["head", "head", "toes"]


def test_the_views_are_aligned_again_only_when_a_pose_changes(score, clip, add_side, put):
    recording = score(clips.Clip(clip, {"task": "htks-1", "cues": []}))
    add_side(recording, clip)
    run_jobs()
    Alignment.objects.update(offset_s=1)
    put("api-set-cues", recording, cues="1,head")
    run_jobs()
    assert Alignment.objects.get().offset_s == 1
    put("api-set-mirrored", side_of(recording), mirrored=True)
    run_jobs()
    assert Alignment.objects.get().offset_s == 0


def test_a_side_video_that_fails_says_so_and_leaves_the_scores(
    scored, add_side, clip, read, transactional_db
):
    add_side(scored, clip)
    Path(side_of(scored).original.path).write_text("not a video any more")
    run_jobs()
    assert read(scored)["job"]["error"].startswith("Side video:")
    assert exported(scored) == ("4", "false")


def test_a_second_side_video_is_refused_and_leaves_no_file(scored, add_side, clip):
    add_side(scored, clip)
    before = stored_files()
    assert "has a side video" in add_side(scored, clip).json()["side_video"][0]
    assert stored_files() == before


@pytest.mark.parametrize("offset_s", [3, -3, "nan"])
def test_an_offset_at_which_the_videos_do_not_overlap_is_refused(offset_s, scored, add_side, clip, put):
    add_side(scored, clip)
    assert "offset_s" in put("api-set-offset", side_of(scored), offset_s=offset_s).json()
    assert side_of(scored).offset_s is None
