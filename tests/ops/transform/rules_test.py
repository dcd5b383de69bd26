"""What the rules of the transform ops refuse, and what they keep of named dims."""

import numpy as np
import pytest
from op_calls import variable

import opforge as of
from opforge import ops


def floats(*shape):
    return variable([*shape], "float32")


def indices(*shape):
    return variable([*shape], "int32")


def shape_of(call):
    return [
        dim if dim is None or isinstance(dim, int) else str(dim) for dim in call.checked_type.shape
    ]


def einsum(equation, *shapes):
    return ops.einsum(of.Tuple([floats(*shape) for shape in shapes]), equation=equation)


def test_gather_takes_a_negative_axis():
    call = ops.gather(floats(2, 2), indices(2, 2), axis=-1)
    assert call.checked_type == of.TensorType([2, 2], "float32")


def test_gather_with_float_indices_names_the_op_and_the_input():
    with pytest.raises(of.Error, match=r"gather\b.*indices") as error:
        ops.gather(floats(2, 2), floats(2, 2), axis=0)
    assert not any(other in str(error.value) for other in ["take", "gather_nd", "scatter"])


def test_reshape_to_another_size_gives_both_counts():
    with pytest.raises(of.Error, match=r"has 6 elements.* has 7"):
        ops.reshape(floats(2, 3), newshape=[7])


@pytest.mark.parametrize("extent", [100, "n"])
def test_a_slice_to_the_largest_integer_takes_everything(extent):
    call = ops.strided_slice(floats(extent), begin=[0], end=[2**63 - 1], strides=[1])
    assert shape_of(call) == [extent]


def test_reshape_finds_a_size_beside_an_unknown_one():
    assert shape_of(ops.reshape(floats(None, 3, 4), newshape=[0, -1])) == [None, 12]


def test_constant_inputs_make_dyn_results_static():
    sizes = of.const(np.int64([4, 3]))
    assert shape_of(ops.dyn.broadcast_to(floats(1), sizes)) == [4, 3]
    assert shape_of(ops.dyn.tile(floats("n", 2), sizes))[1] == 6


@pytest.mark.parametrize(
    ("equation", "shapes"),
    [
        ("ij,jk", [[2, 3], [3, 4]]),
        ("bA", [[2, 3]]),
        ("iij -> ji", [[2, 2, 3]]),
        ("...ij,...jk->...ik", [[5, 1, 2, 3], [4, 3, 6]]),
        ("i...j,j", [[2, 3, 4, 5], [5]]),
        ("ij,ij->ij", [[1, 3], [2, 1]]),
        (",i->", [[], [3]]),
        ("...->...", [[]]),
    ],
)
def test_einsum_shapes_match_numpy(equation, shapes):
    want = np.einsum(equation, *map(np.zeros, shapes)).shape
    assert shape_of(einsum(equation, *shapes)) == list(want)


REFUSED = {
    "more than one -1": lambda: ops.reshape(floats(6), newshape=[-1, -1]),
    "could be any size": lambda: ops.reshape(floats(0), newshape=[0, -1], allowzero=True),
    "do not divide evenly": lambda: ops.reshape(floats("n", 6), newshape=[0, 4, -1]),
    "needs two values": lambda: ops.reshape(floats(6), newshape=[-4, 6]),
    "does not split into 4 and -1": lambda: ops.reshape(floats(6), newshape=[-4, 4, -1]),
    "not 0 and -1": lambda: ops.reshape(floats(6), newshape=[-4, 0, -1]),
    "code -3 in newshape needs axis 1": lambda: ops.reshape(floats(6), newshape=[-3]),
    "code -3 in newshape needs axis 2": lambda: ops.reshape(floats(6), newshape=[6, -3]),
    "must not hold -2": lambda: ops.dyn.reshape(floats(6), of.const(np.int32([-2]))),
    "-9 is not a code": lambda: ops.dyn.reshape(floats(6), of.const(np.int32([-9]))),
    "lhs_begin and lhs_end": lambda: ops.reshape_like(floats(6), floats(6), lhs_end=5),
    "must list all 2 axes": lambda: ops.transpose(floats(2, 3), axes=[0]),
    "are both 1": lambda: ops.reverse_sequence(floats(2, 2), indices(2), batch_axis=-1),
    "has dtype int32": lambda: ops.concatenate(of.Tuple([floats(2), indices(2)])),
    "ascending order": lambda: ops.split(floats(6), indices_or_sections=[4, 2]),
    "cannot cut at 7": lambda: ops.split(floats(6), indices_or_sections=[7]),
    "at least 1 part": lambda: ops.split(floats(6), indices_or_sections=0),
    "must not hold a zero": lambda: ops.strided_slice(floats(4), strides=[0]),
    "and no more": lambda: ops.strided_slice(floats(4), begin=[0, 0]),
    "each of the axes": lambda: ops.strided_slice(floats(4, 4), begin=[0, 0], axes=[1]),
    "does not fit in 2": lambda: ops.sliding_window(
        floats(2), axis=0, window_shape=[3], strides=[1]
    ),
    "needs an axis": lambda: ops.take(floats(2, 3), indices(2, 1), batch_dims=1),
    "size 3 where data has 2": lambda: ops.take(floats(2, 3), indices(3), batch_dims=1, axis=1),
    "must be a number": lambda: ops.gather_nd(floats(2, 3), indices("k", 4)),
    "index_rank is 1": lambda: ops.gather_nd(floats(2, 3), indices(2, 4), index_rank=1),
    "must hold integers": lambda: ops.adv_index(of.Tuple([floats(2), floats(2)])),
    "data has only 2": lambda: ops.scatter(floats(2, 2), indices(3, 1), floats(3, 1), axis=1),
    "do not all lie": lambda: ops.matrix_set_diag(floats(2, 2), floats(1), k1=2, k2=2),
    "use cast": lambda: ops.reinterpret(variable([2], "uint8"), dtype="bool"),
    "only letters": lambda: einsum("i.j", [2, 3]),
    "which has rank 2": lambda: einsum("i", [2, 3]),
    "no operand does": lambda: einsum("i->j", [2]),
    "more than once": lambda: einsum("i->ii", [2]),
    "needs the '...'": lambda: einsum("...i->i", [2, 3]),
    "label i has sizes 1 and 3": lambda: einsum("ii", [1, 3]),
    "a positive size and a name": lambda: ops.auto_scheduler_layout_transform(
        floats(2), src_layout="2i", dst_layout="i2"
    ),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refuses(message):
    with pytest.raises(of.Error) as error:
        REFUSED[message]()
    assert message in str(error.value)
