"""Running one op on arrays, and the random draws that the tests of all ops share."""

import operator

import numpy as np

import opforge as of


def seeded(count=50):
    return (np.random.default_rng(seed) for seed in range(count))


def pick(rng, options):
    return options[rng.integers(len(options))]


def integers(rng, low, high, count):
    """A list of Python ints from `low` to `high`, both included."""
    return rng.integers(low, high + 1, count).tolist()


def variable(shape, dtype="float32"):
    return of.Var("x", of.TensorType(shape, dtype))


def call(op, *inputs, **fields):
    """`op` is a builder, or the name of one of Relay's ops."""
    return (operator.attrgetter(op)(of.ops) if isinstance(op, str) else op)(*inputs, **fields)


def function_of(op, inputs, fields, shape_of=np.shape):
    """Returns a function that calls `op`, and its arguments.

    An array or a list of numbers becomes a parameter, and a list of arrays a tuple of them. Other
    inputs stay as they are.
    """
    params, arrays = [], []

    def argument(item):
        if isinstance(item, list) and all(isinstance(x, np.ndarray | np.generic) for x in item):
            return of.Tuple([argument(field) for field in item])
        if not isinstance(item, np.ndarray | np.generic | list):
            return item
        arrays.append(np.asarray(item))
        params.append(variable(shape_of(arrays[-1]), str(arrays[-1].dtype)))
        return params[-1]

    body = call(op, *map(argument, inputs), **fields)
    return of.Function(params, body), arrays


def run(op, *inputs, **fields):
    """The result as an array, or as a list of them."""
    function, arrays = function_of(op, inputs, fields)
    result = of.evaluate(function, *arrays)
    return [field.numpy() for field in result] if isinstance(result, tuple) else result.numpy()
