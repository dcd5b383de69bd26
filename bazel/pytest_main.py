"""The entry point of every pytest_test."""

import os
import sys

import pytest

if __name__ == "__main__":
    # Tests that run a compiler, CMake or mypy get those of the build environment.
    os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    options = ["-q", "-p", "no:cacheprovider", "--rootdir=."]
    if report := os.environ.get("XML_OUTPUT_FILE"):
        options.append(f"--junitxml={report}")
    if scratch := os.environ.get("TEST_TMPDIR"):
        options.append(f"--basetemp={scratch}/pytest")
    sys.exit(pytest.main([*options, *sys.argv[1:]]))
