"""How a schema's names are spelt in C++ and in Python. No other module knows a keyword."""

from __future__ import annotations

import keyword
import re
import unicodedata

from opforge_codegen.model import Enum, Field, Op, Struct

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
    constinit continue decltype default delete do double dynamic_cast else enum explicit export
    extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq
    nullptr operator or or_eq private protected public register reinterpret_cast requires return
    short signed sizeof static static_assert static_cast struct switch template this thread_local
    throw true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t
    while xor xor_eq
"""
_MACROS = """
    assert errno i386 linux math_errhandling offsetof sched_priority stderr stdin stdout unix
"""
# What generated code names without a namespace.
_UNQUALIFIED = """
    AttrsNode AttrsType Bool Callable Datum DType Dim Expr IndexMap IntOrList Results Tensor
    int32_t int64_t kAttrsType size_t
"""
_RESERVED = frozenset((_KEYWORDS + _MACROS + _UNQUALIFIED).split())
# Headers define thousands of macros, which differ between systems, so this goes by their look:
# EOF, M_PI, L_tmpnam, PRId64, absl_nonnull.
_MACRO_LIKE = re.compile(r"[A-Z][A-Z0-9]{2,}|[A-Z][A-Z0-9]*_\w+|(PRI|SCN)[a-zX][A-Z0-9]+|absl_\w+")
_NAMESPACES = "absl compiled groups internal kernels opforge ops rule rules shards std tables"
_RESERVED_SCOPES = frozenset(_NAMESPACES.split())

PYTHON_ATTRS_MEMBERS = ("fields", "replace", "type_key")
"""What every attrs class has in Python, and so no field may be called."""

PYTHON_CALL_MEMBERS = (
    *("args", "attrs", "checked_type", "children", "has_effects"),
    *("op", "span", "version", "with_children"),
)
"""What every Call has in Python, and so no output may be called."""


def python_name(name: str) -> str:
    """The name in Python, and in rules: a keyword takes a trailing underscore."""
    return name + "_" if keyword.iskeyword(name) else name


def cpp_name(name: str) -> str:
    """The name as a C++ member or function: a reserved word takes a trailing underscore."""
    return name + "_" if name in _RESERVED or _MACRO_LIKE.fullmatch(name) else name


def cpp_scope_name(name: str) -> str:
    """The name of a struct or namespace, which must not hide a namespace either."""
    return name + "_" if name in _RESERVED_SCOPES else cpp_name(name)


def cpp_parameter(name: str) -> str:
    """The name of an input, as a parameter of a builder or a kernel."""
    return name + "_" if name in ("attrs", "results") else cpp_name(name)


def camel_case(name: str) -> str:
    """`out_dtype` as `OutDtype`. Letters that are already capitals stay so."""
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", name))


def snake_case(name: str) -> str:
    """`GatherNDAttrs` as `gather_nd_attrs`, and `nn.conv2d` as `nn_conv2d`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z])", " ", name)
    return "_".join(re.findall(r"[a-z0-9]+", spaced.lower()))


def cpp_namespace(set_name: str) -> str:
    """`opforge::relay`."""
    return f"opforge::{cpp_scope_name(set_name)}"


def cpp_struct(struct: Struct) -> str:
    """The struct's full name, which is right in any scope: `::opforge::relay::GatherAttrs`."""
    return f"::{cpp_namespace(struct.origin.set_name)}::{cpp_scope_name(struct.name)}"


def cpp_enum_name(enum: Enum, struct: Struct | None = None) -> str:
    """`Order` for the field `order`; `OrderEnum` where `struct` or a member has that name."""
    name = camel_case(enum.field_name)
    taken = [struct.name, *(field.name for field in struct.fields)] if struct else []
    return name + "Enum" if name in taken or cpp_name(name) != name else name


def cpp_enumerator(value: str) -> str:
    """`channels_first` as `kChannelsFirst`, and `+` as `kPlusSign`.

    Enumerators count from 0 in the order of `choices`.
    """
    spelt = " ".join(unicodedata.name(character, "").lower() for character in value)
    return "k" + (camel_case(value) or camel_case(spelt) or "Empty")


def cpp_members(struct: Struct) -> list[tuple[str, Field]]:
    """Every name that a struct declares in C++, with the field that it comes from."""
    enums = [(field.type.innermost.enum, field) for field in struct.fields]
    return [(cpp_name(field.name), field) for field in struct.fields] + [
        (cpp_enum_name(enum, struct), field) for enum, field in enums if enum
    ]


def op_path(op: Op) -> list[str]:
    """The parts of an op's name below its set's `ops`: `npu.patches` of `npu` is `patches`."""
    parts = op.name.split(".")
    return parts[1:] if len(parts) > 1 and parts[0] == op.origin.set_name else parts


def python_builder(op: Op) -> list[str]:
    """The modules below `ops`, then the function: `nn`, `conv2d`."""
    return [python_name(part) for part in op_path(op)]


def cpp_builder(op: Op) -> list[str]:
    """The namespaces below `ops`, then the function: `nn`, `Conv2d`."""
    *namespaces, name = op_path(op)
    return [*map(cpp_scope_name, namespaces), cpp_name(camel_case(name))]
