"""The one rule of Skylib that Bazel's own BUILD files load."""

def bzl_library(name, **_kwargs):
    native.filegroup(name = name)
