"""Progress for a person at a terminal. A script that reads standard error gets none."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from kinescore_ml.types import Progress


@contextmanager
def progress_line() -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    try:
        yield lambda share: print(f"\rReading the video: {share:.0%}", end="", file=sys.stderr)
    finally:
        print("\r\x1b[K", end="", file=sys.stderr)
