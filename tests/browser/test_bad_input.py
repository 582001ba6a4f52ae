"""Bad input is refused with its cause, and costs nothing that was chosen or typed."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import checks, clips, steps
from tests.browser.clips import HTKS
from tests.browser.steps import button, field, link, region

CUES = "time_s,cue\n0.2,head\n1,toes"


@pytest.fixture
def form(session_page, watch):
    watch.expects_failed_requests = True
    return session_page


def expect_kept(page, video, cues=CUES):
    expect(field(page, "Task")).to_have_value(HTKS.task)
    expect(field(page, "Cues")).to_have_value(cues)
    expect(field(page, "Video or motion file")).to_have_value(re.compile(f"{video.name}$"))
    expect(page.locator("#recordings")).to_contain_text("No recordings yet")


def expect_refusal(page, label, cause):
    expect(field(page, label)).to_have_attribute("aria-invalid", "true")
    expect(field(page, label)).to_have_accessible_description(re.compile(cause))


def test_a_file_that_is_not_video_or_is_cut_off(form, tmp_path):
    notes = tmp_path / "notes.mp4"
    notes.write_text("These are notes, not a video.")

    for video, cause in [(notes, "(not|isn't) a video"), (clips.cut_off(tmp_path), "cut off")]:
        steps.upload(form, HTKS.task, video, CUES)
        expect_refusal(form, "Video or motion file", cause)
        expect_kept(form, video)
    checks.assert_accessible(form)


def test_an_unknown_cue_is_refused_before_the_video_is_sent(form, tmp_path):
    cues = "time_s,cue\n1.5,<b>elbows</b>"
    requests = []
    form.on("request", lambda request: requests.append(request.url))

    steps.upload(form, HTKS.task, HTKS.video, cues)

    expect_refusal(form, "Cues", "<b>elbows</b>")
    expect_kept(form, HTKS.video, cues)
    assert not [url for url in requests if url.endswith("/recordings/")]

    cue_file = tmp_path / "cues.csv"
    cue_file.write_text("time_s,cue\n1.5,ankles")
    form.get_by_label("Fill from a file").set_input_files(cue_file)
    expect_refusal(form, "Cues", "ankles")
    expect_kept(form, HTKS.video, cues)


def test_without_consent_the_cues_wait_until_it_is_given(form):
    session_url = form.url
    link(form, "P-001").click()
    steps.change_assent(form, "The child declines or withdraws")
    form.goto(session_url)

    steps.upload(form, HTKS.task, HTKS.video, CUES)
    expect(region(form, "Add a recording").get_by_role("alert")).to_contain_text(
        re.compile("assent|declined")
    )
    expect_kept(form, HTKS.video)

    link(form, "P-001").click()
    steps.change_assent(form, "The child agrees")
    form.goto(session_url)
    expect(field(form, "Task")).to_have_value(HTKS.task)
    expect(field(form, "Cues")).to_have_value(CUES)


def test_a_dropped_line_then_a_video_of_nobody(form, tmp_path):
    video = clips.empty_room(tmp_path)
    form.context.set_offline(True)
    steps.upload(form, HTKS.task, video, CUES)
    expect(form.get_by_role("alert")).to_contain_text("can't be reached")
    expect_kept(form, video)

    form.context.set_offline(False)
    button(form, "Upload and score").click()
    steps.open_uploaded(form)

    recording = steps.stored_recording(form)
    assert recording["status"] == "unscorable"
    expect(form.get_by_role("alert")).to_contain_text(recording["reason"])
    expect(form.locator(".main-score")).to_have_text("not seen")
    expect(form.get_by_text("The child isn't seen in this frame.")).to_be_visible()
    assert not checks.figure_in_3d(form).any()
    checks.assert_accessible(form)


def test_sending_one_consent_form_keeps_what_was_typed_in_the_other(page, request):
    steps.create_study(page, request.node.name)
    link(page, "New participant").click()
    page.get_by_label("Code").fill("P-001")
    button(page, "Save participant").click()
    permission = region(page, "Guardian's permission")
    page.wait_for_load_state("networkidle")
    permission.get_by_label("name").fill("Guardian")
    permission.get_by_label("The guardian gives permission").check()

    steps.record_assent(page, "The child agrees")

    expect(page.get_by_text("The child's decision is recorded.")).to_be_visible()
    expect(permission.get_by_label("name")).to_have_value("Guardian")
    expect(permission.get_by_label("The guardian gives permission")).to_be_checked()
    assert "Guardian" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_a_session_opened_by_mistake_is_removed(session_page):
    link(session_page, "Remove this session").click()
    checks.assert_accessible(session_page)
    button(session_page, "Remove session").click()
    expect(session_page.get_by_text("No sessions yet")).to_be_visible()


def test_a_progress_bar_says_that_the_sign_in_has_expired(form):
    """The server turns away a signed-out page's socket, as this one does until the sign-in is back."""
    sockets, cookies = [], form.context.cookies()

    def connect(socket):
        sockets.append(socket)
        if form.context.cookies():
            socket.connect_to_server()
        else:
            socket.close()

    form.route_web_socket("**/ws/progress/", connect)
    form.reload()
    steps.upload(form, HTKS.task, HTKS.video, HTKS.cues_csv)
    recordings = form.locator("#recordings")
    expect(recordings.get_by_role("progressbar")).to_be_visible()

    form.context.clear_cookies()
    sockets[0].close(code=4403)
    expect(recordings).to_contain_text("Your sign-in has expired")
    checks.assert_accessible(form)

    form.context.add_cookies(cookies)
    expect(recordings).to_contain_text("Provisional", timeout=steps.SCORING_MS)
