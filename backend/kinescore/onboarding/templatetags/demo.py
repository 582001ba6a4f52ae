from collections.abc import Set
from typing import Any

from django import template

from kinescore.onboarding.demo import has_cohort
from kinescore.studies.access import Right
from kinescore.studies.models import Study

register = template.Library()


@register.inclusion_tag("onboarding/_add_cohort.html")
def cohort_offer(study: Study, rights: Set[Right]) -> dict[str, Any]:
    return {"study": study, "offered": study.simulated and Right.MANAGE in rights and not has_cohort(study)}
