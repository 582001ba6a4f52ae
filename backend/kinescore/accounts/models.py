from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models

from kinescore.core.models import Entity


class User(Entity, AbstractBaseUser):
    """A member of staff. An account has no rights of its own: they come with a role in a study."""

    USERNAME_FIELD = EMAIL_FIELD = "email"

    name = models.CharField(max_length=150)
    email = models.EmailField("e-mail", unique=True)
    is_active = models.BooleanField(default=True)

    objects = BaseUserManager["User"]()

    def __str__(self) -> str:
        return self.name
