"""Makes pip build opforge with Bazel, for the interpreter that runs pip."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The prebuilt Abseil and Highway need the libstdc++ and libgcc of GCC 12, which 2_34 lacks.
_PLATFORM = "manylinux_2_35_x86_64"


class BazelHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            sys.exit("opforge has no editable install; see docs/building.md for using a checkout")
        root = Path(self.root)
        was_built = (root / "bazel-out").exists()
        self._stage = Path(tempfile.mkdtemp(prefix="opforge-wheel-"))
        self._bazelw("build", "//ops:opforge", f"--repo_env=OPFORGE_PYTHON={sys.executable}")
        site = "bazel-bin/ops/opforge.site"
        self._bazelw("exec", "python", "-I", "bazel/wheel/bundle.py", site, str(self._stage))
        if not was_built:
            # pip is about to delete its clone, and Bazel's server and outputs would outlive it.
            self._bazelw("clean", "--expunge")
        build_data["force_include"] = {str(path): path.name for path in self._stage.iterdir()}
        python = f"cp{sys.version_info.major}{sys.version_info.minor}"
        build_data.update(pure_python=False, tag=f"{python}-{python}{sys.abiflags}-{_PLATFORM}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self._stage)

    def _bazelw(self, *arguments: str) -> None:
        if subprocess.run(["bash", "bazelw", *arguments], cwd=self.root).returncode:
            sys.exit(f"'bazelw {' '.join(arguments)}' failed")
