"""From a fresh installation to a reviewed, exported score."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser import checks, steps
from tests.browser.clips import HTKS, ONE_FOOT
from tests.browser.steps import button, field, link, region
from tests.server import serve


def test_a_video_becomes_a_reviewed_and_exported_score(visit, tmp_path):
    with serve(steps.KINESCORE) as server:
        page = visit(server)
        steps.create_first_account(page, server)
        try_the_demo_study(page)

        steps.create_study(page, "Pilot")
        steps.enrol(page, "P-001")
        steps.open_session(page)

        upload_and_watch_progress(page, tmp_path)
        look_at_one_moment(page)
        correct_a_segment(page)

        link(page, "Pilot").click()
        (total,) = [row for row in steps.download_scores(page) if row["measure"] == "total"]
        assert (total["code"], total["task"], float(total["value"])) == ("P-001", "htks-2", 14)
        assert (total["provisional"], total["segments_corrected"]) == ("false", "1")
        page.close()


def try_the_demo_study(page):
    link(page, "Demo study").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Simulated")
    expect(page.locator("#recordings").get_by_text("Provisional")).to_have_count(2, timeout=steps.SCORING_MS)
    scores = {row["measure"]: row["value"] for row in steps.download_scores(page)}
    assert float(scores["total"]) == HTKS.truth["scores"]["total"]
    assert float(scores["hold_s"]) == pytest.approx(ONE_FOOT.truth["scores"]["hold_s"], abs=0.4)

    link(page, "Delete demo study").click()
    button(page, "Delete demo study").click()
    expect(page.get_by_text("No studies yet")).to_be_visible()


def upload_and_watch_progress(page, folder):
    jobs = []

    def listen(socket):
        socket.on("framereceived", lambda message: jobs.append(json.loads(message)["job"]))

    page.on("websocket", listen)
    cue_file = folder / "cues.csv"
    cue_file.write_text(HTKS.cues_csv)
    field(page, "Task").select_option(HTKS.task)
    field(page, "From a file, or typed").check()
    page.get_by_label("Fill from a file").set_input_files(cue_file)
    expect(field(page, "Cues")).to_have_value(HTKS.cues_csv)
    steps.upload(page, HTKS.task, HTKS.video)

    recordings = page.locator("#recordings")
    expect(recordings.get_by_role("progressbar")).to_be_visible()
    expect(field(page, "Task")).to_have_value("")
    expect(recordings).to_contain_text("Provisional", timeout=steps.SCORING_MS)
    assert any(job["state"] == "running" and 0 < job["progress"] < 1 for job in jobs)
    assert jobs[-1]["state"] == "done"
    steps.open_uploaded(page)


def look_at_one_moment(page):
    rows = region(page, "Segments").locator("tbody tr")
    points = [str(segment["points"]) for segment in HTKS.truth["segments"]]
    expect(rows.locator("td:nth-child(5)")).to_have_text(points)
    expect(page.locator(".score-chart .bartext")).to_have_text(points)

    pose, values = checks.stored_pose(page, steps.stored_recording(page))
    cue_s = HTKS.truth["cues"][3][0]
    frame = int(np.searchsorted(pose["time_s"], cue_s - 0.001))
    editor = steps.go_to_segment(page, 4)
    checks.expect_frame(page, frame)
    expect(rows.nth(3)).to_have_attribute("aria-current", "true")
    video = page.locator("video")
    assert pose["time_s"][frame] < video.evaluate("video => video.currentTime") < pose["time_s"][frame + 1]
    for joint, colour in [("left_wrist", checks.LEFT_RGB), ("right_wrist", checks.RIGHT_RGB)]:
        assert checks.overlay_colour(page, pose, values[frame, pose["joints"].index(joint)]) == colour
    assert checks.figure_in_3d(page).sum() > 300
    for view in (video, region(page, "Scores"), editor, page.locator(".score-chart")):
        expect(view).to_be_in_viewport(ratio=1)


def correct_a_segment(page):
    """The first cue is "head", and the child touched their head: toes would have earned 2 points."""
    scores = region(page, "Scores")
    expect(scores.locator(".main-score")).to_have_text("12")
    editor = steps.go_to_segment(page, 1)
    button(editor, "Toes").click()
    expect(editor).to_contain_text("Corrected")
    expect(scores.locator(".main-score")).to_have_text("14")
    expect(page.locator(".score-chart .bartext").first).to_have_text("2")
    expect(scores).to_contain_text("Provisional")
    button(scores, "Accept all").click()
    expect(scores).to_contain_text("Accepted")
