"""A whole sitting in one video. A take in which tasks are found goes through the browser's test."""

import json
from pathlib import Path

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from kinescore.assessments.models import Recording, Session, Take
from kinescore.battery.overview import overview_of
from kinescore.inference import takes as take_jobs
from kinescore.inference.models import Job
from kinescore.inference.queue import requeue
from kinescore.inference.work import run_job
from kinescore.studies.models import Study
from kinescore_ml import takes
from kinescore_ml.errors import BadInputError
from kinescore_ml.speech import Hearing, listening
from kinescore_ml.tasks import Cue
from tests.backend.support import assent, chunks_of, open_socket, run_jobs, stored_files, subscribe

PICTURES = (Cue(1.0, "green"), Cue(1.5, "red"), Cue(2.8, "green"))


@pytest.fixture
def call(lead):
    def call(method, route, pk, **data):
        return lead.generic(method, reverse(route, args=[pk]), json.dumps(data), "application/json")

    return call


@pytest.fixture
def upload(lead, session, clip, transactional_db):
    def upload(name=clip.name, content=None, **data):
        video = SimpleUploadedFile(name, clip.read_bytes() if content is None else content)
        return lead.post(reverse("api-upload-take", args=[session.pk]), {"video": video, **data})

    return upload


@pytest.fixture
def take(upload):
    upload(mirrored=True)
    run_jobs()
    return Take.objects.get()


@pytest.fixture
def add(call):
    def add(start_s, end_s, task="one-foot-left"):
        return call("POST", "api-add-part", Take.objects.get().pk, task=task, start_s=start_s, end_s=end_s)

    return add


@pytest.fixture
def proposing(monkeypatch):
    """Every take has one part, whose cues are pictures on the beats, if there are beats."""

    def propose(pose, hearing, tasks):
        cues = PICTURES if hearing else ()
        return [takes.Part("ball-lights-shown-fast", 0.55, 3, cues, sure=False, evidence="Check the first.")]

    monkeypatch.setattr(takes, "propose", propose)
    monkeypatch.setattr(listening, "hear", lambda *_: Hearing(True, beats_s=np.array([0.2, 1, 1.5])))


def test_a_take_with_nobody_in_it_has_a_video_and_no_parts(take, call, lead):
    answer = call("GET", "api-take", take.pk).json()
    assert (answer["job"]["state"], answer["hearing_error"], answer["parts"]) == ("done", None, [])
    video = lead.get(answer["video_url"], headers={"Range": "bytes=4-7"})
    assert (video.status_code, chunks_of(video)) == (206, [b"ftyp"])
    assert "no parts" in call("POST", "api-confirm-take", take.pk).text
    assert "No parts" in lead.get(take.session.get_absolute_url()).text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.mp4", b"", "empty"), ("a.mp4", b"words", "video"), ("a.trc", b"1", "not a motion file")],
)
def test_what_is_not_a_video_is_refused(name, content, cause, upload):
    assert cause in upload(name, content).json()["video"][0]
    assert (Take.objects.count(), stored_files()) == (0, [])


def test_parts_that_overlap_or_are_empty_are_refused(take, add):
    assert add(1, 2).status_code == 201
    for start_s, end_s, cause in [
        (0, 1.1, "overlap part 1"),
        (0, 3, "overlap part 1"),
        (2.5, 2.5, "at least 1 s"),
        (3, 2, "at least 1 s"),
        (-1, 0.5, "within the take"),
        (2, 4, "within the take"),
    ]:
        assert cause in add(start_s, end_s).json()["non_field_errors"][0]
    assert (add("nan", 3).status_code, list(add(2, 3, "juggling").json())) == (400, ["task"])
    assert [part["start_s"] for part in add(0, 1).json()["parts"]] == [0, 1]


def test_nothing_is_edited_while_parts_are_looked_for(upload, add):
    upload()
    assert "still being looked for" in add(0, 1).text


def test_cues_go_onto_the_pieces_clock_with_their_doubt(proposing, take, call, read, put):
    part = take.parts.get()
    call("PUT", "api-part", part.pk, task=part.task_name, start_s=0.55, end_s=2.5)
    call("POST", "api-confirm-take", take.pk)
    run_jobs()

    recording = Recording.objects.get()
    piece = read(recording)
    # At ten frames a second, the frame on the screen at 0.55 s began at 0.5 s.
    assert (recording.cues, piece["cue_source"]) == ((Cue(0.5, "green"), Cue(1.0, "red")), "take")
    assert piece["cue_doubt"] == "Check the first. Trimming left out 1 of the 3 cues that were found."
    assert (piece["views"][0]["duration_s"], piece["views"][0]["mirrored"]) == (pytest.approx(2), True)
    assert recording.front.load_hearing().beats_s == pytest.approx([0.5, 1])
    assert piece["job"]["state"] == "done"
    confirmed = put("api-set-cues", recording, cues="0.5,green\n1,red").json()
    assert (confirmed["cue_source"], confirmed["cue_doubt"]) == ("confirmed", "")
    assert "confirmed" in call("PUT", "api-part", part.pk, task="htks-1", start_s=0, end_s=2).text
    assert "Remove that recording" in call("DELETE", "api-part", part.pk).text


def test_a_doubt_about_cues_is_set_aside_with_them(proposing, take, call, read):
    call("POST", "api-confirm-take", take.pk)
    run_jobs()
    recording = Recording.objects.get()
    for task, doubted in (("one-foot-left", False), ("ball-lights-shown-fast", True)):
        call("PUT", "api-set-task", recording.pk, task=task, despite_ratings=True)
        run_jobs()
        assert bool(read(recording)["cue_doubt"]) == doubted


def test_parts_count_in_the_takes_order_and_under_a_mark_made_before_the_cutting(take, add, call):
    for start_s in (2, 0):
        add(start_s, start_s + 1)
        call("POST", "api-confirm-take", take.pk)
        if start_s:
            call("POST", "api-mark", take.session_id, task="one-foot-left", reason="refused")
        run_job(Job.objects.get(state="queued", part__isnull=False).pk)

    (row,) = (row for row in overview_of(take.session).rows if row.results)
    assert [result.recording.part.start_s for result in row.results] == [0, 2]
    assert row.entry.set_aside == "refused"


def test_a_part_given_another_task_goes_by_its_sound(proposing, take, call):
    call("PUT", "api-part", take.parts.get().pk, task="ball-lights-fast", start_s=0, end_s=3)
    call("POST", "api-confirm-take", take.pk)
    run_job(Job.objects.get(part__isnull=False).pk)
    recording = Recording.objects.get()
    assert (recording.task.name, recording.cue_source, recording.cues) == ("ball-lights-fast", "sound", ())


@pytest.mark.parametrize("edited", [False, True])
def test_a_failed_hearing_leaves_parts_and_a_retry_keeps_edits(edited, proposing, upload, call, monkeypatch):
    def deaf(*_):
        raise BadInputError("The speech model can't be fetched.")

    with monkeypatch.context() as patch:
        patch.setattr(listening, "hear", deaf)
        pk = upload().json()["id"]
        run_jobs()
    before = call("GET", "api-take", pk).json()
    (part,) = before["parts"]
    assert (before["hearing_error"], part["cues"]) == ("The speech model can't be fetched.", [])

    if edited:
        call("PUT", "api-part", part["id"], task=part["task"], start_s=1, end_s=3)
    call("POST", "api-retry-take", pk)
    run_jobs()
    (part,) = call("GET", "api-take", pk).json()["parts"]
    assert (part["start_s"], len(part["cues"])) == ((1, 0) if edited else (0.55, 3))


def test_a_part_that_is_confirmed_and_cut_twice_gives_one_recording(take, add, call, monkeypatch):
    add(0, 2)
    for _ in range(2):
        call("POST", "api-confirm-take", take.pk)
    job, cut = Job.objects.get(state="queued"), take_jobs.cut

    def overtaken(*arguments):
        """Another worker takes over, and finishes first."""
        first_s = cut(*arguments)
        monkeypatch.setattr(take_jobs, "cut", cut)
        requeue(Job.objects.filter(pk=job.pk))
        run_job(job.pk)
        return first_s

    monkeypatch.setattr(take_jobs, "cut", overtaken)
    run_job(job.pk)
    assert {path.name for path in stored_files() if path.parent.name == "recordings"} == {
        str(Recording.objects.get().pk)
    }


def test_a_withdrawal_blocks_a_take_and_leaves_its_removal(take, add, call, lead, upload):
    part_id = add(0, 2).json()["parts"][0]["id"]
    call("POST", "api-confirm-take", take.pk)
    assent(take.participant, given=False)
    run_jobs()

    assert (Recording.objects.count(), upload().status_code) == (0, 400)
    assert {call("GET", route, take.pk).status_code for route in ("take", "take-video", "api-take")} == {403}
    assert call("DELETE", "api-part", part_id).status_code == 403
    removal = reverse("remove-take", args=[take.pk])
    assert removal in lead.get(take.session.get_absolute_url()).text
    lead.post(removal)
    assert (Take.objects.count(), Job.objects.count(), stored_files()) == (0, 0, [])


def test_removing_a_take_keeps_its_recordings(take, add, call):
    add(0, 2)
    call("POST", "api-confirm-take", take.pk)
    run_job(Job.objects.get(state="queued").pk)
    call("POST", "remove-take", take.pk)
    assert Path(Recording.objects.get().front.original.path).exists()
    assert not Path(take.original.path).parent.exists()


def test_no_removal_leaves_a_takes_files_behind(upload, session, lead):
    upload()
    assert "has a take" in lead.post(reverse("remove-session", args=[session.pk])).text
    Study.objects.update(simulated=True)
    lead.post(reverse("delete-study", args=[session.participant.study_id]))
    assert (Session.objects.count(), stored_files()) == (0, [])


def test_only_the_study_learns_of_a_takes_progress(upload, address, headers_of):
    upload()
    with (
        open_socket(address, headers_of("rater")) as own,
        open_socket(address, headers_of("outsider")) as other,
    ):
        for socket in (other, own):
            subscribe(socket, Take.objects.get())
        assert json.loads(own.recv(timeout=30))["job"]["state"] == "queued"
        with pytest.raises(TimeoutError):
            other.recv(timeout=0.5)
