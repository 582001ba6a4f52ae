"""Settings, URLs, ASGI, Celery and the `kinescore` command."""
