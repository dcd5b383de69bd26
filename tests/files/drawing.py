"""Seeded random attrs and programs."""

import math
import struct

import numpy as np
import sample

import opforge as of
from opforge import ops

DTYPES = ["bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
DTYPES += ["float16", "float32", "float64"]
TEXTS = [
    "",
    "x",
    "x",
    "NCHW",
    "0",
    "void",
    "None",
    'a"b\\',
    "a\nb\x00",
    "*/ //",
    "é漢😀",
    "a.0",
    ")",
]
FLOATS = [0.0, -0.0, 1.0, 0.1, 1e-8, 5e-324, 2.0**63, math.inf, -math.inf, math.nan]
DIMS = [of.UNKNOWN, "n", "2 * n + 1", "n // 2", "max(n, m) % 3"]
INDEX_MAPS = ["lambda: ()", "lambda i, j: (j, i)", "lambda i: (i // 4, i % 4)"]


def draw_tensor(random):
    shape = [random.randrange(4) for _ in range(random.choice([0, 0, 1, 3]))]
    dtype = np.dtype(random.choice(DTYPES))
    array = np.frombuffer(random.randbytes(math.prod(shape) * dtype.itemsize), f"u{dtype.itemsize}")
    return of.const((array % 2 == 0 if dtype.kind == "b" else array.view(dtype)).reshape(shape))


def draw_int(random, field, bits):
    low = -(2 ** (bits - 1)) if field.min is None else int(field.min)
    high = 2 ** (bits - 1) - 1 if field.max is None else int(field.max)
    return min(high, max(low, random.choice([low, high, *range(-2, 6)])))


def draw_float(random, field):
    number = random.choice([*FLOATS, random.random(), *struct.unpack("d", random.randbytes(8))])
    if field.min is not None and not number >= field.min:
        return field.min
    return field.max if field.max is not None and not number <= field.max else number


def draw_value(random, field, type, op_set, outermost=True):
    """A value of `type`, which is the field's own or a part of it, within the field's bounds."""
    if type.endswith(" | None"):
        inner = type.removesuffix(" | None")
        return (
            None if random.random() < 0.3 else draw_value(random, field, inner, op_set, outermost)
        )
    if type == "int | list[int]":
        type = random.choice(["int", "list[int]"])
    if type.startswith("list["):
        length = random.choice((outermost and field.lengths) or [0, 1, 2, 2, 3])
        return [draw_value(random, field, type[5:-1], op_set, False) for _ in range(length)]
    draws = {
        "int": lambda: draw_int(random, field, 64),
        "int32": lambda: draw_int(random, field, 32),
        "float": lambda: draw_float(random, field),
        "bool": lambda: random.random() < 0.5,
        "str": lambda: random.choice(TEXTS),
        "bytes": lambda: random.randbytes(random.randrange(6)),
        "enum": lambda: random.choice(field.choices),
        "dtype": lambda: random.choice([*DTYPES, "bfloat16", "float8_e5m2"]),
        "dim": lambda: random.choice([draw_int(random, field, 64), *DIMS]),
        "expr": lambda: draw_tensor(random),
        "index_map": lambda: random.choice(INDEX_MAPS),
    }
    if type in draws:
        return draws[type]()
    return draw_attrs(random, of.get_attrs_type(f"{op_set}.attrs.{type}"))


def draw_attrs(random, cls):
    """Valid attrs from the field table. A draw that the struct's `check` refuses is redone."""
    op_set = cls.type_key.partition(".")[0]
    for attempt in range(5000):
        share = 0.8 if attempt < 5 else 0.3
        values = [
            draw_value(random, field, field.type, op_set)
            if field.required or random.random() < share
            else field.default
            for field in cls.fields()
        ]
        try:
            return cls(*values)
        except of.InvalidValueError:
            continue
    raise AssertionError(f"found no valid {cls.type_key}")


class ProgramDrawer:
    """Draws well-typed modules in which nodes and variables are shared across scopes."""

    def __init__(self, random):
        self.random = random
        self.type = of.TensorType([random.choice([2, "n", None])], "float32")
        self.variables = [self.new_variable() for _ in range(4)]
        self.nodes = []  # Each with the variables that it needs.
        self.globals = []

    def new_variable(self):
        return of.Var(self.random.choice(TEXTS), self.type)

    def binder(self):
        return self.random.choice([self.new_variable(), *self.variables])

    def module(self, depth):
        functions = {}
        for name in dict.fromkeys(self.random.sample(TEXTS, self.random.randint(1, 3))):
            function = self.function([], depth)
            # This binds the names that attrs may use.
            sizes = of.Var("sizes", of.TensorType(["n", "m"], "int32"))
            body = of.Let(sizes, of.const([[0, 0], [0, 0]]), function.body)
            functions[name] = function.with_children([*function.params, body])
            self.globals.append(of.GlobalVar(name))
        return of.Module(functions)

    def function(self, scope, depth):
        param = self.binder()
        declared = self.random.choice([None, self.type])
        attributes = self.random.choice([{}, {self.random.choice(TEXTS): draw_tensor(self.random)}])
        return of.Function([param], self.expr([*scope, param], depth), declared, attrs=attributes)

    def expr(self, scope, depth):
        random = self.random
        known = [node for node, needs in self.nodes if needs <= set(scope)]
        if depth == 0 or random.random() < 0.2:
            return random.choice(random.choice([scope, known or scope]))

        def below(*more):
            return self.expr([*scope, *more], depth - 1)

        makers = [
            lambda: ops.add(below(), below()),
            lambda: ops.multiply(below(), of.const(random.choice(FLOATS))),
            lambda: of.Call(
                of.Op.get("sample.everything"),
                [below()],
                draw_attrs(random, sample.attrs.EverythingAttrs),
            ),
            lambda: of.TupleGetItem(of.Tuple([draw_tensor(random), below()]), 1),
            lambda: of.If(of.const(random.random() < 0.5), below(), below()),
            lambda: of.Let(var := self.binder(), below(), below(var)),
            lambda: of.Call(self.function(scope, depth - 1), [below()]),
            lambda: of.Let(
                f := of.Var("f"), self.function(scope, depth - 1), of.Call(f, [below()])
            ),
            lambda: of.Call(random.choice(self.globals), [below()]) if self.globals else below(),
        ]
        node = random.choice(makers)()
        self.nodes.append((node, set(of.free_vars(node))))
        return node
