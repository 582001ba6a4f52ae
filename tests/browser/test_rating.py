"""Ratings reach the server, however the line or the sign-in behaves."""

import pytest
from playwright.sync_api import expect

from tests.browser import checks, steps
from tests.browser.clips import HTKS, ONE_FOOT
from tests.browser.steps import button, region


def open_segment(page, number):
    """Each test has a segment of the shared demo recording to itself."""
    steps.open_demo(page, HTKS)
    steps.wait_for_review(page)
    return steps.go_to_segment(page, number)


def stored_segment(page, number):
    return steps.stored_recording(page)["segments"][number - 1]


def test_ratings_made_offline_arrive_later_and_in_order(page, watch):
    watch.expects_failed_requests = True
    editor = open_segment(page, 2)
    page.context.set_offline(True)

    button(editor, "Head").click()
    button(editor, "Shoulders").click()
    editor.get_by_label("Self-corrected").check()

    expect(page.get_by_role("alert")).to_contain_text("can't be reached")
    expect(editor).to_contain_text("Unsaved")
    expect(region(page, "Scores")).to_contain_text("3 unsaved changes")
    checks.assert_accessible(page)
    page.context.set_offline(False)
    expect(editor).to_contain_text("Corrected")
    expect(page.get_by_role("alert")).to_have_count(0)
    segment = stored_segment(page, 2)
    assert (segment["observed"], segment["points"]) == ("shoulders", 1)


def test_a_rating_outlasts_an_expired_sign_in_and_a_reload(page, watch):
    watch.expects_failed_requests = True
    editor = open_segment(page, 5)
    page.context.clear_cookies()

    button(editor, "Knees").click()
    expect(page.get_by_role("alert")).to_contain_text("Your sign-in has expired")
    with page.expect_event("dialog") as warning:
        page.once("dialog", lambda dialog: dialog.accept())
        page.reload()
    assert warning.value.type == "beforeunload"
    steps.sign_in(page)

    expect(region(page, "Segments").locator("tbody tr").nth(4)).to_contain_text("Corrected")
    assert stored_segment(page, 5)["observed"] == "knees"


def test_space_plays_after_a_click_and_rates_nothing_more(page):
    editor = open_segment(page, 7)
    ratings = []
    page.on("request", lambda request: request.method == "POST" and ratings.append(request))

    button(editor, "Knees").click()
    page.keyboard.press("Space")

    expect(button(page, "Pause")).to_be_visible()
    expect(editor).to_contain_text("Corrected")
    assert len(ratings) == 1


def test_a_segment_can_be_accepted_or_marked_as_not_seen(page):
    editor = open_segment(page, 9)

    button(editor, "Accept").click()
    expect(editor).to_contain_text("Accepted")
    button(editor, "Not seen").click()
    expect(editor).to_contain_text("Corrected")

    expect(page.locator(".score-chart .bartext").nth(8)).to_have_text("not seen")
    assert stored_segment(page, 9)["points"] is None


def test_accept_all_that_waited_offline_does_not_accept_a_newer_scoring(
    session_page, visit, server, lead, watch
):
    watch.expects_failed_requests = True
    page, elsewhere = session_page, visit(server, cookies=lead)
    steps.upload(page, ONE_FOOT.task, ONE_FOOT.video)
    steps.open_uploaded(page)
    seen = page.locator(".main-score").inner_text()
    page.context.set_offline(True)
    button(page, "Accept all").click()

    elsewhere.goto(page.url)
    button(elsewhere, "Set-up").click()
    elsewhere.get_by_label("The video is a mirror image", exact=True).click()
    expect(elsewhere.locator(".main-score")).not_to_have_text(seen)
    page.context.set_offline(False)

    expect(page.get_by_role("alert").filter(has_text="has changed since you saw")).to_be_visible()
    expect(page.locator(".main-score")).to_have_text(elsewhere.locator(".main-score").inner_text())
    assert not any(segment["rated"] for segment in steps.stored_recording(page)["segments"])


def test_the_ends_of_a_timed_segment_set_its_score(session_page, watch):
    watch.expects_failed_requests = True
    page = session_page
    steps.upload(page, ONE_FOOT.task, ONE_FOOT.video)
    steps.open_uploaded(page)
    editor, score = region(page, "Segment being rated"), page.locator(".main-score")
    pose, _ = checks.stored_pose(page, steps.stored_recording(page))
    start_s = pose["time_s"][3]

    for _ in range(3):
        page.keyboard.press("ArrowRight")
    checks.expect_frame(page, 3)
    button(editor.get_by_role("group", name="Start"), "Use the current time").click()
    end = editor.get_by_label("End in seconds")
    end.fill(f"{start_s + 7:.2f}")
    end.press("Enter")
    expect(score).to_have_text("7")
    assert stored_segment(page, 1)["start_s"] == pytest.approx(start_s)

    end.fill("0")
    end.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("can't end before it starts")
    expect(end).to_have_value(f"{start_s + 7:.2f}")
    expect(score).to_have_text("7")
    checks.assert_accessible(page)
