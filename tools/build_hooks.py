"""How hatchling builds the wheel: everything under one name, with the Space's requirements."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface


class Requirements(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        lines = Path(self.root, "requirements.txt").read_text(encoding="utf-8").splitlines()
        metadata["dependencies"] = [line for line in lines if line and not line.startswith("#")]


class PackageFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install uses the checkout's own depicted.py.
        if version != "editable":
            for name in ("__init__.py", "__main__.py", "py.typed"):
                # `sources` in pyproject.toml puts these under depicted/, as it does every other file.
                build_data["force_include"][f"tools/wheel/{name}"] = name
