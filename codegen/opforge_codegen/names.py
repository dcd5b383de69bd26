"""How a schema's names are spelt in C++ and in Python. No other module knows a keyword."""

from __future__ import annotations

import keyword
import re

from opforge_codegen.model import Enum, Op, Struct

_CPP_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
    constinit continue decltype default delete do double dynamic_cast else enum explicit export
    extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq
    nullptr operator or or_eq private protected public register reinterpret_cast requires return
    short signed sizeof static static_assert static_cast struct switch template this thread_local
    throw true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t
    while xor xor_eq
"""
_CPP_MACROS = "assert errno linux unix i386 offsetof stdin stdout stderr NULL EOF"
_CPP_RESERVED = frozenset((_CPP_KEYWORDS + _CPP_MACROS).split())


def python_name(name: str) -> str:
    """The name in Python, and in rules: a keyword takes a trailing underscore."""
    return name + "_" if keyword.iskeyword(name) else name


def cpp_name(name: str) -> str:
    """The name as a C++ member, parameter or namespace: a reserved word takes an underscore."""
    return name + "_" if name in _CPP_RESERVED else name


def camel_case(name: str) -> str:
    """`out_dtype` as `OutDtype`. Letters that are already capitals stay so."""
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", name))


def cpp_namespace(set_name: str) -> str:
    """`opforge::relay`."""
    return f"opforge::{cpp_name(set_name)}"


def cpp_struct(struct: Struct) -> str:
    """The struct's full name, which is right in any scope: `::opforge::relay::GatherAttrs`."""
    return f"::{cpp_namespace(struct.origin.set_name)}::{cpp_name(struct.name)}"


def cpp_enum_name(enum: Enum) -> str:
    """The enum's name inside a struct that has it: `Order`."""
    return cpp_name(camel_case(enum.field_name))


def cpp_enumerator(value: str) -> str:
    """`channels_first` as `kChannelsFirst`. Enumerators count from 0 in the order of `choices`."""
    return "k" + (camel_case(value) or "Empty")


def op_path(op: Op) -> list[str]:
    """The parts of an op's name below its set's `ops`: `npu.patches` of `npu` is `patches`."""
    parts = op.name.split(".")
    return parts[1:] if len(parts) > 1 and parts[0] == op.origin.set_name else parts
