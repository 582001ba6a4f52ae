"""The survey job: finds everybody in one view's video, once."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np

from kinescore.inference.lease import Lease
from kinescore.inference.models import Survey
from kinescore.inference.services import queue_scoring
from kinescore_ml.pose.scene import Scene
from kinescore_ml.types import Floats


def survey_view(lease: Lease) -> None:
    # Imported here, so that only a process that surveys loads the networks' runtime.
    from kinescore_ml.pose.estimate import survey

    view = lease.view
    lease.begin(f"Finding the people in the {view.video_name}")
    scene = survey(Path(view.original.path), lease.report)
    times_s = [np.concatenate([track.time_s for track in person]) for person in scene.people]
    spans_s = [[float(seen_s.min()), float(seen_s.max())] for seen_s in times_s]
    with ExitStack() as files:
        scene_name = files.enter_context(lease.storing(view, "scene.npz", scene.save))
        boxes_name = files.enter_context(lease.storing(view, "boxes.f32", _boxes(scene).tofile))
        with lease.finishing():
            Survey.objects.create(view=view, scene=scene_name, boxes=boxes_name, spans_s=spans_s)
            queue_scoring(view.recording)


def _boxes(scene: Scene) -> Floats:
    """[frame, person, 4] The left, top, right and bottom of each person's joints; NaN out of view."""
    boxes = np.empty((len(scene.time_s), len(scene.people), 4), "<f4")
    for person in range(len(scene.people)):
        points = scene.pose([person]).image_xy
        boxes[:, person] = np.hstack([np.fmin.reduce(points, axis=1), np.fmax.reduce(points, axis=1)])
    return boxes
