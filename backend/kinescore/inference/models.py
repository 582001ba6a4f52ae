from typing import cast

from django.db import models
from django.utils import timezone

from kinescore.assessments.models import Part, Recording, Take, View
from kinescore.core.models import Entity
from kinescore.studies.models import Participant
from kinescore_ml import tasks
from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.scene import Scene

MAX_MODEL_NAME = 200


class Job(Entity):
    """Work on a recording or a take. This row is the truth about it; a message only names the row."""

    class Kind(models.TextChoices):
        """Each kind has a queue of its own name, so that quick work never waits for a long video."""

        SURVEY = "survey"
        HEARING = "hearing"
        SCORING = "scoring"
        VIDEO = "video"

    class State(models.TextChoices):
        QUEUED = "queued", "Waiting to start"
        RUNNING = "running", "Starting"
        DONE = "done"
        FAILED = "failed"

    recording = models.ForeignKey(Recording, models.CASCADE, null=True, related_name="jobs")
    view = models.ForeignKey(View, models.CASCADE, null=True, related_name="jobs")
    """None for scoring, which takes all views together."""
    take = models.ForeignKey(Take, models.CASCADE, null=True, related_name="jobs")
    part = models.OneToOneField(Part, models.CASCADE, null=True, related_name="job")
    """For the video job that cuts this part out of the take."""
    kind = models.CharField(max_length=20, choices=Kind)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    step = models.CharField(max_length=60, blank=True)
    progress = models.FloatField(default=0)
    error = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    announced_at = models.DateTimeField(default=timezone.now)
    lease = models.UUIDField(null=True)
    """Names the one run that may write to this job."""
    lease_ends_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["view", "kind"], name="one_job_of_a_kind"),
            models.UniqueConstraint(
                fields=["recording"], condition=models.Q(view=None), name="one_scoring_job"
            ),
            models.UniqueConstraint(
                fields=["take", "kind"], condition=models.Q(part=None), name="one_job_of_a_kind_a_take"
            ),
            models.CheckConstraint(
                condition=models.Q(recording=None) ^ models.Q(take=None), name="a_recording_or_a_take"
            ),
        ]
        indexes = [models.Index(fields=["state", "kind", "created_at"], name="jobs_in_line")]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"

    @property
    def participant(self) -> Participant:
        return (self.take or cast(Recording, self.recording)).participant

    @property
    def unfinished(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)

    @property
    def stage(self) -> str:
        """Where the job stands, in words for people."""
        return self.step or self.get_state_display()


class Survey(Entity):
    """Everybody who was found in one view's video."""

    view = models.OneToOneField(View, models.CASCADE, related_name="survey")
    scene = models.FileField(max_length=200)
    boxes = models.FileField(max_length=200)
    """Where each person is in each frame, for the page to draw."""
    spans_s = models.JSONField()
    """When each person is first and last in view."""

    def __str__(self) -> str:
        return f"Survey of {len(self.spans_s)} people"

    def load(self) -> Scene:
        with self.scene.open("rb") as file:
            return Scene.load(file)


class Pose(Entity):
    """The child in one view, as the present prediction saw them."""

    view = models.OneToOneField(View, models.CASCADE, related_name="pose")
    file = models.FileField(max_length=200)
    people = models.JSONField()
    """Who was followed, as positions in the scene."""
    doubt = models.TextField(blank=True)
    basis = models.JSONField(default=list)
    """All that the pose hangs on besides its scene: person, mirroring, height and closer look."""
    unfused = models.FileField(max_length=200, blank=True)
    """After a closer look, the pose from this view alone, if `file` takes in a side view too."""

    def __str__(self) -> str:
        return f"Pose {self.pk}"

    def load(self, *, unfused: bool = False) -> PoseSequence:
        with (self.unfused if unfused and self.unfused else self.file).open("rb") as file:
            return PoseSequence.load(file)


class Alignment(Entity):
    """When the machine thinks that a side view starts, on the front view's clock."""

    view = models.OneToOneField(View, models.CASCADE, related_name="alignment")
    offset_s = models.FloatField()
    method = models.CharField(max_length=20)
    sure = models.BooleanField()
    basis = models.JSONField(default=list)
    """For each view, who was followed and whether it was taken as mirrored."""

    def __str__(self) -> str:
        return f"Alignment by {self.method}"


class Prediction(Entity):
    """What the machine made of a recording. Ratings lie on top of it, and scoring again adds another."""

    path_to_study = "recording__session__participant__study"

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="predictions")
    present_for = models.OneToOneField(Recording, models.CASCADE, null=True, related_name="prediction")
    """The recording again, until a later prediction takes this one's place."""
    task_name = models.CharField(max_length=60)
    form = models.CharField(max_length=100)
    scorer = models.CharField(max_length=100)
    pose_model = models.CharField(max_length=MAX_MODEL_NAME)
    people = models.JSONField(default=list)
    """Who was followed in the front view, as positions in its scene."""
    used_side_view = models.BooleanField()
    status = models.CharField(max_length=20)
    reason = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Prediction by {self.scorer}"


class Observed(models.Model):
    """The part of an observation that both the machine and a rater give."""

    start_s = models.FloatField()
    end_s = models.FloatField()
    observed = models.CharField(max_length=40, null=True)  # noqa: DJ001  # Null is "not seen".
    qualities = models.JSONField(default=list)

    class Meta:
        abstract = True


class Segment(Entity, Observed):
    path_to_study = "prediction__recording__session__participant__study"

    prediction = models.ForeignKey(Prediction, models.CASCADE, related_name="segments")
    index = models.PositiveIntegerField()
    item = models.UUIDField()
    """Shared by the segments, of all of a recording's predictions, that mean the same. Ratings go with it."""
    cue = models.CharField(max_length=40, blank=True)
    measures = models.JSONField(default=dict)
    confidence = models.FloatField(null=True)
    needs_review = models.BooleanField()
    evidence = models.TextField()

    class Meta:
        ordering = ["index"]
        constraints = [models.UniqueConstraint(fields=["prediction", "index"], name="one_segment_an_index")]

    def __str__(self) -> str:
        return f"Segment {self.index + 1}"

    @property
    def observation(self) -> tasks.Observation:
        return tasks.Observation(
            start_s=self.start_s,
            end_s=self.end_s,
            cue=self.cue or None,
            observed=self.observed,
            qualities=frozenset(self.qualities),
            measures=self.measures,
        )
