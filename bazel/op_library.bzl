"""op_library, which turns schema files into C++ and Python libraries."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_import")
load("@rules_python//python:defs.bzl", "py_test")
load(":generate.bzl", "BUILTIN_SET", "example_arguments", "generate", "op_set", "python_package")

_EXAMPLES_MAIN = Label("//bazel:examples_main.py")

def op_library(
        name,
        schemas,
        srcs = [],
        deps = [],
        kernels = [],
        shared_deps = [],
        builtin_ops = True,
        copts = [],
        visibility = None):
    """Builds the op set `name`.

    | target | what it is |
    | --- | --- |
    | `name` | The C++ library. Linking it registers the ops. |
    | `name.python` | The Python package `name`. |
    | `name.headers` | The generated headers alone, for `kernels`. |
    | `name.reference` | The Markdown reference. |
    | `name.examples` | A test that runs each example of the schemas. |

    Args:
      name: The set's name.
      schemas: Its YAML files.
      srcs: The C++ sources and private headers of its kernels and C++ rules.
      deps: Other op_library targets, whose definitions it may use, and C++ libraries.
      kernels: C++ libraries of more kernels and C++ rules, which depend on `name.headers`.
      shared_deps: The shared libraries that `kernels` need, which a program must then link too.
      builtin_ops: Whether C++ programs that link this set also get the built-in one, as they must
        if it uses a built-in struct or op.
      copts: Compiler options.
      visibility: The visibility of the libraries and the reference.
    """
    is_builtin = name == BUILTIN_SET
    if builtin_ops and not is_builtin:
        deps = deps + [Label("//ops:" + BUILTIN_SET)]
    headers = name + ".headers"
    library = "lib{}_ops.so".format(name)

    generate(name = headers, set_name = name, schemas = schemas, deps = deps, visibility = visibility)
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
        copts = copts,
        linkopts = [
            "-Wl,-soname," + library,
            "-Wl,-Bsymbolic-functions",
            # A kernel or C++ rule that is declared and never defined fails here, not on loading.
            "-Wl,-z,defs",
        ],
        linkshared = True,
        visibility = visibility,
        deps = deps + kernels + [headers],
    )
    cc_import(name = name + ".import", shared_library = library, deps = shared_deps)
    op_set(name = name, headers = headers, library = library, imported = name + ".import", visibility = visibility)

    if is_builtin:
        native.alias(name = name + ".python", actual = Label("//ops:opforge"), visibility = visibility)
    else:
        python_package(name = name + ".python", op_set = name, visibility = visibility)

    example_arguments(name = name + ".example_arguments", op_set = name)
    py_test(
        name = name + ".examples",
        srcs = [_EXAMPLES_MAIN],
        main = _EXAMPLES_MAIN,
        args = ["$(rootpath {}.example_arguments)".format(name)],
        data = [name + ".example_arguments"],
        deps = [name + ".python"],
    )
