"""The targets of an op set, be it a user's or a built-in one."""

load("@opforge_sets//:sets.bzl", "LIBRARY_NAME", "LINK_FLAGS")
load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_import")
load(":generate.bzl", "examples_test", "generate", "op_set")
load(":used_sets.bzl", "used_sets")

def define_set(
        name,
        package,
        schemas,
        kernels,
        builtin_sets,
        visibility,
        as_needed = False,
        srcs = [],
        deps = [],
        copts = [],
        test_args = [],
        exports = [],
        companions = []):
    """Defines the targets that op_library lists, but for `name.python`.

    Args:
      name: The set's name.
      package: The name by which Python imports it.
      schemas: As for op_library.
      kernels: As for op_library.
      builtin_sets: As for op_library, with those that they use.
      visibility: As for op_library.
      as_needed: The opposite of op_library's `builtin_ops`.
      srcs: As for op_library.
      deps: As for op_library.
      copts: As for op_library.
      test_args: As for op_library.
      exports: More C++ libraries for those who depend on it.
      companions: Shared libraries among `exports` that its own library needs.
    """
    headers, uses = name + ".headers", name + ".uses"
    library = LIBRARY_NAME.format(name)
    generate(
        name = headers,
        set_name = name,
        package = package,
        schemas = schemas,
        deps = deps,
        offered = [Label("//ops:{}.headers".format(other)) for other in builtin_sets],
        visibility = visibility,
    )
    used_sets(name = uses, as_needed = as_needed, headers = headers, offered = [Label("//ops:" + other) for other in builtin_sets])
    native.filegroup(name = name + ".sources", srcs = [headers], output_group = "sources")
    native.filegroup(
        name = name + ".reference",
        srcs = [headers],
        output_group = "reference",
        visibility = visibility,
    )

    # Always a shared library, so that a process holds the set once however many parts use it.
    cc_binary(
        name = library,
        srcs = srcs + [name + ".sources"],
        copts = ["-std=c++20"] + copts,
        linkopts = LINK_FLAGS + ["-Wl,-soname," + library, "-Wl,-rpath,$$ORIGIN"],
        linkshared = True,
        visibility = visibility,
        deps = deps + kernels + [headers, uses],
    )
    cc_import(name = name + ".import", shared_library = library)
    op_set(
        name = name,
        companions = companions,
        exports = [name + ".import", uses] + exports,
        headers = headers,
        library = library,
        visibility = visibility,
    )

    examples_test(name = name + ".examples", args = test_args, op_set = name, site = name + ".python")
