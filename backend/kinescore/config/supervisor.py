"""Keeps worker processes running beside the web server."""

import logging
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from kinescore.core.periodic import every

CHECK_EVERY_S = 1.0

logger = logging.getLogger(__name__)


@contextmanager
def workers_for(queues: Iterable[str]) -> Iterator[None]:
    workers = {queue: _start(queue) for queue in queues}

    def replace_the_dead() -> None:
        for queue, worker in workers.items():
            if worker.poll() is not None:
                logger.warning(
                    "The %s worker ended with status %s; starting another", queue, worker.returncode
                )
                _stop(worker)
                workers[queue] = _start(queue)

    try:
        with every(CHECK_EVERY_S, replace_the_dead):
            yield
    finally:
        for worker in workers.values():
            _stop(worker)


def _start(queue: str) -> subprocess.Popen[bytes]:
    worker = subprocess.Popen(
        # -P keeps the working directory off the import path.
        [sys.executable, "-P", "-m", "kinescore.config.worker", queue],
        stdin=subprocess.PIPE,
        stdout=sys.stderr,
        start_new_session=True,  # Ctrl-C is for the server, which then stops the workers.
    )
    logger.info("Started the %s worker as process %s", queue, worker.pid)
    return worker


def _stop(worker: subprocess.Popen[bytes]) -> None:
    worker.kill()
    worker.communicate()
