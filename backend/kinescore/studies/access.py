"""Decides who may see and do what. Pages, API, sockets, files and exports all start here.

Someone outside a study gets 404, and so can't learn what exists. A member whose role falls short gets 403.
"""

from collections.abc import Mapping
from enum import StrEnum
from functools import reduce
from typing import ClassVar, Protocol, TypeVar, cast
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.shortcuts import get_object_or_404

from kinescore.accounts.models import User
from kinescore.studies.models import Membership, Role, Study


class Right(StrEnum):
    """What a role allows beyond seeing codes, skeletons and scores, which every member may."""

    SEE_IDENTITY = "see_identity"
    ENROL = "enrol"
    RECORD = "record"
    SEE_VIDEO = "see_video"
    RATE = "rate"
    EXPORT = "export"
    MANAGE = "manage"


RIGHTS: Mapping[str, frozenset[Right]] = {
    Role.LEAD: frozenset(Right),
    Role.EXAMINER: frozenset({Right.SEE_IDENTITY, Right.ENROL, Right.RECORD, Right.SEE_VIDEO, Right.RATE}),
    Role.RATER: frozenset({Right.SEE_VIDEO, Right.RATE}),
    Role.ANALYST: frozenset({Right.EXPORT}),
}


class StudyData(Protocol):
    """A model whose rows each belong to one study."""

    path_to_study: ClassVar[str]


M = TypeVar("M", bound=Model)


def studies_visible_to(user: User) -> QuerySet[Study]:
    return Study.objects.filter(memberships__user=user)


def visible_to(user: User, model: type[M]) -> QuerySet[M]:
    path = cast(StudyData, model).path_to_study
    return model._default_manager.filter(**{f"{path}__memberships__user": user}).select_related(path)


def rights_in(study: Study, user: User) -> frozenset[Right]:
    role = Membership.objects.filter(study=study, user=user).values_list("role", flat=True).first()
    return RIGHTS[role] if role else frozenset()


def find_study(user: User, pk: UUID, right: Right | None = None) -> Study:
    study = get_object_or_404(studies_visible_to(user), pk=pk)
    _require(right, study, user)
    return study


def find(user: User, model: type[M], pk: UUID, right: Right | None = None) -> M:
    """The row with this id, if the user may see it and has the right in its study."""
    found = get_object_or_404(visible_to(user, model), pk=pk)
    study = reduce(getattr, cast(StudyData, model).path_to_study.split("__"), found)
    _require(right, cast(Study, study), user)
    return found


def _require(right: Right | None, study: Study, user: User) -> None:
    if right and right not in rights_in(study, user):
        raise PermissionDenied("Your role in this study doesn't allow this.")
