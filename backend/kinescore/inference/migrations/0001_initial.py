import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("assessments", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Alignment",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("offset_s", models.FloatField()),
                ("method", models.CharField(max_length=20)),
                ("sure", models.BooleanField()),
                ("basis", models.JSONField(default=list)),
                (
                    "view",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="alignment",
                        to="assessments.view",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Pose",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("file", models.FileField(max_length=200, upload_to="")),
                ("people", models.JSONField()),
                ("doubt", models.TextField(blank=True)),
                ("basis", models.JSONField(default=list)),
                ("unfused", models.FileField(blank=True, max_length=200, upload_to="")),
                (
                    "view",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pose",
                        to="assessments.view",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Prediction",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("task_name", models.CharField(max_length=60)),
                ("form", models.CharField(max_length=100)),
                ("scorer", models.CharField(max_length=100)),
                ("pose_model", models.CharField(max_length=200)),
                ("people", models.JSONField(default=list)),
                ("used_side_view", models.BooleanField()),
                ("status", models.CharField(max_length=20)),
                ("reason", models.TextField(blank=True)),
                (
                    "present_for",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="prediction",
                        to="assessments.recording",
                    ),
                ),
                (
                    "recording",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="predictions",
                        to="assessments.recording",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Survey",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("scene", models.FileField(max_length=200, upload_to="")),
                ("boxes", models.FileField(max_length=200, upload_to="")),
                ("spans_s", models.JSONField()),
                (
                    "view",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="survey",
                        to="assessments.view",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("survey", "Survey"),
                            ("hearing", "Hearing"),
                            ("scoring", "Scoring"),
                            ("video", "Video"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Waiting to start"),
                            ("running", "Starting"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("step", models.CharField(blank=True, max_length=60)),
                ("progress", models.FloatField(default=0)),
                ("error", models.TextField(blank=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("announced_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lease", models.UUIDField(null=True)),
                ("lease_ends_at", models.DateTimeField(null=True)),
                (
                    "recording",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="assessments.recording",
                    ),
                ),
                (
                    "view",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="assessments.view",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["state", "kind", "created_at"], name="jobs_in_line")],
                "constraints": [
                    models.UniqueConstraint(fields=("view", "kind"), name="one_job_of_a_kind"),
                    models.UniqueConstraint(
                        condition=models.Q(("view", None)), fields=("recording",), name="one_scoring_job"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Segment",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("start_s", models.FloatField()),
                ("end_s", models.FloatField()),
                ("observed", models.CharField(max_length=40, null=True)),
                ("qualities", models.JSONField(default=list)),
                ("index", models.PositiveIntegerField()),
                ("item", models.UUIDField()),
                ("cue", models.CharField(blank=True, max_length=40)),
                ("measures", models.JSONField(default=dict)),
                ("confidence", models.FloatField(null=True)),
                ("needs_review", models.BooleanField()),
                ("evidence", models.TextField()),
                (
                    "prediction",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="segments",
                        to="inference.prediction",
                    ),
                ),
            ],
            options={
                "ordering": ["index"],
                "constraints": [
                    models.UniqueConstraint(fields=("prediction", "index"), name="one_segment_an_index")
                ],
            },
        ),
    ]
