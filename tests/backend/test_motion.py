"""Motion files, from the upload to the export."""

import io
import shutil

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from kinescore.assessments.models import Recording
from kinescore.privacy.services import remove_recording
from kinescore_ml.scoring import score_file
from kinescore_ml.simulation import simulate
from kinescore_ml.tasks import get_task
from tests.backend.support import chunks_of, read_csv, run_jobs, stored_files
from tests.ml.test_motion_files import as_csv
from tests.ml.test_motion_openpose import person, write

TASK = "gait-on-toes"


@pytest.fixture
def post(session, lead, transactional_db):
    def post(name, content, **data):
        file = SimpleUploadedFile(name, content)
        return lead.post(reverse("api-upload", args=[session.pk]), {"task": TASK, "video": file, **data})

    return post


@pytest.mark.parametrize(
    "name", ["kinder-gator-337-toes.csv", "opencap-walk.trc", "cmu-walk.bvh", "qualisys.c3d"]
)
def test_a_real_file_is_scored_as_the_library_scores_it(name, shared_data, post, read, lead, study):
    path = shared_data / "formats" / name
    assert post(name.upper(), path.read_bytes(), fps=30).status_code == 201
    run_jobs()

    recording, expected = read(Recording.objects.get()), score_file(path, get_task(TASK), fps=30)
    assert (recording["job"]["state"], recording["video_job"]) == ("done", None)
    assert recording["status"] == expected.prediction.status
    assert recording["scores"] == pytest.approx(expected.scores, abs=0.01)
    rows = read_csv(b"".join(chunks_of(lead.get(reverse("scores-csv", args=[study.pk])))))
    assert {row["status"] for row in rows if row["kind"] == "recording"} == {recording["status"]}


def test_our_own_pose_file_gives_the_scores_that_were_simulated(post, read):
    simulation = simulate(get_task("htks-1"), 1)
    simulation.pose().save(file := io.BytesIO())
    cues = "\n".join(f"{time_s},{cue}" for time_s, cue in simulation.cues)
    post("Ada.npz", file.getvalue(), task="htks-1", cues=cues)
    run_jobs()
    assert read(Recording.objects.get())["scores"]["total"] == simulation.measures["total"]


def test_what_is_for_a_video_is_neither_offered_nor_done(post, read, put, lead, clip):
    post("Ada.csv", as_csv().encode(), task="htks-1")
    run_jobs()
    stored = Recording.objects.get()
    (view,) = read(stored)["views"]
    assert (view["is_motion"], view["video_url"], view["boxes_url"], view["people"]) == (True, None, None, [])
    assert lead.get(view["pose_url"]).status_code == 200
    assert lead.get(reverse("video", args=[view["id"]])).status_code == 404

    for refusal in (
        put("api-set-mirrored", stored.front, mirrored=True),
        put("api-set-people", stored.front, people=[1]),
        put("api-use-heard-cues", stored),
        lead.post(reverse("api-check-side", args=[stored.pk]), {"size_bytes": 1}, "application/json"),
        post("Ada.csv", as_csv().encode(), mirrored=True),
        post("Ada.csv", as_csv().encode(), side_video=SimpleUploadedFile("side.mp4", clip.read_bytes())),
    ):
        assert (refusal.status_code, "motion file" in refusal.text) == (400, True)
    remove_recording(recording=stored)
    assert stored_files() == []


def test_what_a_file_leaves_open_is_asked_for_and_a_bad_one_is_refused(post, tmp_path):
    (folder := tmp_path / "frames").mkdir()
    write(folder, [[person(hidden="SEWHKAYRTLCyrtlcew")]] * 3)
    shutil.make_archive(folder, "zip", folder)
    archive = folder.with_suffix(".zip").read_bytes()

    assert list(post("a.zip", archive, layout="body_25").json()) == ["fps"]
    assert list(post("a.zip", archive, fps=30).json()) == ["layout"]
    for name in ("notes.c3d", "notes.npz", "notes.json"):
        assert list(post(name, b"These are notes.").json()) == ["video"]
    assert stored_files() == []
    assert post("a.zip", archive, fps=30, layout="body_25").json()["duration_s"] == pytest.approx(0.1)
