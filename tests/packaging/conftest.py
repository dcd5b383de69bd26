import pytest
from harness import Project


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "a user's #1 project"
    folder.mkdir()
    return Project(folder)
