"""`bazelw` makes its environment when it must, and only then. The installer is a stand-in."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import ROOT, run

TOOLS = "bash cut dirname flock mkdir printenv realpath rm sha256sum sleep touch"
INSTALLER = """
    #!/bin/sh
    echo run >>runs
    [ ! -e fail ] || exit 1
    sleep 0.2
    while [ "$1" != --prefix ]; do shift; done
    mkdir "$2"
"""


@pytest.fixture
def bazelw(project):
    shutil.copy(ROOT / "bazelw", project.folder)
    project.write("environment.yml", "dependencies: [one]")
    project.write("bin/micromamba", INSTALLER)
    (project.folder / "bin/micromamba").chmod(0o755)
    for tool in TOOLS.split():
        (project.folder / "bin" / tool).symlink_to(shutil.which(tool))

    def call(status=0):
        variables = {"PATH": f"{project.folder}/bin", "OPFORGE_CACHE": "cache"}
        variables |= {"MAMBA_EXE": "", "CONDA_EXE": ""}
        command = ["./bazelw", "exec", "printenv", "CONDA_PREFIX"]
        return run(*command, cwd=project.folder, status=status, **variables)

    return call


def installs(project):
    return (project.folder / "runs").read_text().count("run")


def test_concurrent_first_uses_share_one_installation(project, bazelw):
    with ThreadPoolExecutor(3) as pool:
        prefixes = {log.splitlines()[-1] for log in pool.map(bazelw, [0, 0, 0])}
    assert len(prefixes) == 1
    assert installs(project) == 1


def test_an_edit_makes_a_new_environment(project, bazelw):
    first = bazelw().splitlines()[-1]
    assert bazelw().strip() == first
    project.edit("environment.yml", "one", "two")
    assert bazelw().splitlines()[-1] != first
    assert installs(project) == 2


def test_a_failed_installation_is_tried_again(project, bazelw):
    project.write("fail", "")
    bazelw(status=1)
    (project.folder / "fail").unlink()
    bazelw()
    assert installs(project) == 2


def test_without_an_installer_it_says_what_to_install(project, bazelw):
    (project.folder / "bin/micromamba").unlink()
    assert "micromamba, mamba or conda is needed" in bazelw(status=1)
