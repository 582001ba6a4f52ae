"""One clock drives the video, the overlay, the 3D view, the timeline and the chart."""

from contextlib import closing
from itertools import accumulate

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser import checks, clips, steps
from tests.browser.steps import button, region

# Runs after the page's own callback for the same frame, and so sees what was drawn for it.
RECORD_PRESENTED_FRAMES = """(video) => new Promise((resolve) => {
    const seen = [];
    const note = (_, { mediaTime }) => {
        seen.push([mediaTime, Number(document.querySelector("[role=slider]").ariaValueNow)]);
        if (seen.length < 10) video.requestVideoFrameCallback(note);
        else resolve(seen);
    };
    video.requestVideoFrameCallback(note);
    document.querySelector("[aria-label=Play]").click();
})"""


@pytest.fixture
def review(page):
    steps.open_demo(page, clips.HTKS)
    steps.wait_for_review(page)
    return page


def click_at(page, time_s):
    axis = page.get_by_role("slider", name="Time")
    width = axis.bounding_box()["width"]
    axis.click(position={"x": width * time_s / float(axis.get_attribute("aria-valuemax")), "y": 10})


def test_the_clock_names_each_presented_frame_from_the_first_play(review):
    presented_s, shown_s = zip(*review.locator("video").evaluate(RECORD_PRESENTED_FRAMES), strict=True)

    assert presented_s[-1] > 0
    assert shown_s == pytest.approx(presented_s, abs=0.002)


def test_quick_presses_of_next_add_up(review):
    for _ in range(5):
        review.keyboard.press("n")

    expect(review.locator("tr[aria-current=true]").get_by_role("button")).to_have_text("6")
    expect(region(review, "Segment being rated")).to_contain_text("Segment 6 of 10")


def test_steps_land_inside_each_frame_of_an_uneven_video(session_page, tmp_path):
    page = session_page
    times_ms = list(accumulate([0, *[20, 20, 150, 40, 90] * 6]))
    steps.upload(page, clips.ONE_FOOT.task, clips.at_times(tmp_path, times_ms))
    steps.open_uploaded(page)

    for frame in range(1, 8):
        page.keyboard.press("ArrowRight")
        checks.expect_frame(page, frame)
        position_ms = 1000 * page.locator("video").evaluate("video => video.currentTime")
        assert position_ms == pytest.approx((times_ms[frame] + times_ms[frame + 1]) / 2, abs=2)
    for _ in range(3):
        button(page, "Back one frame").click()
    checks.expect_frame(page, 4)


def test_the_views_follow_a_deep_bend(review):
    pose, values = checks.stored_pose(review, steps.stored_recording(review))
    wrist = values[:, pose["joints"].index("left_wrist")]
    bend = int(np.nanargmax(wrist[:, 1]))
    standing = checks.figure_in_3d(review)
    assert checks.overlay_colour(review, pose, wrist[0]) == checks.LEFT_RGB

    click_at(review, pose["time_s"][bend])
    expect(review.locator("tr[aria-current=true]")).to_contain_text("Toes")

    def top(figure):
        return np.flatnonzero(figure.any(axis=1))[0]

    assert top(checks.figure_in_3d(review)) > top(standing) + 20
    assert checks.overlay_colour(review, pose, wrist[0]) != checks.LEFT_RGB


def test_a_click_on_a_bar_puts_the_playhead_in_its_segment(review):
    bar = review.locator(".score-chart .point").nth(5)
    box = bar.bounding_box()

    review.mouse.click(checks.centre_x(bar), box["y"] + box["height"] / 2)

    expect(region(review, "Segment being rated")).to_contain_text("Segment 6 of 10")
    playhead_x = checks.centre_x(review.locator(".playhead"))
    assert playhead_x == pytest.approx(checks.centre_x(bar), abs=2)
    assert playhead_x == pytest.approx(checks.centre_x(review.locator(".block").nth(5)), abs=2)


def test_replay_stops_on_the_last_frame_of_its_segment(review):
    recording = steps.stored_recording(review)
    pose, _ = checks.stored_pose(review, recording)
    last = np.searchsorted(pose["time_s"], recording["segments"][0]["end_s"] - 0.002) - 1

    button(review, "Replay").click()
    expect(button(review, "Pause")).to_be_visible()
    review.mouse.move(0, 0)

    expect(button(review, "Play")).to_be_visible()
    checks.expect_frame(review, last)
    expect(region(review, "Segment being rated")).to_contain_text("Segment 1 of 10")


def test_the_3d_view_turns_and_the_overlay_hides(review):
    before = checks.figure_in_3d(review)
    scene = review.get_by_role("img", name="The skeleton in 3D")
    scene.drag_to(scene, source_position={"x": 50, "y": 100}, target_position={"x": 150, "y": 100})
    assert (checks.figure_in_3d(review) != before).sum() > 300
    button(review, "Reset view").click()
    assert (checks.figure_in_3d(review) != before).sum() < 10

    review.get_by_label("Skeleton", exact=True).uncheck()
    expect(review.locator("canvas.overlay")).to_be_hidden()


def test_a_browser_without_webgl_says_so_and_still_plays(launch, visit, server, lead):
    with closing(launch("--disable-3d-apis")) as browser:
        page = visit(server, cookies=lead, using=browser)
        steps.open_demo(page, clips.HTKS)
        steps.wait_for_review(page)

        expect(page.get_by_text("needs a browser with WebGL")).to_be_visible()
        page.keyboard.press("ArrowRight")
        checks.expect_frame(page, 1)
