from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError

from kinescore.accounts.models import User


def create_user(*, name: str, email: str, password: str) -> User:
    # django-allauth looks addresses up in lower case.
    user = User(name=name, email=email.lower())
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise ValidationError({"password": error.messages}) from error
    user.set_password(password)
    user.full_clean()
    user.save()
    return user
