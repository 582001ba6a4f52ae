"""Cues are heard, edited on the timeline and tapped in, for a video and for a motion file."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.browser import checks, steps
from tests.browser.clips import HTKS
from tests.browser.steps import button, field, link, region
from tests.browser.test_corrections import TABLET, expect_total
from tests.ml.test_motion_openpose import person, write


def handle(page, number):
    return page.get_by_role("slider", name=f"Cue {number}:")


def time_of(cue):
    return float(cue.get_attribute("aria-valuenow"))


def test_an_examiner_types_nothing_and_a_rater_edits_what_was_heard(session_page, watch):
    watch.expects_failed_requests = True  # The warning about replacing cues comes as a refusal.
    page = session_page
    steps.upload(page, HTKS.task, HTKS.video)
    steps.open_uploaded(page)
    expect_total(page, "12")
    source = page.get_by_role("group", name="Cue source")
    expect(source).to_contain_text("10 heard in the sound")
    button(page, "Confirm cues").click()
    expect(source).to_contain_text("and confirmed")

    button(page, "Edit cues").click()
    page.get_by_text("All that was heard").click()
    expect(region(page, "Cue editor")).to_contain_text("touch your")
    second = handle(page, 2)
    heard_s, box = time_of(second), second.bounding_box()
    px_per_s = page.locator(".time-axis").bounding_box()["width"] / steps.stored_recording(page)["duration_s"]
    second.hover()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2 - px_per_s, box["y"], steps=3)
    page.mouse.up()
    assert time_of(second) == pytest.approx(heard_s - 1, abs=0.1)
    button(page, "Undo").click()
    second.press("ArrowRight")
    assert time_of(second) == pytest.approx(heard_s + 0.05)
    field(page, "Word").select_option("shoulders")
    checks.assert_accessible(page)

    page.reload()
    expect(second).to_have_accessible_name("Cue 2: shoulders")
    button(page, "Save cues").click()
    expect_total(page, "10")
    button(page, "Use the cues in the sound").click()
    button(page, "Change anyway").click()
    expect_total(page, "12")


def test_a_motion_file_is_asked_its_rate_plays_and_has_its_cues_tapped_in(session_page, tmp_path, watch):
    watch.expects_failed_requests = True  # The question comes as a refusal.
    page = session_page
    (folder := tmp_path / "frames").mkdir()
    archive = shutil.make_archive(folder, "zip", write(folder, [[person(300 + n)] for n in range(200)]))
    task = next(
        task for task in page.request.get("/api/tasks/").json() if task["order"] and task["form_cues"]
    )
    steps.upload(page, task["name"], archive)
    expect(field(page, "Frames a second")).to_have_accessible_description(re.compile("Give its frame rate"))
    expect(page.get_by_text("Add a side video")).to_have_count(0)
    checks.assert_accessible(page)
    field(page, "Frames a second").fill("10")
    button(page, "Upload and score").click()
    link(page, "Open the recording").click()
    expect(button(page, "On one frame")).to_be_enabled(timeout=steps.SCORING_MS)
    expect(page.locator("video")).to_have_count(0)

    page.set_viewport_size(TABLET)
    button(page, "Edit cues").click()
    for key in ["ArrowRight"] * 3 + ["f"] + ["ArrowRight"] * 2 + ["1"]:
        page.keyboard.press(key)
    page.get_by_role("button", name="Speed 1").click()
    button(page, "Play").click()
    page.wait_for_function("() => document.querySelector('.time-axis').ariaValueNow > 0.7")
    page.keyboard.press("f")
    button(page, "Pause").click()
    checks.assert_accessible(page)
    button(page, "Save cues").click()
    expect(page.get_by_role("group", name="Cue source")).to_contain_text("3 edited by hand")
    times_s, words = zip(*(cue.values() for cue in steps.stored_recording(page)["cues"]), strict=True)
    assert (times_s[:2], words) == ((0.3, 0.5), (task["order"][0], task["cues"][0], task["order"][2]))

    handle(page, 1).click()
    expect(field(page, "Which cue")).to_have_value("0:00.30")
    field(page, "Which cue").select_option("0:00.50")
    button(page, "The form's cues, starting here").click()
    button(page, "+1 s").click()
    assert time_of(handle(page, 2)) == pytest.approx(1.5 + task["form_cues"][1]["time_s"])
    handle(page, 1).press("Delete")
    expect(region(page, "Cue editor")).to_contain_text(f"{len(task['order']) - 1} cues")
