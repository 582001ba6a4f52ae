"""A whole sitting is uploaded as one video, trimmed, and scored task by task."""

from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from kinescore_ml.simulation import Child, Filming, simulate_take
from kinescore_ml.tasks import get_task
from tests.browser import checks, steps
from tests.browser.steps import button, field, link, region

ABLE = replace(Child.drawn(np.random.default_rng(0), age_years=9), error_rate=0, self_correction_rate=0)
MARCH, STAND = get_task("march-slow"), get_task("one-foot-left")


def upload_take(page, video):
    field(page, "Task").select_option(label="A whole sitting: several tasks in one video")
    field(page, "Video").set_input_files(video)
    button(page, "Upload and find the tasks").click()
    link(page, "Open the take").click()


def test_a_sitting_is_split_trimmed_and_scored(session_page, watch, tmp_path):
    page, watch.expects_failed_requests = session_page, True
    sitting = simulate_take([MARCH, STAND], 1, ABLE, Filming(size=(400, 300), frames_a_second=15), pause_s=2)
    upload_take(page, sitting.render(tmp_path / "sitting.mp4"))
    march, stand = (page.get_by_role("group", name=f"Part {number}") for number in (1, 2))
    expect(march).to_contain_text("8 cues", timeout=steps.SCORING_MS)
    expect(march).to_contain_text(f"1. {MARCH.title}")
    expect(stand).to_contain_text(f"2. {STAND.title}")

    field(march, "End").fill(f"{sitting.duration_s - 1:.1f}")
    button(page, "Confirm 2 parts").click()
    expect(page.get_by_role("alert")).to_contain_text("overlap part 2")
    field(march, "Start").fill("0:00.4")
    field(march, "Start").press("Enter")
    expect(page.get_by_role("alert")).to_have_count(0)
    button(stand, "Play").click()
    expect(page.locator("video")).to_have_js_property("paused", False)
    end = page.get_by_role("slider", name="End of the part")
    proposed_end_s = float(end.get_attribute("aria-valuenow"))
    with page.expect_response("**/api/parts/*/") as saved:
        end.hover()
        page.mouse.down()
        page.mouse.move(checks.centre_x(end) - 15, end.bounding_box()["y"])
        page.mouse.up()
    assert proposed_end_s - 1 < saved.value.json()["parts"][1]["end_s"] < proposed_end_s - 0.1
    page.reload()
    expect(field(march, "Start")).to_have_value("0:00.40")
    checks.assert_accessible(page)

    button(page, "Confirm 2 parts").click()
    link(page, "Back to the session").click()
    recordings = region(page, "Recordings")
    expect(recordings).to_contain_text("Cut into 2 recordings", timeout=steps.SCORING_MS)
    expect(recordings.get_by_text("Provisional")).to_have_count(2, timeout=steps.SCORING_MS)
    marched, stood = (
        page.request.get(f"/api{link(recordings, task.title).get_attribute('href')}").json()
        for task in (MARCH, STAND)
    )
    true_cues_s = [time_s - 0.4 for time_s, _ in sitting.parts[0].cues]
    assert [cue["time_s"] for cue in marched["cues"]] == pytest.approx(true_cues_s, abs=0.05)
    assert (marched["status"], stood["status"]) == ("scored", "scored")
    assert stood["scores"]["hold_s"] == pytest.approx(sitting.parts[1].measures["hold_s"], abs=0.5)
