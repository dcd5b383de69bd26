"""The names of element types, and of the classes of them that an input may ask for."""

from __future__ import annotations

_SIGNED = ("int8", "int16", "int32", "int64")
_UNSIGNED = ("uint8", "uint16", "uint32", "uint64")
_FLOAT = ("float16", "float32", "float64", "bfloat16", "float8_e4m3fn", "float8_e5m2")

DTYPES = ("bool", *_SIGNED, *_UNSIGNED, *_FLOAT)

DTYPE_CLASSES = {
    "float": _FLOAT,
    "integer": _SIGNED + _UNSIGNED,
    "signed": _SIGNED,
    "unsigned": _UNSIGNED,
    "bool": ("bool",),
    "number": _SIGNED + _UNSIGNED + _FLOAT,
}
