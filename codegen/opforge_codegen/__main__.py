import sys

from opforge_codegen.cli import main

sys.exit(main())
