"""All of a recording's files, given or derived, lie in one folder, so that removal can't miss one."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

from django.core.files import File
from django.core.files.storage import default_storage


def _folder(recording_id: UUID) -> str:
    return f"recordings/{recording_id}"


@contextmanager
def storing(recording_id: UUID, name: str, content: "File[bytes]") -> Iterator[str]:
    """Store a file and give its name, for a row to keep. If the block fails, the file goes again.

    Each call gets a name of its own, so two runs of one job never touch each other's file.
    """
    stored = f"{_folder(recording_id)}/{secrets.token_hex(4)}-{name}"
    try:
        stored = default_storage.save(stored, content)
        yield stored
    except BaseException:
        default_storage.delete(stored)
        with suppress(OSError):  # The folder goes only if it is empty.
            default_storage.delete(_folder(recording_id))
        raise


def delete_files(recording_id: UUID) -> None:
    folder = _folder(recording_id)
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            default_storage.delete(f"{folder}/{name}")
    with suppress(OSError):  # A job that is just storing a file will take both file and folder away.
        default_storage.delete(folder)
