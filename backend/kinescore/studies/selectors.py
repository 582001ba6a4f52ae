from collections.abc import Set

from django.db.models import Count, F, Q, QuerySet
from django.db.models.functions import Lower

from kinescore.accounts.models import User
from kinescore.studies.access import Right, studies_visible_to
from kinescore.studies.models import ChildAssent, GuardianPermission, Participant, Study


def list_studies(user: User, search: str) -> QuerySet[Study]:
    return (
        studies_visible_to(user)
        .filter(name__icontains=search)
        .annotate(role=F("memberships__role"), participant_count=Count("participants"))
        .order_by("simulated", Lower("name"), "pk")
    )


def list_participants(study: Study, search: str, rights: Set[Right]) -> QuerySet[Participant]:
    """Names are searched only for those who may see them: otherwise a search would tie a name to a code."""
    participants = study.participants.order_by(Lower("code"))
    for word in search.split():
        match = Q(code__icontains=word)
        if Right.SEE_IDENTITY in rights:
            match |= Q(first_name__icontains=word) | Q(last_name__icontains=word)
        participants = participants.filter(match)
    return participants


def consent_history(participant: Participant) -> list[GuardianPermission | ChildAssent]:
    entries: list[GuardianPermission | ChildAssent] = [
        *participant.permissions.select_related("by"),
        *participant.assents.select_related("by"),
    ]
    return sorted(entries, key=lambda entry: entry.created_at, reverse=True)
