from uuid import UUID

from celery import shared_task
from django.db import close_old_connections

from kinescore.inference import work
from kinescore.inference.queue import RUN_JOB


@shared_task(name=RUN_JOB)  # type: ignore[untyped-decorator]
def run_job(job_id: str) -> None:
    try:
        work.run_job(UUID(job_id))
    finally:
        close_old_connections()
