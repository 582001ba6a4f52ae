"""The real settings, on a data folder that lasts only as long as the test run."""

import os
import tempfile

_scratch = tempfile.TemporaryDirectory(prefix="kinescore-tests-")
for _name in [name for name in os.environ if name.startswith("KINESCORE_")]:
    del os.environ[_name]
os.environ["KINESCORE_HOME"] = _scratch.name

from kinescore.config.settings import *  # noqa: E402, F403
from kinescore.config.settings import DATABASES, HOME  # noqa: E402

# A file and not memory, so that threads lock it as they do in use.
DATABASES["default"]["TEST"] = {"NAME": str(HOME.database)}
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "testserver"]
