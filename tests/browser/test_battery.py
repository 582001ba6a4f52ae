"""A lead sets the study's forms up, and an examiner takes a session through the battery."""

from playwright.sync_api import expect

from kinescore_ml.simulation import simulate
from kinescore_ml.tasks import get_task
from tests.browser import checks, clips, steps
from tests.browser.steps import button, field, link, region

TABLET = {"width": 768, "height": 1024}


def test_a_lead_edits_downloads_loads_and_goes_back(page, tmp_path):
    steps.create_study(page, "Forms")
    link(page, "Tasks and forms").click()
    checks.assert_accessible(page)
    link(page, "Ball lights, heard, slow").click()
    checks.assert_accessible(page)

    link(page, "Edit form").click()
    field(page, "Beats a minute").fill("72")
    full = page.get_by_label("full band from").first
    full.fill("")
    button(page, "Save and put in force").click()
    expect(page.get_by_role("alert")).to_have_text("Give both numbers, or neither.")
    checks.assert_accessible(page)
    full.fill("15")
    button(page, "Save and put in force").click()
    in_force = region(page, "Form in force")
    expect(in_force).to_contain_text("forms-ball-lights-slow@1")
    expect(in_force).to_contain_text("from 15")

    with page.expect_download() as download:
        link(page, "Download form").click()
    text, file = download.value.path().read_text().replace("= 72", "= 80"), tmp_path / "ours.toml"

    def load(text):
        file.write_text(text, encoding="utf-16", newline="\r\n")
        field(page, "Form file").set_input_files(file)
        button(page, "Load and put in force").click()

    load(text)
    expect(page.get_by_role("alert")).to_contain_text("to 2")
    load(text.replace("version = 1", "version = 2"))
    expect(in_force.get_by_text("80", exact=True)).to_be_visible()
    page.set_viewport_size(TABLET)
    checks.assert_accessible(page)
    button(page, "Go back to forms-ball-lights-slow@1").click()
    expect(in_force.get_by_text("72", exact=True)).to_be_visible()
    button(page, "Go back to kinescore's own form").click()
    expect(in_force).to_contain_text("kinescore's own")


def test_a_walk_from_a_pose_file_gets_its_band_and_keeps_its_steps(session_page, tmp_path):
    page, walk = session_page, tmp_path / "walk.npz"
    with walk.open("wb") as file:
        simulate(get_task("natural-walk"), 1).pose().save(file)
    steps.upload(page, "natural-walk", walk)
    link(page, "Open the recording").click()
    scores = region(page, "Scores")
    expect(scores).to_contain_text("not rated yet", timeout=steps.SCORING_MS)
    before, full = steps.stored_recording(page)["scores"], button(page, "Whole walk: full development")
    expect(button(page, "A step forwards")).to_be_visible()
    expect(full).to_have_count(0)
    button(page, "Give the band").click()
    full.click()
    expect(scores.get_by_text("full", exact=True)).to_be_visible()
    assert steps.stored_recording(page)["scores"] == before | {"band": 2}


def test_a_session_is_marked_corrected_and_scored_again(session_page, watch):
    watch.expects_failed_requests = True  # The warning about the cues comes as a refusal.
    page, session_url = session_page, session_page.url
    battery = region(page, "The battery")
    checks.assert_accessible(page)
    battery.get_by_text("Gait and balance", exact=True).first.click()
    link(page, "Mark Walking on the toes").click()
    page.get_by_label("Refused").check()
    field(page, "Note").fill("Sore foot")
    checks.assert_accessible(page)
    button(page, "Save mark").click()
    expect(battery.get_by_role("row", name="Walking on the toes")).to_contain_text("Refused")

    steps.upload(page, "htks-1", clips.ONE_FOOT.video, "0.5,head")
    steps.open_uploaded(page)
    expect(page.get_by_text("This looks like standing on one foot")).to_be_visible()
    button(page, "Change the task").click()
    field(page, "Task").select_option(clips.ONE_FOOT.task)
    button(page, "Score as this task").click()
    expect(page.get_by_text("The cues aren't those of that task")).to_be_visible()
    checks.assert_accessible(page)
    button(page, "Change anyway").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Standing on the")
    expect(region(page, "Scores")).to_contain_text("Longest hold", timeout=steps.SCORING_MS)

    study_id = steps.stored_recording(page)["study_id"]
    page.goto(f"/studies/{study_id}/forms/{clips.ONE_FOOT.task}/edit/")
    field(page, "Longest hold: middle band from").fill("1")
    field(page, "Longest hold: full band from").fill("2")
    button(page, "Save and put in force").click()
    link(page, "Score again…").click()
    expect(page.get_by_text("Ratings say what the child did")).to_be_visible()
    checks.assert_accessible(page)
    button(page, "Score again").click()

    page.goto(session_url)
    expect(battery.get_by_text("Full", exact=True)).to_be_visible(timeout=steps.SCORING_MS)
    expect(battery.get_by_role("group", name="Gait and balance").last).to_contain_text("No value")
    page.set_viewport_size(TABLET)
    checks.assert_accessible(page)
    battery.get_by_role("link", name="Standing on the").filter(has_text="foot").click()
    expect(region(page, "Scores").get_by_text("full", exact=True)).to_be_visible()
