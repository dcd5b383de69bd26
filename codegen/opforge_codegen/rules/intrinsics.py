"""Every operation that checked code can ask of runtime/rule, or of C++ itself.

A row gives the operation's spelling, its signature and its effects. The checker builds calls from
the rows and the emitter prints them, so neither knows a helper by name. In a signature `T` stands
for one type, and `Value` for a tensor, a tuple or anything else that an op can take.
"""

from __future__ import annotations

import ast

from opforge_codegen.rules import types
from opforge_codegen.rules.tree import Effect, Intrinsic, Notation
from opforge_codegen.rules.types import Type

_NAMED = {
    **types.ANNOTATED,
    "T": types.VARIABLE,
    "Truth": types.TRUTH,
    "Value": types.ANY,
    "IntOrList": types.INT_OR_LIST,
}


def _type(node: ast.expr | None) -> Type:
    match node:
        case ast.Name(id=name):
            return _NAMED[name]
        case ast.Subscript(slice=item):
            return types.list_of(_type(item))
        case ast.BinOp(left=present):
            return types.optional(_type(present))
    return types.NONE


def _row(
    spelling: str,
    signature: str,
    effects: Effect = Effect.NONE,
    notation: Notation = Notation.FUNCTION,
) -> Intrinsic:
    (node,) = ast.parse(f"def f{signature}: pass").body
    assert isinstance(node, ast.FunctionDef)
    parameters = {item.arg: _type(item.annotation) for item in node.args.args}
    return Intrinsic(spelling, parameters, _type(node.returns), effects, notation)


def _operator(symbol: str, signature: str) -> Intrinsic:
    return _row(symbol, signature, notation=Notation.OPERATOR)


_FAULTS, _BORROWS = Effect.FAULTS, Effect.BORROWS
_JUDGES = Effect.JUDGES | _FAULTS

# What cannot fail, and means the same in C++.
NOT = _operator("!", "(a: T) -> T")
INVERT = _operator("~", "(a: int) -> int")
MINUS_SIGN = _operator("-", "(a: T) -> T")
PLUS = _operator("+", "(a: T, b: T) -> T")
MINUS = _operator("-", "(a: T, b: T) -> T")
TIMES = _operator("*", "(a: T, b: T) -> T")
BIT_AND = _operator("&", "(a: int, b: int) -> int")
BIT_OR = _operator("|", "(a: int, b: int) -> int")
BIT_XOR = _operator("^", "(a: int, b: int) -> int")
SAME = _operator("==", "(a: T, b: T) -> bool")
DIFFERENT = _operator("!=", "(a: T, b: T) -> bool")
BELOW = _operator("<", "(a: T, b: T) -> bool")
AT_MOST = _operator("<=", "(a: T, b: T) -> bool")
ABOVE = _operator(">", "(a: T, b: T) -> bool")
AT_LEAST = _operator(">=", "(a: T, b: T) -> bool")

# Arithmetic on ints, dims and reals.
ADD = _row("Add", "(a: T, b: T) -> T", _FAULTS)
SUB = _row("Sub", "(a: T, b: T) -> T", _FAULTS)
MUL = _row("Mul", "(a: T, b: T) -> T", _FAULTS)
DIVIDE = _row("Divide", "(a: Real, b: Real) -> Real", _FAULTS)
FLOOR_DIV = _row("FloorDiv", "(a: T, b: T) -> T", _FAULTS)
CEIL_DIV = _row("CeilDiv", "(a: T, b: T) -> T", _FAULTS)
MOD = _row("Mod", "(a: T, b: T) -> T", _FAULTS)
POW = _row("Pow", "(base: T, exponent: int) -> T", _FAULTS)
NEGATE = _row("Negate", "(a: T) -> T", _FAULTS)
ABS = _row("Abs", "(a: T) -> T", _FAULTS)
MIN = _row("Min", "(a: T, b: T) -> T", _FAULTS)
MAX = _row("Max", "(a: T, b: T) -> T", _FAULTS)
SHIFT_LEFT = _row("ShiftLeft", "(a: int, bits: int) -> int", _FAULTS)
SHIFT_RIGHT = _row("ShiftRight", "(a: int, bits: int) -> int", _FAULTS)
GCD = _row("Gcd", "(a: int, b: int) -> int", _FAULTS)
OVERFLOW = _row("Overflow", "() -> int", _FAULTS)
REAL_FLOOR = _row("Floor", "(x: Real) -> Dim", _FAULTS)
REAL_CEIL = _row("Ceil", "(x: Real) -> Dim", _FAULTS)
REAL_TRUNC = _row("Trunc", "(x: Real) -> Dim", _FAULTS)
REAL_ROUND = _row("Round", "(x: Real) -> Dim", _FAULTS)

# Arithmetic on floats.
FLOAT_DIVIDE = _row("FloatDivide", "(a: float, b: float) -> float", _FAULTS)
FLOAT_FLOOR_DIV = _row("FloatFloorDiv", "(a: T, b: T) -> T", _FAULTS)
FLOAT_MOD = _row("FloatMod", "(a: T, b: T) -> T", _FAULTS)
FLOAT_POW = _row("FloatPow", "(base: T, exponent: T) -> T", _FAULTS)
FLOAT_ABS = _row("FloatAbs", "(a: T) -> T")
FLOAT_MIN = _row("FloatMin", "(a: T, b: T) -> T")
FLOAT_MAX = _row("FloatMax", "(a: T, b: T) -> T")
FLOOR = _row("Floor", "(x: float) -> int", _FAULTS)
CEIL = _row("Ceil", "(x: float) -> int", _FAULTS)
TRUNC = _row("Trunc", "(x: float) -> int", _FAULTS)
ROUND = _row("Round", "(x: float) -> int", _FAULTS)
SQRT = _row("Sqrt", "(x: float) -> float", _FAULTS)
IS_FINITE = _row("IsFinite", "(x: float) -> bool")
IS_NAN = _row("IsNan", "(x: float) -> bool")

# Comparisons that may be undecided, and logic on them.
EQUAL = _row("Equal", "(a: T, b: T) -> Truth")
LESS = _row("Less", "(a: T, b: T) -> Truth")
LESS_EQUAL = _row("LessEqual", "(a: T, b: T) -> Truth")
GREATER = _row("Greater", "(a: T, b: T) -> Truth")
GREATER_EQUAL = _row("GreaterEqual", "(a: T, b: T) -> Truth")
AND = _row("And", "(a: Truth, b: Truth) -> Truth")
OR = _row("Or", "(a: Truth, b: Truth) -> Truth")
CERTAINLY = _row("Certainly", "(truth: Truth) -> bool")
POSSIBLY = _row("Possibly", "(truth: Truth) -> bool")
ASSUME = _row("Assume", "(truth: Truth) -> bool")

# Conversions, and the tests that allow them.
TO_TRUTH = _row("ToTruth", "(x: bool) -> Truth")
TO_BOOL = _row("ToBool", "(x: int) -> bool")
TO_INT = _row("ToInt", "(x: bool) -> int")
TO_INTS = _row("ToInts", "(x: list[bool]) -> list[int]", _FAULTS)
TO_FLOAT = _row("ToFloat", "(x: int) -> float")
TO_DIM = _row("ToDim", "(x: int) -> Dim")
TO_DIMS = _row("ToDims", "(x: list[int]) -> list[Dim]")
TO_REAL = _row("ToScaled", "(x: T) -> Real")
TO_INT_OR_LIST = _row("ToIntOrList", "(x: T) -> IntOrList")
TO_DTYPE = _row("ToDType", "(name: str) -> DType", _FAULTS)
WHOLE_NUMBER = _row("WholeNumber", "(x: float) -> int", _FAULTS)
IS_INT = _row("IsInt", "(x: IntOrList) -> bool")
AS_INT = _row("AsInt", "(x: IntOrList) -> int")
AS_LIST = _row("AsList", "(x: IntOrList) -> list[int]")
SOME = _row("Some", "(x: T) -> T | None", notation=Notation.TEMPLATE)
IS_NONE = _row("IsNone", "(x: T | None) -> bool")
UNWRAP = _row("Unwrap", "(x: T | None) -> T")
IS_KNOWN = _row("IsKnown", "(x: T) -> bool")
IS_UNKNOWN = _row("IsUnknown", "(x: Dim) -> bool")
KNOWN = _row("Known", "(x: Dim) -> int", _JUDGES)
KNOWN_SHAPE = _row("Known", "(x: list[Dim]) -> list[int]", _JUDGES)
KNOWN_REAL = _row("Known", "(x: Real) -> float", _JUDGES)

# Lists.
LEN = _row("Len", "(items: list[T]) -> int", _BORROWS)
AT = _row("At", "(items: list[T], index: int) -> T", _FAULTS | _BORROWS)
SLICE = _row("Slice", "(items: list[T], start: int, stop: int) -> list[T]", _FAULTS)
STEPPED_SLICE = _row(
    "Slice", "(items: list[T], a: int | None, b: int | None, step: int | None) -> list[T]", _FAULTS
)
SPLICE = _row("Splice", "(items: list[T], a: int, b: int, new: list[T]) -> list[T]", _FAULTS)
WITHOUT = _row("Without", "(items: list[T], index: int) -> list[T]", _FAULTS)
CONCAT = _row("Concat", "(a: T, b: T) -> T", _FAULTS | _BORROWS)
FLATTEN = _row("Flatten", "(lists: list[T]) -> T", _FAULTS)
REPEAT = _row("Repeat", "(items: T, times: int) -> T", _FAULTS)
OF_LENGTH = _row("Exactly", "(items: T, size: int) -> T", _JUDGES)
OF_LENGTH_OR_MORE = _row("AtLeast", "(items: T, size: int) -> T", _FAULTS)
CONTAINS = _row("Contains", "(items: list[T], item: T) -> Truth", _FAULTS | _BORROWS)
COUNT = _row("Count", "(items: list[T], item: T) -> int", _FAULTS | _BORROWS)
INDEX_OF = _row("IndexOf", "(items: list[T], item: T) -> int", _FAULTS)
DISTINCT = _row("Distinct", "(items: T) -> T", _FAULTS)
SORTED = _row("Sorted", "(items: T, reverse: bool) -> T", _FAULTS)
SUM = _row("Sum", "(items: list[T]) -> T", _FAULTS | _BORROWS)
PROD = _row("Prod", "(items: list[T]) -> T", _FAULTS | _BORROWS)
LEAST = _row("Min", "(items: list[T]) -> T", _FAULTS)
GREATEST = _row("Max", "(items: list[T]) -> T", _FAULTS)
APPEND = _row("Append", "(items: list[T], item: T) -> None", _FAULTS | _BORROWS, Notation.METHOD)
EXTEND = _row("Extend", "(items: T, more: T) -> None", _FAULTS | _BORROWS, Notation.METHOD)
SET = _row("Set", "(items: list[T], at: int, item: T) -> None", _FAULTS | _BORROWS, Notation.METHOD)
RANGE_LENGTH = _row("RangeLength", "(start: int, stop: int, step: int) -> int", _FAULTS)
RANGE_ITEM = _row("RangeItem", "(start: int, step: int, index: int) -> int")
ZIP_LENGTH = _row("ZipLength", "(a: int, b: int, strict: bool) -> int", _FAULTS)

# Strings.
BYTE_COUNT = _row("ByteCount", "(text: T) -> int")
TEXT_LEN = _row("Len", "(text: str) -> int")
CHARACTERS = _row("Characters", "(text: str) -> list[str]", _FAULTS)
ORDER = _row("Order", "(a: str, b: str) -> int")
HAS_SUBSTRING = _row("HasSubstring", "(text: str, sub: str) -> bool", _FAULTS)
TEXT_INDEX = _row("IndexOf", "(text: str, sub: str) -> int", _FAULTS)
FIND = _row("Find", "(text: str, sub: str) -> int", _FAULTS)
TEXT_COUNT = _row("Count", "(text: str, sub: str) -> int", _FAULTS)
STARTS_WITH = _row("StartsWith", "(text: str, prefix: str) -> bool")
ENDS_WITH = _row("EndsWith", "(text: str, suffix: str) -> bool")
REPLACE = _row("Replace", "(text: str, old: str, new: str) -> str", _FAULTS)
JOIN = _row("Join", "(text: str, iterable: list[str]) -> str", _FAULTS)
UPPER = _row("Upper", "(text: str) -> str", _FAULTS)
LOWER = _row("Lower", "(text: str) -> str", _FAULTS)
IS_UPPER = _row("IsUpper", "(text: str) -> bool", _FAULTS)
IS_LOWER = _row("IsLower", "(text: str) -> bool", _FAULTS)
IS_DIGIT = _row("IsDigit", "(text: str) -> bool", _FAULTS)
REPR = _row("Repr", "(x: T) -> str", _FAULTS)
FIXED = _row("Fixed", "(x: float, decimals: int) -> str", _FAULTS)

# Shapes.
WRAP_AXIS = _row("WrapAxis", "(axis: int, ndim: int) -> int", _JUDGES)
BROADCAST = _row("Broadcast", "(a: list[Dim], b: list[Dim]) -> list[Dim]", _JUDGES)
SAME_SHAPE = _row("Unify", "(a: list[Dim], b: list[Dim]) -> list[Dim]", _JUDGES)
UNIFY = _row("Unify", "(a: T, b: T) -> T", _JUDGES)
UNIFY_BLAMING = _row("Unify", "(a: T, b: T, what: str) -> T", _JUDGES)
RELAYOUT = _row("Relayout", "(shape: list[Dim], src: str, dst: str) -> list[Dim]", _JUDGES)
SLICE_START = _row("SliceStart", "(extent: Dim, begin: Dim, step: int) -> Dim", _JUDGES)
SLICE_COUNT = _row("SliceCount", "(extent: Dim, first: Dim, end: Dim, step: int) -> Dim", _JUDGES)
PADDING_AT = _row(
    "PaddingAt", "(padding: list[int], rank: int, axis: int, after: bool) -> int", _JUDGES
)
MAP_SHAPE = _row("MapShape", "(index_map: IndexMap, shape: list[Dim]) -> list[Dim]", _FAULTS)

# Tensors, and the other things that ops take and give.
SHAPE = _row("Shape", "(x: Tensor) -> list[Dim]")
RANK = _row("Rank", "(x: Tensor) -> int")
HAS_RANK = _row("HasRank", "(x: Tensor) -> bool")
DTYPE_OF = _row("DTypeOf", "(x: Tensor) -> DType")
BITS = _row("Bits", "(dtype: DType) -> int")
KIND = _row("Kind", "(dtype: DType) -> str")
MAKE_TENSOR = _row("MakeTensor", "(shape: list[Dim], dtype: DType) -> Tensor", _FAULTS)
MAYBE_UNRANKED = _row("MakeTensor", "(shape: list[Dim] | None, dtype: DType) -> Tensor", _FAULTS)
PACK = _row("Pack", "(fields: list[Value]) -> Value")
FIELDS = _row("Fields", "(x: Value) -> list[Tensor]")
IS_TENSOR = _row("IsTensor", "(x: Value) -> bool")
OR_OMITTED = _row("OrOmitted", "(x: Value | None) -> Value")
OUTPUT = _row("OutputAt", "(call: Value, index: int, name: str) -> Tensor", _FAULTS)
OUTPUTS_FROM = _row("OutputsFrom", "(call: Value, index: int) -> list[Tensor]")
MAKE_SEQUENCE = _row("MakeSequence", "(element: Tensor) -> Tensor", _FAULTS)
MAKE_OPTIONAL = _row("MakeOptional", "(element: Tensor) -> Tensor", _FAULTS)
IS_SEQUENCE = _row("IsSequence", "(x: Value) -> bool")
IS_OPTIONAL = _row("IsOptional", "(x: Value) -> bool")
ELEMENT_OF = _row("ElementOf", "(x: Tensor) -> Tensor")
EITHER = _row("Either", "(a: Value, b: Value) -> Value", _JUDGES)
PARAMS = _row("Params", "(f: Function) -> list[Tensor]")
INVOKE = _row("Invoke", "(f: Function, arguments: list[Value]) -> Value", _JUDGES)
HAS_TYPE = _row("HasType", "(input: Value) -> bool")
EXPECT = _row("Expect", "(input: Value, type: Value) -> None", _FAULTS | Effect.EXPECTS)

# Elements.
IS_CONSTANT = _row("IsConstant", "(x: Tensor) -> bool")
INT_VALUE = _row("IntValue", "(x: Tensor) -> list[int] | None", _FAULTS)
FLOAT_VALUE = _row("FloatValue", "(x: Tensor) -> list[float] | None", _FAULTS)
ELEMENTS = _row("Elements", "(x: Tensor) -> list[Dim] | None", _FAULTS)
REAL_ELEMENTS = _row("RealElements", "(x: Tensor) -> list[Real] | None", _FAULTS)
RESULT = _row("ResultOperand", "() -> Value")
RETURN_ELEMENTS = _row("ReturnElements", "(elements: T) -> None", _FAULTS)
MAKE_CONSTANT = _row("MakeConstant", "(value: T, dtype: DType) -> Tensor", _FAULTS | Effect.BUILDS)
