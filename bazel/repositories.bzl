"""The external repositories of opforge. All come from the environment that `bazelw` creates."""

load("@bazel_tools//tools/build_defs/repo:utils.bzl", "maybe")
load(
    ":conda.bzl",
    "abseil_repository",
    "conda_repository",
    "python_headers_repository",
    "stand_in_repository",
)

# The shared libraries that ship with opforge, apart from Abseil's.
_SHIPPED = ["libhwy.so.1", "libhwy_contrib.so.1", "libsimdjson.so.33", "libsimdutf.so.33"]

_LIBRARIES = {
    "dlpack": {"include/dlpack": "include/dlpack"},
    "eigen": {"include": "include/eigen3"},
    "google_benchmark": {"include/benchmark": "include/benchmark"},
    "googletest": {"include/gmock": "include/gmock", "include/gtest": "include/gtest"},
    "highway": {"include/hwy": "include/hwy"},
    "nanobind": {"nanobind": "lib/python3.11/site-packages/nanobind"},
    "opforge_environment": {"lib/" + name: "lib/" + name for name in _SHIPPED},
    "simdjson": {"include/simdjson.h": "include/simdjson.h"},
    "simdutf": {"include/simdutf": "include/simdutf", "include/simdutf.h": "include/simdutf.h"},
}

def _build_file(name):
    return Label("//bazel/third_party:{}.BUILD".format(name))

# buildifier: disable=unnamed-macro
def opforge_repositories():
    """Declares each repository that opforge needs, unless the workspace already has it."""
    for name in ["bazel_skylib", "rules_cc", "rules_python"]:
        maybe(stand_in_repository, name)
    for name, links in _LIBRARIES.items():
        maybe(conda_repository, name, build_file = _build_file(name), links = links)
    maybe(abseil_repository, "abseil-cpp", build_file = _build_file("abseil-cpp"))
    maybe(python_headers_repository, "python_headers", build_file = _build_file("python_headers"))
    native.register_toolchains("@opforge_environment//:python_toolchain")
