from dataclasses import dataclass
from typing import Self
from uuid import UUID

from kinescore.accounts.models import User
from kinescore.assessments.models import Part, Take
from kinescore.assessments.selectors import shut_without_consent
from kinescore.inference.selectors import Work
from kinescore.studies.access import Right, find


def find_take(user: User, pk: UUID, right: Right) -> Take:
    """While consent is missing, a take is shut to every role."""
    take = find(user, Take, pk, right)
    shut_without_consent(take.participant)
    return take


def find_part(user: User, pk: UUID, right: Right) -> Part:
    part = find(user, Part, pk, right)
    shut_without_consent(part.take.participant)
    return part


@dataclass(frozen=True)
class Standing:
    """A take as people see it."""

    take: Take
    work: Work
    parts: list[Part]

    @classmethod
    def of(cls, take: Take) -> Self:
        work = Work.of(take.jobs.all())
        # Until the sound has been heard, the parts are only a first guess.
        hidden = work.job.unfinished and not take.edited
        return cls(take, work, [] if hidden else list(take.parts.select_related("job")))

    @property
    def to_confirm(self) -> int:
        return sum(not hasattr(part, "job") for part in self.parts)
