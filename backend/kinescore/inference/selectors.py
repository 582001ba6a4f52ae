from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from kinescore.assessments.models import View
from kinescore.inference.models import Alignment, Job

BY_PERSON = "person"

_URGENCY = (Job.State.RUNNING, Job.State.QUEUED, Job.State.FAILED, Job.State.DONE)


@dataclass(frozen=True)
class Work:
    """Jobs as people see them: one for a recording's scores or a take's parts, and one for the videos."""

    job: Job
    video_job: Job | None
    """None for a motion file."""
    hearing_error: str | None
    """A hearing that failed is apart from `job`, since the recording still gets what can be seen."""

    @classmethod
    def of(cls, jobs: Iterable[Job]) -> Self:
        """Each is the job that is under way, or else one that failed."""
        ordered = sorted(jobs, key=lambda job: (_URGENCY.index(job.state), job.created_at))
        unheard = [job for job in ordered if (job.kind, job.state) == (Job.Kind.HEARING, Job.State.FAILED)]
        return cls(
            job=next(job for job in ordered if job.kind != Job.Kind.VIDEO and job not in unheard),
            video_job=next((job for job in ordered if job.kind == Job.Kind.VIDEO), None),
            hearing_error=unheard[0].error if unheard else None,
        )


@dataclass(frozen=True)
class Timing:
    offset_s: float
    """Front time = side time + `offset_s`."""
    method: str
    sure: bool
    """Only then does the side view count towards the scores."""


def timing_of(side: View) -> Timing | None:
    """How a side view lies on the front view's clock. A person's word goes before the machine's."""
    if side.offset_s is not None:
        return Timing(side.offset_s, BY_PERSON, sure=True)
    found: Alignment | None = getattr(side, "alignment", None)
    return Timing(found.offset_s, found.method, found.sure) if found else None
