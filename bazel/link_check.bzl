"""A check that a library calls nothing that its declared dependencies lack."""

load("@rules_cc//cc:defs.bzl", "cc_binary")

def link_check(name):
    """Links the `alwayslink` library `name` alone, whenever its whole package is built.

    Args:
      name: The library. In a larger one, what it calls could come from a library that depends on it.
    """
    cc_binary(
        name = name + ".link_check",
        linkopts = ["-Wl,-z,defs"],
        linkshared = True,
        visibility = ["//visibility:private"],
        deps = [name],
    )
