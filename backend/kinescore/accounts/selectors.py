from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from kinescore.accounts.models import User


def user_of(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied("Sign in first.")
    return request.user


def any_account_exists() -> bool:
    return User.objects.exists()
