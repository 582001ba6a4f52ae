"""Lists of recordings with their scores, for pages that have already checked access to their subject."""

from collections.abc import Set
from typing import Any

from django import template
from django.db.models import QuerySet
from django.template.loader import render_to_string

from kinescore.assessments.models import Recording, Session
from kinescore.protocol.models import FormVersion
from kinescore.review.reforming import under_other_forms
from kinescore.review.results import results_of
from kinescore.studies.access import Right
from kinescore.studies.consent import consents_of
from kinescore.studies.models import Study

LATEST = 8

register = template.Library()


@register.inclusion_tag("review/_recordings.html")
def latest_recordings(study: Study, rights: Set[Right]) -> dict[str, Any]:
    in_study = Recording.objects.filter(session__participant__study=study).order_by("-created_at")
    # Sorting the ids alone is far quicker than sorting whole rows with their joins.
    latest = list(in_study.values_list("pk", flat=True)[:LATEST])
    return {**_listing(Recording.objects.filter(pk__in=latest), rights), "across_study": True}


@register.simple_tag
def session_recordings(session: Session, rights: Set[Right]) -> str:
    context = {**_listing(session.recordings.all(), rights), "session": session}
    return render_to_string("review/_recordings.html", context)


@register.inclusion_tag("review/_other_forms.html")
def recordings_under_other_forms(form: FormVersion, rights: Set[Right]) -> dict[str, Any]:
    return {"form": form, "rights": rights, "number": under_other_forms(form).count()}


def _listing(recordings: QuerySet[Recording], rights: Set[Right]) -> dict[str, Any]:
    results = results_of(recordings.order_by("-created_at"))
    consents = consents_of(result.recording.participant.pk for result in results)
    rows = [(result, consents[result.recording.participant.pk]) for result in results]
    return {"rows": rows, "rights": rights}
