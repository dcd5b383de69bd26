"""Every pass keeps the results and the effects of random programs."""

import itertools
import random

import numpy as np
import pytest
from helpers import new_op, tensor, var
from stateful import ops as stateful

import opforge as of
from opforge import ops

LOG = []
NOTE = new_op(2)
NOTE.set_attr("TOpIsStateful", True)


def note(args, attrs):
    """Logs its tag, and gives a result that shows how many effects came before."""
    LOG.append(args[1].item())
    return np.asarray(args[0]) + np.float32(len(LOG) % 5)


NOTE.set_attr("FTVMCompute", note)


class Writer:
    """Writes a module whose values are float32 scalars, or vectors of `n` elements."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.has_effects = seed % 2 == 1
        self.tags = itertools.count()
        self.functions = {}

    def module(self):
        for name in ("f", "g", "main"):
            size = self.random.choice(["n", "m"])
            x, y = var("x", size), var("y")
            values = [x, y]
            parts = [self.value(values, [], 4) for _ in range(3)]
            body = ops.add(ops.add(parts[0], parts[1]), ops.add(parts[2], x))
            self.functions[name] = of.Function([x, y], body)
        return of.infer_type(of.Module(self.functions))

    def value(self, values, closures, depth):
        """`values` starts with a vector, and gains the nodes that later code may share."""
        if depth == 0 or self.random.random() < 0.15:
            if self.random.random() < 0.3:
                return of.const(float(self.random.randint(-1, 2)))
            return self.random.choice(values)
        kinds = [self.call] * 4 + [self.let, self.branch, self.closure, self.apply, self.item]
        made = self.random.choice(kinds)(values, closures, depth - 1)
        values.append(made)
        return made

    def scalar(self, *scope):
        return ops.max(ops.reshape(self.value(*scope), newshape=[-1]))

    def vector(self, values, *rest):
        return ops.add(self.value(values, *rest), ops.zeros_like(values[0]))

    def call(self, values, *rest):
        def any():
            return self.value(values, *rest)

        def size():
            return ops.cast(ops.ndarray_size(any()), dtype="float32")

        choices = [
            lambda: ops.add(any(), any()),
            lambda: ops.maximum(any(), any()),
            lambda: ops.subtract(any(), any()),
            lambda: ops.negative(any()),
            lambda: ops.broadcast_to(any(), shape=values[0].checked_type.shape),
            lambda: stateful.reversed_difference(any(), self.vector(values, *rest), any()),
            size,
        ]
        choices += [lambda: NOTE(any(), of.const(next(self.tags)))] * 3 * self.has_effects
        return self.random.choice(choices)()

    def let(self, values, closures, depth):
        value = self.value(values, closures, depth)
        name = of.Var("v", value.checked_type)
        return of.Let(name, value, self.value([*values, name, name], closures, depth))

    def branch(self, values, closures, depth):
        if self.random.random() < 0.5:
            cond = ops.less(of.const(self.random.random()), 0.5)
        else:
            cond = ops.less(self.scalar(values, closures, depth), 1.0)
        sides = [
            self.vector(values if self.random.random() < 0.3 else [*values], closures, depth)
            for _ in range(2)
        ]
        return of.If(cond, *sides)

    def closure(self, values, closures, depth):
        param = var("p")
        function = of.Function([param], self.value([*values, param, param], closures, depth))
        if self.random.random() < 0.3:
            return function(self.scalar(values, closures, depth))
        name = of.Var("f", function.checked_type)
        return of.Let(name, function, self.apply([*values], [*closures, name], depth))

    def apply(self, values, closures, depth):
        scope = (values, closures, depth)
        if closures and self.random.random() < 0.8:
            return ops.add(*(self.random.choice(closures)(self.scalar(*scope)) for _ in range(2)))
        if not self.functions:
            return self.value(*scope)
        name = self.random.choice([*self.functions])
        result = of.Var("r", values[0].checked_type)
        call = of.GlobalVar(name)(self.vector(*scope), self.scalar(*scope))
        return of.Let(result, call, result)

    def item(self, *scope):
        return of.Tuple([self.value(*scope) for _ in range(2)])[self.random.randrange(2)]


def supports(call):
    return call.op.name not in ("negative", "max")


PASSES = {
    "fold": of.fold_constants,
    "expand": of.expand_bodies,
    "merge": of.eliminate_common_subexpressions,
    "prune": of.eliminate_dead_code,
    "inline": of.inline_functions,
    "partition": lambda program: of.partition(program, supports),
    "partition the pure": lambda program: of.partition(program, lambda call: call.op != NOTE),
}


def behaviour(module):
    run, outcomes = of.prepare(module), []
    for x, y in (([-2], 0), ([1, -3, 0], -2), ([2, 2], 3)):
        LOG.clear()
        outcomes.append((run(x, y).tolist(), [*LOG]))
    return outcomes


@pytest.mark.parametrize("first", range(0, 80, 20))
def test_passes_keep_results_and_effects(first):
    changes = dict.fromkeys(PASSES, 0)
    for seed in range(first, first + 20):
        module = Writer(seed).module()
        expected = behaviour(module)
        for name, run in PASSES.items():
            result = run(module)
            assert behaviour(result) == expected, (seed, name)
            changes[name] += len(of.post_order(result)) != len(of.post_order(module))
        order = random.Random(seed).sample([*PASSES], len(PASSES))
        for name in order:
            module = PASSES[name](module)
            assert behaviour(module) == expected, (seed, order, name)
    assert min(changes.values()) >= 5, changes


def test_bound_sizes_keep_results():
    for seed in range(20):
        module = Writer(seed).module()
        (size,) = module["main"].params[0].checked_type.shape
        bound = of.fold_constants(of.inline_functions(of.bind_dims(module, {size: 2})))
        assert bound["main"].checked_type.ret_type == tensor(2)
        LOG.clear()
        assert (of.evaluate(bound, [2, 2], 3).tolist(), [*LOG]) == behaviour(module)[2], seed
