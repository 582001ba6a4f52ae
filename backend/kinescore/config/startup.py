from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from kinescore_ml.errors import BadInputError


def prepare_data() -> None:
    """Create the data folder and bring the database up to date. Several commands may do this at once."""
    home = settings.HOME
    try:
        home.create()
        with home.lock("setup"):
            if _has_unapplied_migrations():
                call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
    except OSError as error:
        raise BadInputError(f"{home.root} can't be used as the data folder: {error.strerror}.") from error
    except DatabaseError as error:
        raise BadInputError(f"The database can't be used: {error}") from error


def _has_unapplied_migrations() -> bool:
    """Asked first because `migrate` writes even when it has nothing to apply."""
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))
