from django.db import transaction

from kinescore.accounts.models import User
from kinescore.assessments.models import Session
from kinescore.battery.models import Mark
from kinescore.core.errors import bad_input_in
from kinescore.studies.consent import require_consent
from kinescore_ml.tasks import get_task


@transaction.atomic
def mark_task(*, session: Session, task_name: str, reason: str, note: str = "", by: User | None) -> Mark:
    require_consent(session.participant)
    with bad_input_in("task"):
        get_task(task_name)
    return session.marks.create(task_name=task_name, reason=reason, note=note, by=by)
