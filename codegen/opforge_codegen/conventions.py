"""What `opforge build`, Bazel and CMake must agree on. The last two are given these values."""

DEFAULT_SET = "relay"
"""What a set uses when it does not say, and what `opforge.ops` and `opforge.attrs` stand for."""

LIBRARY_NAME = "lib{}_ops.so"

FILE_OUTPUTS = (".decl.h", ".h", ".cc")
"""How the names end of the C++ files that each schema file gives."""

SET_OUTPUT = "op_set.cc"

LINK_FLAGS = (
    # A kernel or C++ rule that is declared and never defined fails the build, not the import.
    "-Wl,-z,defs",
    "-Wl,-Bsymbolic-functions",
)

MODEL_FOLDER = ".opforge"
"""Where a package carries its model. It is hidden, so that no search for schemas finds a copy."""
