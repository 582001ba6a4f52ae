"""Every page can be used by everyone, and loads only what it needs."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser import checks, steps
from tests.browser.clips import HTKS
from tests.browser.steps import button, link, region

ADD_ANALYST = f"""
from kinescore.accounts.models import User
from kinescore.studies.models import Role, Study
from kinescore.studies.services import add_member

analyst = User(name="Analyst", email="analyst@example.org")
analyst.set_password({steps.PASSWORD!r})
analyst.save()
add_member(study=Study.objects.get(slug="demo"), user=analyst, role=Role.ANALYST)
"""


@pytest.mark.parametrize("width", [1366, 768])
def test_pages_have_no_serious_accessibility_fault(page, width):
    page.set_viewport_size({"width": width, "height": 768})
    checks.assert_accessible(page)
    steps.open_demo(page, HTKS)
    steps.wait_for_review(page)
    expect(page.locator(".score-chart .bartext")).to_have_count(10)
    checks.assert_accessible(page)

    trail = page.get_by_role("navigation", name="Breadcrumbs").get_by_role("link")
    trail.last.click()
    steps.field(page, "Task").select_option(HTKS.task)
    checks.assert_accessible(page)
    for _ in ("participant", "study"):
        trail.last.click()
        checks.assert_accessible(page)
    link(page, "New participant").click()
    checks.assert_accessible(page)

    page.context.clear_cookies()
    page.goto("/")
    checks.assert_accessible(page)


def test_three_and_plotly_load_only_on_the_recording_page(page):
    steps.open_demo(page, HTKS)
    steps.wait_for_review(page)
    expect(page.locator(".score-chart .bartext")).to_have_count(10)
    expect(page.get_by_role("img", name="The skeleton in 3D")).to_be_visible()
    script_bytes = """performance.getEntriesByType("resource")
        .filter(({ name }) => name.endsWith(".js"))
        .reduce((sum, { decodedBodySize }) => sum + decodedBodySize, 0)"""
    assert page.evaluate(script_bytes) > 1_000_000

    page.get_by_role("navigation", name="Breadcrumbs").get_by_role("link").last.click()
    expect(button(page, "Upload and score")).to_be_visible()
    assert page.evaluate(script_bytes) < 100_000


def test_a_role_without_video_plays_the_skeleton_and_cannot_rate(visit, server, lead):
    manage = [sys.executable, checks.FRONTEND.parent / "manage.py", "shell", "--command", ADD_ANALYST]
    subprocess.run(manage, env={"KINESCORE_HOME": server.home}, check=True)
    page = visit(server)
    steps.sign_in(page, "analyst@example.org")
    steps.open_demo(page, HTKS)
    expect(button(page, "On one frame")).to_be_enabled(timeout=steps.SCORING_MS)

    expect(page.get_by_text("Your role in this study doesn't include the video.")).to_be_visible()
    expect(page.locator("video")).to_have_count(0)
    expect(page.get_by_role("button", name="Accept")).to_have_count(0)
    button(page, "Play").click()
    expect(region(page, "Segments").locator("tbody tr").first).to_have_attribute("aria-current", "true")


def test_the_typescript_types_are_those_of_the_api(page):
    generate = checks.FRONTEND / "node_modules/.bin/openapi-typescript"
    schema = page.request.get("/api/schema/").text()

    current = subprocess.run([generate], input=schema, capture_output=True, text=True, check=True).stdout

    committed = (checks.FRONTEND / "src/api/schema.d.ts").read_text()
    assert committed == current, "Run `npm run types` in frontend/."
