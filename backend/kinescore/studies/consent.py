"""Whether a child may be assessed now. The guardian's newest entry and the child's must both say yes."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import OuterRef, Subquery

from kinescore.studies.models import ChildAssent, GuardianPermission, Participant


@dataclass(frozen=True)
class Consent:
    """None stands for a question that hasn't been put yet."""

    permission: bool | None
    assent: bool | None

    @property
    def given(self) -> bool:
        return bool(self.permission and self.assent)

    @property
    def declined(self) -> bool:
        return False in (self.permission, self.assent)

    @property
    def obstacle(self) -> str | None:
        answers = {"the guardian's permission": self.permission, "the child's assent": self.assent}
        missing = [
            f"{what} {'has not been recorded' if answer is None else 'was refused or withdrawn'}"
            for what, answer in answers.items()
            if not answer
        ]
        return f"Consent is missing: {', and '.join(missing)}." if missing else None


def consents_of(participant_ids: Iterable[UUID]) -> dict[UUID, Consent]:
    permissions = GuardianPermission.objects.filter(participant=OuterRef("pk"))
    assents = ChildAssent.objects.filter(participant=OuterRef("pk"))
    rows = Participant.objects.filter(pk__in=set(participant_ids)).values_list(
        "pk", Subquery(permissions.values("assessment")[:1]), Subquery(assents.values("given")[:1])
    )
    return {pk: Consent(permission, assent) for pk, permission, assent in rows}


def consent_of(participant: Participant) -> Consent:
    return consents_of([participant.pk]).get(participant.pk, Consent(None, None))


def require_consent(participant: Participant) -> None:
    if obstacle := consent_of(participant).obstacle:
        raise ValidationError(obstacle)
