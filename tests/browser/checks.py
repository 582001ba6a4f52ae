"""What holds on every page, and ways to read what the views have drawn."""

from pathlib import Path

import cv2
import numpy as np
from playwright.sync_api import expect

FRONTEND = Path(__file__).parents[2] / "frontend"
LEFT_RGB, RIGHT_RGB = (255, 159, 28), (56, 189, 248)


class Watch:
    """Collects requests that leave the server, and errors that pages report."""

    def __init__(self):
        self.expects_failed_requests = False
        self._outside, self._errors = [], []

    def attach(self, context, server):
        own = (f"{server.url}/", f"{server.url.replace('http', 'ws')}/", "data:", "blob:")

        def note_address(connection):
            if not connection.url.startswith(own):
                self._outside.append(connection.url)

        def note_message(message):
            if message.type == "error":
                self._errors.append(message.text)

        context.on("request", note_address)
        context.on("page", lambda page: page.on("websocket", note_address))
        context.on("console", note_message)
        context.on("weberror", lambda error: self._errors.append(str(error.error)))

    def verify(self):
        excused = ("Failed to load resource",) if self.expects_failed_requests else ()
        errors = [error for error in self._errors if not error.startswith(excused)]
        assert not self._outside, self._outside
        assert not errors, errors


def assert_accessible(page):
    """No serious axe finding, and nothing wider than the window."""
    page.wait_for_load_state()
    page.evaluate((FRONTEND / "node_modules/axe-core/axe.min.js").read_text())
    page.evaluate("Promise.allSettled(document.getAnimations().map((animation) => animation.finished))")
    serious = [
        (finding["id"], node["html"], node["failureSummary"])
        for finding in page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        if finding["impact"] in ("serious", "critical")
        for node in finding["nodes"]
    ]
    assert not serious, serious
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "The page scrolls sideways."


def expect_frame(page, frame):
    expect(page.get_by_text(f"Frame {frame}", exact=True)).to_be_visible()


def stored_pose(page, recording):
    """The pose's outline, and its values as [frame, joint, 6]."""
    pose = page.request.get(recording["views"][0]["pose_url"]).json()
    values = np.frombuffer(page.request.get(pose["frames_url"]).body(), "<f4")
    return pose, values.reshape(len(pose["time_s"]), len(pose["joints"]), 6)


def overlay_colour(page, pose, image_xy):
    """The overlay's colour at a point of the video."""
    shares = [float(image_xy[0] / pose["width"]), float(image_xy[1] / pose["height"])]
    read = """(canvas, [x, y]) =>
        [...canvas.getContext("2d").getImageData(x * canvas.width, y * canvas.height, 1, 1).data]"""
    return tuple(page.locator("canvas.overlay").evaluate(read, shares)[:3])


def figure_in_3d(page):
    """Which pixels of the 3D view have the figure's strong colours."""
    png = page.get_by_role("img", name="The skeleton in 3D").screenshot()
    hsv = cv2.cvtColor(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR), cv2.COLOR_BGR2HSV)
    return (hsv[..., 1] > 150) & (hsv[..., 2] > 130)


def centre_x(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2
