"""Build, check, rewrite and run programs over ops that are defined in YAML.

    import opforge as of
    from opforge import ops

    x = of.Var("x", of.TensorType(["n", 3], "float32"))
    function = of.Function([x], ops.transpose(x))

Each built-in op set is a module of this package, which is loaded when it is first used. Its `ops`
has a builder for each op, and its `attrs` a class for each struct. `opforge.ops` and
`opforge.attrs` are those of the default set.
"""

from __future__ import annotations

import os as _os

from opforge import _native, _sets, errors, op_sets
from opforge._conditions import Condition, constraints
from opforge._dot import Dot, to_dot
from opforge._native import (
    UNKNOWN,
    Argument,
    Attrs,
    Builder,
    Call,
    Constant,
    DictAttrs,
    Dim,
    Donation,
    DType,
    Executable,
    Expr,
    Field,
    Function,
    FuncType,
    GlobalVar,
    If,
    IndexMap,
    Let,
    Module,
    Op,
    OpMap,
    OpRegistry,
    OptionalType,
    Rewrite,
    SequenceType,
    Span,
    Tensor,
    TensorType,
    Tuple,
    TupleGetItem,
    TupleType,
    Type,
    TypeConstraint,
    TypeReporter,
    TypeVar,
    Var,
    apply_rewrites,
    assert_structural_equal,
    bind_dims,
    compare,
    donate,
    eliminate_common_subexpressions,
    eliminate_dead_code,
    evaluate,
    expand_bodies,
    explain_rewrite,
    field_values,
    fold_constants,
    free_vars,
    from_json,
    get_attrs_type,
    get_num_threads,
    infer_type,
    inline_functions,
    known_elements,
    list_attrs_types,
    load,
    parse,
    partition,
    post_order,
    prepare,
    rewrite,
    save,
    set_num_threads,
    simplify,
    structural_equal,
    structural_hash,
    substitute,
    to_json,
    to_text,
    upgrade,
    users,
)
from opforge.errors import (
    BadAttributeError,
    DifferenceError,
    Error,
    ExportError,
    FileError,
    InvalidValueError,
    LoadError,
    MissingFileError,
    NotFoundError,
    OutOfMemoryError,
    OutOfRangeError,
    TypeCheckError,
    UnsupportedError,
    WrongTypeError,
)
from opforge_codegen import __version__

_native.offer_op_sets(_os.fsencode(_os.path.join(_os.path.dirname(__file__), "lib")), _sets.DEFAULT)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from opforge import attrs, ops
    from opforge import torch as torch
    from opforge._sets import *  # noqa: F403
    from opforge.typing import DTypeLike, TensorLike
else:
    _ON_FIRST_USE = ("attrs", "ops", *_sets.NAMES)

    def __getattr__(name):
        # `dir` leaves `torch` out, so that what walks this module does not import PyTorch.
        if name not in _ON_FIRST_USE and name != "torch":
            raise AttributeError(f"module 'opforge' has no attribute '{name}'", name=name)
        __import__(f"opforge.{name}")
        return globals()[name]

    def __dir__():
        return sorted({*globals(), *_ON_FIRST_USE})


__all__ = [
    "UNKNOWN",
    "Argument",
    "Attrs",
    "BadAttributeError",
    "Builder",
    "Call",
    "Condition",
    "Constant",
    "DType",
    "DictAttrs",
    "DifferenceError",
    "Dim",
    "Donation",
    "Dot",
    "Error",
    "Executable",
    "ExportError",
    "Expr",
    "Field",
    "FileError",
    "FuncType",
    "Function",
    "GlobalVar",
    "If",
    "IndexMap",
    "InvalidValueError",
    "Let",
    "LoadError",
    "MissingFileError",
    "Module",
    "NotFoundError",
    "Op",
    "OpMap",
    "OpRegistry",
    "OptionalType",
    "OutOfMemoryError",
    "OutOfRangeError",
    "Rewrite",
    "SequenceType",
    "Span",
    "Tensor",
    "TensorType",
    "Tuple",
    "TupleGetItem",
    "TupleType",
    "Type",
    "TypeCheckError",
    "TypeConstraint",
    "TypeReporter",
    "TypeVar",
    "UnsupportedError",
    "Var",
    "WrongTypeError",
    "__version__",
    "apply_rewrites",
    "assert_structural_equal",
    "attrs",
    "bind_dims",
    "compare",
    "const",
    "constraints",
    "donate",
    "eliminate_common_subexpressions",
    "eliminate_dead_code",
    "errors",
    "evaluate",
    "expand_bodies",
    "explain_rewrite",
    "field_values",
    "fold_constants",
    "free_vars",
    "from_json",
    "get_attrs_type",
    "get_num_threads",
    "infer_type",
    "inline_functions",
    "known_elements",
    "list_attrs_types",
    "load",
    "op_sets",
    "ops",
    "parse",
    "partition",
    "post_order",
    "prepare",
    "rewrite",
    "save",
    "set_num_threads",
    "simplify",
    "structural_equal",
    "structural_hash",
    "substitute",
    "to_dot",
    "to_json",
    "to_text",
    "upgrade",
    "users",
]


def const(value: TensorLike, dtype: DTypeLike | None = None) -> Constant:
    """A constant that holds its own copy of an array, a number or a nested list.

    An array keeps its dtype, Python's ints become int32 and its floats float32, unless `dtype`
    says otherwise. A value that the dtype cannot hold is an error; floats are rounded.
    """
    return Constant(value, dtype)


def _unpickle(
    text: str,
    variables: tuple[Var, ...] = (),
    type_vars: tuple[TypeVar, ...] = (),
    tensors: tuple[tuple[TensorType, bytes], ...] = (),
) -> object:
    return _native.from_json_parts(text, variables, type_vars, tensors)
