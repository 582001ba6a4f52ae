import datetime

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from kinescore.accounts.models import User
from kinescore.assessments.models import Session
from kinescore.studies.consent import require_consent
from kinescore.studies.models import Participant


@transaction.atomic
def open_session(*, participant: Participant, date: datetime.date, by: User | None) -> Session:
    require_consent(participant)
    if date > timezone.localdate():
        raise ValidationError({"date": "A session can't be in the future."})
    if participant.birth_date and date < participant.birth_date:
        raise ValidationError({"date": "This is before the child's birth date."})
    return participant.sessions.create(date=date, opened_by=by)
