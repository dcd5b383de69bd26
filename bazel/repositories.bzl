"""The external repositories of opforge. All come from the environment that `bazelw` creates."""

load("@bazel_tools//tools/build_defs/repo:utils.bzl", "maybe")
load(
    ":conda.bzl",
    "abseil_repository",
    "conda_repository",
    "python_headers_repository",
    "sets_repository",
    "stand_in_repository",
)

# The shared libraries that ship with opforge, apart from Abseil's.
_SHIPPED = ["libhwy.so.1", "libhwy_contrib.so.1", "libsimdjson.so.33", "libsimdutf.so.33", "libsleef.so.3", "libutf8_range.so.33.5.0"]

_SITE_PACKAGES = "lib/python3.11/site-packages/"

def _same(*paths):
    return {path: path for path in paths}

_LIBRARIES = {
    "dlpack": _same("include/dlpack"),
    "eigen": {"include": "include/eigen3"},
    "google_benchmark": _same("include/benchmark"),
    "googletest": _same("include/gmock", "include/gtest"),
    "highway": _same("include/hwy"),
    "nanobind": {"nanobind": _SITE_PACKAGES + "nanobind"},
    "onnx_proto": {"onnx-ml.proto": _SITE_PACKAGES + "onnx/onnx-ml.proto"},
    "onnxruntime": {"include": "include/onnxruntime/core/session"},
    "opforge_environment": {"lib/" + name: "lib/" + name for name in _SHIPPED},
    "simdjson": _same("include/simdjson.h"),
    "simdutf": _same("include/simdutf", "include/simdutf.h"),
    "sleef": _same("include/sleef.h"),
    "upb": _same(
        "bin/protoc",
        "bin/protoc-gen-upb",
        "bin/protoc-gen-upb_minitable",
        "bin/protoc-gen-upbdefs",
        "include/upb",
        "include/utf8_range.h",
        "lib/libupb.a",
    ),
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
    maybe(sets_repository, "opforge_sets")
    native.register_toolchains("@opforge_environment//:python_toolchain")
