"""op_library, which turns schema files into C++ and Python libraries."""

load("@opforge_sets//:sets.bzl", "BUILTIN_SETS")
load(":define_set.bzl", "define_set")
load(":generate.bzl", "python_package")

def op_library(
        name,
        schemas,
        srcs = [],
        deps = [],
        kernels = [],
        builtin_ops = True,
        builtin_sets = BUILTIN_SETS.keys(),
        copts = [],
        test_args = [],
        visibility = None):
    """Builds the op set `name`, and links the built-in sets that its `uses` names.

    | target | what it is |
    | --- | --- |
    | `name` | The C++ library. Linking it registers the ops. |
    | `name.python` | The Python package `name`. |
    | `name.headers` | The generated headers alone, for `kernels`. |
    | `name.reference` | The Markdown reference. |
    | `name.examples` | A test that runs `opforge test` on the set. |

    Args:
      name: The set's name.
      schemas: Its YAML files.
      srcs: The C++ sources and private headers of its kernels and C++ rules.
      deps: Other op_library targets, whose definitions it may use, and C++ libraries.
      kernels: C++ libraries of more kernels and C++ rules, which depend on `name.headers`.
      builtin_ops: If false, a built-in set that it uses is linked only if its code needs that.
      builtin_sets: The built-in sets that `uses` may name. Bazel compiles each of them.
      copts: Compiler options.
      test_args: Options of `opforge test`, for `name.examples`.
      visibility: The visibility of the libraries and the reference.
    """
    define_set(
        name = name,
        package = name,
        schemas = schemas,
        srcs = srcs,
        deps = deps,
        kernels = kernels,
        builtin_sets = {other: None for own in builtin_sets for other in [own] + BUILTIN_SETS[own]}.keys(),
        as_needed = not builtin_ops,
        copts = copts,
        test_args = test_args,
        visibility = visibility,
    )
    python_package(
        name = name + ".python",
        builtin_sets = BUILTIN_SETS.keys(),
        op_set = name,
        visibility = visibility,
    )
