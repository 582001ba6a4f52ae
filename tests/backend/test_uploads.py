import json
import shutil
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.urls import reverse

from kinescore.assessments.files import RESERVE_BYTES
from kinescore.assessments.models import Recording, View
from kinescore.config.guards import MAX_FORM_BYTES
from kinescore_ml.video import MAX_BYTES
from tests.backend.support import assent, front_of, stored_files

CUES = "time_s,cue\n0.5,head\n1.5,toes\n"


@pytest.fixture
def upload(lead, session, clip):
    def upload(video=None, **changes):
        file = SimpleUploadedFile(clip.name, clip.read_bytes() if video is None else video)
        data = {"task": "htks-1", "cues": CUES, "video": file, **changes}
        return lead.post(reverse("api-upload", args=[session.pk]), data)

    return upload


@pytest.fixture
def check(lead, session):
    def check(**changes):
        data = {"task": "htks-1", "cues": CUES, "size_bytes": 1000, **changes}
        return lead.post(reverse("api-check-upload", args=[session.pk]), data, "application/json")

    return check


@pytest.fixture
def leave_free(monkeypatch):
    return lambda free: monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))


def assert_refused(response, field, cause):
    assert response.status_code == 400
    assert cause in response.json()[field][0]
    assert not Recording.objects.exists()
    assert stored_files() == []


def test_an_upload_is_stored_whole_and_queued(upload, clip):
    response = upload()
    answer, recording = response.json(), Recording.objects.get()
    assert response.status_code == 201
    assert (answer["job"]["state"], answer["status"], answer["scores"]["total"]) == ("queued", None, None)
    (view,) = answer["views"]
    assert (view["width"], view["height"], answer["duration_s"]) == (160, 120, pytest.approx(3))
    assert recording.cues == ((0.5, "head"), (1.5, "toes"))
    assert Path(front_of(recording).original.path).read_bytes() == clip.read_bytes()


def test_the_files_name_is_not_kept(upload):
    upload()
    assert "Firstname" not in str([*Recording.objects.values(), *View.objects.values(), *stored_files()])


def test_a_cued_task_is_accepted_without_cues(upload):
    assert upload(cues="").status_code == 201


@pytest.mark.parametrize(("video", "cause"), [(b"", "empty"), (b"time_s,cue\n" * 100, "video")])
def test_what_is_not_a_video_is_refused(video, cause, upload):
    assert_refused(upload(video), "video", cause)


def test_a_cut_off_video_is_refused(upload, clip):
    assert_refused(upload(clip.read_bytes()[:-200]), "video", "cut off")


def test_cues_past_the_end_are_refused(upload):
    assert_refused(upload(cues="60,head"), "cues", "lasts only 3.0 s")


@pytest.mark.parametrize("way", ["upload", "check"])
@pytest.mark.parametrize(
    ("changes", "field", "cause"),
    [({"task": "juggling"}, "task", "juggling"), ({"cues": "1,elbow"}, "cues", "elbow")],
)
def test_check_and_upload_refuse_alike(way, changes, field, cause, request):
    assert_refused(request.getfixturevalue(way)(**changes), field, cause)


@pytest.mark.parametrize("way", ["upload", "check"])
def test_nothing_is_taken_without_consent(way, session, request):
    assent(session.participant, given=False)
    assert_refused(request.getfixturevalue(way)(), "non_field_errors", "assent was refused or withdrawn")


def test_the_check_knows_the_size_limit(check, leave_free):
    leave_free(3 * MAX_BYTES)
    assert check(size_bytes=MAX_BYTES).status_code == 204
    assert_refused(check(size_bytes=MAX_BYTES + 1), "video", "at most")


def test_the_check_wants_room_for_both_videos_twice_over(check, leave_free):
    leave_free(RESERVE_BYTES + 20 * 10**6)
    assert check(size_bytes=10**7).status_code == 204
    assert_refused(check(size_bytes=10**7, side_size_bytes=1), "non_field_errors", "room for only 10 MB")


def test_each_video_has_its_own_mirror_flag(upload, clip):
    answer = upload(side_video=SimpleUploadedFile("side.mp4", clip.read_bytes()), side_mirrored=True).json()
    assert [(view["angle"], view["mirrored"]) for view in answer["views"]] == [
        ("front", False),
        ("side", True),
    ]
    assert upload(mirrored=True).json()["views"][0]["mirrored"]


def test_a_bad_side_video_refuses_the_whole_upload(upload, clip):
    side = SimpleUploadedFile("side.mp4", clip.read_bytes()[:-200])
    assert_refused(upload(side_video=side), "side_video", "cut off")


def test_a_cue_file_is_read_for_the_page(lead):
    def read(text):
        file = SimpleUploadedFile("cues.csv", text.encode("utf-16"))
        return lead.post(reverse("api-cues", args=["htks-1"]), {"file": file}).json()

    assert read("time_s;cue\r\n1,5;Head\r\n") == {"cues": [{"time_s": 1.5, "cue": "head"}]}
    assert "Line 2" in read("time_s,cue\n1,elbow\n")["file"][0]


def post(address, path, headers, body=None):
    with closing(HTTPConnection(address, timeout=30)) as connection:
        connection.request("POST", path, body, headers)
        response = connection.getresponse()
        return response.status, json.load(response)


@pytest.mark.parametrize(
    ("person", "route", "length", "status"),
    [
        ("stranger", "api-upload", 1000, 403),
        ("lead", "api-upload", 3 * MAX_BYTES, 413),
        ("stranger", "api-upload-side", 1000, 403),
        ("lead", "api-upload-side", 2 * MAX_BYTES, 413),
        ("stranger", "api-upload-take", 1000, 403),
        ("lead", "api-upload-take", 2 * MAX_BYTES, 413),
        ("lead", "api-check-upload", MAX_FORM_BYTES + 1, 413),
    ],
)
def test_a_body_is_refused_before_it_is_sent(person, route, length, status, address, headers_of, session):
    headers = {**headers_of(person), "Content-Length": length}
    assert post(address, reverse(route, args=[session.pk]), headers)[0] == status


def test_an_upload_that_would_fill_the_disk_is_refused_before_it_is_sent(
    address, headers_of, session, leave_free
):
    leave_free(RESERVE_BYTES + 20 * 10**6)
    headers = {**headers_of("lead"), "Content-Length": 15 * 10**6}
    status, answer = post(address, reverse("api-upload", args=[session.pk]), headers)
    assert status == 413
    assert "room for only 10 MB" in answer["detail"]


def test_a_body_of_unstated_length_is_cut_short(address):
    status, answer = post(address, reverse("account_login"), {}, iter([b"x" * (MAX_FORM_BYTES + 1)]))
    assert status == 413
    assert "at most" in answer["detail"]


def test_a_video_may_be_larger_than_a_form(address, headers_of, session, clip):
    padding = (2 * MAX_FORM_BYTES).to_bytes(4) + b"free" + bytes(2 * MAX_FORM_BYTES - 8)
    video = SimpleUploadedFile("padded.mp4", clip.read_bytes() + padding)
    body = encode_multipart(BOUNDARY, {"task": "htks-1", "video": video})
    headers = {**headers_of("examiner"), "Content-Type": MULTIPART_CONTENT}
    assert post(address, reverse("api-upload", args=[session.pk]), headers, body)[0] == 201
