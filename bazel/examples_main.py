"""The entry point of the test that op_library makes of a set's examples."""

import json
import sys
from pathlib import Path

from opforge_codegen import cli

if __name__ == "__main__":
    schema_arguments = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    sys.exit(cli.main(["test", *schema_arguments, "--no-build", *sys.argv[2:]]))
