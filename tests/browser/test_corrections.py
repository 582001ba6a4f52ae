"""A reviewer says who the child is, what the cues were, and how two cameras line up."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import checks, clips, steps
from tests.browser.steps import button, field, link, region

TABLET = {"width": 768, "height": 1024}
FOLLOWED_RGB = (11, 98, 184)


def expect_total(page, text):
    expect(page.locator(".main-score")).to_have_text(text, timeout=steps.SCORING_MS)
    expect(page.get_by_role("progressbar")).to_have_count(0)


def expect_tick_on(page, half):
    """The tag of whoever is followed is the only thing of its colour on the overlay."""
    found = """([half, rgb]) => {
        const canvas = document.querySelector("canvas.overlay");
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        let at = 0;
        while (at < data.length && rgb.some((value, channel) => data[at + channel] !== value)) at += 4;
        return at < data.length && ((at / 4) % canvas.width < canvas.width / 2 ? "left" : "right") === half;
    }"""
    page.wait_for_function(found, arg=[half, FOLLOWED_RGB])


def test_cues_are_added_and_another_person_is_followed(session_page, tmp_path, watch):
    watch.expects_failed_requests = True
    page, clip = session_page, clips.two_people(tmp_path)
    link(page, "Add the child's height").click()
    page.get_by_label("Height in cm").fill("120")
    checks.assert_accessible(page)
    button(page, "Save height").click()
    steps.upload(page, clip.task, clip.video)
    steps.open_uploaded(page)
    expect_total(page, "needs cues")

    button(page, "Add cues").click()
    cue_file = tmp_path / "cues.csv"
    cue_file.write_text("1, nose")
    page.get_by_label("Fill from a file").set_input_files(cue_file)
    expect(region(page, "Cue editor")).to_contain_text("“nose” is an unknown cue")
    checks.assert_accessible(page)
    cue_file.write_text(clip.cues_csv)
    page.get_by_label("Fill from a file").set_input_files(cue_file)
    button(page, "Save cues").click()
    expect_total(page, "2")

    people = page.get_by_role("group", name="Child")
    child = int(people.get_by_role("button", pressed=True).inner_text().split()[-1])
    expect_tick_on(page, "left")
    button(people, f"Person {3 - child}").click()
    expect_total(page, "0")
    expect_tick_on(page, "right")
    button(people, f"Person {child}").click()
    expect_total(page, "2")

    button(page, "Accept all").click()
    expect(region(page, "Scores")).to_contain_text("Accepted")
    button(page, "Set-up").click()
    page.get_by_label("The video is a mirror image", exact=True).click()
    expect(region(page, "Set-up")).to_contain_text("Marked the video as mirrored. Study lead")
    button(page, "Edit cues").click()
    page.get_by_role("slider", name=": knees").click()
    field(page, "Word").select_option("shoulders")
    button(page, "Save cues").click()
    expect(page.get_by_role("alert")).to_contain_text("1 rating will stop counting")
    checks.assert_accessible(page)
    button(page, "Change anyway").click()
    expect_total(page, "0")
    button(page, "Back to rating").click()
    expect(region(page, "Segments").locator(".badge")).to_have_text(
        ["Accepted", re.compile("Provisional|Needs")]
    )
    page.set_viewport_size(TABLET)
    checks.assert_accessible(page)


def test_a_doubted_choice_is_confirmed(session_page, tmp_path):
    page, clip = session_page, clips.two_people(tmp_path, twins=True)
    steps.upload(page, clip.task, clip.video, clip.cues_csv)
    steps.open_uploaded(page)
    expect(page.get_by_role("alert")).to_contain_text("More than one person")
    checks.assert_accessible(page)

    button(page, "Confirm").click()

    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.get_by_text("Is this the child?")).to_have_count(0)


def expect_side_behind_by(page, offset_s):
    """Both rest in the middle of a frame, and frames are 1/15 s long."""
    in_step = """(offset_s) => {
        const [front, side] = document.querySelectorAll("video");
        const apart_s = front.currentTime - side.currentTime;
        return side.paused && !side.seeking && Math.abs(apart_s - offset_s) < 0.02;
    }"""
    page.wait_for_function(in_step, arg=offset_s)


def test_a_side_video_plays_in_step_and_is_nudged_removed_and_added_again(session_page, tmp_path):
    page, (front, side) = session_page, clips.two_cameras(tmp_path)
    page.get_by_text("Add a side video").click()
    field(page, "Side video").set_input_files(side)
    field(page, "Task").select_option(front.task)
    checks.assert_accessible(page)
    steps.upload(page, front.task, front.video, front.cues_csv)
    steps.open_uploaded(page)
    expect_total(page, "6")
    alignment = page.get_by_role("group", name="Alignment")
    expect(alignment).to_contain_text("Aligned by movement")
    expect(page.get_by_text("The side camera wasn't filming at this moment.")).to_be_visible()

    steps.go_to_segment(page, 2)
    expect_side_behind_by(page, clips.SIDE_STARTS_S)
    button(page, "Replay").click()
    expect(page.locator(".pane-side video")).to_have_js_property("paused", False)
    expect(button(page, "Play")).to_be_visible()
    expect_side_behind_by(page, clips.SIDE_STARTS_S)
    checks.assert_accessible(page)

    button(alignment, "+1 frame").dblclick()
    expect_side_behind_by(page, clips.SIDE_STARTS_S + 2 / 15)
    expect(alignment).to_contain_text("Aligned by hand")
    field(page, "Side starts at").fill("-1")
    with page.expect_response("**/offset/"):
        field(page, "Side starts at").press("Enter")
    expect_side_behind_by(page, -1)
    assert steps.stored_recording(page)["views"][1]["timing"]["offset_s"] == pytest.approx(-1)

    button(page, "Set-up").click()
    link(page, "Remove side video").click()
    checks.assert_accessible(page)
    button(page, "Remove side video").click()
    expect_total(page, "6")
    expect(page.locator("video")).to_have_count(1)

    page.set_viewport_size(TABLET)
    button(page, "Set-up").click()
    field(page, "Side video").set_input_files(clips.empty_room(tmp_path))
    button(page, "Add side video").click()
    expect(alignment).to_contain_text("Unsure: not used for scores", timeout=steps.SCORING_MS)
    checks.assert_accessible(page)
    button(alignment, "Confirm").click()
    expect(alignment).to_contain_text("Aligned by hand")
