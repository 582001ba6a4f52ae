from collections.abc import Set
from typing import Any

from django import template

from kinescore.assessments.models import Session
from kinescore.studies.access import Right
from kinescore.studies.consent import Consent
from kinescore.takes.selectors import Standing

register = template.Library()


@register.inclusion_tag("takes/_takes.html")
def session_takes(session: Session, consent: Consent, rights: Set[Right]) -> dict[str, Any]:
    rows = [Standing.of(take) for take in session.takes.order_by("-created_at")]
    return {"rows": rows, "consent": consent, "rights": rights}
