"""The `opforge` command of a checkout."""

import os
import sys

from opforge_codegen import cli

if __name__ == "__main__":
    # `bazel run` starts in the runfiles, but paths are meant from where it was typed.
    os.chdir(os.environ.get("BUILD_WORKING_DIRECTORY", "."))
    sys.exit(cli.main())
