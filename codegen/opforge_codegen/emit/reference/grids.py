"""The values of an example as small grids, from its inputs to its results."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from opforge_codegen.model import Example, Op, Operand, TensorSpec

_MOST_CELLS = 144
_TEXT_COLUMNS = 96


@dataclass(frozen=True)
class Grid:
    """A tensor as matrices, one for each index of its leading axes."""

    label: str
    planes: list[list[list[str]]]


@dataclass(frozen=True)
class Picture:
    before: list[Grid]
    after: list[Grid]


def draw(op: Op, example: Example) -> Picture | None:
    """None unless the result has values, and they are few enough to take in at a glance."""
    inputs = [
        tensor
        for item, operand in zip(op.inputs, example.inputs, strict=False)
        for tensor in _tensors(item.name, operand)
    ]
    results = list(_tensors("result", example.result))
    if isinstance(example.result, tuple) and not any(output.is_tuple for output in op.outputs):
        named = zip(op.outputs, example.result, strict=False)
        results = [t for output, item in named for t in _tensors(output.name, item)] or results
    if not results or any(len(spec.values or ()) > _MOST_CELLS for _, spec in inputs + results):
        return None
    return Picture([_grid(*tensor) for tensor in inputs], [_grid(*tensor) for tensor in results])


def as_text(picture: Picture) -> str:
    """Side by side, in as many rows as the width needs."""
    blocks = [_block(grid) for grid in picture.before]
    blocks += [["", "->"]] * bool(blocks) + [_block(grid) for grid in picture.after]
    rows: list[list[list[str]]] = [[]]
    for block in blocks:
        if (
            rows[-1]
            and sum(_width(other) + 4 for other in rows[-1]) + _width(block) > _TEXT_COLUMNS
        ):
            rows.append([])
        rows[-1].append(block)
    return "\n\n".join(map(_side_by_side, rows))


def _tensors(label: str, operand: Operand) -> Iterator[tuple[str, TensorSpec]]:
    if isinstance(operand, tuple):
        for index, item in enumerate(operand):
            yield from _tensors(f"{label}[{index}]", item)
    elif isinstance(operand, TensorSpec) and operand.values is not None:
        yield label, operand


def _grid(label: str, spec: TensorSpec) -> Grid:
    cells = [_cell(value) for value in spec.values or ()]
    if not cells:
        return Grid(label, [[["empty"]]])
    *_, height, width = (1, 1, *(size for size in spec.shape or () if isinstance(size, int)))
    rows = [cells[i : i + width] for i in range(0, len(cells), width)]
    return Grid(label, [rows[i : i + height] for i in range(0, len(rows), height)])


def _cell(value: complex | str) -> str:
    if isinstance(value, float) and math.isfinite(value):
        return f"{value:.6g}"
    return str(value)


def _block(grid: Grid) -> list[str]:
    width = max(len(cell) for plane in grid.planes for row in plane for cell in row)
    planes = (
        "\n".join(" ".join(cell.rjust(width) for cell in row) for row in plane)
        for plane in grid.planes
    )
    return [grid.label, *"\n\n".join(planes).split("\n")]


def _width(block: list[str]) -> int:
    return max(map(len, block))


def _side_by_side(blocks: list[list[str]]) -> str:
    return "\n".join(
        "    ".join(part.ljust(_width(b)) for part, b in zip(parts, blocks, strict=True)).rstrip()
        for parts in zip_longest(*blocks, fillvalue="")
    )
