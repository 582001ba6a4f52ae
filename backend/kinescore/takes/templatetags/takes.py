from collections.abc import Set

from django import template
from django.template.loader import render_to_string

from kinescore.assessments.models import Session
from kinescore.studies.access import Right
from kinescore.studies.consent import Consent
from kinescore.takes.selectors import Standing

register = template.Library()


@register.simple_tag
def session_takes(session: Session, consent: Consent, rights: Set[Right]) -> str:
    rows = [Standing.of(take) for take in session.takes.order_by("-created_at")]
    return render_to_string("takes/_takes.html", {"rows": rows, "consent": consent, "rights": rights})
