"""The scoring job: from the stored scenes, and what people have said about them, to a prediction."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from django.core.files.storage import default_storage
from django.db import transaction

from kinescore.assessments.models import Angle, View
from kinescore.inference.lease import Lease
from kinescore.inference.models import Alignment, Pose
from kinescore.inference.predictions import store_prediction
from kinescore.inference.selectors import timing_of
from kinescore_ml.pose.following import Followed, Hints, follow_child
from kinescore_ml.predicting import SidePose, predict
from kinescore_ml.views import align, combine


def score_recording(lease: Lease) -> None:
    recording = lease.job.recording
    task, cues = recording.task, recording.cues
    lease.begin("Scoring")
    views = recording.views.exclude(survey=None).select_related("survey", "alignment", "pose")
    followed = {view: _follow(view, lease) for view in views}
    front, *sides = followed
    front_pose = followed[front].pose

    # Making an alignment also puts it on its view, where `timing_of` finds it.
    alignments = [_aligned(front, side, followed) for side in sides if side.offset_s is None]
    timing = timing_of(sides[0]) if sides else None
    side_pose = SidePose(followed[sides[0]].pose, timing.offset_s) if timing and timing.sure else None
    prediction = predict(task, front_pose, cues, side=side_pose)
    if side_pose:
        followed[front] = followed[front]._replace(pose=combine(front_pose, *side_pose))

    with ExitStack() as files:
        names = {
            view: files.enter_context(lease.storing(view, "pose.npz", child.pose.save))
            for view, child in followed.items()
        }
        unfused = ""
        if task.closer_look and side_pose:
            unfused = files.enter_context(lease.storing(front, "unfused.npz", front_pose.save))
        with lease.finishing():
            for alignment in alignments:
                alignment.save()
            for view, child in followed.items():
                _replace_pose(view, child, names[view], unfused if view == front else "")
            store_prediction(
                recording=recording,
                prediction=prediction,
                people=followed[front].people,
                pose_model=front_pose.made_by,
                used_side_view=side_pose is not None,
            )


def _follow(view: View, lease: Lease) -> Followed:
    # Imported here, so that only a process that scores loads the networks' runtime.
    from kinescore_ml.scoring import pose_for_task

    recording, task = view.recording, view.recording.task
    hints = Hints(tuple(view.chosen_people), view.mirrored, recording.session.height_m)
    # The cues are on the front view's clock, and a side view can't be put on that before it has a pose.
    cues = recording.cues if view.angle == Angle.FRONT else ()
    scene, stored = view.survey.load(), getattr(view, "pose", None)
    if task.closer_look and stored:
        # A closer look reads the whole video, so it is taken again only if it could turn out otherwise.
        people, plain = follow_child(scene, hints, lambda pose: task.performance(task.predict(pose, cues)))
        if stored.basis == _basis(view, people):
            return Followed(people, replace(stored.load(unfused=True), doubt=plain.doubt))
    return pose_for_task(Path(view.original.path), scene, task, cues, hints, lease.report)


def _basis(view: View, people: Sequence[int]) -> list[object]:
    return [list(people), view.mirrored, view.recording.session.height_m, view.recording.task.closer_look]


def _aligned(front: View, side: View, followed: Mapping[View, Followed]) -> Alignment:
    """The side view's alignment, found anew only if the movement that it rests on has changed."""
    basis = [[list(followed[view].people), view.mirrored] for view in (front, side)]
    alignment: Alignment = getattr(side, "alignment", None) or Alignment(view=side)
    if alignment.basis != basis:
        videos = (Path(front.original.path), Path(side.original.path))
        found = align(*videos, followed[front].pose, followed[side].pose)
        alignment.offset_s, alignment.method, alignment.sure = found.offset_s, found.method, found.sure
        alignment.basis = basis
    return alignment


def _replace_pose(view: View, child: Followed, name: str, unfused: str) -> None:
    """An earlier pose isn't kept: it is large, and the scene gives it again."""
    for earlier in Pose.objects.filter(view=view):
        for file in filter(None, (earlier.file, earlier.unfused)):
            transaction.on_commit(partial(default_storage.delete, file.name), robust=True)
        earlier.delete()
    Pose.objects.create(
        view=view,
        file=name,
        unfused=unfused,
        people=list(child.people),
        doubt=child.pose.doubt or "",
        basis=_basis(view, child.people),
    )
