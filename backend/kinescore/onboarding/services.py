from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.crypto import salted_hmac

from kinescore.accounts.models import User
from kinescore.accounts.selectors import any_account_exists
from kinescore.accounts.services import create_user
from kinescore.onboarding.demo import ensure_demo_study


def setup_token() -> str:
    """Follows from the data folder's secret key. It opens nothing once an account exists."""
    return salted_hmac("kinescore.setup", "first account", algorithm="sha256").hexdigest()[:32]


@transaction.atomic
def create_first_account(*, name: str, email: str, password: str) -> User:
    if any_account_exists():
        raise ValidationError("The first account has been created already.")
    user = create_user(name=name, email=email, password=password)
    ensure_demo_study()
    return user
