"""A job that fails says why, and can be started again from the recording's page."""

import shutil

from playwright.sync_api import expect

from tests.browser import checks, steps
from tests.browser.clips import ONE_FOOT
from tests.browser.steps import button, region
from tests.server import serve

WEIGHTS = checks.FRONTEND.parent / "ml/kinescore_ml/pose/weights"


def test_a_failed_job_is_tried_again_and_fills_in_the_page(visit, tmp_path):
    with serve(steps.KINESCORE, {"KINESCORE_MODEL_DIR": str(tmp_path)}) as server:
        page = visit(server)
        steps.create_first_account(page, server)
        steps.open_demo(page, ONE_FOOT)
        expect(page.get_by_role("alert")).to_contain_text("is missing", timeout=steps.SCORING_MS)
        expect(page.get_by_text("There is no skeleton to show.")).to_be_visible()
        expect(region(page, "Scores")).to_have_count(0)
        checks.assert_accessible(page)

        shutil.copytree(WEIGHTS, tmp_path, dirs_exist_ok=True)
        button(page, "Try again").click()

        expect(page.get_by_role("progressbar")).to_be_visible()
        steps.wait_for_review(page)
        expect(page.get_by_role("alert")).to_have_count(0)
        expect(page.get_by_role("progressbar")).to_have_count(0)
        assert checks.figure_in_3d(page).sum() > 300
        page.close()
