#!/usr/bin/env python
"""Django's own commands, such as `makemigrations` and `changepassword`, on the data in `KINESCORE_HOME`."""

import os

from django.conf import settings
from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "kinescore.config.settings")
    settings.HOME.create()
    execute_from_command_line()
