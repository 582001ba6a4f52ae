from django.apps import AppConfig


class Config(AppConfig):
    name = "kinescore.config"

    def ready(self) -> None:
        # Here and not in `__init__`, which the commands that need no Django import too.
        from kinescore.config.celery import app

        app.set_default()
