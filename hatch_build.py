"""Builds the pages' scripts and fetches the networks' weights, so that a wheel is complete."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class FrontendHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # In a checkout, make rebuilds these whenever their sources change.
            return
        if not shutil.which("npm"):
            raise RuntimeError("Building kinescore needs Node.js 20 or later, with npm on the PATH.")
        frontend = Path(self.root, "frontend")
        subprocess.run(["npm", "ci", "--no-audit", "--no-fund"], cwd=frontend, check=True)
        subprocess.run(["npm", "run", "build"], cwd=frontend, check=True)
