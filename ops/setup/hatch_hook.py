"""Builds the web app into the wheel, so that installing Plait needs no Node and git holds no bundle."""

import subprocess
import sys
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WebBuildHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # A checkout's Makefile builds the app when it is needed.
            return
        with TemporaryDirectory() as launchers:
            command = [sys.executable, "-m", "ops.setup.web", "build", "--bin", launchers]
            subprocess.run(command, cwd=self.root, check=True)
