"""A closer look reads the whole video, so scoring again repeats it only where it must."""

from pathlib import Path

import pytest
from django.core.files import File
from django.urls import reverse

from kinescore.inference.models import Job
from kinescore.inference.services import submit_recording
from kinescore.review.corrections import set_offset
from tests.backend.support import front_of, run_jobs, stored_files
from tests.browser import clips


@pytest.mark.parametrize("with_side_view", [False, True])
def test_fingers_are_kept_until_the_pose_would_differ(
    with_side_view, session, transactional_db, tmp_path, lead, put, read, people
):
    video = clips.at_times(tmp_path, range(0, 400, 40))
    with video.open("rb") as front, video.open("rb") as side:
        videos = {"video": File(front), "side_video": File(side) if with_side_view else None}
        recording = submit_recording(session=session, task_name="finger-tap-left", cues=[], **videos, by=None)
    if with_side_view:
        set_offset(view=recording.views.get(angle="side"), offset_s=0, by=people["lead"])
    run_jobs()
    alone = front_of(recording).pose.load(unfused=True)
    assert (alone.has_hands, "side-view" in alone.made_by) == (True, False)
    outline = lead.get(read(recording)["views"][0]["pose_url"]).json()
    bones = {tuple(outline["joints"][end] for end in bone) for bone in outline["bones"]}
    assert {
        ("left_hand_wrist", "left_hand_ring_mcp"),
        ("right_hand_thumb_ip", "right_hand_thumb_tip"),
    } < bones

    for view in recording.views.all():
        Path(view.original.path).write_bytes(b"no longer a video")
    files = len(stored_files())
    lead.put(reverse("api-set-task", args=[recording.pk]), {"task": "finger-tap-right"}, "application/json")
    run_jobs()
    assert (read(recording)["job"]["state"], read(recording)["task"]["name"]) == ("done", "finger-tap-right")
    assert front_of(recording).pose.load(unfused=True).made_by == alone.made_by
    assert len(stored_files()) == files

    put("api-set-mirrored", front_of(recording), mirrored=True)
    run_jobs()
    assert read(recording)["job"]["state"] == Job.State.FAILED
