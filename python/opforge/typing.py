"""What opforge accepts, for annotations. The stubs of every op set are written in these terms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol, SupportsFloat, SupportsIndex, TypeAlias

from opforge._native import Constant, Dim, Donation, Expr, IndexMap


class SupportsDLPack(Protocol):
    """An array of any library."""

    def __dlpack__(self) -> Any: ...


class SupportsArray(Protocol):
    """Anything that NumPy turns into an array, its own scalars included."""

    def __array__(self) -> Any: ...


class _NumPyDType(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def itemsize(self) -> int: ...


IntLike: TypeAlias = SupportsIndex
FloatLike: TypeAlias = SupportsFloat
DimLike: TypeAlias = SupportsIndex | str | Dim | None
DTypeLike: TypeAlias = str | type | _NumPyDType
IndexMapLike: TypeAlias = IndexMap | str | Callable[..., Any]

ArrayLike: TypeAlias = (
    SupportsDLPack | SupportsArray | memoryview | float | list[Any] | tuple[Any, ...] | range
)
"""An array, a number or a nested list of numbers."""

TensorLike: TypeAlias = Constant | ArrayLike
DatumLike: TypeAlias = TensorLike | Donation | None
ExprLike: TypeAlias = Expr | ArrayLike
TupleLike: TypeAlias = Expr | Sequence[ExprLike]
