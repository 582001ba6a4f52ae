import shutil
import subprocess

import pytest


@pytest.fixture(scope="session")
def ffmpeg():
    """The ffmpeg program, as a maker and reader of files that shares no code with ours. Gives its output."""
    if not shutil.which("ffmpeg"):
        pytest.skip("The ffmpeg program is missing. Only these tests need it.")

    def run(*arguments):
        words = [word for part in arguments for word in (part.split() if isinstance(part, str) else [part])]
        return subprocess.run(
            ["ffmpeg", "-v", "error", "-y", *words], check=True, stdout=subprocess.PIPE
        ).stdout

    return run
