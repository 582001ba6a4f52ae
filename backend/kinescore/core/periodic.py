"""Background work on a timer."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import close_old_connections, connections

logger = logging.getLogger(__name__)


@contextmanager
def every(interval_s: float, action: Callable[[], object]) -> Iterator[None]:
    """Repeat an action in a thread for as long as the block runs. One failure doesn't end the repeats."""
    stop = threading.Event()

    def repeat() -> None:
        while not stop.wait(interval_s):
            try:
                action()
            except Exception:
                logger.exception("A periodic action failed, and will be tried again")
                close_old_connections()
        connections.close_all()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
