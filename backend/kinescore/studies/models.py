from django.conf import settings
from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse

from kinescore.core.models import Entity, HistoryEntry

DEMO_SLUG = "demo"


class Study(Entity):
    name = models.CharField(max_length=120)
    slug = models.SlugField(unique=True)
    """What the command line calls it."""
    description = models.TextField(blank=True, max_length=1000)
    simulated = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.pk])


class Role(models.TextChoices):
    LEAD = "lead"
    EXAMINER = "examiner"
    RATER = "rater"
    ANALYST = "analyst"


class Membership(Entity):
    study = models.ForeignKey(Study, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "study"], name="one_role_in_a_study")]

    def __str__(self) -> str:
        return f"{self.user}, {self.role} in {self.study}"


class Participant(Entity):
    class Sex(models.TextChoices):
        FEMALE = "female"
        MALE = "male"
        OTHER = "other"

    path_to_study = "study"

    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    code = models.CharField(max_length=40)
    first_name = models.CharField(max_length=100, blank=True)
    last_name = models.CharField(max_length=100, blank=True)
    birth_date = models.DateField(null=True, blank=True)
    sex = models.CharField(max_length=10, choices=Sex, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint("study", Lower("code"), name="one_code_in_a_study")]

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return reverse("participant", args=[self.pk])

    @property
    def full_name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


class GuardianPermission(HistoryEntry):
    """What a guardian allows, scope by scope. A refusal or a withdrawal is an entry that allows nothing."""

    decided_by = "Guardian"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="permissions")
    guardian_name = models.CharField(max_length=150)
    form_version = models.CharField(max_length=40)
    assessment = models.BooleanField()
    model_training = models.BooleanField()
    sharing = models.BooleanField()

    def __str__(self) -> str:
        return f"Guardian's permission for {self.participant}"


class ChildAssent(HistoryEntry):
    decided_by = "Child"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="assents")
    form_version = models.CharField(max_length=40)
    given = models.BooleanField()

    def __str__(self) -> str:
        return f"Assent of {self.participant}"
