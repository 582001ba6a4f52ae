"""`kinescore demo`: make the demo study, and return once it is scored."""

import sys
import time

from kinescore.assessments.models import Recording
from kinescore.config.startup import prepare_data
from kinescore.inference.models import Job
from kinescore.inference.queue import sweep
from kinescore.inference.services import retry_failed_jobs
from kinescore.inference.work import run_job
from kinescore.onboarding.demo import add_cohort, ensure_demo_study
from kinescore.review.results import Result, results_of

POLL_EVERY_S = 0.2


def run() -> None:
    prepare_data()
    study = ensure_demo_study()
    add_cohort(study)
    recordings = Recording.objects.filter(session__participant__study=study).order_by("created_at")
    for recording in recordings.all():
        retry_failed_jobs(recording=recording)

    # This process works like any worker, so it needs no server, and shares the jobs with one that runs.
    jobs = Job.objects.filter(recording__in=recordings).order_by("created_at")
    while unfinished := [job for job in jobs.all() if job.unfinished]:
        for job in unfinished:
            run_job(job.pk)
        time.sleep(POLL_EVERY_S)
        sweep()

    if failed := jobs.filter(state=Job.State.FAILED).first():
        sys.exit(f"The demo study isn't complete. {failed.error}")
    for result in results_of(recordings):
        print(_summary(result))


def _summary(result: Result) -> str:
    recording = result.recording
    score = (
        result.reason if result.main_score is None else f"{result.main_measure.name} {result.main_score:g}"
    )
    return f"{recording.participant.code}  {recording.task.name}  {result.status}  {score}"
