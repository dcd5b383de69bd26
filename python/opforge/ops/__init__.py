"""Another name for the `ops` of the default op set."""

import importlib
import sys

from opforge._sets import DEFAULT

sys.modules[__name__] = importlib.import_module(f"opforge.{DEFAULT}.ops")
