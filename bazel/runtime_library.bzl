"""The parts of libopforge.so."""

load("@rules_cc//cc:defs.bzl", "cc_library")
load(":link_check.bzl", "link_check")

def _is_runtime(dep):
    label = native.package_relative_label(dep)
    return label.workspace_name == Label(":all").workspace_name and label.package.startswith("runtime/")

def _parts(deps, suffix):
    return [str(native.package_relative_label(dep)) + suffix for dep in deps if _is_runtime(dep)]

def _headers(deps):
    return _parts(deps, ".headers") + [dep for dep in deps if not _is_runtime(dep)]

def runtime_library(
        name,
        hdrs = [],
        srcs = [],
        deps = [],
        implementation_deps = [],
        visibility = ["//visibility:public"],
        **kwargs):
    """A library of the runtime, whose code goes into libopforge.so and nowhere else.

    A target that depends on it gets its headers and links libopforge.so, so no process can hold
    a second copy of the registry. Each folder of runtime/ has a target of its own name, and
    libopforge.so holds those targets and all that they depend on.

    Args:
      name: The library's name.
      hdrs: Its headers. runtime/core/dim.h is included as "opforge/core/dim.h".
      srcs: Its sources.
      deps: What the headers need.
      implementation_deps: What only the sources need.
      visibility: Who may depend on it.
      **kwargs: Passed to the cc_library that compiles the sources.
    """
    cc_library(
        name = name + ".headers",
        hdrs = hdrs,
        include_prefix = "opforge",
        strip_include_prefix = "/runtime",
        visibility = ["//runtime:__subpackages__"],
        deps = _headers(deps),
    )
    cc_library(
        name = name + ".objects",
        srcs = srcs,
        alwayslink = True,
        linkstatic = True,
        visibility = ["//runtime:__subpackages__"],
        deps = [name + ".headers"],
        implementation_deps = (
            _parts(deps + implementation_deps, ".objects") +
            [dep for dep in implementation_deps if not _is_runtime(dep)]
        ),
        **kwargs
    )
    if srcs:
        link_check(name + ".objects")
    cc_library(
        name = name,
        visibility = visibility,
        deps = [name + ".headers", "//runtime:shared_library"],
    )
