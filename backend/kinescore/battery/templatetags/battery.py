from collections.abc import Set
from typing import Any

from django import template

from kinescore.assessments.models import Session
from kinescore.battery.overview import overview_of
from kinescore.studies.access import Right
from kinescore_ml.tasks.battery import DOMAINS

register = template.Library()


@register.inclusion_tag("battery/_overview.html")
def battery_overview(session: Session, rights: Set[Right]) -> dict[str, Any]:
    """For a page that has checked access and consent."""
    overview = overview_of(session)
    domains = [
        {
            "name": name,
            "title": title,
            "rows": rows,
            "begun": sum(row.entry.begun for row in rows),
            "composites": [composite for composite in overview.composites if composite.domain == name],
        }
        for name, title in DOMAINS.items()
        if (rows := [row for row in overview.rows if row.entry.task.domain == name])
    ]
    totals = [composite for composite in overview.composites if composite.domain is None]
    return {"session": session, "rights": rights, "domains": domains, "totals": totals}
