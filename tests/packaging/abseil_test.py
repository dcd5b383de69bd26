"""A program that has an Abseil of its own works, or is told what to do."""

import os
import sys

import pytest
from harness import Project, configure, run

# The build environment has an Abseil, and a protobuf that was compiled against it.
THEIRS = os.environ.get("OTHER_ABSEIL", sys.prefix)

CMAKE = f"""
    cmake_minimum_required(VERSION 3.20)
    project(both CXX)
    find_package(opforge 0.1 REQUIRED)

    add_library(protobuf INTERFACE IMPORTED)
    target_include_directories(protobuf INTERFACE "${{CMAKE_SOURCE_DIR}}/include")
    target_link_libraries(protobuf INTERFACE "{THEIRS}/lib/libabsl_status.so")

    add_library(messages SHARED messages.cc)
    target_compile_features(messages PRIVATE cxx_std_20)
    target_link_libraries(messages PRIVATE protobuf)
    add_executable(apart main.cc)
    target_link_libraries(apart PRIVATE messages opforge::relay)

    add_executable(ours_first messages.cc main.cc)
    target_link_libraries(ours_first PRIVATE opforge::relay protobuf)
    add_executable(theirs_first main.cc messages.cc)
    target_link_libraries(theirs_first PRIVATE protobuf opforge::relay)
"""
MESSAGES = """
    #include <string>
    #include "google/protobuf/stubs/common.h"
    #include "absl/status/status.h"
    std::string Theirs() { return absl::NotFoundError("theirs").ToString(); }
"""
MAIN = """
    #include <iostream>
    #include "opforge/ir/op.h"
    std::string Theirs();
    int main() { std::cout << Theirs() << ", " << opforge::Op::Get("ad").status().message(); }
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("both"))
    for name, text in ("CMakeLists.txt", CMAKE), ("messages.cc", MESSAGES), ("main.cc", MAIN):
        project.write(name, text)
    (project.folder / "include").mkdir()
    for name in "absl", "google":
        (project.folder / "include" / name).symlink_to(f"{THEIRS}/include/{name}")
    configure(project)
    return project


def test_each_abseil_serves_its_own_library(project):
    run("cmake", "--build", "build", "-t", "apart", cwd=project.folder)
    printed = run("build/apart", cwd=project.folder)
    assert printed.startswith('NOT_FOUND: theirs, there is no op "ad"')


@pytest.mark.parametrize("target", ["ours_first", "theirs_first"])
def test_both_on_one_include_path_is_an_error_that_says_what_to_do(project, target):
    printed = run("cmake", "--build", "build", "-t", target, cwd=project.folder, status=2)
    assert "Abseil before their own" in printed
    assert "as two libraries" in printed
