"""The data folder. Naming it touches nothing; only `create` writes."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path


class Home:
    def __init__(self) -> None:
        self.root = (
            Path(os.environ.get("KINESCORE_HOME") or user_data_path("kinescore")).expanduser().resolve()
        )
        self.database = self.root / "kinescore.sqlite3"
        self.files = self.root / "files"
        self.queue = self.root / "queue"
        self.uploads = self.root / "scratch" / "uploads"
        self.jobs = self.root / "scratch" / "jobs"
        self._secret_key = self.root / "secret-key"

    def create(self) -> None:
        """Make what is missing. From here on, all that this process and its children write is private."""
        os.umask(0o077)
        for folder in (self.files, self.queue, self.uploads, self.jobs):
            folder.mkdir(parents=True, exist_ok=True)
        with self.lock("setup"):
            if not self._secret_key.exists() or not self.secret_key():
                self._secret_key.write_text(secrets.token_urlsafe(50))

    def secret_key(self) -> str:
        return self._secret_key.read_text().strip()

    @contextmanager
    def lock(self, name: str, *, wait: bool = True) -> Iterator[None]:
        """Raises BlockingIOError if it is taken and `wait` is off. The system frees it when a holder dies."""
        with (self.root / f"{name}.lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield
