"""The kinescore dashboard: a Django project."""
