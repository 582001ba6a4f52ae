"""What a person does on the pages, found by the words that they would read."""

import csv
import sys
from pathlib import Path

from playwright.sync_api import expect

KINESCORE = Path(sys.executable).with_name("kinescore")
EMAIL = "lead@example.org"
PASSWORD = "lantern orchard pebble"
SCORING_MS = 180_000


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def link(scope, name):
    return scope.get_by_role("link", name=name, exact=True)


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def create_first_account(page, server):
    page.goto(server.setup_url)
    page.get_by_label("Name").fill("Study lead")
    page.get_by_label("E-mail").fill(EMAIL)
    page.get_by_label("Password").fill(PASSWORD)
    button(page, "Create account").click()
    expect(page.get_by_role("heading", name="Studies")).to_be_visible()


def sign_in(page, email=EMAIL):
    page.get_by_label("E-mail").fill(email)
    page.get_by_label("Password").fill(PASSWORD)
    button(page, "Sign in").click()
    expect(button(page, "Sign out")).to_be_visible()


def create_study(page, name):
    link(page, "New study").click()
    page.get_by_label("Name").fill(name)
    button(page, "Create study").click()


def enrol(page, code):
    link(page, "New participant").click()
    page.get_by_label("Code").fill(code)
    button(page, "Save participant").click()
    permission = region(page, "Guardian's permission")
    permission.get_by_label("name").fill("Guardian")
    permission.get_by_label("Consent form version").fill("1")
    permission.get_by_label("The guardian gives permission").check()
    button(page, "Record permission").click()
    record_assent(page, "The child agrees")


def record_assent(page, answer):
    assent = region(page, "Child's assent")
    assent.get_by_label("Assent form version").fill("1")
    assent.get_by_label(answer).check()
    button(page, "Record assent").click()


def change_assent(page, answer):
    region(page, "Child's assent").get_by_text("Record a change or a withdrawal").click()
    record_assent(page, answer)


def open_session(page):
    button(page, "Open session").click()
    expect(button(page, "Upload and score")).to_be_visible()


def field(page, label):
    return page.get_by_label(label, exact=True)


def upload(page, task, video, cues=None):
    field(page, "Task").select_option(task)
    field(page, "Video or motion file").set_input_files(video)
    if cues is not None:
        field(page, "From a file, or typed").check()
        field(page, "Cues").fill(cues)
    button(page, "Upload and score").click()


def open_uploaded(page):
    link(page, "Open the recording").click()
    wait_for_review(page)


def open_demo(page, clip):
    link(page, "Demo study").click()
    title = next(
        task["title"] for task in page.request.get("/api/tasks/").json() if task["name"] == clip.task
    )
    link(page, title).click()


def wait_for_review(page):
    """Until scoring is over, and the video and the skeleton have arrived."""
    expect(region(page, "Scores")).to_be_visible(timeout=SCORING_MS)
    expect(page.locator("video").first).to_have_js_property("readyState", 4, timeout=SCORING_MS)
    expect(button(page, "On one frame")).to_be_enabled()


def go_to_segment(page, number):
    button(page, f"Go to segment {number}").click()
    editor = region(page, "Segment being rated")
    expect(editor).to_contain_text(f"Segment {number} of")
    return editor


def stored_recording(page):
    """What the server holds of the recording that is open."""
    recording_id = page.locator("[data-island=review]").get_attribute("data-recording")
    return page.request.get(f"/api/recordings/{recording_id}/").json()


def download_scores(page):
    with page.expect_download() as download:
        link(page, "Download scores (CSV)").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
