"""A pass that merges consecutive transposes, and drops those that then change nothing."""

import opforge as of
from opforge import ops
from opforge.attrs import TransposeAttrs


def permutation(axes: tuple[int, ...] | None, rank: int) -> list[int]:
    """The `axes` of a transpose, written out and counted from the front."""
    return list(range(rank))[::-1] if axes is None else [axis % rank for axis in axes]


def merge(node: of.Expr) -> of.Expr | None:
    """The rewriter goes from the leaves up, so a run of transposes is merged pair by pair."""
    match node:
        case of.Call(of.Op("transpose"), [data], TransposeAttrs(outer)):
            order = permutation(outer, data.checked_type.ndim)
        case _:
            return None
    match data:
        case of.Call(of.Op("transpose"), [data], TransposeAttrs(inner)):
            first = permutation(inner, len(order))
            order = [first[axis] for axis in order]
    return data if order == sorted(order) else ops.transpose(data, axes=order)


def merge_transposes(function: of.Function) -> of.Function:
    """The same function with at most one transpose in a row."""
    return of.rewrite(of.infer_type(function), merge)


def main() -> None:
    image = of.Var("image", of.TensorType(["n", 3, 32, 32], "float32"))
    channels_last = ops.transpose(image, axes=[0, 2, 3, 1])
    columns_first = ops.transpose(channels_last, axes=[0, 2, 1, 3])
    function = of.Function([image], ops.exp(columns_first))
    print(function, merge_transposes(function), sep="\n")


if __name__ == "__main__":
    main()
