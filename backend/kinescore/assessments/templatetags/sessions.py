from collections.abc import Set
from typing import Any

from django import template

from kinescore.assessments.forms import SessionForm
from kinescore.assessments.selectors import list_sessions
from kinescore.studies.access import Right
from kinescore.studies.consent import Consent
from kinescore.studies.models import Participant

register = template.Library()


@register.inclusion_tag("assessments/_sessions.html")
def session_list(participant: Participant, consent: Consent, rights: Set[Right]) -> dict[str, Any]:
    return {
        "participant": participant,
        "consent": consent,
        "sessions": list_sessions(participant),
        "form": SessionForm() if Right.RECORD in rights else None,
    }
