"""Runs a rule as plain Python, on concrete shapes, to give a second opinion on the compiled one.

The built-in functions here are written from docs/rules.md, and share nothing with the runtime.
"""

import ast
import functools
import itertools
import math
import re
from dataclasses import dataclass

REFUSALS = (AssertionError, ArithmeticError, IndexError, ValueError)
"""How a rule refuses a call. Any other exception is a mistake that the checker let through."""


class UndecidedError(Exception):
    """Python cannot say what the compiled rule should do."""


class FailError(AssertionError):
    """A rule's own message, which the compiled rule must give word for word."""


class _Unknown:
    """Absorbs arithmetic, and compares with nothing."""

    def _absorb(self, *_):
        return self

    def _undecided(self, *_):
        raise UndecidedError

    __add__ = __radd__ = __sub__ = __rsub__ = __neg__ = _absorb
    __mul__ = __rmul__ = __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = _undecided
    __truediv__ = __rtruediv__ = __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _undecided
    __str__ = __repr__ = _undecided
    __hash__ = None


UNKNOWN = _Unknown()


class DType(str):
    @property
    def bits(self):
        return 8 if self == "bool" else int(re.search(r"\d+", self)[0])

    @property
    def kind(self):
        return re.search("bool|uint|int|float", self)[0]

    def __repr__(self):
        return str(self)


@dataclass(repr=False)
class Tensor:
    shape: list
    dtype: DType

    elements = None

    def __post_init__(self):
        self.shape, self.dtype = list(self.shape), DType(self.dtype)
        assert len(self.shape) <= 64
        assert all(size is UNKNOWN or size >= 0 for size in self.shape)

    @property
    def ndim(self):
        return len(self.shape)

    def __repr__(self):
        sizes = ("None" if size is UNKNOWN else str(size) for size in self.shape)
        return f"{self.dtype}[{', '.join(sizes)}]"


class Untyped:
    """An input that `expect` turns into a Tensor."""

    def __getattr__(self, name):
        raise UndecidedError


def expect(tensor, wanted):
    if isinstance(tensor, list | tuple):
        for pair in zip(tensor, wanted, strict=True):
            expect(*pair)
    elif isinstance(tensor, Untyped):
        tensor.__class__, tensor.shape, tensor.dtype = Tensor, wanted.shape, wanted.dtype
    else:
        assert tensor.dtype == wanted.dtype
        unify(tensor.shape, wanted.shape)


def unify(a, b, what=""):
    if isinstance(a, list | tuple):
        return [unify(*pair) for pair in zip(a, b, strict=True)]
    assert a is UNKNOWN or b is UNKNOWN or a == b
    return b if a is UNKNOWN else a


def is_known(dim):
    return all(map(is_known, dim)) if isinstance(dim, list) else dim is not UNKNOWN


def known(dim):
    assert is_known(dim)
    return dim


def int_value(tensor):
    if tensor.elements is None:
        return None
    assert all(element == int(element) for element in tensor.elements)
    return [_fitting(int(element)) for element in tensor.elements]


def value(tensor):
    return tensor.elements if tensor.dtype.kind == "float" else int_value(tensor)


def elements(tensor):
    return None if tensor.dtype.kind == "float" else real_elements(tensor)


def real_elements(tensor):
    if tensor.dtype == "uint64" and any(element >= 2**63 for element in tensor.elements or ()):
        raise UndecidedError
    return value(tensor)


def wrap_axis(axis, ndim):
    return range(ndim)[axis]


def broadcast(a, b):
    pairs = list(itertools.zip_longest(reversed(a), reversed(b), fillvalue=1))[::-1]
    assert all(x == y or 1 in (x, y) for x, y in pairs)
    return [y if x == 1 else x for x, y in pairs]


def slice_start(extent, begin, step):
    return slice(begin, None, step).indices(extent)[0]


def slice_count(extent, first, end, step):
    return len(range(first, slice(None, end, step).indices(extent)[1], step))


def padding_at(padding, rank, axis, after):
    assert len(padding) in (1, rank, 2 * rank)
    return padding[(wrap_axis(axis, rank) + rank * after) % len(padding)]


def _read_layout(layout):
    assert re.fullmatch("([A-Z]|0*[1-9][0-9]*[a-z])*", layout)
    parts = re.findall("([0-9]*)([A-Za-z])", layout)
    sizes = {letter: int(size) if size else None for size, letter in parts}
    assert len(sizes) == len(parts)
    assert all(letter.upper() in sizes for letter in sizes)
    return sizes


def relayout(shape, src, dst):
    source, target = _read_layout(src), _read_layout(dst)
    assert set(src.upper()) - set("0123456789") == set(dst.upper()) - set("0123456789")
    sizes = dict(zip(source, shape, strict=True))
    assert all(block is None or block == sizes[letter] for letter, block in source.items())
    return [
        block or ceil_div(sizes[axis] * sizes.get(axis.lower(), 1), target.get(axis.lower(), 1))
        for axis, block in target.items()
    ]


def map_shape(index_map, shape):
    raise UndecidedError  # Its bounds are the runtime's own choice, and are tested there.


def ceil_div(a, b):
    return _fitting(-(-a // b))


def fail(message):
    raise FailError(message)


def _fitting(number):
    if isinstance(number, int) and not -(2**63) <= number < 2**63:
        raise OverflowError
    if isinstance(number, complex):
        raise ValueError
    return number


def _bounded_range(*bounds):
    steps = range(*bounds)
    if steps[10_000:]:
        raise UndecidedError
    return steps


def _multiply(a, b):
    for items, times in (a, b), (b, a):
        if isinstance(items, list | str) and times > 10_000:
            raise UndecidedError
    return a * b


def _copied(item):
    return [_copied(part) for part in item] if isinstance(item, list) else item


_BUILTINS = {
    **{f.__name__: f for f in (Tensor, DType, expect, unify, is_known, known, value, int_value)},
    **{f.__name__: f for f in (wrap_axis, broadcast, relayout, map_shape, ceil_div, fail)},
    **{f.__name__: f for f in (elements, real_elements, slice_start, slice_count, padding_at)},
    **{f.__name__: f for f in (_fitting, _copied, _multiply)},
    **{
        name: getattr(math, name)
        for name in ["floor", "ceil", "prod", "gcd", "sqrt", "isfinite", "isnan"]
    },
    "UNKNOWN": UNKNOWN,
    "same_shape": unify,
    "certainly": bool,
    "has_rank": lambda tensor: tensor.shape is not None,
    "is_constant": lambda tensor: tensor.elements is not None,
    "has_type": lambda tensor: not isinstance(tensor, Untyped),
    "range": _bounded_range,
}
_CHANGES = ("append", "extend", "insert", "pop", "remove", "reverse", "sort")


def _call(name, *arguments):
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


class _Exceptions(ast.NodeTransformer):
    """Adds the ways in which rules are not Python: lists are values, and ints have 64 bits."""

    def visit_Name(self, node):
        return _call("_copied", node) if isinstance(node.ctx, ast.Load) else node

    def visit_Attribute(self, node):
        if node.attr in _CHANGES:
            self._changed(node.value)
            return node
        node = self.generic_visit(node)
        if node.attr in ("kind", "bits"):
            # A literal passes for a dtype.
            node.value = _call("DType", node.value)
        return _call("_copied", node)

    def visit_Subscript(self, node):
        if isinstance(node.ctx, ast.Load):
            return self.generic_visit(node)
        self._changed(node)
        return node

    def _changed(self, target):
        if isinstance(target, ast.Subscript):
            target.slice = self.visit(target.slice)
            self._changed(target.value)

    def visit_BinOp(self, node):
        if not any(isinstance(part, ast.Name) for part in ast.walk(node)):
            return node
        node = self.generic_visit(node)
        if isinstance(node.op, ast.Mult):
            node = _call("_multiply", node.left, node.right)
        return _call("_fitting", node)

    def visit_UnaryOp(self, node):
        return _call("_fitting", self.generic_visit(node))

    def visit_Call(self, node):
        return _call("_fitting", self.generic_visit(node))

    def visit_AugAssign(self, node):
        check = ast.parse(f"_fitting({ast.unparse(node.target)})").body
        return [self.generic_visit(node), *check]

    def visit_Assert(self, node):
        node = self.generic_visit(node)
        return ast.If(
            node.test, [ast.Pass()], [ast.Expr(_call("fail", node.msg or ast.Constant("")))]
        )

    def visit_arg(self, node):
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node):
        node.returns = None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node):
        return ast.Assign([node.target], self.visit(node.value))


def _execute(module, namespace):
    code = ast.fix_missing_locations(_Exceptions().visit(module))
    exec(compile(code, "<rule>", "exec"), namespace)


class Oracle:
    """The rules of one op set."""

    def __init__(self, op_set):
        self._namespace = dict(_BUILTINS)
        for visible in reversed(list(op_set.visible_sets())):
            for snippet in (snippet for file in visible.files for snippet in file.functions):
                _execute(ast.parse(snippet.text), self._namespace)
        self._function = functools.cache(self._compile)

    def _compile(self, text, parameters):
        module = ast.parse(f"def _rule({', '.join(parameters)}): pass")
        module.body[0].body = ast.parse(text).body
        _execute(module, self._namespace)
        return self._namespace["_rule"]

    def run(self, snippet, variables):
        return self._function(snippet.text, tuple(variables))(**variables)
