"""The code in the manual works."""

import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")])


def run_page(page, folder):
    command = [sys.executable, HERE / "run_page.py", page]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path):
    result = run_page(page, tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize(
    "block",
    [
        "python\nassert 1 == 2",
        "pycon\n>>> 1 + 1\n3",
        "console\n$ false",
        "console\n$ echo one\ntwo",
        "cpp\nint main() { return 1; }",
    ],
)
def test_wrong_code_is_noticed(block, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"Text\n\n```{block}\n```\n")
    result = run_page(page, tmp_path)
    assert result.returncode == 1
    assert "page.md" in result.stderr
